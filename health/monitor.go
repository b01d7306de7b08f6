package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/audit"
	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/lru"
	"github.com/klogparse/klogparse/internal/memo"
	"github.com/klogparse/klogparse/internal/shape"
	"github.com/klogparse/klogparse/klog"
)

// maxStreams bounds the streams that a Monitor remembers.
const maxStreams = 1024

// ReadAll returns the conditions of a log, in the order of their first records.
// If reading fails, it returns what came before the fault too.
func ReadAll(r *klog.Reader) ([]Condition, error) {
	found, err := feed.All(r, new(Monitor), func(c *Condition) klog.Position { return c.First.Pos })
	// The lines of an audit log share the offset of their record.
	slices.SortStableFunc(found, func(a, b Condition) int {
		return cmp.Or(cmp.Compare(a.First.Pos.Offset, b.First.Pos.Offset), cmp.Compare(a.First.Pos.Line, b.First.Pos.Line))
	})
	return found, err
}

// A Monitor finds the conditions in a sequence of records. The zero value is ready to use.
// It is not safe for concurrent use.
//
// Streams are watched apart, each by its own clock. Beyond 1024 streams or 4096 open conditions, those that have been
// quiet for longest are handed out early.
type Monitor struct {
	streams lru.Map[string, *stream]
	// current is the stream of the latest record.
	current *stream
	ledger  ledger

	// harmless is why the latest record is no cause for concern.
	harmless string
	// auditRead and auditSkipped count the lines of an audit log.
	auditRead, auditSkipped int
	wordings                memo.Memo[wording]
	// shape is memory for the shape of a message.
	shape []byte
}

// Add takes the next record and returns the conditions that have ended by its time, usually none.
// They share no memory with rec.
func (m *Monitor) Add(rec klog.Record) []Condition {
	m.harmless = ""
	s := m.streamOf(rec.Stream)
	if rec.Severity == klog.Info && rec.Text == "" {
		m.ledger.advance(s, rec.Time) // It tells only the time. Package incident passes most records on like this.
		return m.ledger.take()
	}
	if rec.Severity == 0 && rec.Logger == "" && rec.Flags&klog.Clipped == 0 {
		lines := feed.Locate(&rec)
		m.addLines(s, rec, &lines, 0)
		return m.ledger.take()
	}
	whole := rec.Text
	rec.Text = whole[:ownLength(&rec)]
	m.addRecord(s, &rec)
	if own := len(rec.Text); own < len(whole) {
		// A command may have run for minutes before it printed these lines, so the record's time is not theirs.
		rec.Text, rec.Severity, rec.Logger, rec.File, rec.Time = whole, 0, "", "", time.Time{}
		lines := feed.Locate(&rec)
		m.addLines(s, rec, &lines, own+1)
	}
	return m.ledger.take()
}

// Advance says that the log has been read up to logTime. It returns the conditions that have
// been quiet for 6 s more than the gap of their kind. That gap is 30 s for most faults, up to 6 minutes for those that
// are retried slowly, an hour for [Unexplained] and a day for [DiskError]. Conditions that have no time wait for Flush.
//
// logTime is by the log's clock: it is the time of the latest record, plus the time since that record came.
func (m *Monitor) Advance(logTime time.Time) []Condition {
	// By staying behind the sweeps of Add, this ends no condition that one read of the whole log would let go on.
	behind := logTime.Add(-sweepInterval - time.Second)
	for s := range m.streams.Values() {
		m.ledger.closeQuiet(s, behind)
	}
	return m.ledger.take()
}

// Current returns the conditions that are still open, as they stand, in the order in which they began. A fault that goes
// on comes out of no other method until it ends. Each will still be handed out once, with the same Kind and First.
func (m *Monitor) Current() []Condition { return m.ledger.current() }

// Flush returns the conditions that are still open, and forgets them and their streams. The Monitor stays usable.
func (m *Monitor) Flush() []Condition {
	for s := range m.streams.Values() {
		m.ledger.closeAll(s)
	}
	m.streams, m.current = lru.Map[string, *stream]{}, nil
	return m.ledger.take()
}

// Harmless returns why a healthy component logs the record that was added last, such as "API versions that are switched
// off". It is empty if that record is part of a condition, or is no warning or error.
func (m *Monitor) Harmless() string { return m.harmless }

// AuditLines returns how many audit events have been read, and how many lines of an audit log were passed over because
// they were cut or of an unknown version.
func (m *Monitor) AuditLines() (read, skipped int) { return m.auditRead, m.auditSkipped }

func (m *Monitor) streamOf(name string) *stream {
	if m.current != nil && m.current.name == name {
		return m.current
	}
	return m.switchTo(name)
}

// switchTo makes the stream of that name the current one.
func (m *Monitor) switchTo(name string) *stream {
	s, known := m.streams.Get(name)
	if !known {
		if m.streams.Len() == maxStreams {
			_, oldest := m.streams.Oldest()
			m.ledger.closeAll(oldest)
			m.streams.Delete(oldest.name)
		}
		s = &stream{name: strings.Clone(name)}
		m.streams.Put(s.name, s)
	}
	m.current = s
	return s
}

// addLines takes foreign text from an index on. Each line of it stands for itself.
func (m *Monitor) addLines(s *stream, rec klog.Record, lines *feed.Locator, at int) {
	var labels errorLabels
	for line := range strings.Lines(rec.Text[at:]) {
		rec.Text, rec.Pos = strings.TrimSpace(line), lines.At(at)
		at += len(line)
		switch {
		case audit.IsLine(rec.Text):
			m.addAuditLine(s, rec)
		case !isMember(rec.Text):
			labelled := rec
			labelled.Severity = labels.levelOf(rec.Text)
			m.addRecord(s, &labelled)
		}
	}
}

func (m *Monitor) addAuditLine(s *stream, rec klog.Record) {
	r, ok := readAuditEvent(rec.Text)
	if !ok {
		m.auditSkipped++
		return
	}
	m.auditRead++
	// From here on nothing has the line, and with it the bodies.
	rec.Text, rec.Time = "", r.end
	m.ledger.advance(s, rec.Time)
	m.addRequest(s, &rec, &r)
}

func (m *Monitor) addRequest(s *stream, rec *klog.Record, r *request) {
	var buf [maxSigns]sign
	for _, found := range r.signs(s, buf[:0]) {
		m.ledger.add(s, &found, rec, r)
	}
}

// addRecord takes a record, or one line of foreign text.
func (m *Monitor) addRecord(s *stream, rec *klog.Record) {
	m.ledger.advance(s, rec.Time)
	if strings.HasSuffix(rec.File, "httplog.go") {
		if r, ok := readHTTPLine(rec); ok {
			m.addRequest(s, rec, &r)
			return
		}
	}

	level := rec.Severity
	if level == 0 {
		level = rec.Level()
	}
	if level >= klog.Warning {
		m.addComplaint(s, rec, level)
		return
	}
	// Most records fit no rule.
	if fitting := fittingRules(rec, level); !fitting.IsEmpty() {
		m.addSigns(s, rec, &wording{fitting: fitting})
	}
}

// addComplaint takes a warning or worse, which is unexplained unless a rule knows it.
func (m *Monitor) addComplaint(s *stream, rec *klog.Record, level klog.Severity) {
	w, known := m.wordings.For(rec)
	if !known {
		w.fitting = fittingRules(rec, level)
	}
	signs, verdict := m.addSigns(s, rec, w)
	if signs > 0 {
		return
	}
	// Whatever a fatal record says, it was not harmless this time.
	if verdict.known && level != klog.Fatal {
		m.harmless = verdict.harmless
		return
	}
	if w.shape == "" {
		m.shape = shape.Of(rec, m.shape)
		w.shape = string(m.shape)
	}
	m.ledger.add(s, &sign{kind: Unexplained, subject: w.shape, level: level}, rec, nil)
}

// addSigns enters the signs that the rules find in a record. It returns their number, and what else the rules say.
func (m *Monitor) addSigns(s *stream, rec *klog.Record, w *wording) (int, reading) {
	var buf [maxSigns]sign
	signs, verdict := applyRules(s, rec.Text, w, buf[:0])
	for i := range signs {
		m.ledger.add(s, &signs[i], rec, nil)
	}
	return len(signs), verdict
}
