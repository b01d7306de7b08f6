package main

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// markLen is how many bytes tell one stretch of a log from any other. They hold a few times to the microsecond.
	markLen = 1024
	// maxRemembered is how many files are remembered as read.
	maxRemembered = 4096
	// maxListings is how often a directory that keeps changing is listed before it is taken as it is.
	maxListings = 100
)

// holeStart is how a file starts that was truncated under a writer which does not append: with NULs up to where that
// writer goes on. UTF-16 has fewer in a row.
var holeStart = make([]byte, 4)

// rotatedFiles finds the files that a log has been rotated to. It knows a file by its first bytes, since rotation
// renames, copies and compresses it.
type rotatedFiles struct {
	path string
	// open is openRotated, unless a test rotates the log at this point.
	open func(name string) *rotatedFile
	// read has the starts of the files that have been read, or were rotated before the log was opened.
	read [][]byte
}

// A rotatedFile is open, so that a further rotation cannot take it away.
type rotatedFile struct {
	file *os.File
	// text is what follows the hole, which is holeLen bytes long. start is how it starts.
	text    *bufio.Reader
	holeLen int64
	start   []byte

	modified time.Time
	// number is the 2 of app.log.2, or 0.
	number int
	// abandoned is set once the writer is known to have gone on to a newer file.
	abandoned bool
}

// passOver notes the files that are older than the live one.
func (r *rotatedFiles) passOver(live *os.File) { closeAll(r.takeBefore(live)) }

// takeBefore returns the unread files that are older than the live one, oldest first, and notes them as read.
func (r *rotatedFiles) takeBefore(live *os.File) []*rotatedFile {
	before := startOf(live)
	files := r.unread()
	after := startOf(live)
	n := slices.IndexFunc(files, func(f *rotatedFile) bool { return sameStart(f.start, before) || sameStart(f.start, after) })
	if n < 0 {
		n = len(files)
	}
	closeAll(files[n:])
	for _, f := range files[:n] {
		r.noteRead(f.start)
	}
	return files[:n]
}

// takeCopy returns the unread file that has the given start, from an offset on, and notes it as read; or else nil.
func (r *rotatedFiles) takeCopy(start []byte, offset int64) *rotatedFile {
	files := r.unread()
	i := slices.IndexFunc(files, func(f *rotatedFile) bool { return sameStart(f.start, start) })
	if i < 0 {
		closeAll(files)
		return nil
	}
	copied := files[i]
	closeAll(slices.Delete(files, i, i+1))
	r.noteRead(copied.start)
	// The copy is shorter than offset if more was read between the copying and the truncation. Any other error comes
	// again with the next read.
	_, _ = io.CopyN(io.Discard, copied.text, offset-copied.holeLen)
	return copied
}

// hasUnreadBesides reports whether there is an unread file other than the one with the given start.
func (r *rotatedFiles) hasUnreadBesides(start []byte) bool {
	files := r.unread()
	defer closeAll(files)
	return slices.ContainsFunc(files, func(f *rotatedFile) bool { return !sameStart(f.start, start) })
}

func (r *rotatedFiles) noteRead(start []byte) {
	r.read = append(r.read[max(0, len(r.read)-maxRemembered):], start)
}

// unread opens the rotated files that have not been read, and returns them oldest first.
//
// A rotation that comes meanwhile can hide one of them: app.log.2 is listed, becomes app.log.3, and another file is
// opened under its name. So the work is done again until the directory is the same after it as before.
func (r *rotatedFiles) unread() []*rotatedFile {
	before := r.list()
	for listings := 1; ; listings++ {
		files := r.openUnread(before)
		after := r.list()
		if listings == maxListings || slices.EqualFunc(before, after, listedFile.same) {
			return files
		}
		closeAll(files)
		before = after
	}
}

// A listedFile is a rotated file as the directory showed it.
type listedFile struct {
	path string
	// number is the 2 of app.log.2, or 0.
	number int
	// info is nil if the name was gone before it could be looked up.
	info fs.FileInfo
}

func (f listedFile) same(other listedFile) bool {
	return f.path == other.path && os.SameFile(f.info, other.info)
}

// list returns the rotated files, read or not, in the order of their names.
func (r *rotatedFiles) list() []listedFile {
	path, err := filepath.EvalSymlinks(r.path)
	if err != nil {
		path = r.path
	}
	dir, pattern := filepath.Dir(path), rotatedName(filepath.Base(path))
	entries, _ := os.ReadDir(dir) // In a directory that cannot be listed, only the path itself is followed.
	var listed []listedFile
	for _, entry := range entries {
		parts := pattern.FindStringSubmatch(entry.Name())
		if parts == nil || !entry.Type().IsRegular() {
			continue
		}
		f := listedFile{path: filepath.Join(dir, entry.Name())}
		f.number, _ = strconv.Atoi(parts[1])
		f.info, _ = entry.Info()
		listed = append(listed, f)
	}
	return listed
}

// openUnread opens those of the listed files that have not been read, and returns them oldest first.
func (r *rotatedFiles) openUnread(listed []listedFile) []*rotatedFile {
	var files []*rotatedFile
	for _, entry := range listed {
		f := r.open(entry.path)
		if f == nil {
			continue
		}
		// A file that is being compressed is there twice, and the plain one is listed first.
		isRead := slices.ContainsFunc(r.read, func(start []byte) bool { return sameStart(start, f.start) })
		isListed := slices.ContainsFunc(files, func(other *rotatedFile) bool { return sameStart(other.start, f.start) })
		if isRead || isListed {
			f.file.Close()
			continue
		}
		f.number = entry.number
		files = append(files, f)
	}
	// Where the times are equal, a higher number is older, and dates are in the order of the names.
	slices.SortStableFunc(files, func(a, b *rotatedFile) int {
		return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(b.number, a.number))
	})
	return files
}

// rotatedName matches what a file is called after its rotation. The submatch is its number, if it has one.
//
//	app.log.1                         logrotate, Docker
//	app.log-20240529                  logrotate's dateext
//	app.log.20240529-020152           the kubelet
//	app-2024-05-29T02-01-52.352.log   lumberjack, as in k3s and the API server's audit log
func rotatedName(base string) *regexp.Regexp {
	const date = `[.-]\d{4}[-\dT.]{4,}`
	base = strings.ToValidUTF8(base, "\uFFFD")
	ext := filepath.Ext(base)
	stem, ext := regexp.QuoteMeta(strings.TrimSuffix(base, ext)), regexp.QuoteMeta(ext)
	return regexp.MustCompile(`^` + stem + `(?:` + ext + `\.(\d{1,4})|` + ext + date + `|` + date + ext + `)(?:\.gz)?$`)
}

// openRotated returns nil for a file that is gone, or has no text yet.
func openRotated(name string) *rotatedFile {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	f := &rotatedFile{file: file}
	var text io.Reader = file
	info, err := file.Stat()
	if err == nil && strings.HasSuffix(name, ".gz") {
		text, err = gzip.NewReader(file)
	}
	if err == nil {
		f.modified, f.text = info.ModTime(), bufio.NewReader(text)
		f.holeLen, f.start = readStart(f.text)
	}
	if len(f.start) == 0 {
		file.Close()
		return nil
	}
	return f
}

// readStart passes over any hole, and returns its length and the first bytes after it, which it leaves in r.
func readStart(r *bufio.Reader) (holeLen int64, start []byte) {
	start, _ = r.Peek(markLen)
	for inHole := bytes.HasPrefix(start, holeStart); inHole; inHole = len(start) > 0 && start[0] == 0 {
		n, _ := r.Discard(len(start) - len(bytes.TrimLeft(start, "\x00")))
		holeLen += int64(n)
		start, _ = r.Peek(markLen)
	}
	return holeLen, bytes.Clone(start)
}

func startOf(f *os.File) []byte {
	_, start := readStart(bufio.NewReader(io.NewSectionReader(f, 0, math.MaxInt64)))
	return start
}

// sameStart reports whether two starts can be of one file, which may have grown in between.
func sameStart(a, b []byte) bool {
	n := min(len(a), len(b))
	return n > 0 && bytes.Equal(a[:n], b[:n])
}

func closeAll(files []*rotatedFile) {
	for _, f := range files {
		f.file.Close()
	}
}
