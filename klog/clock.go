package klog

import (
	"time"

	"github.com/klogparse/klogparse/internal/zone"
)

const (
	day      = 24 * time.Hour
	halfYear = 183 * day
)

// A calendar is what is known of the date and zone of a whole input.
type calendar struct {
	reference time.Time // no stream starts much later than this
	guessed   bool      // the reference is only the present or a modification time
	given     bool      // the reference is the caller's
	anchor    time.Time // the latest date that the input itself gave

	location *time.Location            // the caller's
	zones    map[string]*time.Location // by stream, as Open found them
}

// A clock turns the header times of one stream into instants.
type clock struct {
	minute minute // of the latest record
	kind   stampKind
	year   int   // 0 until chosen
	start  int64 // of the minute, in Unix seconds; 0 until known
	flags  Flags
	loc    *time.Location
	// A wrapper can prove the zone only if it kept time with the stream from the start.
	// One that did not is a CI job that printed an older log.
	compared, inStep bool
}

func (c *clock) resolve(h *header, st stamp, cal *calendar, stream string) time.Time {
	if c.start == 0 || h.minute != c.minute || st.kind != c.kind || h.year != 0 && h.year != c.year {
		c.advance(h, st, cal, stream)
	}
	return time.Unix(c.start+int64(h.second), int64(h.micro)*1000).In(c.loc)
}

// advance moves the clock to the minute of h.
func (c *clock) advance(h *header, st stamp, cal *calendar, stream string) {
	stamped := st.time()
	c.chooseYear(h, stamped, cal)
	c.minute, c.kind = h.minute, st.kind
	wall := h.minute.in(c.year)
	if c.flags&YearGuessed == 0 {
		cal.anchor = wall
	}

	if st.kind == instant && !stamped.IsZero() && (c.inStep || !c.compared) {
		loc := zone.Between(wall.Add(time.Duration(h.second)*time.Second), stamped)
		if c.compared = true; loc != nil {
			c.loc, c.inStep = loc, true
		}
	}
	c.flags &^= ZoneAssumed
	switch {
	case cal.location != nil:
		c.loc = cal.location
	case c.inStep:
	case cal.zones[stream] != nil:
		c.loc = cal.zones[stream]
	default:
		c.loc = time.UTC
		c.flags |= ZoneAssumed
	}
	c.start = zone.Place(wall, c.loc).Unix()
}

func (c *clock) chooseYear(h *header, stamped time.Time, cal *calendar) {
	m, guessed := h.minute, false
	switch {
	case h.year != 0:
		c.year = h.year
	case !stamped.IsZero():
		c.year = latestYear(m, stamped)
	case c.year != 0:
		// Lines are a little out of order, so a stream can step back over New Year too.
		c.year += yearsOn(m.since(c.minute), 335*day)
		guessed = c.flags&YearGuessed != 0
	case !cal.given && !cal.anchor.IsZero():
		c.year = cal.anchor.Year() + yearsOn(m.since(minuteOf(cal.anchor)), halfYear)
	default:
		c.year, guessed = latestYear(m, cal.reference), cal.guessed
	}
	// RFC 3339 has four digits for the year, however often a log runs through the months.
	c.year = min(max(c.year, 1904), 9996)
	for !m.existsIn(c.year) {
		c.year, guessed = c.year-1, true
	}
	if c.flags &^= YearGuessed; guessed {
		c.flags |= YearGuessed
	}
}

// yearsOn returns the change of year that a jump within the calendar stands for.
func yearsOn(jump, longestForward time.Duration) int {
	switch {
	case jump < -halfYear:
		return 1
	case jump > longestForward:
		return -1
	}
	return 0
}

// latestYear returns the latest year that has m no more than 48 hours after the reference.
func latestYear(m minute, reference time.Time) int {
	limit := reference.Add(2 * day).UTC()
	year := limit.Year()
	for !m.existsIn(year) || m.in(year).After(limit) {
		year--
	}
	return year
}

// setDate takes the year from a date that the stream states.
func (c *clock) setDate(t time.Time) {
	c.minute, c.year, c.start = minuteOf(t), t.Year(), 0
	c.flags &^= YearGuessed
}
