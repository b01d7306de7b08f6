package klog_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/rand"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

func TestOtherFormatsAreNamed(t *testing.T) {
	files := fstest.MapFS{"a.log": {Data: []byte(lines(info + "a"))}}
	var zipped, tarred bytes.Buffer
	z, w := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	if err := errors.Join(z.AddFS(files), z.Close(), w.AddFS(files), w.Close()); err != nil {
		t.Fatal(err)
	}
	noise := make([]byte, 2000)
	rand.New(rand.NewSource(1)).Read(noise)

	for _, tt := range []struct{ data, want string }{
		{zipped.String(), "a zip archive; unpack it with unzip"},
		{tarred.String(), "a tar archive; unpack it with tar"},
		{gzipped(tarred.String()), "a tar archive"},
		{"\xfd7zXZ\x00\x00\x04", "xz -d"},
		{"\x28\xb5\x2f\xfd\x04\x58", "zstd -d"},
		{"BZh91AY&SY\x01", "bzip2 -d"},
		{"LPKSHHRH\x00", "journalctl --file"},
		{"\xff\xfe\x00\x00I\x00\x00\x00", "UTF-32"},
		{string(noise), "binary data"},
		{strings.Repeat("\x00", 5000), "binary data"},
	} {
		recs, err := drain(klog.NewReader(iotest.OneByteReader(strings.NewReader(tt.data)), nil))
		if len(recs) > 0 || !errors.Is(err, klog.ErrFormat) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %d records and error %v, want ErrFormat with %q", len(recs), err, tt.want)
		}
	}
}

func TestFailingReader(t *testing.T) {
	fault := errors.New("disk on fire")
	for _, tt := range []struct {
		name, text string
		want       []string
		message    string
	}{
		{"at once", "", nil, "disk on fire"},
		{"after a line", lines(info + "a"), []string{"I a"}, "line 2 (byte 40): disk on fire"},
		{"inside a line", lines(info+"a") + info + "b", []string{"I a", "I b…"}, "line 2 (byte 79): disk on fire"},
		{"inside the first line", "a", []string{"- a…"}, "line 1 (byte 1): disk on fire"},
		{"collapsed", squeezed + "a " + squeezed + "b", []string{"I a", "I b…"}, "line 1 (byte 67): disk on fire"},
		{"UTF-16", inUTF16(info+"a", binary.BigEndian), []string{"I a…"}, "line 1 (byte 39): disk on fire"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := klog.NewReader(io.MultiReader(strings.NewReader(tt.text), iotest.ErrReader(fault)), options())
			recs, err := drain(r)
			equal(t, "records", each(recs, brief), tt.want)
			if !errors.Is(err, fault) || err.Error() != tt.message {
				t.Errorf("got error %v, want %s", err, tt.message)
			}
			if _, again := r.Read(); again != err {
				t.Errorf("the next Read gives %v", again)
			}
		})
	}
}

type idleReader struct{}

func (idleReader) Read([]byte) (int, error) { return 0, nil }

func TestReaderThatMakesNoProgress(t *testing.T) {
	if _, err := klog.NewReader(idleReader{}, nil).Read(); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got error %v", err)
	}
}

func TestCutGzip(t *testing.T) {
	data := gzipped(fixture.Read(t, "lab/1.29-faults/apiserver.log"))
	for _, n := range []int{5, len(data) / 2, len(data) - 3} {
		var before []byte
		if z, err := gzip.NewReader(strings.NewReader(data[:n])); err == nil {
			before, _ = io.ReadAll(z)
		}
		recs, err := drain(klog.NewReader(strings.NewReader(data[:n]), options()))
		if len(recs) > 0 {
			recs[len(recs)-1].Flags &^= klog.Truncated
		}
		sameRecords(t, "before the cut", recs, read(t, string(before)))
		want := klog.Position{Offset: int64(len(before)), Line: 1 + bytes.Count(before, []byte("\n"))}
		if fault, ok := errors.AsType[*klog.ReadError](err); !ok || fault.Pos != want || !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "gzip") {
			t.Errorf("cut after %d bytes: got error %v, want one about gzip at %v", n, err, want)
		}
	}
}

func TestDamagedUTF16(t *testing.T) {
	text := inUTF16("\ufeff"+info+"a", binary.LittleEndian) + "\x00\xd8b\x00c"
	equal(t, "records", each(read(t, text), brief), []string{"I a\ufffdb\ufffd"})
}

func TestOpenMissingFile(t *testing.T) {
	if _, err := klog.Open(filepath.Join(t.TempDir(), "none"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v", err)
	}
}

// A live pipe has nothing more to give, so a Reader must not ask.
func TestReaderDoesNotReadAhead(t *testing.T) {
	rest := strings.NewReader("more")
	rec, err := klog.NewReader(io.MultiReader(strings.NewReader(lines(info+"a", info+"b")), rest), options()).Read()
	if err != nil || rec.Text != "a" || rest.Len() != len("more") {
		t.Errorf("got %q, %v, with %d bytes left", rec.Text, err, rest.Len())
	}
}
