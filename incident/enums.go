package incident

import "github.com/klogparse/klogparse/internal/enum"

// A Verdict is what a [Report] comes to. The zero value is unknown: nothing in the logs says either way.
// More may be added.
//
// It is on the whole time that the logs cover, so a fault that is over still counts. [Report.Between] gives the verdict
// on the last minutes. A log that could not be read to its end fails too, by a finding of [KindReadError].
type Verdict string

const (
	// VerdictOK means that the last run of some program booted, and that all findings are notes.
	VerdictOK Verdict = "ok"
	// VerdictWarn means that the worst finding has [LevelWarn].
	VerdictWarn Verdict = "warn"
	// VerdictFail means that a finding has [LevelFail].
	VerdictFail Verdict = "fail"
)

// String returns the value, or "unknown".
func (v Verdict) String() string { return enum.String(v) }

// MarshalText returns the same text as String.
func (v Verdict) MarshalText() ([]byte, error) { return enum.Marshal(v) }

// UnmarshalText accepts any text, since the set is open.
func (v *Verdict) UnmarshalText(text []byte) error { return enum.Unmarshal(v, text) }

// A Level is how grave a [Finding] is. The zero value is unknown, and more may be added. A level that this release does
// not know, as in a summary that a later one has stored, counts as [LevelWarn] for the verdict.
type Level string

const (
	// LevelNote is for what is worth knowing and does not count against the verdict.
	LevelNote Level = "note"
	// LevelWarn is for work that was slow or degraded, a boot that shows no end, and unexplained errors that keep repeating.
	LevelWarn Level = "warn"
	// LevelFail is for a program that is left failed, a condition that broke its work, requests that a failing webhook
	// rejected, a denial that a client got, and a log that could not be read.
	LevelFail Level = "fail"
)

// String returns the value, or "unknown".
func (l Level) String() string { return enum.String(l) }

// MarshalText returns the same text as String.
func (l Level) MarshalText() ([]byte, error) { return enum.Marshal(l) }

// UnmarshalText accepts any text, since the set is open.
func (l *Level) UnmarshalText(text []byte) error { return enum.Unmarshal(l, text) }

// rank is greater for a graver level.
func (l Level) rank() int {
	switch l {
	case LevelNote:
		return 0
	case LevelFail:
		return 2
	}
	return 1
}

func graver(a, b Level) Level { return levelsByRank[max(a.rank(), b.rank())] }

func milder(a, b Level) Level { return levelsByRank[min(a.rank(), b.rank())] }

var levelsByRank = [...]Level{LevelNote, LevelWarn, LevelFail}

// A Kind is what a [Finding] is about, and says which of its fields are set.
// The zero value is unknown, and more may be added.
type Kind string

const (
	// KindReadError is a log that could not be read to its end. Subject is the error.
	KindReadError Kind = "read-error"

	// KindProgram is the state in which the log leaves a program. It has Program, and Count is of its runs.
	// Programs in trouble come first, then API servers.
	KindProgram Kind = "program"
	// KindRun is one run, in Runs. Runs and loops are in one order: API servers, then failures, and of equals the
	// later. None is graver than its program, so a failure that the program recovered from has [LevelWarn].
	KindRun Kind = "run"
	// KindCrashLoop is consecutive Runs of a program that failed within 15 minutes of each other, with errors that
	// differ only in their numbers.
	KindCrashLoop Kind = "crash-loop"
	// KindRestartLoop is consecutive Runs of a program that logged neither a finished boot nor an exit.
	KindRestartLoop Kind = "restart-loop"

	// KindWebhookFailed is all the failed calls of the webhook in Subject. It has Admission, as the next three do.
	KindWebhookFailed Kind = "webhook-failed"
	// KindDenied is the requests that the webhook or plugin in Subject refused.
	KindDenied Kind = "denied"
	// KindConversionFailed is the failed conversions of the custom resource in Subject.
	KindConversionFailed Kind = "conversion-failed"
	// KindPolicyWarning is the requests that the plugin in Subject objected to and let through.
	KindPolicyWarning Kind = "policy-warning"
	// KindDenialsUnlogged says that the log is an API server's, in which denials by mutating webhooks, policies and
	// built-in plugins leave no line.
	KindDenialsUnlogged Kind = "denials-unlogged"

	// KindStall is Count requests that were released together. It has Stall, and Subject is the webhook that held
	// them, if their traces agree on one.
	KindStall Kind = "stall"
	// KindSlowRequest is one traced request. It has Slow, and the slowest comes first.
	KindSlowRequest Kind = "slow-request"
	// KindSlowOperation is like KindSlowRequest, for a trace that is no request or is meant to last, as a watch is.
	KindSlowOperation Kind = "slow-operation"
	// KindSlowSpell is Count requests of a second or more that waited for the same thing, with no pause of over ten
	// seconds between them. It has Slow, and Subject is the webhook if they waited for one.
	KindSlowSpell Kind = "slow-spell"
	// KindRequestLatency is the Latency of the slow requests with the verb and resource in Subject: "get nodes".
	KindRequestLatency Kind = "request-latency"
	// KindClientLatency is the Latency of the slow requests from the program or address in Subject.
	KindClientLatency Kind = "client-latency"
	// KindTracesOff says that an API server could not log its slow requests: from Kubernetes 1.31 that needs -v=2.
	KindTracesOff Kind = "traces-off"
	// KindTracesMaybeOff is like KindTracesOff, for an API server that states no version.
	KindTracesMaybeOff Kind = "traces-maybe-off"
	// KindNoSlowRequest says that an API server would have traced a request of 500 ms or more, and traced none.
	KindNoSlowRequest Kind = "no-slow-request"

	// KindInstalls is a wave of Installs, with no pause of over ten seconds in it.
	KindInstalls Kind = "installs"
	// KindInstallsOmitted says that the runs had Count more installs than package phases keeps.
	KindInstallsOmitted Kind = "installs-omitted"

	// KindCondition is one fault of a running component, or the warnings or errors of one shape that nothing explains.
	// It has Condition, and the earliest in the log comes first.
	KindCondition Kind = "condition"
	// KindHarmless is Count warnings or errors that a healthy component logs too, for the reason in Subject.
	KindHarmless Kind = "harmless"

	// KindOmitted stands for the findings of one kind past [Options.MaxFindings]. It has Omitted, their worst level, the
	// sum of their counts, and no evidence. Subject is their kind, and for conditions the kind of condition.
	KindOmitted Kind = "omitted"
)

// String returns the value, or "unknown".
func (k Kind) String() string { return enum.String(k) }

// MarshalText returns the same text as String.
func (k Kind) MarshalText() ([]byte, error) { return enum.Marshal(k) }

// UnmarshalText accepts any text, since the set is open.
func (k *Kind) UnmarshalText(text []byte) error { return enum.Unmarshal(k, text) }
