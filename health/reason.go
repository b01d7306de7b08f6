package health

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/phrase"
)

// reasons are the common ends of errors. Of several in one text the first in this list counts.
var reasons = []string{
	// What follows these is about another server, and must not pass for the API server's own fault.
	"failed calling webhook", "denied the request", "denied request", "conversion webhook",

	"etcdserver: mvcc: database space exceeded", "etcdserver: no space", "etcdserver: no leader",
	"etcdserver: leader changed", "etcdserver: request timed out", "etcdserver: too many requests",
	outsideValidity, "certificate signed by unknown authority", "bad certificate",
	// etcd adds why it could not resolve those names: "... does not match any of DNSNames [...] (lookup a: no such host)".
	"does not match any of DNSNames",
	// The server did answer, and the error in the brackets is one that it met itself, such as with its authorizer:
	// an error on the server ("Internal Server Error: ... connection refused") has prevented the request from succeeding
	"an error on the server",
	"connection refused", "connection reset by peer", "no route to host", "network is unreachable", "no such host",
	previousAttemptEOF, "i/o timeout", "TLS handshake timeout", "client connection lost", "Client.Timeout exceeded",
	"unable to return a response in the time allotted", "request did not complete within", "Handler timeout",
	"token has expired", "token has been invalidated", "invalid signature", "error in cryptographic primitive",
	"invalid bearer token", "Unauthorized",
	"the server could not find the requested resource", "the server is currently unable to handle the request",
	"the server rejected our request for an unknown reason",
	"no endpoints available", "stale GroupVersion discovery", "the object has been modified",
	"nil pointer dereference", "index out of range", "assignment to entry in nil map",
	"context deadline exceeded", "context canceled", "operation was canceled",
}

// previousAttemptEOF is for a connection that was closed. client-go tries a read again until its time is up, so the error starts
// as a timeout: "context deadline exceeded - error from a previous attempt: EOF".
const previousAttemptEOF = "error from a previous attempt: EOF"

// outsideValidity is Go's one error for both ends of a certificate's life. What follows it tells them apart:
// "current time 2026-03-14T08:00:00Z is before 2026-03-14T09:00:00Z".
const outsideValidity = "certificate has expired or is not yet valid"

// plainerReasons stand in for some of the reasons. A row counts if the text also has its with, which may be empty.
var plainerReasons = map[string][]struct{ with, reason string }{
	previousAttemptEOF: {{reason: "EOF"}},
	outsideValidity:    {{with: " is before ", reason: "certificate is not yet valid"}},
}

// cutShort are the reasons that only say that the caller has stopped waiting.
var cutShort = []string{"context deadline exceeded", "context canceled", "operation was canceled"}

var reasonIndex = func() *phrase.Index {
	index := new(phrase.Index)
	for i, reason := range reasons {
		index.Add(reason, i)
	}
	return index
}()

// knownReason returns the one of reasons that text has, or "".
func knownReason(text string) string {
	found := reasonIndex.Find(text)
	i := found.Pop()
	if i < 0 {
		return ""
	}
	for _, row := range plainerReasons[reasons[i]] {
		if strings.Contains(text, row.with) {
			return row.reason
		}
	}
	return reasons[i]
}

// nextSteps follow an error in some messages, and say what the program does about it.
var nextSteps = [...]string{
	". Reconnecting...",           // older releases of gRPC, after a failed dial
	"; reinitializing...",         // the API server's watch cache
	", falling back to slow path", // leader election, from 1.30
}

// errorEnd returns what follows the last colon in the first line of a decoded error, since Go wraps an error by
// putting words before it. It returns "" for a text that has no colon.
func errorEnd(text string) string {
	const longest = 200
	text, _, _ = strings.Cut(text, "\n")
	for _, nextStep := range nextSteps {
		text, _, _ = strings.Cut(text, nextStep)
	}
	i := strings.LastIndex(text, ": ")
	if i < 0 || len(text)-i > longest {
		return ""
	}
	// The system's own words mean little without the file: "open /run/flannel/subnet.env: no such file or directory".
	if call := strings.LastIndex(text[:i], ": "); call >= 0 && len(text)-call <= longest && namesFile(text[call+2:i]) {
		i = call
	}
	// etcd's words keep its name, which says who has refused: "etcdserver: user name is empty".
	if strings.HasSuffix(text[:i], ": etcdserver") {
		i -= len(": etcdserver")
	}
	// The kubelet quotes an error inside its message.
	end := strings.TrimSpace(strings.ReplaceAll(text[i+2:], `\"`, `"`))
	if strings.Count(end, `"`)%2 == 1 {
		end = strings.Trim(end, `"`)
	}
	// journalctl's pager ends a line that it has cut with ">", and the reason is in the part that is lost.
	if strings.HasSuffix(end, ">") && !strings.Contains(end, "<") {
		return ""
	}
	return withoutListBrackets(end)
}

// namesFile reports whether a clause of an error is a call and its file, as in "open /etc/a".
func namesFile(clause string) bool {
	_, file, _ := strings.Cut(clause, " ")
	return strings.HasPrefix(file, "/") && !strings.Contains(file, " ")
}

// withoutListBrackets takes off the brackets that stand around a list of errors. Those of "[preflight] Some fatal errors
// occurred" are part of the error, and stay.
func withoutListBrackets(end string) string {
	bare := strings.Trim(end, "[]")
	if strings.Count(bare, "[") != strings.Count(bare, "]") {
		return end
	}
	return bare
}

// expiry returns the second time in "current time 2025-04-05T06:00:00Z is after 2025-04-04T12:00:00Z", or zero.
// Go prints neither before 1.14.
func expiry(text string) time.Time {
	t, err := time.Parse(time.RFC3339, word(text, " is after "))
	if err != nil {
		return time.Time{}
	}
	return t
}
