package main

import (
	"strings"
	"testing"
)

// A changingFile holds the next of its texts at each read, and keeps the last.
type changingFile []string

func (f *changingFile) ReadAt(b []byte, offset int64) (int, error) {
	text := (*f)[0]
	if len(*f) > 1 {
		*f = (*f)[1:]
	}
	return strings.NewReader(text).ReadAt(b, offset)
}

func TestReadingThatSpansATruncationIsNotUsed(t *testing.T) {
	for name, tt := range map[string]struct {
		file changingFile
		want string
	}{
		"unchanged":                  {changingFile{"old 1\nold 2\n"}, "1\nold 2\n"},
		"grown":                      {changingFile{"old 1\n", "old 1\nold 2\n"}, "1\n"},
		"truncated and written anew": {changingFile{"old a\nnew 2\n", "new 1\nnew 2\n"}, "1\nnew 2\n"},
		"truncated, with a hole":     {changingFile{"\x00\x00\x00\x00a\n\x00\x00b\n", "\x00\x00\x00\x00\x00\x00\x00\x00b\n"}, "\x00\x00\x00\x00b\n"},
		"truncated and left empty":   {changingFile{"old 1\n", ""}, ""},
	} {
		var r steadyReader
		got, err := r.readAt(&tt.file, 4, 100)
		if string(got) != tt.want || err != nil {
			t.Errorf("%s: read %q, %v; want %q", name, got, err, tt.want)
		}
	}
}
