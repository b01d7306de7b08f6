package admission

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/klog"
)

// scanRecord returns the findings in a record's message and values.
func scanRecord(rec *klog.Record) []finding {
	if rec.Severity == 0 {
		return scanText(rec.Text, true)
	}
	message := rec.Message()
	s := scanner{found: scanText(message, false)}
	s.repeatable = len(s.found)
	for a := range rec.Attrs() {
		if slices.Contains(clientsKeys, a.Key) || !hasKeyword(a.Value) {
			continue
		}
		found := scan(a.Value, 0, false)
		for i := range found {
			// From 1.31 this is how the dispatcher's error records look.
			if f := &found[i]; message != "Unhandled Error" && (f.form == bare || f.form == extra) {
				f.form = wrapped
			}
		}
		s.add(found, "")
	}
	return s.found
}

// clientsKeys are those of the API server's request log whose values a client chooses.
var clientsKeys = []string{"userAgent", "URI"}

func closedIfCall(k Kind) FailurePolicy {
	if k == CallFailed {
		return FailClosed
	}
	return ""
}

// scanText returns the findings in text that may be, or if foreign may hold, the lines of traces.
func scanText(text string, foreign bool) []finding {
	if !foreign && !strings.HasPrefix(text, "Trace[") {
		return scan(text, 0, false)
	}
	var found []finding
	add := func(start, end int) {
		for _, f := range scan(text[start:end], 0, false) {
			f.index += start
			found = append(found, f)
		}
	}
	outside := 0               // the start of text that is in no trace
	types := map[string]Type{} // of the webhooks that the traces name
	for item := range tracetext.Items(text, foreign) {
		add(outside, item.Start)
		_, n := tracetext.Marker(text[item.Start:])
		body, _, _ := strings.Cut(item.Text, "\n")
		if tail, ok := tracetext.FindTail(item.Text); ok && tracetext.Unfinished(body) || ok && tail.End <= len(body) {
			body = item.Text[:tail.Start]
		}
		outside = item.Start + n + len(body)
		noteWebhookType(types, body)
		for _, f := range scan(stepError(body), 0, true) {
			f.Source, f.form, f.index = Trace, wrapped, item.Start
			if f.FailurePolicy = closedIfCall(f.Kind); f.Type == "" {
				f.Type = types[f.Webhook]
			}
			found = append(found, f)
		}
	}
	add(outside, len(text))
	return found
}

// stepError returns the error field of a step, which comes last. Other fields are the client's to choose.
func stepError(item string) string {
	if item = strings.TrimLeft(item, " "); strings.HasPrefix(item, `"`) || strings.HasPrefix(item, `["`) {
		return ""
	}
	start := len(item)
	for _, key := range [...]string{",err:", " err:", ",error:", " error:"} {
		if i := strings.Index(item[:start], key); i >= 0 {
			start = i + len(key)
		}
	}
	return item[start:]
}

func noteWebhookType(types map[string]Type, item string) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(item, " "), `["Call `)
	if !ok {
		return
	}
	_, name, _ := strings.Cut(rest, ",webhook:")
	name, _, _ = strings.Cut(name, ",")
	for _, t := range [...]Type{Mutating, Validating} {
		if !strings.HasPrefix(rest, string(t)) {
			continue
		}
		if other, seen := types[name]; seen && other != t {
			t = "" // one name in both stages
		}
		types[name] = t
	}
}
