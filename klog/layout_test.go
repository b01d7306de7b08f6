package klog_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

func split(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// perLine returns a layout that wraps each line, given its number and the time of the latest header.
func perLine(wrap func(line string, n int, t time.Time) string) func(string) string {
	return func(text string) string {
		var b strings.Builder
		t := time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)
		for i, line := range split(text) {
			if pad := strings.Index(line, "    "); pad >= 20 {
				if at, err := time.Parse("2006 0102 15:04:05.000000", "2026 "+line[pad-20:pad]); err == nil {
					t = at.Add(123)
				}
			}
			b.WriteString(wrap(line, i+1, t) + "\n")
		}
		return b.String()
	}
}

// prefixed returns a layout that puts the time, between two texts, before each line.
func prefixed(before, timeLayout, after string) func(string) string {
	return perLine(func(line string, _ int, t time.Time) string { return before + t.Format(timeLayout) + after + line })
}

// inPieces cuts lines as runtimes do at 16 KiB, but so short that every log has pieces.
func inPieces(wrap func(piece string, last bool, stamp string) string) func(string) string {
	return perLine(func(line string, _ int, t time.Time) string {
		var out string
		for ; len(line) > 200 && line[200] < 0x80; line = line[200:] {
			out += wrap(line[:200], false, t.Format(time.RFC3339Nano)) + "\n"
		}
		return out + wrap(line, true, t.Format(time.RFC3339Nano))
	})
}

func jsonString(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func nested(inner, outer func(string) string) func(string) string {
	return func(text string) string { return outer(inner(text)) }
}

var (
	journald = prefixed("", time.Stamp, " cp1 kube-apiserver[812]: ")
	cri      = inPieces(func(piece string, last bool, stamp string) string {
		return stamp + map[bool]string{false: " stderr P ", true: " stderr F "}[last] + piece
	})
	docker = inPieces(func(piece string, last bool, stamp string) string {
		if last {
			piece += "\n"
		}
		return `{"log":` + jsonString(piece) + `,"stream":"stderr","time":"` + stamp + `"}`
	})
	journalJSON = perLine(func(line string, _ int, _ time.Time) string {
		return `{ "_PID" : "812", "MESSAGE" : ` + jsonString(line) + `, "SYSLOG_IDENTIFIER" : "k0s", "_HOSTNAME" : "cp1" }`
	})
	logrus = perLine(func(line string, _ int, t time.Time) string {
		return `time="` + t.Format(time.DateTime) + `" level=info msg=` + strconv.Quote(line) + " component=kube-apiserver"
	})
)

func replacing(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

// layouts are the forms in which people have a log, with the stream that each names.
var layouts = []struct {
	name, stream string
	wrap         func(string) string
}{
	{"plain", "", func(text string) string { return text }},
	{"CRLF", "", replacing("\n", "\r\n")},
	{"BOM", "", func(text string) string { return "\ufeff" + text }},
	{"no final newline", "", func(text string) string { return strings.TrimSuffix(text, "\n") }},
	{"colour", "", perLine(func(line string, _ int, _ time.Time) string { return "\x1b[01;31m\x1b[K" + line + "\x1b[m\x1b[K" })},
	{"web page", "", replacing("  ", "\u00a0 ")},
	{"no-break spaces only", "", replacing(" ", "\u00a0")},
	{"CRI", "", cri},
	{"Docker", "", docker},
	{"journal JSON", "cp1 k0s", journalJSON},
	{"journal JSON sequence", "cp1 k0s", nested(journalJSON, prefixed("\x1e", "", ""))},
	{"journal JSON events", "cp1 k0s", nested(nested(journalJSON, prefixed("data: ", "", "")), replacing("\n", "\n\n"))},
	{"pretty journal JSON", "cp1 k0s", prettyJournal},
	{"pretty journal JSON in Markdown", "cp1 k0s", nested(prettyJournal, prefixed("> ", "", ""))},
	{"journal JSON from grep", "j.json cp1 k0s", nested(journalJSON, prefixed("j.json:", "", ""))},
	{"shipper without newlines", "", perLine(func(line string, _ int, _ time.Time) string { return logValue(line) })},
	{"severity words", "api", perLine(func(line string, n int, _ time.Time) string { return "api " + []string{"INFO ", "ERROR "}[n%2] + line })},
	{"logrus", "kube-apiserver", logrus},
	{"logrus on a terminal", "kube-apiserver", perLine(func(line string, _ int, t time.Time) string {
		return fmt.Sprintf("INFO[%s] %-44s  component=kube-apiserver stream=stderr", t.Format(time.DateTime), line)
	})},
	{"logrus in journal JSON", "cp1 k0s kube-apiserver", nested(logrus, journalJSON)},
	{"logrus in journald", "cp1 kube-apiserver kube-apiserver", nested(logrus, journald)},
	{"logrus from grep", "k0s.log kube-apiserver", nested(logrus, prefixed("k0s.log:", "", ""))},
	{"CRI in Docker", "", nested(cri, docker)},
	{"Docker in CRI", "", nested(docker, cri)},
	{"journald in CRI", "cp1 kube-apiserver", nested(journald, cri)},
	{"CRI in Markdown", "", nested(cri, prefixed("> ", "", ""))},
	{"CRI from grep", "0.log", nested(cri, prefixed("0.log:", "", ""))},
	{"Docker from grep", "c-json.log", nested(docker, prefixed("c-json.log:", "", ""))},
	{"journald", "cp1 kube-apiserver", journald},
	{"journald without TABs", "cp1 kube-apiserver", nested(replacing("\t", "        "), journald)},
	{"journald precise", "cp1 k3s", prefixed("", time.StampMicro, " cp1 k3s[1]: ")},
	{"journald ISO", "cp1 k3s", prefixed("", "2006-01-02T15:04:05-0700", " cp1 k3s[1]: ")},
	{"journald full", "cp1 k3s", prefixed("", "Mon 2006-01-02 15:04:05 MST", " cp1 k3s[1]: ")},
	{"journald monotonic", "cp1 k3s", prefixed("[  ", "405.000000", "] cp1 k3s[1]: ")},
	{"journald unix", "cp1 k3s", prefixed("17981", "50405.000000", " cp1 k3s[1]: ")},
	{"rsyslog", "cp1 kubelet", nested(replacing("\t", "#011"), prefixed("", time.Stamp, " cp1 kubelet: "))},
	{"RFC 5424", "cp1 kubelet 812", prefixed("<30>1 ", time.RFC3339Nano, " cp1 kubelet 812 - - ")},
	{"kubectl timestamps", "", prefixed("", time.RFC3339Nano, " ")},
	{"kubectl prefix", "pod/api-cp1/api", prefixed("[pod/api-cp1/api] ", time.RFC3339Nano, " ")},
	{"stern", "api-cp1 api", prefixed("\x1b[32mapi-cp1\x1b[0m \x1b[36mapi\x1b[0m ", "", "")},
	{"compose", "api-1", prefixed("api-1  | ", "", "")},
	{"GitHub Actions", "e2e Dump logs", prefixed("e2e\tDump logs\t", "2006-01-02T15:04:05.0000000Z", " ")},
	{"Jenkins", "", prefixed("[", "2006-01-02T15:04:05.000Z", "] ")},
	{"bare clock", "", prefixed("", time.TimeOnly, "  ")},
	{"a 12-hour clock", "", perLine(func(line string, _ int, t time.Time) string { return t.Format("1/2/2006 3:04:05 PM ") + line })},
	{"grep -n", "", perLine(func(line string, n int, _ time.Time) string { return fmt.Sprint(n, ":", line) })},
	{"cat -n", "", perLine(func(line string, n int, _ time.Time) string { return fmt.Sprintf("%6d\t%s", n, line) })},
	{"quoted", "", prefixed("> ", "", "")},
	{"quoted twice", "", prefixed("> > ", "", "")},
	{"bullets", "", prefixed("* ", "", "")},
	{"indented", "", prefixed("    ", "", "")},
	{"indented by a TAB", "", prefixed("\t", "", "")},
	{"collapsed", "", collapse},
}

// cleanLog has traces, key=< blocks, printf-style records of several lines, and foreign text.
func cleanLog(t *testing.T) string {
	text := fixture.Read(t, "lab/1.29-faults/apiserver.log")
	if scaled(8) < 8 {
		text = text[:strings.LastIndex(text[:len(text)/4], "\nI")+1]
	}
	const at = "1225 11:40:00.000000       1 "
	return text + lines(
		"E"+at+`a.go:1] "Unhandled Error" err=<`, "\thook said:", "\t", "\tE"+at+`main.go:31] "No config"`, "\t > n=9", ` > logger="é😀"`,
		"I"+at+"healthz.go:2] check failed: readyz", "[-]etcd failed: reason withheld", "", "  indented", "\tand a TAB",
		"I"+at+"b.go:3] ",
		"I"+at+`c.go:4] "Sealed" n=1`, "Error: context deadline exceeded", "second line",
		"F"+at+"d.go:5] fatal", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:5 +0x1d",
	)
}

// content drops what differs between layouts by right.
func content(rec klog.Record) klog.Record {
	rec.Pos, rec.Flags = klog.Position{}, rec.Flags&^klog.ZoneAssumed
	if rec.Severity == 0 {
		rec.Time = time.Time{}
	}
	return rec
}

func TestLayoutsGiveTheSameRecords(t *testing.T) {
	clean := cleanLog(t)
	for _, l := range layouts {
		if l.name == "collapsed" {
			continue // it loses white space, and has its own test
		}
		t.Run(l.name, func(t *testing.T) {
			text := clean
			if l.name == "journald without TABs" || l.name == "rsyslog" {
				// Only in a block is a TAB known to have been one.
				text = strings.NewReplacer("\tand", "and", "\t/src", "/src").Replace(clean)
			}
			want := readWith(t, text, &klog.Options{Reference: reference, Stream: l.stream})
			sameRecords(t, l.name, each(read(t, l.wrap(text)), content), each(want, content))
		})
	}
}

func TestEncodingsGiveTheSameRecords(t *testing.T) {
	clean := cleanLog(t)
	want := each(read(t, clean), content)
	for name, text := range map[string]string{
		"gzip":                  gzipped(clean),
		"gzip members":          gzipped(clean[:1000]) + gzipped("") + gzipped(clean[1000:]),
		"gzip twice":            gzipped(gzipped(clean)),
		"UTF-16 LE":             inUTF16("\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), binary.LittleEndian),
		"UTF-16 BE":             inUTF16("\ufeff"+clean, binary.BigEndian),
		"UTF-16 LE, no BOM":     inUTF16(clean, binary.LittleEndian),
		"UTF-16 BE, no BOM":     inUTF16(clean, binary.BigEndian),
		"UTF-16 in gzip":        gzipped(inUTF16("\ufeff"+cri(clean), binary.LittleEndian)),
		"hole of copytruncate":  strings.Repeat("\x00", 10_000) + clean,
		"CRLF through terminal": strings.ReplaceAll(clean, "\n", "\r\r\n"),
	} {
		t.Run(name, func(t *testing.T) { sameRecords(t, name, each(read(t, text), content), want) })
	}
}

func TestCollapsedGivesTheSameRecords(t *testing.T) {
	clean := fixture.Read(t, "lab/1.29-faults/apiserver.log")
	words := func(rec klog.Record) klog.Record {
		rec.Text, rec.PID, rec.Stream, rec.Flags = collapse(rec.Text), 0, "", 0
		return content(rec)
	}
	want := each(read(t, clean), words)
	for name, text := range map[string]string{
		"fixture":      fixture.Read(t, "lab/1.29-faults-collapsed/apiserver.log"),
		"wide pid":     collapse(strings.ReplaceAll(clean, "       1 ", " 1234567 ")),
		"in Markdown":  "> " + collapse(clean),
		"web page":     strings.ReplaceAll(collapse(clean), " ", "\u00a0"),
		"in UTF-16":    inUTF16(collapse(clean), binary.LittleEndian),
		"line by line": perLine(func(line string, _ int, _ time.Time) string { return collapse(line) })(clean),
	} {
		t.Run(name, func(t *testing.T) { sameRecords(t, name, each(read(t, text), words), want) })
	}
}

// Rotation and tail -c cut the first line anywhere.
func TestTornPrefixKeepsItsRecord(t *testing.T) {
	clean := lines(info+"first", info+"second", info+"third")
	for _, l := range layouts {
		if strings.Contains(l.name, "logrus") || strings.Contains(l.name, "JSON") || strings.Contains(l.name, "in Docker") || l.name == "collapsed" {
			continue
		}
		t.Run(l.name, func(t *testing.T) {
			text := l.wrap(clean)
			for cut := range strings.Index(text, info[:5]) + 1 {
				var got []string
				for _, rec := range read(t, text[cut:]) {
					if rec.Severity != 0 {
						got = append(got, rec.Text)
					}
				}
				if len(got) != 3 || !strings.HasPrefix(got[0], "first") || got[1] != "second" || got[2] != "third" {
					t.Errorf("from %.50q: got %q", text[cut:], got)
				}
			}
		})
	}
}
