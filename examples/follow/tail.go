package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// A tail reads all that is written to a path, once and in order, whichever way the file is rotated.
//
// Reopening the path when the file changes is not enough. What was written since the last read is then in the renamed
// file or in the copy, and a reader that has been held up may be several rotations behind.
type tail struct {
	ctx  context.Context
	path string
	warn func(string)

	// file is or was at the path, and has been read up to offset.
	file   *os.File
	offset int64
	// start and recent are the first and the last bytes that were read from it. The first tell its copy from other
	// files. The last show that it has been truncated, even if it has grown past offset again.
	start, recent []byte
	// replaced is set once the writer has gone on to another file.
	replaced bool

	rotated rotatedFiles
	// due are rotated files that are to be read before file.
	due []*rotatedFile
	// inLine is set if the last byte that Read returned was no newline.
	inLine bool

	reader steadyReader
}

// newTail returns a tail of f, which is open at path. When ctx is done it reads what there is and then ends.
func newTail(ctx context.Context, path string, f *os.File, warn func(string)) *tail {
	t := &tail{ctx: ctx, path: path, file: f, warn: warn, rotated: rotatedFiles{path: path, open: openRotated}}
	t.rotated.passOver(f)
	return t
}

func (t *tail) Close() error {
	closeAll(t.due)
	return t.file.Close()
}

// firstPause is how soon a file that has just grown is looked at again. The pause then doubles, up to the interval.
// What is written between the copy and the truncation of copytruncate is in neither file, so only a quick reader sees it.
const firstPause = time.Millisecond

func (t *tail) Read(b []byte) (int, error) {
	for pause := firstPause; ; {
		interrupted := t.ctx.Err() != nil
		n, idle, err := t.step(b)
		if n > 0 {
			t.inLine = b[n-1] != '\n'
		}
		if n > 0 || err != nil {
			return n, err
		}
		if idle && interrupted {
			return 0, io.EOF
		}
		if idle {
			t.wait(pause)
			pause = min(2*pause, interval)
		}
	}
}

func (t *tail) wait(pause time.Duration) {
	select {
	case <-t.ctx.Done():
	case <-time.After(pause):
	}
}

// step reads into b, or moves on to where there is something to read, or reports that there is nothing to do.
func (t *tail) step(b []byte) (n int, idle bool, err error) {
	if len(t.due) > 0 {
		n, idle = t.readDue(b)
		return n, idle, nil
	}
	// The recent bytes are read together with what follows them, so that no truncation can come in between.
	text, err := t.reader.readAt(t.file, t.offset-int64(len(t.recent)), len(t.recent)+len(b))
	if err != nil {
		return 0, false, err
	}
	fresh, intact := bytes.CutPrefix(text, t.recent)
	switch {
	case !intact:
		return t.resumeInCopy(b), false, nil
	case t.offset == 0 && t.catchUp():
		return 0, false, nil
	case len(fresh) > 0:
		return copy(b, t.take(fresh)), false, nil
	case t.replaced:
		return 0, false, t.reopen()
	}
	// The file is read once more after this, since the writer may have added to it just before it moved on.
	t.replaced = t.writerHasMoved()
	return 0, !t.replaced, nil
}

// take moves past bytes of the file, and returns those that are text.
func (t *tail) take(fresh []byte) []byte {
	inHole := len(t.start) == 0 && (t.offset > 0 || bytes.HasPrefix(fresh, holeStart))
	t.offset += int64(len(fresh))
	t.recent = append(t.recent, fresh[max(0, len(fresh)-markLen):]...)
	t.recent = t.recent[max(0, len(t.recent)-markLen):]
	if inHole {
		fresh = bytes.TrimLeft(fresh, "\x00")
	}
	t.start = append(t.start, fresh[:min(len(fresh), markLen-len(t.start))]...)
	return fresh
}

// readDue reads from the oldest of the rotated files.
func (t *tail) readDue(b []byte) (n int, idle bool) {
	f := t.due[0]
	n, err := f.text.Read(b)
	if err == nil {
		return n, false
	}
	if err == io.EOF && len(t.due) == 1 && !f.abandoned {
		// The writer keeps the newest of them until it has written elsewhere. It is read once more after that.
		f.abandoned = isWritten(t.file.Stat()) || isWritten(os.Stat(t.path)) || t.rotated.hasUnreadBesides(nil)
		return n, !f.abandoned
	}
	if err != io.EOF {
		t.warn(fmt.Sprintf("the rest of %s is lost: %v", f.file.Name(), err))
	}
	f.file.Close()
	t.due = t.due[1:]
	return n, false
}

func isWritten(info fs.FileInfo, err error) bool { return err == nil && info.Size() > 0 }

// catchUp is for a file of which nothing has been taken. It reports whether other files have come and gone before it.
func (t *tail) catchUp() bool {
	t.due = t.rotated.takeBefore(t.file)
	return len(t.due) > 0
}

// resumeInCopy handles a truncation: the rest of what the file held is in its copy, if one was made. If there is none,
// it ends any line that was cut, and returns the number of bytes that this puts in b.
func (t *tail) resumeInCopy(b []byte) int {
	start, offset := t.start, t.offset
	t.offset, t.start, t.recent = 0, nil, nil
	if len(start) == 0 {
		return 0
	}
	copied := t.rotated.takeCopy(start, offset)
	if copied == nil {
		t.wait(interval) // The copy may have been on its way to another name.
		copied = t.rotated.takeCopy(start, offset)
	}
	if copied != nil {
		t.due = append(t.due, copied)
		return 0
	}
	t.rotated.noteRead(start)
	t.warn(t.path + " was truncated and has no copy beside it; its last lines may be lost")
	if t.inLine {
		return copy(b, "\n")
	}
	return 0
}

// writerHasMoved reports whether another file at the path has been written to. Until then a writer keeps the old one.
func (t *tail) writerHasMoved() bool {
	atPath, err := os.Stat(t.path)
	if err != nil {
		return false // It has been renamed or deleted, and nothing has taken its place yet.
	}
	own, err := t.file.Stat()
	if err == nil && os.SameFile(own, atPath) {
		return false
	}
	return atPath.Size() > 0 || t.rotated.hasUnreadBesides(t.start)
}

// reopen goes on with the file that is at the path now.
func (t *tail) reopen() error {
	t.replaced = false
	f, err := os.Open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // It is being rotated again.
	}
	if err != nil {
		return err
	}
	t.rotated.noteRead(t.start)
	t.file.Close()
	t.file, t.offset, t.start, t.recent = f, 0, nil, nil
	return nil
}
