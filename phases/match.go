package phases

import (
	"path"
	"strings"

	"github.com/klogparse/klogparse/klog"
)

// A match is a record that fits a marker.
type match struct {
	rec klog.Record
	// message is the record's, decoded and without its attributes.
	message string
	marker  *marker
	// component is the one that the record proves, if any.
	component Component
}

// read makes m the match of a record, and reports whether the record is a marker. The rows are the candidates of text.
func (m *match) read(rec *klog.Record, level klog.Severity, text string, rows []*marker) bool {
	m.rec, m.message = *rec, text
	if rec.Flags&klog.JSON == 0 && strings.HasPrefix(text, `"`) {
		m.message = rec.Message()
	}
	found := m.choose(rows)
	if level != klog.Fatal {
		return found
	}
	if !found || !m.has(fatal) {
		m.marker, m.component = &fatalMarker, bySource(m)
	}
	return true
}

// set makes m the match of a record whose marker is known.
func (m *match) set(rec *klog.Record, row *marker) {
	*m = match{rec: *rec, message: rec.Message(), marker: row, component: row.component}
}

// detached returns a match of the same error, as one of row, that holds no read block alive.
func (m *match) detached(row *marker) *match {
	return &match{rec: klog.Record{Time: m.rec.Time, Pos: m.rec.Pos}, message: keep(m.said()), marker: row}
}

// choose sets the marker to the first of rows that fits, and the component to the one that it proves.
func (m *match) choose(rows []*marker) bool {
	for _, row := range rows {
		if !m.fits(row) {
			continue
		}
		m.marker, m.component = row, row.component
		if row.identify == nil {
			return true
		}
		if c, ok := row.identify(m); ok {
			m.component = c
			return true
		}
	}
	return false
}

func (m *match) fits(row *marker) bool {
	rest, ok := strings.CutPrefix(m.message, row.prefix)
	if !ok || row.contains != "" && !strings.Contains(m.message, row.contains) {
		return false
	}
	if row.file != "" && row.file != m.file() {
		return false
	}
	return !row.whole || rest == ""
}

// release lets go of the record's read block.
func (m *match) release() { m.rec.Text, m.rec.File, m.rec.Stream, m.message = "", "", "", "" }

// has reports whether the marker has any of the roles.
func (m *match) has(r role) bool { return m.marker.role&r != 0 }

// rest returns what follows the marker's prefix.
func (m *match) rest() string { return m.message[len(m.marker.prefix):] }

// file returns the base name of the source file, as JSON logs state its directory too.
func (m *match) file() string { return path.Base(m.rec.File) }

// port returns the port of "Serving securely on [::]:6443".
func (m *match) port() string {
	address := firstWord(m.rest())
	return address[strings.LastIndexByte(address, ':')+1:]
}

// lease returns the NAMESPACE/NAME that a record of leader election names.
func (m *match) lease() string {
	if lock, ok := m.rec.Attr("lock"); ok {
		return lock.Value
	}
	if word := firstWord(m.rest()); strings.Contains(word, "/") {
		return strings.TrimRight(word, ".:")
	}
	return "" // "Failed to update lock: ERROR" names none.
}

// cache returns the name in "Caches are synced for NAME" and its structured form. From 1.35 some have none.
func (m *match) cache() string {
	if name, ok := strings.CutPrefix(m.rest(), " for "); ok {
		name, _, _ = strings.Cut(name, "\n") // A bare error may follow.
		return strings.TrimSuffix(strings.TrimSpace(name), " controller")
	}
	name := ""
	for a := range m.rec.Attrs() {
		if a.Key == "controller" {
			return a.Value
		}
		if a.Key == "logger" {
			name = a.Value
		}
	}
	return name
}

// err returns the error attribute, which klog calls err and most other loggers error.
func (m *match) err() (string, bool) {
	for a := range m.rec.Attrs() {
		if a.Key == "err" || a.Key == "error" {
			return a.Value, true
		}
	}
	return "", false
}

// said returns the message with its error attribute, as "MESSAGE: ERROR".
func (m *match) said() string {
	if len(m.message) == len(m.rec.Text) {
		return m.message // There are no attributes.
	}
	if err, ok := m.err(); ok {
		return m.message + ": " + err
	}
	return m.message
}

// errorText returns the error of a fatal record, without a stack or a usage text.
func (m *match) errorText() string {
	if err, ok := m.err(); ok && m.has(exits) {
		return withoutStack(err) // "command failed" adds nothing.
	}
	if m.has(labelled) {
		return withoutStack(strings.TrimPrefix(m.message, m.marker.prefix))
	}
	return withoutStack(m.said())
}

func (m *match) evidence() Evidence {
	text := m.rec.Text
	if m.rec.Flags&klog.JSON != 0 || m.rec.Logger != "" {
		text = m.said()
	}
	return Evidence{Time: m.rec.Time, Text: keep(text), Pos: m.rec.Pos}
}
