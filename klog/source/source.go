package source

import (
	"errors"
	"io"

	"github.com/klogparse/klogparse/klog"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// Options tune a [Walk]. A nil *Options is the zero value, which reads every ordinary bundle.
type Options struct {
	_ [0]func()

	// Stdin is what the name [Stdin] reads. The default is the standard input of the process.
	Stdin io.Reader
	// Live hands out a pipe that starts as a plain log before it ends, as one from kubectl logs -f never does.
	// Such a Log can be opened only once, and is read as by [klog.NewReader]. By default a pipe is first copied.
	Live bool
	// PassedOver is told of each file in a directory or archive that is not handed out, between the calls of visit.
	// The reason is [ErrNotLog], [ErrDuplicate] or [ErrEmpty], or else wraps [klog.ErrFormat].
	PassedOver func(name string, reason error)

	// MaxDepth is how many archives and compressions may lie within each other. Zero or less means 12.
	MaxDepth int
	// MaxMembers is the most members of an archive, with those of the archives in it. Zero or less means 500,000.
	MaxMembers int
	// MaxSize is the most bytes that one file may unpack to.
	// Zero or less means 500 times its size, but at least 2 GiB and at most 64 GiB.
	MaxSize int64
}

// The reasons for which a file is passed over.
var (
	// ErrNotLog is for a Kubernetes object, a web page or other data that at most quotes logs.
	ErrNotLog = errors.New("it is an object or a page")
	// ErrDuplicate is for a link to a log that is handed out under another name, or a copy of it.
	ErrDuplicate = errors.New("it is a link to another log, or a copy")
	// ErrEmpty is for the empty file that a bundle has for a container with no log, and for a link to nothing.
	ErrEmpty = errors.New("it is empty")
)

// ErrLimit is wrapped by the error for input that is past a limit of the [Options].
var ErrLimit = errors.New("past a limit")

// A Log is one log that [Walk] has found. It stays valid after the walk, and may be opened any number of times and
// from any goroutine. The temporary space behind it is released when nothing refers to it any longer.
type Log struct {
	_ [0]func()

	// Name is the path of the file. That of a member is "bundle.tar.gz!path/in/archive".
	// A rotated log has the name of its newest part.
	Name string
	// Origin says whose log it is, as far as the path or all rows of the export state that.
	klog.Origin
	// Plain reports that the log is the lines of the file Name as they are on disk, so that it can be followed as it grows.
	Plain bool

	// parts are the files of the log, oldest first.
	parts []part
}

// Open opens the log, to be read oldest line first. Options may be nil. Their Origin is replaced by the log's.
//
// The line of a record's position is its line in the file as it is stored: in its own part of a rotated log, which
// [klog.Reader.Parts] names, or where its row starts in an export. The offset always grows from record to record.
//
// If nothing of the log can be read, as of an archive that is damaged or refused, Open returns the reason. After a
// fault in one part or row the rest is still read, and the fault comes as a [*klog.ReadError] in place of [io.EOF].
func (l Log) Open(opts *klog.Options) (*klog.File, error) {
	if len(l.parts) == 0 {
		return nil, errors.New("source: the Log does not come from Walk")
	}
	newest := l.parts[len(l.parts)-1]
	open := newest.open
	if len(l.parts) > 1 || newest.rows != nil {
		open = func() (io.ReadCloser, error) { return &joinedText{rest: l.parts, several: len(l.parts) > 1}, nil }
	}
	var withOrigin klog.Options
	if opts != nil {
		withOrigin = *opts
	}
	withOrigin.Origin = l.Origin
	return klog.OpenFunc(open, newest.saved, &withOrigin)
}

// Walk calls visit for each log in the named file, directory or archive, in the order in which they are stored, but
// with the runs of a container oldest first. Options may be nil.
//
// Walk returns the first error of visit, or an error if nothing has that name or it is a directory with no files.
// Any other fault belongs to one file, which is visited as a Log that fails when it is opened or read, so that the
// rest is not lost.
func Walk(name string, opts *Options, visit func(Log) error) error {
	w := newWalker(opts)
	if err := w.findNamed(name); err != nil {
		return err
	}
	for _, found := range arrange(w.files) {
		log, reason := found.makeLog()
		if reason != nil {
			w.passOver(found, reason)
		} else if err := visit(log); err != nil {
			return err
		}
	}
	return nil
}
