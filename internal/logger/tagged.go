package logger

import "github.com/klogparse/klogparse/internal/kv"

// taggedFormats are the writers whose lines have no form of their own, and are known only by their tag in a journal.
// The tag is the logger's name.
var taggedFormats = map[string]TaggedFormat{Systemd: FromSystemd, Kernel: fromKernel}

// A TaggedFormat reads any line of its writer, and appends what that states to pairs unless that is nil.
type TaggedFormat func(line string, pairs []kv.Pair) (Entry, []kv.Pair)

// ForTag returns the format of the writer that has a tag, or nil if the tag says nothing of its lines.
func ForTag(tag string) TaggedFormat { return taggedFormats[tag] }

// fromKernel gives an entry with no level, since the journal's text forms do not show a line's priority:
//
//	Memory cgroup out of memory: Killed process 4100 (kube-apiserver) total-vm:1500000kB
func fromKernel(line string, pairs []kv.Pair) (Entry, []kv.Pair) {
	return Entry{Logger: Kernel, message: line}, pairs
}
