package klog

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/internal/zone"
)

// scanLimit is how much text Open searches for a date.
const scanLimit = 32 << 20

// A File is a [Reader] of a file that must be closed.
type File struct {
	*Reader
	file *os.File
}

// Open opens the named log. Options may be nil.
//
// Open first searches the start of the file, up to 32 MiB of text, for a full date, such as a trace states, and takes
// from it the year and zone that the options do not give. If there is none it goes by the modification time, and marks
// the records [YearGuessed].
// A pipe or device can be read only once, and is read as by [NewReader].
func Open(name string, opts *Options) (*File, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	r := NewReader(f, opts)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		if cal := &r.parser.calendar; !cal.given || cal.location == nil {
			if !cal.given {
				cal.reference = info.ModTime()
			}
			// ReadAt leaves the file's offset alone, which /dev/stdin may share with the caller.
			scan := NewReader(io.NewSectionReader(f, 0, 1<<62), opts)
			scan.parser.calendar = *cal
			cal.survey(scan)
		}
	}
	return &File{r, f}, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// survey learns the year and zone from the first records that state them. A fault is left for the real read to find.
func (cal *calendar) survey(r *Reader) {
	var first, previous Record
	for {
		rec, err := r.Read()
		if err != nil || rec.Pos.Offset > scanLimit {
			return
		}
		date, loc := traceDate(rec)
		isTrace := !date.IsZero()
		if rec.Severity == 0 && !isTrace {
			continue
		}
		if first.Severity == 0 {
			first = rec
		}
		if rec.Flags&YearGuessed == 0 && rec.Severity != 0 {
			date = rec.Time
		}
		switch {
		case !cal.guessed:
		case !date.IsZero():
			// Another stream may have started before or after this date.
			if cal.reference, cal.guessed = date, false; rec.Stream != first.Stream {
				cal.reference = date.Add(halfYear)
			}
		case rec.Time.Month() == time.February && rec.Time.Day() == 29:
			cal.reference = rec.Time.Add(halfYear) // so that the days before it are in the leap year too
		}
		if rec.Flags&JSON != 0 && previous.Flags&ZoneAssumed != 0 && previous.Stream == rec.Stream {
			// Up to Kubernetes 1.22 a JSON log starts as text.
			loc = zone.Between(previous.Time.AddDate(rec.Time.Year()-previous.Time.Year(), 0, 0), rec.Time)
		}
		if loc != nil {
			cal.zones = map[string]*time.Location{rec.Stream: loc}
		}
		if isTrace || !cal.guessed && rec.Flags&ZoneAssumed == 0 {
			return
		}
		previous = rec
	}
}

// traceDate returns the end of the trace that rec starts, and its zone if it states one.
func traceDate(rec Record) (time.Time, *time.Location) {
	if !strings.HasPrefix(rec.Text, "Trace") {
		return time.Time{}, nil
	}
	if _, start, n := tracetext.FindOldestHead(rec.Text); n > 0 {
		return start, start.Location()
	}
	switch head, ok := tracetext.FindHead(rec.Text); {
	case !ok || head.Start.IsZero():
		return time.Time{}, nil
	case head.Zoned:
		return head.Start.Add(head.Total), head.Start.Location()
	default:
		return head.Start.Add(head.Total), nil
	}
}
