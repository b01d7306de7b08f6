package incident

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/klog"
)

// A signal is a finding as the chains see it: one sign over a span of time. Conditions, traces, admission events and
// runs all become signals, so that a chain need not know which analyser or log saw a thing.
type signal struct {
	sign sign
	// blame is what its own error points at. It keeps an effect from going to a cause that is only simultaneous.
	blame   blame
	subject string
	// server is the Service behind a webhook. Webhooks that share one fail together.
	server string
	span   timeRange
	// count is how many requests, calls or records it stands for.
	count int
	// longest is the longest wait that it states.
	longest time.Duration
	// lag is how long the fault may have gone on before its span.
	lag time.Duration
	// weak is set for what healthy clusters show too. It can support an incident, but does not open one alone.
	weak bool
	// routine is set if it is part of a boot or an orderly shutdown. Such a signal is weak.
	routine bool
	// wasDropped is set if a client's connections to the API server were taken and then closed.
	wasDropped bool
	// wasAnswered is set for a program that stops on an error which a running API server gave it.
	wasAnswered bool
	// runStart is the start of the run that it ends, if it ends one and the log shows that.
	runStart time.Time
	// failedToBoot is set for the exit of a run that never came up.
	failedToBoot bool
	// awaitsLease is set for a program that hangs in its boot, on an error about its lease.
	awaitsLease bool
	// hangs is set for an etcdExit whose member has not exited, and is stuck in its boot.
	hangs bool
	// timedOut is set for calls to a webhook that got no answer.
	timedOut bool
	// isFatal is set for a wait for etcd that kept an API server from booting.
	isFatal bool

	// log is where it was seen, and stream is the part of that log.
	log    *logView
	stream string
	// finding is its index in the report.
	finding int
	// pos and text are those of its first record. A signal that comes from traces has no text: see quote.
	pos  klog.Position
	text string
	// hint says what to check for the error of a run or of a webhook's calls.
	hint string
	// condition is set if it comes from one.
	condition *health.Condition
	// slow has its requests if it comes from traces.
	slow []SlowTrace

	// proves is the latest episode that had it as its proof.
	proves *episode
	// taken is set once an incident has it. No signal is part of two.
	taken bool
}

// A sign is what a signal tells.
type sign string

const (
	etcdFull       sign = "etcd is full"
	etcdNoLeader   sign = "etcd has no leader"
	etcdElection   sign = "etcd elects a leader"
	etcdPeerLost   sign = "an etcd member cannot reach another"
	etcdExit       sign = "an etcd member exits with an error, or hangs on one"
	etcdKilled     sign = "the kernel kills an etcd member for want of memory"
	etcdRejects    sign = "etcd turns a client away for its TLS"
	etcdDialFailed sign = "a client cannot connect to etcd"
	etcdTimeout    sign = "a call to etcd times out"
	etcdSlowDisk   sign = "etcd's disk is slow"
	etcdSlowWork   sign = "etcd or kine is slow to apply requests"
	etcdWait       sign = "requests wait for etcd"
	etcdLongWait   sign = "requests wait for etcd for as long as a leader can, or longer"

	webhookFailed      sign = "calls to a webhook fail"
	webhookWait        sign = "requests wait for a webhook"
	leaseDenied        sign = "a webhook or a policy denies the renewal of a lease"
	throttled          sign = "requests get 429, or wait in the queue"
	apiServiceDown     sign = "an aggregated API does not answer"
	certificateExpired sign = "a certificate has expired"
	handshakeFails     sign = "a server's TLS handshakes with its clients fail"

	apiServerExit     sign = "an API server exits with an error"
	apiServerKilled   sign = "the kernel kills an API server for want of memory"
	serverLoops       sign = "a kubelet keeps restarting its etcd or API server"
	apiServerShutdown sign = "an API server shuts down"
	apiServerStart    sign = "an API server starts"
	refused           sign = "a client's connection to the API server is refused"

	requestsSlow   sign = "requests are slow"
	requestsFailed sign = "requests fail or time out"
	clientFails    sign = "a client's calls, watches or lease renewals fail"
	leaseLost      sign = "a leader loses its lease"
	programStops   sign = "another program exits with an error, or hangs in its boot"
	namespaceStuck sign = "a namespace cannot be deleted"
)

// A blame is what an error points at, in its own words. An error that says nothing of the kind has noBlame.
type blame string

const (
	noBlame          blame = ""
	blameTimeout     blame = "no answer in time"
	blameEtcd        blame = "etcd"
	blameFullEtcd    blame = "etcd's quota"
	blameWebhook     blame = "a webhook"
	blameDenial      blame = "a denial by admission"
	blameConnection  blame = "the connection to the API server"
	blameCredentials blame = "credentials"
	blameAPIService  blame = "an aggregated API"
	// blameOther is for an error that is clear and that no chain explains, such as a missing permission.
	blameOther blame = "something else"
)

// A writer is one stream of one log, which is one program.
type writer struct {
	log    *logView
	stream string
}

func (s *signal) writer() writer { return writer{s.log, s.stream} }

// isAboutLease reports whether s is the errors of reading or writing a lease.
func (s *signal) isAboutLease() bool {
	return s.condition != nil && s.condition.Kind == health.LeaseFailing
}

// is reports whether s has one of the signs.
func (s *signal) is(signs ...sign) bool { return slices.Contains(signs, s.sign) }

// withSign returns those of the signals that have one of the signs.
func withSign(signals []*signal, signs ...sign) []*signal {
	var found []*signal
	for _, s := range signals {
		if s.is(signs...) {
			found = append(found, s)
		}
	}
	return found
}

// writersOf counts the programs that the signals come from.
func writersOf(signals []*signal) int {
	seen := map[writer]bool{}
	for _, s := range signals {
		seen[s.writer()] = true
	}
	return len(seen)
}

// A timeline is signals in the order of their starts.
type timeline []*signal

func (t timeline) sort() {
	slices.SortStableFunc(t, func(a, b *signal) int { return a.span.start.Compare(b.span.start) })
}

// pack replaces the signals with copies that lie in memory in their order. Each episode walks over those of its time,
// and in a log of many webhooks that is otherwise mostly waiting for memory.
func (t timeline) pack() {
	packed := make([]signal, len(t))
	for i, s := range t {
		packed[i] = *s
		t[i] = &packed[i]
	}
}

// between returns the signals that start at from, at to, or between them.
func (t timeline) between(from, to time.Time) timeline {
	t = t.from(from)
	return t[:len(t)-len(t.from(to.Add(time.Nanosecond)))]
}

// from returns the signals that start at a time or after it.
func (t timeline) from(at time.Time) timeline {
	first, _ := slices.BinarySearchFunc(t, at, func(s *signal, at time.Time) int { return s.span.start.Compare(at) })
	return t[first:]
}
