package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klogparse/klogparse/klog"
)

// harmless are the warnings and errors of a healthy component.
var harmless = []struct{ starts, contains, reason string }{
	{"Skipping API ", "because it has no resources", "API versions that are switched off"},
	{"Resetting endpoints for master service", "", "the server announcing or withdrawing itself"},
	{"Unable to remove old endpoints", "key not found", "no earlier endpoints to remove"},
	{"Failed to ensure lease exists", `"kube-system\" not found`, "a race to create kube-system"},
	{"while syncing ConfigMap", `"kube-system" not found`, "a race to create kube-system"},
	{"[core] ", "operation was canceled", "spare etcd connections being dropped"},
	{"[core] ", "handshake failed: context canceled", "spare etcd connections being dropped"},
	{"No authentication-kubeconfig provided", "", "no delegated authentication set up"},
	{"No authorization-kubeconfig provided", "", "no delegated authentication set up"},
	{"Error removing old endpoints from kubernetes service", "refusing to erase all endpoints", "the last server withdrawing itself"},
	{"Unable to remove endpoints from kubernetes service", "refusing to erase all endpoints", "the last server withdrawing itself"},
	{"watch chan error", "required revision has been compacted", "watches restarting after a compaction"},
}

// A noiseGroup is the warnings or errors of one source line that no finding explains.
type noiseGroup struct {
	Severity klog.Severity `json:"severity"`
	File     string        `json:"file,omitzero"`
	Line     int           `json:"line,omitzero"`
	Count    int           `json:"count"`
	Message  string        `json:"message"` // of the first
	Harmless string        `json:"harmless,omitzero"`
	Pos      klog.Position `json:"pos"`
}

type noiseKey struct {
	severity       klog.Severity
	file, harmless string
	line           int
}

// maxNoiseGroups bounds the memory. Further source lines share one group for each severity.
const maxNoiseGroups = 4096

type noise struct{ groups map[noiseKey]*noiseGroup }

func (n *noise) add(rec *klog.Record) {
	if strings.HasSuffix(rec.File, "dispatcher.go") && strings.Contains(rec.Text, "webhook") {
		return // it repeats an admission event
	}
	key := noiseKey{severity: rec.Severity, file: rec.File, line: rec.Line}
	for _, h := range harmless {
		if strings.Contains(rec.Text[:min(len(rec.Text), 160)], h.starts) && strings.Contains(rec.Text, h.contains) {
			key.harmless = h.reason
			break
		}
	}
	if n.groups[key] == nil && len(n.groups) >= maxNoiseGroups {
		key.file, key.line = "", 0
	}
	if g := n.groups[key]; g != nil {
		g.Count++
		return
	}
	if n.groups == nil {
		n.groups = map[noiseKey]*noiseGroup{}
	}
	message := rec.Message()
	if err, ok := rec.Attr("err"); ok {
		message += ": " + err.Value
	}
	key.file, message = strings.Clone(key.file), strings.Clone(message[:min(len(message), 2<<10)])
	n.groups[key] = &noiseGroup{key.severity, key.file, key.line, 1, message, key.harmless, rec.Pos}
}

// sorted returns the groups, the gravest and most frequent first.
func (n *noise) sorted() []*noiseGroup {
	return slices.SortedFunc(maps.Values(n.groups), func(a, b *noiseGroup) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
}

func (w *writer) warnings() *section {
	var known, other []*noiseGroup
	isFailure := map[klog.Position]bool{}
	for _, r := range w.runs {
		if r.Failure != nil {
			isFailure[r.Failure.Pos] = true
		}
	}
	for _, g := range w.noise.sorted() {
		if g.Harmless != "" {
			known = append(known, g)
		} else if !isFailure[g.Pos] {
			other = append(other, g)
		}
	}
	s := fill(&section{Title: "Other warnings and errors"}, max(w.top, 5), other, func(g *noiseGroup) *finding {
		source := "elsewhere"
		if g.File != "" {
			source = g.File + ":" + strconv.Itoa(g.Line)
		}
		short := style{width: w.width - 20}
		return w.finding(neutral, fmt.Sprintf("%d× %s %s  %s", g.Count, g.Severity, w.clip(source), short.clip(g.Message)), g.Pos)
	})
	var reasons []string
	for _, groups := range groupBy(known, func(g *noiseGroup) string { return g.Harmless }) {
		n := 0
		for _, g := range groups {
			n += g.Count
		}
		reasons = append(reasons, fmt.Sprintf("%d× %s", n, groups[0].Harmless))
	}
	if len(reasons) > 0 {
		s.note("Harmless: " + strings.Join(reasons, "; ") + ".")
	}
	return s
}
