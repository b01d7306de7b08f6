package incident

import (
	"fmt"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

// A Finding is one thing that a log shows. It refers to nothing in a [Summary], so it can be stored alone.
type Finding struct {
	_ [0]func()

	// Level is how grave it is.
	Level Level `json:"level"`
	// Kind is what it is about, and says which of the fields after Hint are set.
	Kind Kind `json:"kind"`
	// Log is the name of its log.
	Log string `json:"log"`
	// Subject is the component, webhook or other thing that it is about.
	Subject string `json:"subject,omitzero"`
	// Count is how many runs, calls, requests or records it stands for.
	Count int `json:"count,omitzero"`
	// Start is when it began. It is zero if the log has no times.
	Start time.Time `json:"start,omitzero"`
	// End is when it was last seen, if it lasted.
	End time.Time `json:"end,omitzero"`
	// Pos is the first of Evidence. A read error and [KindOmitted] have none.
	Pos klog.Position `json:"pos,omitzero"`
	// Part is the file that Pos is in, if the log is rotated.
	Part string `json:"part,omitzero"`
	// Evidence is up to eight records that it rests on, the most telling first.
	Evidence []Place `json:"evidence,omitempty"`
	// Hint says what to check. Its wording may change.
	Hint string `json:"hint,omitzero"`

	// Program is set for [KindProgram].
	Program *Program `json:"program,omitempty"`
	// Runs are set for [KindRun], [KindCrashLoop] and [KindRestartLoop], in the order of the log.
	// Of a long loop they are the first and the last sixteen.
	Runs []Run `json:"runs,omitempty"`
	// Admission is set for [KindWebhookFailed], [KindDenied], [KindConversionFailed] and [KindPolicyWarning].
	Admission *Admission `json:"admission,omitempty"`
	// Stall is set for [KindStall].
	Stall *Stall `json:"stall,omitempty"`
	// Slow is set for [KindSlowRequest] and [KindSlowOperation]. For [KindSlowSpell] it is the slowest request.
	Slow *SlowTrace `json:"slow,omitempty"`
	// Latency is set for [KindRequestLatency] and [KindClientLatency].
	Latency *Latency `json:"latency,omitempty"`
	// Installs are set for [KindInstalls]: the first 50, in the order of the log.
	Installs []phases.Install `json:"installs,omitempty"`
	// Condition is set for [KindCondition].
	Condition *health.Condition `json:"condition,omitempty"`
	// Omitted is set for [KindOmitted].
	Omitted *Omitted `json:"omitted,omitempty"`
}

// A Place is where a record is in the log of a [Finding].
type Place struct {
	_ [0]func()

	klog.Position
	// Part is the file that its Line is in, if the log is rotated. [Join] sets it.
	Part string `json:"part,omitzero"`
}

// String returns the place as "line 3 (byte 120)", or with a part as "line 3 of app.log.1".
func (p Place) String() string {
	if p.Part == "" {
		return p.Position.String()
	}
	return fmt.Sprintf("line %d of %s", p.Line, p.Part)
}

// Omitted sums up the findings of one kind that a [Summary] had no room for.
type Omitted struct {
	_ [0]func()

	// Kind is theirs.
	Kind Kind `json:"kind"`
	// Findings is their number. In a log of thousands of webhooks, one may count several times.
	Findings int `json:"findings"`
	// Rejected and LetThrough add up those of their [Admission].
	Rejected   int `json:"rejected,omitzero"`
	LetThrough int `json:"let_through,omitzero"`
}

// maxEvidence is how many records one finding points at.
const maxEvidence = 8

// evidence returns the first known positions, without direct repeats.
func evidence(positions ...klog.Position) []Place {
	var kept []Place
	for _, pos := range positions {
		if len(kept) == maxEvidence {
			break
		}
		isRepeat := len(kept) > 0 && kept[len(kept)-1].Position == pos
		if pos.Line == 0 || isRepeat {
			continue
		}
		if kept == nil {
			kept = make([]Place, 0, min(len(positions), maxEvidence))
		}
		kept = append(kept, Place{Position: pos})
	}
	return kept
}

// A Program is all the runs of one component in one stream.
type Program struct {
	_ [0]func()

	// Last is the run that the log ends with.
	Last Run `json:"last"`
	// Failed is the run before Last, if that failed and the log ends before Last has shown that it does better.
	// The program then counts as failed.
	Failed *Run `json:"failed,omitempty"`
	// EarlierFailures counts the runs before it that failed to boot or crashed.
	EarlierFailures int `json:"earlier_failures,omitzero"`
	// SilentStops counts the runs before Last that logged neither a failure nor a shutdown, as after a kill.
	//
	// For an API server each such run counts. If its container has a log for each run, the stop counts in the log of
	// the next run, provided that this has times.
	//
	// For a controller manager, a scheduler or etcd it is zero unless three came in a row, at most 15 minutes apart, in
	// this log or in the earlier logs of its container. Where the kubelet has kept only one of three or more earlier
	// runs, that one counts if it began at most 15 minutes before Last. For any other program it is always zero.
	SilentStops int `json:"silent_stops,omitzero"`
}

// A Run is a run of package phases and what follows from it. Its Installs are left out: they are findings of their own.
type Run struct {
	_ [0]func()
	phases.Run

	// Reason is the telling part of the failure's Cause or, with no failure, of the error that the run waits on:
	// "dial tcp 127.0.0.1:2379: connect: connection refused".
	Reason string `json:"reason,omitzero"`
	// Includes gives, by the name of a phase, the earlier phases that are part of it because the log marks no end of them.
	Includes map[string][]string `json:"includes,omitempty"`
	// Replaced reports that the log has a later section for its container, as minikube logs prints after a restart.
	Replaced bool `json:"replaced,omitzero"`
	// Repeats counts the runs directly before it that went wrong in the same way, and are left out.
	Repeats int `json:"repeats,omitzero"`
}

// Admission is what one webhook or plugin did to requests. Each request is counted from one source only.
type Admission struct {
	_ [0]func()

	// First is the first event. It names the webhook or plugin.
	First admission.Event `json:"first"`
	// Last is the last event of a conversion that failed. The hint is for its cause.
	Last admission.Event `json:"last,omitzero"`
	// Rejected counts the requests that were denied, or whose call failed closed.
	Rejected int `json:"rejected,omitzero"`
	// LetThrough counts the calls that failed open.
	LetThrough int `json:"let_through,omitzero"`
	// MayRepeat reports that the counts of requests are upper bounds, since a controller can log one refusal twice.
	MayRepeat bool `json:"may_repeat,omitzero"`
	// Reasons are failed calls by cause, in the order in which the causes occur, or else denials and warnings by
	// message, the most frequent first.
	Reasons []Reason `json:"reasons,omitempty"`
	// Outages are the spans of time in which calls failed.
	Outages []Outage `json:"outages,omitempty"`
	// MoreOutages counts those past [Options.MaxFindings], which are the smallest. The other counts include them.
	MoreOutages int `json:"more_outages,omitzero"`
	// Events are the first 200 denials or warnings, cut down to who objected, when and where.
	Events []admission.Event `json:"events,omitempty"`
}

// A Reason is the events of an [Admission] that have one cause, or one message.
type Reason struct {
	_ [0]func()

	// First is the first of them.
	First admission.Event `json:"first"`
	// Count is their number.
	Count int `json:"count"`
	// Dialed is the address that the calls went to, if it was the same for all.
	Dialed string `json:"dialed,omitzero"`
	// Service is when the webhook's Service got its IP, if that was within ten minutes of First: after it if the
	// Service was not found, and otherwise before.
	Service *phases.Install `json:"service,omitempty"`
}

// An Outage is an [admission.Outage] with its calls counted, not listed.
type Outage struct {
	_ [0]func()

	// Start is the time of the first call; zero if the log has no times.
	Start time.Time `json:"start,omitzero"`
	// End is the time of the last call.
	End time.Time `json:"end,omitzero"`
	// Calls is how many failed.
	Calls int `json:"calls"`
	// Rejected is how many of them failed closed.
	Rejected int `json:"rejected,omitzero"`
	// LetThrough is how many of them failed open.
	LetThrough int `json:"let_through,omitzero"`
	// Cause is the most frequent.
	Cause admission.Cause `json:"cause,omitzero"`
	// Pos is where the first call was logged.
	Pos klog.Position `json:"pos,omitzero"`
}

// A Stall is requests that were held up by the same thing.
type Stall struct {
	_ [0]func()

	// HeldBy is zero if the traces do not agree on what held them.
	HeldBy trace.Class `json:"held_by,omitzero"`
	// StoragePart is the part of storage that held them, if their steps show one.
	StoragePart trace.StoragePart `json:"storage_part,omitzero"`
	// Requests are the first twelve of them. By default that holds for the 50 largest stalls of a log, and each of the others
	// has only the slowest of its first twelve; see [Options.MaxFindings].
	Requests []SlowTrace `json:"requests"`
}

// A SlowTrace is a trace and where its time went.
type SlowTrace struct {
	_ [0]func()

	// Trace is as it was logged.
	Trace trace.Trace `json:"trace"`
	// Request is nil if the trace is not of an API call.
	Request *trace.Request `json:"request,omitempty"`
	// Resource is what Request was for, such as pods or pods/status, or else its URL.
	Resource string `json:"resource,omitzero"`
	// Breakdown divides its time.
	Breakdown trace.Breakdown `json:"breakdown"`
	// ProbableCause is the webhook or etcd call that probably held a request whose own steps do not tell.
	// Up to Kubernetes 1.25 such a call is a trace of its own.
	ProbableCause *trace.Trace `json:"probable_cause,omitempty"`
}

// Latency is how long some slow requests took. Only calls of 500 ms or more are traced, so it says nothing of the rest.
// For more than 256 requests it is exact to half a percent.
type Latency struct {
	_ [0]func()

	// Median is the time that half of them stayed within.
	Median time.Duration `json:"median_ns"`
	// P99 is the time that 99 in 100 of them stayed within.
	P99 time.Duration `json:"p99_ns"`
}
