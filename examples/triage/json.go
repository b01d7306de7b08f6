package main

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/klogparse/klogparse/trace"
)

// jsonOutput prints what docs/json.md describes. Its keys are kept for good.
// A log's object is written item by item, as it can be larger than the log.
type jsonOutput struct {
	w   io.Writer
	buf bytes.Buffer
	err error
}

type jsonTrace struct {
	trace.Trace
	Request   trace.Request   `json:"request,omitzero"`
	Breakdown trace.Breakdown `json:"breakdown"`
}

func (o *jsonOutput) add(a *analysis) error {
	o.write(`{"file":`, a.name)
	if a.err != nil {
		o.write(`,"error":`, a.err.Error())
	}
	if o.write(`,"records":`, a.records); a.flags != 0 {
		o.write(`,"flags":`, a.flags)
	}
	writeList(o, "runs", a.runs)
	writeList(o, "traces", a.traces)
	writeList(o, "stalls", a.stalls)
	writeList(o, "admission", a.events)
	writeList(o, "outages", a.outages)
	writeList(o, "chains", a.chains)
	writeList(o, "warnings", a.noise.sorted())
	o.write("}\n")
	return o.err
}

func (*jsonOutput) finish() error { return nil }

func writeList[T any](o *jsonOutput, key string, items []T) {
	o.write(`,"` + key + `":[`)
	for i, separator := 0, ""; i < len(items) && o.err == nil; i, separator = i+1, "," {
		if t, ok := any(&items[i]).(*trace.Trace); ok {
			request, _ := t.Request()
			o.write(separator, jsonTrace{*t, request, t.Breakdown()})
		} else {
			o.write(separator, &items[i])
		}
	}
	o.write("]")
}

// write prints text as it is, and then the values as JSON.
func (o *jsonOutput) write(text string, values ...any) {
	o.buf.Reset()
	o.buf.WriteString(text)
	enc := json.NewEncoder(&o.buf)
	enc.SetEscapeHTML(false)
	for _, v := range values {
		if o.err == nil {
			o.err = enc.Encode(v)
			o.buf.Truncate(max(0, o.buf.Len()-1)) // its newline
		}
	}
	if o.err == nil {
		_, o.err = o.buf.WriteTo(o.w)
	}
}
