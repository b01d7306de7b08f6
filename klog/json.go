package klog

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
)

// jsonStart is how Kubernetes starts a JSON record.
const jsonStart = `{"ts":`

// An objectScanner walks the members of a JSON object in order, duplicates included, without decoding their values.
// It yields what there is of an object that was cut.
type objectScanner struct {
	text   string // from the brace or comma before the next member
	closed bool
}

func (o *objectScanner) next() (key, raw string, ok bool) {
	if o.closed || o.text == "" || strings.IndexByte("{,}", o.text[0]) < 0 {
		return "", "", false
	}
	if o.text[0] == '}' {
		o.text, o.closed = o.text[1:], true
		return "", "", false
	}
	s := strings.TrimLeft(o.text[1:], " ")
	n := quote.Len(s)
	value, ok := strings.CutPrefix(strings.TrimLeft(s[n:], " "), ":")
	if n == 0 || !ok {
		return "", "", false
	}
	key, value = quote.Unescape(s[1:n-1]), strings.TrimLeft(value, " ")
	n = jsonValueLen(value)
	o.text = strings.TrimLeft(value[n:], " ")
	return key, strings.TrimRight(value[:n], " "), true
}

func jsonValueLen(s string) int {
	for i, depth := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			n := quote.Len(s[i:])
			if n == 0 {
				return len(s)
			}
			if i += n - 1; depth == 0 {
				return i + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return len(s)
}

// members are the raw values by which a JSON line is known. Of duplicates the first counts: a caller's keys come later.
type members struct {
	ts, caller, msg, v, level string // Kubernetes and zap
	log, stream, time         string // Docker
	tag                       string // Fluent Bit and Fluentd, which pass on the CRI's

	journalMessage, realtime, host, identifier, unit, pid string
}

func (m *members) field(key string) *string {
	switch key {
	case "ts":
		return &m.ts
	case "caller":
		return &m.caller
	case "msg":
		return &m.msg
	case "v":
		return &m.v
	case "level":
		return &m.level
	case "log":
		return &m.log
	case "logtag", "_p":
		return &m.tag
	case "stream":
		return &m.stream
	case "time":
		return &m.time
	case "MESSAGE":
		return &m.journalMessage
	case "__REALTIME_TIMESTAMP":
		return &m.realtime
	case "_HOSTNAME":
		return &m.host
	case "SYSLOG_IDENTIFIER":
		return &m.identifier
	case "_SYSTEMD_UNIT":
		return &m.unit
	case "_PID":
		return &m.pid
	}
	return nil
}

// endsInPayload reports whether nothing follows the line that the wrapper in text holds.
func (m *members) endsInPayload(text string) bool {
	return strings.HasSuffix(text, cmp.Or(m.log, m.journalMessage))
}

// unwrapJSON deals with the object that ln starts with, and reports whether it is of a known kind.
// Several objects on one line have lost their newlines.
func (p *Parser) unwrapJSON(s *stream, ln *line) bool {
	for text, first := ln.text, true; ; first = false {
		var m members
		o := objectScanner{text: text}
		for key, raw, ok := o.next(); ok; key, raw, ok = o.next() {
			if f := m.field(key); f != nil && *f == "" {
				*f = raw
			}
		}
		// A write that was torn runs on into the next line, which would be dropped with the rest of the wrapper.
		if !o.closed && ln.flags&Truncated == 0 && !m.endsInPayload(text) {
			m.log, m.journalMessage = "", ""
		}
		object, rest := *ln, strings.TrimLeft(o.text, " \t")
		if object.text = text[:len(text)-len(o.text)]; !o.closed {
			object.text, rest = text, ""
			object.flags |= Truncated
		}
		if !first || rest != "" {
			object.flags |= Collapsed
		}
		if object.rest = object.text; !p.addObject(s, &object, &m) {
			if first {
				return false
			}
			object.whole = object.text
			p.addText(s, &object)
		}
		if text = rest; !strings.HasPrefix(text, "{") {
			if text != "" {
				p.addPayload(s, ln, text)
			}
			return true
		}
	}
}

func (p *Parser) addObject(s *stream, ln *line, m *members) bool {
	if t, inSeconds := jsonTime(m.ts); !t.IsZero() && strings.HasPrefix(m.msg, `"`) {
		sl := p.begin(s, ln, sealed)
		rec := &sl.rec
		rec.Severity, rec.Time = m.severity(inSeconds), t
		rec.File, rec.Line = splitCaller(quote.Unquote(m.caller))
		rec.Flags |= JSON
		if p.calendar.location != nil {
			rec.Time = t.In(p.calendar.location)
		}
		sl.close()
		p.calendar.anchor, p.previous, s.bare = t, s, true
		return true
	}
	switch {
	case strings.HasPrefix(m.log, `"`) && m.msg == "":
		p.unwrapDocker(s, ln, m)
	case m.journalMessage != "" && m.journalMessage != "null":
		p.unwrapJournal(s, ln, m)
	default:
		return false
	}
	return true
}

// jsonTime reads ts: milliseconds from Kubernetes, seconds from plain zap.
func jsonTime(raw string) (t time.Time, inSeconds bool) {
	if raw == "" || !ascii.IsDigit(raw[0]) {
		return t, false
	}
	ts, err := strconv.ParseFloat(raw, 64)
	micros := ts * 1e3
	if inSeconds = ts <= 1e11; inSeconds {
		micros = ts * 1e6
	}
	if err != nil || micros > latestMicros {
		return t, false
	}
	return time.UnixMicro(int64(math.Round(micros))).UTC(), inSeconds
}

func (m *members) severity(zap bool) Severity {
	switch {
	case zap && m.level != "":
		switch strings.ToLower(quote.Unquote(m.level)) {
		case "warn", "warning":
			return Warning
		case "error", "dpanic":
			return Error
		case "fatal", "panic":
			return Fatal
		}
	case m.v == "":
		return Error
	}
	return Info
}

func splitCaller(caller string) (file string, line int) {
	i := len(caller) - ascii.TrailingDigits(caller) - 1
	if i < 0 || caller[i] != ':' || len(caller)-i > 10 {
		return caller, 0
	}
	return caller[:i], ascii.Number(caller[i+1:])
}

// scanJSON returns the raw message of a JSON record, and appends its other members to attrs unless that is nil.
func scanJSON(text string, attrs []Attr) (message string, _ []Attr) {
	var m members
	o := objectScanner{text: text}
	for key, raw, ok := o.next(); ok; key, raw, ok = o.next() {
		if (key == "ts" || key == "caller" || key == "msg" || key == "v") && *m.field(key) == "" {
			*m.field(key) = raw
		} else if attrs != nil {
			attrs = append(attrs, Attr{Key: key, Raw: raw})
		}
		if attrs == nil && m.msg != "" {
			break
		}
	}
	return m.msg, attrs
}
