package main

import (
	"encoding/json"
	"io"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

// jsonLog is described in docs/json.md. Its keys are kept for good.
type jsonLog struct {
	File      string             `json:"file"`
	Error     string             `json:"error,omitzero"`
	Records   int                `json:"records"`
	Flags     klog.Flags         `json:"flags,omitzero"`
	Runs      []phases.Run       `json:"runs"`
	Traces    []jsonTrace        `json:"traces"`
	Stalls    []trace.Stall      `json:"stalls"`
	Admission []admission.Event  `json:"admission"`
	Outages   []admission.Outage `json:"outages"`
	Chains    []admission.Chain  `json:"chains"`
	Warnings  []*noiseGroup      `json:"warnings"`
}

type jsonTrace struct {
	trace.Trace
	Request   trace.Request   `json:"request,omitzero"`
	Breakdown trace.Breakdown `json:"breakdown"`
}

type jsonOutput struct{ w io.Writer }

func (o jsonOutput) add(a *analysis) error {
	log := jsonLog{
		File: a.name, Records: a.records, Flags: a.flags, Traces: make([]jsonTrace, len(a.traces)),
		Runs: list(a.runs), Stalls: list(a.stalls), Admission: list(a.events), Outages: list(a.outages),
		Chains: list(a.chains), Warnings: list(a.noise.sorted()),
	}
	if a.err != nil {
		log.Error = a.err.Error()
	}
	for i, t := range a.traces {
		request, _ := t.Request()
		log.Traces[i] = jsonTrace{t, request, t.Breakdown()}
	}
	enc := json.NewEncoder(o.w)
	enc.SetEscapeHTML(false)
	return enc.Encode(log)
}

func (jsonOutput) finish() error { return nil }

// list makes an empty list print as [], which jq can iterate over.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
