package klog

import (
	"strconv"
	"strings"

	"github.com/klogparse/klogparse/internal/quote"
)

// unwrap deals with a line whose payload is escaped, or is a JSON record, and reports whether ln was one.
func (p *Parser) unwrap(s *stream, ln *line) bool {
	switch {
	case strings.HasPrefix(ln.text, "{"):
		ln.irregular = true
		return p.unwrapJSON(s, ln)
	case strings.HasPrefix(ln.text, "time="), strings.HasPrefix(ln.text, "level="):
		ln.irregular = true
		return p.unwrapLogrus(s, ln)
	}
	return false
}

// addPayload routes each line of the text that a wrapper held.
func (p *Parser) addPayload(s *stream, outer *line, payload string) {
	for text := range strings.SplitSeq(strings.TrimSuffix(payload, "\n"), "\n") {
		ln := line{pos: outer.pos, stamp: outer.stamp, flags: outer.flags, depth: outer.depth + 1}
		ln.setText(stripColour(trimCR(text)))
		p.route(s, &ln)
	}
}

// unwrapCRI reads what follows the stamp in "2024-05-29T02:01:52.35Z stderr F text".
// It returns nil for any other line, and done if the line was a fragment or completed one.
func (p *Parser) unwrapCRI(s *stream, ln *line, st stamp, n int) (inner *stream, done bool) {
	const tagAt = len("stderr ")
	text, key := ln.text[n:], ""
	switch {
	case strings.HasPrefix(text, "stderr "):
		key = "\nstderr"
	case strings.HasPrefix(text, "stdout "):
		key = "\nstdout"
	}
	if key == "" || len(text) == tagAt || text[tagAt] != 'F' && text[tagAt] != 'P' {
		return nil, false
	}
	end := tagAt + 1
	if end < len(text) && text[end] == ':' { // further tags
		for end < len(text) && text[end] != ' ' {
			end++
		}
	}
	if end < len(text) && text[end] != ' ' {
		return nil, false
	}
	inner = p.streams.get(s, key, "")
	ln.addStamp(st)
	ln.skip(n + min(end+1, len(text)))
	last := text[tagAt] == 'F'
	if last && inner.fragment == nil {
		return inner, false
	}
	p.addFragment(inner, ln, ln.text, last)
	return inner, true
}

// A fragment is the start of a line that a container runtime cut in pieces.
type fragment struct {
	first line
	text  []byte
	place *slot
}

// addFragment joins the pieces of a line, and routes it after the last.
func (p *Parser) addFragment(s *stream, ln *line, piece string, last bool) {
	// A header at a cut is no accident: the process died in mid-line, or a shipper dropped the newlines.
	if s.fragment != nil && new(header).parse(piece) {
		p.completeFragment(s, 0)
	}
	if s.fragment == nil {
		if last {
			p.addPayload(s, ln, piece)
			return
		}
		place := p.queue.push(ln.pos)
		place.stream, place.form = s, unused
		s.fragment = &fragment{first: *ln, place: place}
	}
	f := s.fragment
	if room := p.maxLine - len(f.text); len(piece) > room {
		piece = piece[:room]
		f.first.flags |= Truncated
	}
	f.text = append(f.text, piece...)
	f.first.flags |= ln.flags
	if last {
		p.completeFragment(s, 0)
	}
}

func (p *Parser) completeFragment(s *stream, flags Flags) {
	f := s.fragment
	s.fragment, f.place.stream = nil, nil
	f.first.flags |= flags
	p.addPayload(s, &f.first, string(f.text))
}

const dockerStart = `{"log":"`

// unwrapDocker reads {"log":"text\n","stream":"stderr","time":"..."}.
func (p *Parser) unwrapDocker(s *stream, ln *line, m *members) {
	key := "\nstderr"
	if m.stream == `"stdout"` {
		key = "\nstdout"
	}
	ln.addStamp(scanDateTime(quote.Unquote(m.time)))
	text := quote.Unquote(m.log)
	p.addFragment(p.streams.get(s, key, ""), ln, text, strings.HasSuffix(text, "\n") || m.tag == `"F"` || ln.flags&Truncated != 0)
}

// unwrapJournal reads an entry of journalctl -o json.
func (p *Parser) unwrapJournal(s *stream, ln *line, m *members) {
	unit := m.identifier
	if unit == "" {
		unit = m.unit
	}
	name := quote.Unquote(m.host) + " " + quote.Unquote(unit)
	name = name[:min(len(name), maxPrefix)]
	if m.realtime != "" {
		ln.addStamp(stamp{quote.Unquote(m.realtime), instant})
	}
	p.addPayload(p.streams.get(s, "\njournal "+name+m.pid[:min(len(m.pid), 20)], name), ln, journalMessage(m.journalMessage))
}

// journalMessage decodes a string, or the list of bytes that stands for text with control characters.
func journalMessage(raw string) string {
	list, ok := between(raw, "[", "]")
	if !ok {
		return quote.Unquote(raw)
	}
	var text []byte
	for number := range strings.SplitSeq(list, ",") {
		b, err := strconv.ParseUint(strings.TrimSpace(number), 10, 8)
		if err != nil {
			return raw
		}
		text = append(text, byte(b))
	}
	return string(text)
}

// unwrapLogrus reads `time="..." level=info msg="I0303 ..." component=kube-apiserver`, as k0s writes it.
// The supervisor's own messages stay foreign text.
func (p *Parser) unwrapLogrus(s *stream, ln *line) bool {
	var message, when, component, channel string
	pairs := pairScanner{text: " " + ln.text, lenient: true}
	for attr := (Attr{}); pairs.next(&attr); {
		switch attr.Key {
		case "msg":
			message = attr.Raw
		case "time":
			when = attr.Raw
		case "component":
			component = quote.Unquote(attr.Raw)
		case "stream":
			channel = attr.Raw
		}
	}
	if len(component)+len(channel) > maxPrefix {
		return false
	}
	key, text := "\nlogrus "+component+" "+channel, quote.Unquote(message)
	fromChild := channel == "stderr" || channel == "stdout" || startsTraceLine(text) || new(header).parse(text) ||
		strings.HasPrefix(text, jsonStart)
	if !fromChild && (p.streams.find(s, key) == nil || message == "" && !strings.HasPrefix(ln.text, "time=")) {
		return false
	}
	ln.addStamp(scanDateTime(quote.Unquote(when)))
	p.addPayload(p.streams.get(s, key, component), ln, text)
	return true
}
