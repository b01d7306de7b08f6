package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/tracetext"
)

const (
	preambleStart = "Log file created at: "
	dumpStart     = "==== START logs for container "
	dumpEnd       = "==== END logs for container "
)

// foreignStarts are the starts of lines that end a printf-style record, which has no end mark of its own.
// In them 0 stands for any digit and ? for any byte.
var foreignStarts = []string{
	// cobra, pflag and kubectl
	"Error: ", "error: ", "Error from server", "Usage:", "Flag --", "Warning: ",
	// the Go runtime
	"panic: ", "fatal error: ", "runtime: ", "SIGQUIT: ", "SIGABRT: ", "SIGSEGV: ",
	// other loggers
	`{"level"`, `{"ts"`, `{"time`, `{"severity"`, `{"kind":"Event"`, `time="`, "time=0000-", "level=", "ts=0000-",
	"0000-00-00?00:00", "0000/00/00 00:00", "????[0000]", "[restful] ", "[INFO] ", "[WARNING] ", "[ERROR] ",
	"0.000000", // zap's seconds since 1970, as 1.7410824601e+09
	// the lines of a trace whose first line is elsewhere
	"Trace[0",
	// journalctl, bundles, shells and Markdown
	"-- Logs begin", "-- Journal begins", "-- Boot ", "-- Reboot", "-- No entries",
	preambleStart, "==> ", "* ==> ", dumpStart, dumpEnd, "$ ", "```",
}

func startsForeign(text string) bool {
	for _, start := range foreignStarts {
		if ascii.HasShape(text, start) {
			return true
		}
	}
	client, _, isAccessLog := strings.Cut(text[:min(len(text), 64)], " - - [")
	return isAccessLog && !strings.Contains(client, " ")
}

func startsStack(text string) bool { return ascii.HasShape(text, "goroutine 0") }

func startsTraceLine(text string) bool {
	_, n := tracetext.Marker(text)
	return n > 0
}

// sectionMark reads a line that starts or ends a section of a bundle. The name is empty at an end.
//
//	==> kube-apiserver [2bbdbfe3bbc7] <==                                    minikube logs, tail
//	==== START logs for container etcd of pod kube-system/etcd-cp1 ====      kubectl cluster-info dump
func sectionMark(text string) (name string, ok bool) {
	if len(text) > maxPrefix {
		return "", false
	}
	text = strings.TrimRight(strings.TrimPrefix(text, "* "), " ")
	if name, ok := between(text, "==> ", " <=="); ok {
		return name, true
	}
	if name, ok := between(text, dumpStart, " ===="); ok {
		container, pod, _ := strings.Cut(name, " of pod ")
		return pod + "/" + container, true
	}
	_, ok = between(text, dumpEnd, " ====")
	return "", ok
}

func between(s, start, end string) (string, bool) {
	s, starts := strings.CutPrefix(s, start)
	s, ends := strings.CutSuffix(s, end)
	return s, starts && ends
}

// startSection reports whether ln is a section mark, and then makes it a record of its own.
// A mark that one pod or unit of several prints is only text.
func (p *Parser) startSection(s *stream, ln *line) bool {
	name, ok := sectionMark(ln.text)
	if !ok || s.path != p.streams.root.path {
		return false
	}
	if s.open != nil {
		s.open.close()
	}
	section := p.streams.root
	if p.streams.root = p.streams.top; name != "" {
		section = p.streams.get(p.streams.top, "\nsection "+name, name)
		p.streams.root = section
	}
	p.begin(section, ln, inForeign).close()
	p.previous = p.streams.root
	return true
}

// noteDate learns the year from a log file's preamble or from journalctl's banner.
func (p *Parser) noteDate(s *stream, text string) {
	cal := &p.calendar
	if created, ok := strings.CutPrefix(text, preambleStart); ok {
		if t := scanDateTime(created).time(); !t.IsZero() {
			s.clock.setDate(t)
			cal.anchor = t
		}
	} else if strings.HasPrefix(text, "-- ") && !cal.given {
		// -- Logs begin at Fri 2022-02-11 18:58:10 UTC, end at Fri 2022-02-11 19:23:41 UTC. --
		_, end, _ := strings.Cut(text, ", end")
		_, end, _ = strings.Cut(end, " at ")
		_, end, _ = strings.Cut(end, " ")
		if t := scanDateTime(end).time(); !t.IsZero() {
			cal.reference, cal.guessed = t, false
		}
	}
}
