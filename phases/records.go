package phases

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/phrase"
	"github.com/klogparse/klogparse/klog"
)

// This file gives each kind of record to its stream. Every record comes through it, so it parses as little as it can.

// isPlain reports whether no logger wrote the record.
func isPlain(rec *klog.Record) bool {
	return rec.Severity == 0 && rec.Logger == "" && rec.Flags&klog.Clipped == 0
}

// addEntry takes a record of klog or of another logger. It uses m as scratch space.
func addEntry(st *stream, m *match, rec *klog.Record) {
	level, text := rec.Severity, rec.Text
	if level == 0 {
		level = rec.Level()
	}
	if rec.Flags&klog.JSON != 0 {
		text = jsonMessage(rec, level)
	} else if rec.Logger != "" {
		text = rec.Message()
	}

	row := &noMarker
	if rows := candidates(text); rows != nil || level == klog.Fatal {
		if m.read(rec, level, text, rows) {
			row = m.marker
			st.take(m)
		}
		m.release()
	}
	if row.role&namesFamily != 0 {
		st.proxyFamilies.NoteMode(head(rec.Text))
	}
	run := st.pass(rec)
	// The first record from any other file shows a program, and no later one is looked at.
	if run.mayBeCommand || !run.logged {
		run.mayBeCommand = slices.Contains(commandFiles, path.Base(rec.File))
	}
	run.logged = true

	if rec.Logger == klog.StdLog && containsAny(head(text), errorWords) {
		level = klog.Error // Go's log package has no levels, and log.Fatal reads like log.Print.
	}
	if isError(rec, level, row) && row.role&fatal == 0 {
		addError(st, m, rec, level, row)
	}
	booting := run.marked && !run.readiness.confirmed()
	if booting && isProbe(rec) {
		m.set(rec, &probeMarker)
		st.take(m)
		m.release()
	}
	if rec.Flags&klog.Collapsed != 0 {
		addLines(st, rec, gluedWords(rec, booting))
	} else if rec.Severity != 0 && strings.IndexByte(rec.Text, '\n') >= 0 {
		addTrailingLine(st, run, rec)
	}
}

// isError reports whether a record is a warning or an error. JSON logs write warnings as info, and in 1.22 many errors
// too, so a record also counts by what it says.
func isError(rec *klog.Record, level klog.Severity, row *marker) bool {
	if level >= klog.Warning {
		return true
	}
	return row.role&(blocks|waits) != 0 || row.class != "" || isListFailure(rec)
}

// isProbe reports whether a record tells of a failed health check. Its message starts with the checks, so no row finds it.
func isProbe(rec *klog.Record) bool {
	if rec.File != "" && !strings.HasSuffix(rec.File, "healthz.go") {
		return false
	}
	return strings.Contains(rec.Text, probeFailed)
}

// otherLists are in the errors of informers that no boot waits for: those of custom resources and of aggregated APIs,
// and those that fetch the client CA for an HTTPS port.
var otherLists = []string{"PartialObjectMetadata", "nstructured", "*v1.ConfigMap", "the server is currently unable"}

// listPhrases finds the words of a failed list and those of otherLists in one pass. In an outage nearly every record is
// such an error.
var listPhrases = sync.OnceValue(func() *phrase.Index {
	index := new(phrase.Index)
	index.Add("ailed to list *", failedList)
	for _, p := range otherLists {
		index.Add(p, otherList)
	}
	return index
})

const failedList, otherList = 0, 1

// isListFailure reports whether a record says that a built-in kind could not be listed. The message starts with a path up
// to 1.30: "k8s.io/client-go/informers/factory.go:159: Failed to watch *v1.Pod: failed to list *v1.Pod: ...".
func isListFailure(rec *klog.Record) bool {
	if !strings.HasSuffix(rec.File, "reflector.go") && !strings.HasSuffix(rec.File, "cacher.go") {
		return false
	}
	phrases := listPhrases().Find(head(rec.Text))
	return phrases.Has(failedList) && !phrases.Has(otherList)
}

// addError counts a warning or an error for the runs of its process. The row is the record's marker, or noMarker.
func addError(st *stream, m *match, rec *klog.Record, level klog.Severity, row *marker) {
	if row.role&syncsRules != 0 {
		st.proxyFamilies.NoteFailure(head(rec.Text))
		if st.proxyFamilies.FailureIsDispensable() {
			return // The Services of IPv4 work all the same.
		}
	}
	message := ""
	if rec.File == "" {
		message = rec.Message()
	}
	key, listFailure := siteKey(rec, message), isListFailure(rec)
	newest := st.owner(rec.PID)
	for _, run := range st.runs {
		// In a process of several components nothing says whose error it is, so each that is still booting counts it.
		if run != newest && (!st.receives(run, newest) || run.readiness.confirmed()) {
			continue
		}
		own := row
		if row.component != "" && row.component != run.Component {
			own = &noMarker // Another program's failed dial is not one of etcd.
		}
		if row.role&supervises != 0 && run.Component != "" {
			continue // What k3s itself waits for does not hold up the components inside it.
		}
		site := run.countError(key, own.role&blocks != 0 || listFailure && run.row().needsInformers, rec.Time)
		site.waits = own.role&waits != 0
		if !site.wantsClue(run.readiness.confirmed()) {
			continue
		}
		m.set(rec, own)
		site.clues.add(m)
		site.severe = level >= klog.Error
		mayBeLast := site.count == 1 && level == klog.Error // The process has outlived an error that it has logged before.
		if mayBeLast && (announcesExit(m) || isMainError(m, run.young(rec.Time))) {
			run.lastWords = m.detached(&mainErrorMarker)
		}
		m.release()
	}
}

// addTrailingLine looks for last words that the reader has joined to the klog record before them.
func addTrailingLine(st *stream, run *runState, rec *klog.Record) {
	starting := run.bootShown() && !run.readiness.booted
	if starting && !run.configured() {
		if last := rec.Text[strings.LastIndexByte(rec.Text, '\n')+1:]; plainMarker(last) != nil {
			addLines(st, rec, last)
			return
		}
	}
	// A warning or an error of a process at work often quotes the output of some command.
	if starting || rec.Severity == klog.Info {
		addLastLine(st, rec, trailingLine(rec.Text), rec.Pos, false)
	}
}

// addPlain takes text that no logger wrote.
func addPlain(st *stream, rec *klog.Record) {
	// Only a program that is starting prints "Flag --port has been deprecated".
	if strings.HasPrefix(rec.Text, "Flag --") {
		st.pass(rec).logged = true
	}
	addLines(st, rec, rec.Text)
	if run := st.owner(rec.PID); run != nil {
		run.lastWords = nil
	}
	text, _, _ := strings.Cut(rec.Text, "\nUsage:") // cobra prints that after the error.
	start := strings.LastIndexByte(text, '\n') + 1
	locator := feed.Locate(rec)
	// A log that is nothing but one error shows a program only by what the error says.
	lone := rec.Pos.Offset == 0 && start == 0
	if !hasOutlived(text[:start], text[start:]) {
		addLastLine(st, rec, text[start:], locator.At(start), lone)
	}
}

// addLines looks for the known last words of a process in text, which is of rec.
func addLines(st *stream, rec *klog.Record, text string) {
	locator, at := feed.Locate(rec), 0
	for line := range strings.Lines(text) {
		if row := plainMarker(line); row != nil {
			st.take(plainMatch(rec, line, locator.At(at), row))
		}
		at += len(line)
	}
}

// addLastLine takes the last line of a record. If it reads as an error and nothing follows, the process ended with it.
// lone says that the line is the log's first too.
func addLastLine(st *stream, rec *klog.Record, line string, pos klog.Position, lone bool) {
	run := st.owner(rec.PID)
	if isPastedCommand(line, run == nil || !run.logged) {
		return
	}
	starting := lone || run != nil && !run.readiness.booted && run.young(run.End)
	if !readsAsError(line, starting) {
		return
	}
	row := &lastLineMarker
	if known := plainMarker(line); known != nil {
		row = known
	}
	m := plainMatch(rec, line, pos, row)
	if run == nil {
		run = st.pass(&m.rec)
		run.logged = lone && isLoneError(line)
	}
	site := run.countError(siteKey(&m.rec, line), false, latest(run.End, m.rec.Time))
	if site.wantsClue(run.readiness.confirmed()) {
		site.clues.add(m)
		site.severe = true
	}
	if site.count == 1 { // The process has outlived a line that it has printed before.
		run.lastWords = m.detached(row)
	}
}

// plainMatch returns the match of one line of a record. The time of a klog record is not that of the text that follows it.
func plainMatch(rec *klog.Record, line string, pos klog.Position, row *marker) *match {
	line = strings.TrimSpace(line)
	m := &match{rec: klog.Record{Text: line, Pos: pos}, message: line, marker: row}
	if rec.Severity == 0 {
		m.rec.Time, m.rec.PID = rec.Time, rec.PID
	}
	return m
}
