package main

import (
	"bytes"
	"io"
	"slices"
)

// A steadyReader reads from a file that may be truncated and written anew at any moment.
//
// One ReadAt is not enough for that. It takes several system calls, and not even one of those excludes a truncation, so
// it can return the start of the old text joined to the middle of the new.
type steadyReader struct {
	// first and second are memory for the two readings of one stretch.
	first, second []byte
}

// readAt returns up to n bytes that the file held together at the offset. They are valid until the next call.
func (r *steadyReader) readAt(file io.ReaderAt, offset int64, n int) ([]byte, error) {
	for {
		var err error
		r.first, err = readInto(r.first, file, offset, n)
		if err != nil || len(r.first) == 0 {
			return nil, err
		}
		r.second, err = readInto(r.second, file, offset, len(r.first))
		if err != nil {
			return nil, err
		}
		// A truncation destroys the old text, so a second reading cannot repeat a mixture.
		if bytes.Equal(r.first, r.second) {
			return r.first, nil
		}
	}
}

// readInto returns up to n bytes from the offset on, in the memory of buf. The end of the file is no error.
func readInto(buf []byte, file io.ReaderAt, offset int64, n int) ([]byte, error) {
	buf = slices.Grow(buf[:0], n)[:n]
	n, err := file.ReadAt(buf, offset)
	if err == io.EOF {
		err = nil
	}
	return buf[:n], err
}
