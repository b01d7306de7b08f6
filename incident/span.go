package incident

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/audit"
	"github.com/klogparse/klogparse/klog"
)

// A logSpan finds the time that a log covers. It leaves out records that a process only quotes from another machine,
// whose clock may be in another zone:
//
//	W0314 08:02:00.000000    1200 logs.go:130] failed describe nodes: Process exited with status 1
//	stderr:
//	E0314 13:02:00.000000    7310 memcache.go:265] "Unhandled Error" err="connection refused"
//	I0314 08:02:01.000000    1200 logs.go:123] Gathering logs for etcd ...
type logSpan struct {
	covered timeRange

	// own is the latest record that counted.
	own spanRecord
	// visit has the records of other processes since then, if the first of them was far from it in time.
	// They are the log of the next process unless the own one comes back.
	visit   timeRange
	visited int
}

type spanRecord struct {
	stream string
	pid    int
	time   time.Time
	// announces is set if its text ends in a colon.
	announces bool
}

const (
	// nearestOtherZone is a little less than the least difference between two zones.
	nearestOtherZone = 14 * time.Minute
	// maxQuoted is the most records that are taken for a quotation.
	maxQuoted = 200
)

func (s *logSpan) add(rec *klog.Record) {
	if rec.Time.IsZero() {
		return
	}
	otherProcess := rec.PID != s.own.pid && rec.PID != 0 && s.own.pid != 0
	sameStream := rec.Stream == s.own.stream
	if otherProcess && sameStream && s.visited < maxQuoted {
		if s.visited > 0 || rec.Time.Sub(s.own.time).Abs() > nearestOtherZone {
			s.visit.include(rec.Time)
			s.visited++
			return
		}
	}
	if s.visited > 0 {
		s.endVisit(rec.PID == s.own.pid && sameStream)
	}
	s.covered.include(rec.Time)
	s.own = spanRecord{rec.Stream, rec.PID, rec.Time, strings.HasSuffix(rec.Text, ":")}
}

// addAuditEvents takes foreign text, whose only times that count are those of an audit log.
func (s *logSpan) addAuditEvents(rec *klog.Record) {
	first, last := audit.Times(rec)
	s.covered.include(first)
	s.covered.include(last)
}

func (s *logSpan) endVisit(quoted bool) {
	if !quoted {
		s.covered.include(s.visit.start)
		s.covered.include(s.visit.end)
	}
	s.visit, s.visited = timeRange{}, 0
}

// finish returns the range. With no later record to go by, only the colon shows the last records to be quoted.
func (s *logSpan) finish() timeRange {
	s.endVisit(s.own.announces)
	return s.covered
}
