package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/klog/source"
)

// A Finder finds the logs that a program's arguments stand for, and keeps count of the files that it passes over.
type Finder struct {
	// Options are those of each walk.
	Options source.Options

	objects, duplicates, empty, refused int
	// refusals describe the first of the refused files, which are not in a form that can be read.
	refusals []string
	// found says that there was a log, or a fault that is reported by itself.
	found bool
}

// NewFinder returns a Finder, and defines the flags that set its limits.
func NewFinder(flags *flag.FlagSet) *Finder {
	f := new(Finder)
	flags.IntVar(&f.Options.MaxDepth, "max-depth", 0, "refuse archives and compressions nested more than this `number` deep (default 12)")
	flags.IntVar(&f.Options.MaxMembers, "max-members", 0, "refuse an archive with more than this `number` of members (default 500000)")
	flags.Func("max-unpacked", "refuse a file that unpacks to more than this `size`, such as 200G (default 500 times its own, from 2G to 64G)", func(s string) (err error) {
		f.Options.MaxSize, err = parseSize(s)
		return err
	})
	return f
}

// parseSize reads a number of bytes, with K, M, G or T for a power of 1024.
func parseSize(s string) (int64, error) {
	digits := strings.TrimRight(s, "KMGTiB")
	unit := strings.TrimSuffix(strings.TrimSuffix(s[len(digits):], "B"), "i")
	shift, known := map[string]int{"": 0, "K": 10, "M": 20, "G": 30, "T": 40}[unit]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !known || n <= 0 || n > math.MaxInt64>>shift {
		return 0, errors.New("want a size such as 500M or 200G")
	}
	return n << shift, nil
}

// Logs yields the logs of each argument in turn, or else those of standard input.
// For an argument that names nothing it yields the error, and a Log that has only its Name.
func (f *Finder) Logs(args []string, stdin io.Reader) iter.Seq2[source.Log, error] {
	stopped := errors.New("the caller has had enough")
	return func(yield func(source.Log, error) bool) {
		opts := f.Options
		opts.Stdin, opts.PassedOver = stdin, f.count
		read := podLogs{}
		for _, name := range Names(args) {
			err := source.Walk(name, &opts, func(log source.Log) error {
				if read.hasTargetOf(log) {
					f.duplicates++
					return nil
				}
				f.found = true
				if !yield(log, nil) {
					return stopped
				}
				return nil
			})
			if errors.Is(err, stopped) || err != nil && !yield(source.Log{Name: name}, err) {
				return
			}
			if name == Stdin {
				opts.Stdin = strings.NewReader("") // a second - finds it used up
			}
		}
	}
}

func (f *Finder) count(name string, reason error) {
	const mostRefusals = 5
	switch {
	case errors.Is(reason, source.ErrNotLog):
		f.objects++
	case errors.Is(reason, source.ErrDuplicate):
		f.duplicates++
	case errors.Is(reason, source.ErrEmpty):
		f.empty++
	default:
		f.refused++
		if len(f.refusals) < mostRefusals {
			f.refusals = append(f.refusals, Describe(name, reason))
		}
	}
}

// PassedOver returns the number of files that were passed over.
func (f *Finder) PassedOver() int { return f.objects + f.duplicates + f.empty + f.refused }

// Report tells of the files that were passed over. It returns false if some were refused and there was no log at all.
func (f *Finder) Report(program string, stderr io.Writer) (ok bool) {
	for _, refusal := range f.refusals {
		fmt.Fprintf(stderr, "%s: skipping %s\n", program, refusal)
	}
	var counts []string
	add := func(n int, one, many string) {
		if n == 1 {
			counts = append(counts, "1 "+one)
		} else if n > 1 {
			counts = append(counts, fmt.Sprint(n, " ", many))
		}
	}
	add(f.objects, "object or page", "objects and pages")
	add(f.duplicates, "link or copy", "links and copies")
	add(f.empty, "empty file", "empty files")
	if f.PassedOver() > len(f.refusals) {
		add(f.refused, "file that is not a text log", "files that are not text logs")
		fmt.Fprintf(stderr, "%s: passed over %s\n", program, strings.Join(counts, ", "))
	}
	return f.found || f.refused == 0
}

// Read calls use with a Reader of the log.
func Read(log source.Log, opts *klog.Options, use func(*klog.Reader) error) error {
	f, err := log.Open(opts)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f.Reader)
}
