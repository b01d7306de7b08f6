package phases

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/klog"
)

// This file tells the words with which a process ends from other text, where no fatal level does.

// These lines end a process unless it goes on to log much more. The first row that fits counts.
var plainMarkers = []marker{
	{prefix: "Error: ", role: fatal | exits | unconfirmed | labelled}, // up to 1.22, and for a bad flag
	{prefix: "error: ", role: fatal | exits | unconfirmed | labelled},
	{prefix: "panic: ", role: fatal | unconfirmed | panics},
	{prefix: "fatal error: ", role: fatal | unconfirmed | panics},
	// Up to 1.22 the scheduler and the controller manager print their error bare.
	{prefix: "failed to create listener: ", role: fatal | exits | unconfirmed},
	{prefix: "invalid configuration: ", role: fatal | exits | unconfirmed},
	{prefix: "open ", contains: ": ", role: fatal | exits | unconfirmed},
	{prefix: "stat ", contains: ": ", role: fatal | exits | unconfirmed},
	// etcd up to 3.3 has no header under systemd.
	{prefix: "the member has been permanently removed", role: fatal | unconfirmed, class: MemberRemoved},
	// Go's package flag, as in etcd.
	{prefix: "flag provided but not defined: ", role: fatal | exits | unconfirmed},
	{prefix: `invalid value "`, contains: `" for flag -`, role: fatal | exits | unconfirmed},
}

// These stand for any other error that ends a process only if nothing at all follows it.
var (
	lastLineMarker  = marker{role: fatal | exits}
	mainErrorMarker = marker{role: fatal}
)

var (
	// errorWords make a line read like an error.
	errorWords = []string{
		"rror", "fail", "Fail", "atal", "FATAL", "nable to", "annot ", "can't ", "ould not", "ouldn't", "nvalid", "not found", "no such",
		"refused", "denied", "timed out", "deadline exceeded", "must ", "lost lease", "finished without", "exit status ",
	}
	// notLastWords start lines that a process outlives, or that another program has added to its log.
	notLastWords = []string{
		"Flag --", "Trace[", "[-]", "[+]", "-- ", "---", "WARN", "Warn", "warn", "[WARN", "[INFO", "INFO", "[ERROR]", "ERROR: ", "Usage", "[pod/", "goroutine ",
		"Error from server", "error: unexpected EOF", "error: http2", "rpc error: ", "unable to retrieve container logs",
		"failed to try resolving symlinks", "failed to create fsnotify watcher", "Unable to retrieve container logs",
		"Error response from daemon: ", "Error: No such container",
	}
	// commands start the line that people paste with a log. Its flags would read as those that an error complains of:
	// journalctl -u kubelet --no-pager | grep error
	commands = []string{"sudo ", "journalctl -", "kubectl ", "oc ", "systemctl ", "docker logs ", "crictl ", "cat /", "tail -", "grep "}
	// clientErrors show that a lone error is what kubectl or helm printed, which have no boot.
	clientErrors = []string{"admission", `webhook "`, "orbidden", "denied", "FAILED", "from server", "is invalid", "error when "}
	// kubectlErrors start the errors that only kubectl and oc end with.
	kubectlErrors = []string{"the server doesn't have a resource type", "inspection completed with", "You must be logged in to the server"}
	// commandFiles are the sources in client-go whose records kubectl and helm print between their own output, such as
	// "warnings.go:70] batch/v1beta1 CronJob is deprecated" and "memcache.go:265] couldn't get current server API group list".
	commandFiles = []string{"warnings.go", "request.go", "memcache.go", "cached_discovery.go", "loader.go", "round_trippers.go"}
	// keyErrors are those of reading a key or a certificate, which a program does as it starts.
	keyErrors = []string{"any PEM data", "private key does not match", "valid RSA or ECDSA"}
	// mainErrors start the messages that a main function logs before it exits.
	mainErrors = []string{"unable to ", "failed to ", "could not ", "cannot ", "problem ", "error "}
	// exitWords end the messages that announce an exit. Without the stop before it, "watcher exiting" is about a goroutine.
	exitWords = []string{", exiting", ". exiting", "; exiting", ", will exit"}
)

// plainMarker returns the marker of a line with which a process ends, or nil.
func plainMarker(line string) *marker {
	if strings.HasPrefix(line, "Error: No such container") {
		return nil // docker logs prints this in place of a log.
	}
	for i := range plainMarkers {
		row := &plainMarkers[i]
		if strings.HasPrefix(line, row.prefix) && strings.Contains(line, row.contains) {
			return row
		}
	}
	return nil
}

// readsAsError reports whether a line of plain text can be the error that a main function printed. A process that is
// starting prints little else, so with starting set the weaker signs of a bad flag count too.
func readsAsError(line string, starting bool) bool {
	// Lines of a stack or a usage text are indented, and one that starts with a date or an address is some logger's.
	first, _ := utf8.DecodeRuneInString(line)
	if !unicode.IsLetter(first) && !hasAnyPrefix(line, []string{`"`, "[", "--"}) {
		return false
	}
	line = head(line)
	if hasAnyPrefix(line, notLastWords) || startsWithTime(line) {
		return false
	}
	// etcd up to 3.3 logs this for each attempt to reach a peer: failed to dial 9c64 on stream Message (cluster ID mismatch)
	if strings.HasPrefix(line, "failed to ") && strings.Contains(line, " on stream ") {
		return false
	}
	if quote := strings.IndexByte(line, '"'); quote > 0 && line[quote-1] == '\\' {
		return false // It begins inside a quoted value, so it is the rest of a record that a terminal has wrapped.
	}
	return containsAny(line, errorWords) || starting && classOfText(line, true).class != ""
}

// isPastedCommand reports whether a line is a command of the user's. Below a log it takes more to tell one from an error
// such as "kubectl apply failed: exit status 1".
func isPastedCommand(line string, isAboveLog bool) bool {
	if !hasAnyPrefix(line, commands) {
		return false
	}
	hasFlag, givesReason := strings.Contains(line, " -"), strings.Contains(line, ": ")
	return isAboveLog || hasFlag && !givesReason
}

// hasOutlived reports whether the plain text before a last line shows that the process goes on after lines like it. Under
// systemd, etcd up to 3.3 logs everything with no header:
//
//	rejected connection from "192.0.2.7:40100" (error "EOF", ServerName "")
//	rejected connection from "192.0.2.7:40112" (error "EOF", ServerName "")
func hasOutlived(before, last string) bool {
	const startLen, shortestStart, endLen, lookBack = 24, 12, 8, 16 << 10
	if len(last) < startLen || plainMarker(last) != nil {
		return false // A known error is the last words of a process even if the one before it had the same.
	}
	// A Go error says why at its end, so "cannot open the file, trying again" does not stand for "...: permission denied".
	start, end := last[:startLen], last[len(last)-endLen:]
	if id := strings.IndexAny(start, "0123456789"); id >= shortestStart {
		// An id or an address differs from line to line: failed to revoke 694d7a ("lease not found")
		start = start[:strings.LastIndexByte(start[:id], ' ')+1]
	}
	for line := range strings.SplitSeq(before[max(0, len(before)-lookBack):], "\n") {
		isRepeated := strings.HasPrefix(line, start) && strings.HasSuffix(line, end)
		isCutRepeat := strings.HasPrefix(line, last)
		if isRepeated || isCutRepeat {
			return true
		}
	}
	return false
}

// startsWithTime reports whether a line has a time of day near its start, as a prefix that the reader does not know has.
func startsWithTime(line string) bool {
	for i := range min(len(line), 32) {
		if ascii.HasShape(line[i:], "00:00:00") {
			return true
		}
	}
	return false
}

// isLoneError reports whether a log that has nothing but this line is of a program that could not start.
func isLoneError(line string) bool {
	if strings.HasPrefix(line, "error: ") {
		return false // kubectl prints "error: a container name must be specified" in place of a log.
	}
	if containsAny(line, clientErrors) {
		return false
	}
	return classOfText(line, true).when == atStart || containsAny(line, keyErrors)
}

// isMainError reports whether an error record comes from a main function, where the next statement is as a rule an exit.
// A small program does all of its work in main.go, so there the record counts only in a process that has just started.
func isMainError(m *match, young bool) bool {
	start := strings.ToLower(m.message[:min(len(m.message), 16)])
	if !hasAnyPrefix(start, mainErrors) {
		return false
	}
	if strings.HasSuffix(m.rec.File, "cobra/command.go") {
		return true
	}
	// zap's stack trace starts at the function that logged.
	_, stack, _ := strings.Cut(m.rec.Text, "\n")
	if strings.HasPrefix(stack, "main.main\n") || strings.Contains(m.rec.Text, `"stacktrace":"main.main\n`) {
		return true
	}
	return young && path.Base(m.rec.File) == "main.go"
}

// announcesExit reports whether an error record says that its process ends, as in "Failed to reach the driver, exiting".
func announcesExit(m *match) bool {
	const longest = 32 // more than any of exitWords
	message := strings.TrimRight(head(m.message), ".! ")
	message = strings.ToLower(message[max(0, len(message)-longest):])
	return slices.ContainsFunc(exitWords, func(words string) bool { return strings.HasSuffix(message, words) })
}

// trailingLine returns the one line that follows the first of a record, or "". Where nothing announces a line, a reader
// has to take it for part of the record before it. A message of more lines than that is taken at its word.
func trailingLine(text string) string {
	first, rest, _ := ascii.CutByte(text, '\n')
	if strings.HasSuffix(ascii.TrimTrailingSpaces(first), ":") {
		return "" // "the plugin said:" announces the next line, and so does the head of a trace.
	}
	if strings.Contains(rest, "\n") {
		return ""
	}
	return rest
}

// gluedWords returns the panic, or in a boot the error, that hangs on a record of a collapsed log, or "".
func gluedWords(rec *klog.Record, booting bool) string {
	if stack := strings.Index(rec.Text, "[running"); stack >= 0 {
		for _, start := range [...]string{" panic: ", " fatal error: "} {
			if i := unquotedIndex(rec.Text[:stack], start); i >= 0 && !strings.HasSuffix(rec.Text[:i], " a") {
				return rec.Text[i+1:] // "Observed a panic: " is recovered.
			}
		}
	}
	if !booting {
		return ""
	}
	if i := unquotedIndex(rec.Text, " Error: "); i >= 0 {
		return rec.Text[i+1:]
	}
	return ""
}

// unquotedIndex returns the index of the first piece in text, or -1 if there is none or a value quotes it.
func unquotedIndex(text, piece string) int {
	i := strings.Index(text, piece)
	if i < 0 || (strings.Count(text[:i], `"`)-strings.Count(text[:i], `\"`))%2 == 1 {
		return -1
	}
	return i
}
