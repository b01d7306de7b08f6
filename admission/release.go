package admission

import (
	"sort"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A release is a Kubernetes 1.x version as 1000*minor + patch, or 0 if unknown.
type release int

// parseRelease reads "v1.28.13", with any suffix.
func parseRelease(version string) release {
	rest, ok := strings.CutPrefix(version, "v1.")
	if !ok {
		return 0
	}
	minor, rest, _ := strings.Cut(rest, ".")
	patch := rest[:ascii.Digits(rest)]
	if !isSmallNumber(minor) || !isSmallNumber(patch) {
		return 0
	}
	return release(1000*ascii.Number(minor) + ascii.Number(patch))
}

// isSmallNumber reports whether s is one to three digits.
func isSmallNumber(s string) bool { return s != "" && len(s) <= 3 && ascii.Digits(s) == len(s) }

// lines are the line numbers at which one dispatcher.go logs the record of each role, or 0 if it has no such record.
type lines struct{ failOpenWarning, failOpenError, failClosedWarning, surplusError, canceledWarning int }

type dispatcherRow struct {
	from                 release
	mutating, validating lines
}

// dispatchers tells the mutating dispatcher from the validating one. Their texts and file names are the same,
// but their line numbers are not. A row holds from its release until the next row's.
var dispatchers = []dispatcherRow{
	{13_000, lines{68, 69, 72, 0, 0}, lines{67, 68, 72, 94, 0}},
	{14_000, lines{70, 71, 74, 0, 0}, lines{68, 69, 73, 95, 0}},
	{15_000, lines{136, 137, 140, 0, 0}, lines{105, 106, 110, 132, 0}},
	{16_000, lines{168, 169, 180, 0, 0}, lines{128, 129, 133, 158, 0}},
	{18_000, lines{169, 170, 181, 0, 0}, lines{128, 129, 133, 158, 0}},
	{19_000, lines{170, 171, 182, 0, 0}, lines{129, 130, 134, 159, 0}},
	{22_000, lines{176, 180, 191, 0, 0}, lines{139, 146, 150, 175, 0}},
	{23_000, lines{180, 184, 195, 0, 0}, lines{142, 149, 153, 178, 0}},
	{25_000, lines{180, 184, 195, 0, 0}, lines{174, 181, 185, 210, 0}},
	{25_014, lines{188, 192, 203, 0, 186}, lines{182, 190, 194, 219, 180}},
	{26_000, lines{181, 185, 196, 0, 0}, lines{176, 183, 187, 212, 0}},
	{26_009, lines{189, 193, 204, 0, 187}, lines{184, 192, 196, 221, 182}},
	{27_000, lines{202, 206, 217, 0, 0}, lines{197, 204, 208, 233, 0}},
	{27_006, lines{210, 214, 225, 0, 208}, lines{205, 213, 217, 242, 203}},
	{28_000, lines{206, 210, 221, 0, 172}, lines{201, 208, 212, 237, 177}},
	{28_002, lines{210, 214, 225, 0, 208}, lines{205, 213, 217, 242, 203}}, // checked up to 1.37.0-beta.0
}

func (l *lines) of(r role) int {
	switch r {
	case failOpenWarning:
		return l.failOpenWarning
	case failOpenError:
		return l.failOpenError
	case failClosedWarning:
		return l.failClosedWarning
	case surplusError:
		return l.surplusError
	case canceledWarning, loneCanceledWarning:
		return l.canceledWarning
	default:
		return 0
	}
}

// inferType returns the type of the dispatcher that logs a record of the role at that line, if just one can.
// Without a release, the dispatchers of all releases are considered.
func inferType(role role, line int, r release) Type {
	rows := dispatchers
	if r != 0 {
		n := sort.Search(len(rows), func(i int) bool { return dispatchers[i].from > r })
		rows = rows[max(0, n-1):n]
	}
	var mutating, validating bool
	for i := range rows {
		row := &rows[i]
		mutating = mutating || row.mutating.of(role) == line
		validating = validating || row.validating.of(role) == line
	}
	switch {
	case line == 0 || mutating == validating:
		return ""
	case mutating:
		return Mutating
	default:
		return Validating
	}
}
