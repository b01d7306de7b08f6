package incident

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/apigroup"
	"github.com/klogparse/klogparse/trace"
)

// observe returns the signals of one log. Its findings begin at the index first in the report.
// What has no time cannot be placed in a story, and gives no signal.
func observe(s *Summary, log *logView, findings []Finding, first int) []*signal {
	var all []*signal
	for i := range findings {
		f := &findings[i]
		for _, sig := range signalsOf(f) {
			if sig.span.start.IsZero() {
				continue
			}
			sig.log, sig.finding = log, first+i
			if sig.is(refused) || sig.wasDropped {
				sig.routine = isUsualWait(s.Runs, sig)
			}
			// An application may bring an etcd of its own.
			if sig.is(etcdExit) && !mayBeOfControlPlane(log.info) {
				sig.sign, sig.blame = programStops, blameOther
			}
			sig.weak = sig.weak || sig.routine
			all = append(all, sig)
		}
	}
	markFatalWaits(all, findings)
	return all
}

func signalsOf(f *Finding) []*signal {
	switch f.Kind {
	case KindCondition:
		return conditionSignals(f.Condition)
	case KindStall:
		return []*signal{waitSignal(f, f.Stall.Requests, holder{f.Stall.HeldBy, f.Stall.StoragePart, f.Subject})}
	case KindSlowRequest, KindSlowSpell:
		return []*signal{waitSignal(f, []SlowTrace{*f.Slow}, holderOf(&f.Slow.Breakdown, f.Slow.ProbableCause))}
	case KindWebhookFailed:
		return outageSignals(f)
	case KindRun, KindCrashLoop, KindRestartLoop:
		return runSignals(f)
	}
	return nil
}

// conditionSigns gives the sign of each kind of condition that a chain can use.
var conditionSigns = map[health.Kind]sign{
	health.EtcdFull:            etcdFull,
	health.EtcdNoLeader:        etcdNoLeader,
	health.EtcdElection:        etcdElection,
	health.EtcdPeerUnreachable: etcdPeerLost,
	health.EtcdDialFailed:      etcdDialFailed,
	health.EtcdTimeout:         etcdTimeout,
	health.EtcdSlowDisk:        etcdSlowDisk,
	health.EtcdSlowApply:       etcdSlowWork,
	health.EtcdLateHeartbeat:   etcdSlowWork,
	health.SlowSQL:             etcdSlowWork,

	health.ThrottledRequests:     throttled,
	health.APIServiceUnavailable: apiServiceDown,
	health.CertificateExpired:    certificateExpired,
	health.HandshakeFailed:       handshakeFails,

	health.SlowRequests:         requestsSlow,
	health.FailedRequests:       requestsFailed,
	health.RequestTimeout:       requestsFailed,
	health.AuthenticationFailed: requestsFailed,
	health.APIServerUnreachable: clientFails,
	health.APIServerTimeout:     clientFails,
	health.Unauthorized:         clientFails,
	health.Forbidden:            clientFails,
	health.WatchFailing:         clientFails,
	health.LeaseFailing:         clientFails,
	health.LeaseLost:            leaseLost,
	health.NamespaceStuck:       namespaceStuck,
}

func conditionSignals(c *health.Condition) []*signal {
	kind, isUsed := conditionSigns[c.Kind]
	if keepsControlPlaneDown(c) && c.Impact != health.Minor {
		kind, isUsed = serverLoops, true
	}
	if c.Kind == health.OOMKilled {
		kind, isUsed = killSigns[c.Subject]
	}
	if !isUsed {
		return nil
	}
	s := &signal{
		sign: kind, blame: blameOf(c), subject: c.Subject, span: timeRange{c.Start, c.End}, count: c.Count, longest: c.Longest,
		weak: c.Impact == health.Minor, routine: c.AtBoot || c.AtShutdown, wasDropped: isDropped(c),
		stream: c.Stream, pos: c.First.Pos, text: c.First.Text, condition: c,
	}
	switch {
	case c.Kind == health.APIServerUnreachable && strings.Contains(c.Reason, "refused"):
		// Any other failure to connect may as well be the network's.
		s.sign = refused
	case c.Kind == health.EtcdTimeout && strings.Contains(c.First.Text, "keepalive ping"):
		s.lag = 30 * time.Second // The API server sends the ping only after so long a silence.
	case c.HeldBy == health.HeldByEtcd:
		s.waitsForEtcd()
	case c.HeldBy == health.HeldByMutatingWebhook, c.HeldBy == health.HeldByValidatingWebhook:
		s.waitsForWebhook("")
	case c.HeldBy == health.HeldByQueue:
		s.sign = throttled
	case c.Kind == health.LeaseFailing:
		// The renewals may be refused for a moment first, if a restart has brought the policy in.
		if denier := cmp.Or(denierIn(c.First.Text), denierIn(c.Last.Text)); denier != "" {
			s.sign, s.blame, s.subject = leaseDenied, blameDenial, denier
		}
	case c.Kind == health.FailedRequests && s.blame == blameWebhook:
		// The audit log is the only place that gives these failed calls a time, if the API server's log is missing.
		if events := admission.Parse(c.First.Text); len(events) > 0 && events[0].Kind == admission.CallFailed {
			s.sign, s.subject = webhookFailed, events[0].Webhook
		}
	}
	// A fault that broke a boot, or outlasted it, is not the usual wait of a starting program for the others.
	if c.Kind == health.CertificateExpired || c.Kind == health.EtcdFull {
		s.routine = false
	}
	return []*signal{s}
}

// denierIn returns the webhook, policy or plugin that an error says has denied a request, or "".
//
//	Failed to update lock: leases.coordination.k8s.io "a" is forbidden: ValidatingAdmissionPolicy 'owner' with binding ...
func denierIn(text string) string {
	events := admission.Parse(text)
	if len(events) == 0 || events[0].Kind != admission.Denied {
		return ""
	}
	denial := &events[0]
	if denial.Webhook == "" && len(denial.Violations) > 0 {
		return strings.TrimSpace(denial.Plugin + " " + denial.Violations[0].Policy)
	}
	return cmp.Or(denial.Webhook, denial.Plugin)
}

// outageWait is the wait for etcd from which it counts as unavailable and not slow. It is etcd's own request timeout
// with the default election time; on a slow disk requests took up to 5 s.
const outageWait = 7 * time.Second

// waitsForEtcd marks slow requests as held by etcd.
func (s *signal) waitsForEtcd() {
	s.sign, s.blame, s.subject = etcdWait, blameEtcd, ""
	if s.longest >= outageWait {
		s.sign = etcdLongWait
	}
}

// waitsForWebhook marks slow requests as held by a webhook, whose name may be unknown.
func (s *signal) waitsForWebhook(name string) {
	s.sign, s.blame, s.subject = webhookWait, blameWebhook, name
}

// noticeableWait is the time from which a traced request counts as slow. Traces begin at 500 ms, which busy and
// healthy clusters reach now and then.
const noticeableWait = time.Second

// waitSignal is for a stall, a spell or one slow request.
func waitSignal(f *Finding, requests []SlowTrace, by holder) *signal {
	slowest := slowestOf(requests)
	t := &slowest.Trace
	s := &signal{
		sign: requestsSlow, span: timeRange{f.Start, f.End}, longest: t.Total,
		weak: t.Total < noticeableWait, stream: t.Stream, pos: t.Pos, slow: requests,
	}
	if f.Kind == KindSlowSpell {
		s.count = f.Count // every request that counts is in one spell, whatever other findings it is in
	}
	switch {
	case by.class == trace.Webhook:
		s.waitsForWebhook(by.webhook)
	case slowest.Request != nil && apigroup.IsMetrics(slowest.Request.Group):
		// Its storage is a monitoring system, so the wait says nothing of etcd.
	case by.class == trace.Storage && (by.part == "" || by.part == trace.Etcd):
		s.waitsForEtcd()
	}
	return s
}

// slowestOf returns the first of the slowest requests.
func slowestOf(requests []SlowTrace) *SlowTrace {
	slowest := &requests[0]
	for i := range requests {
		if requests[i].Trace.Total > slowest.Trace.Total {
			slowest = &requests[i]
		}
	}
	return slowest
}

// quote returns the text of the record that s points at. That of a trace is made only here, since few are quoted.
func (s *signal) quote() string {
	if s.slow == nil {
		return s.text
	}
	slow := slowestOf(s.slow)
	text := fmt.Sprintf("Trace %q", slow.Trace.Name)
	if slow.Request != nil {
		text += " " + slow.Request.URL
	}
	return fmt.Sprintf("%s (total time: %dms)", text, slow.Trace.Total.Milliseconds())
}

// outageSignals gives a signal for each outage of a webhook, since one finding has them all.
func outageSignals(f *Finding) []*signal {
	var signals []*signal
	for _, o := range f.Admission.Outages {
		// An outage keeps no record, but the first call that failed for its cause reads alike.
		call := &f.Admission.First
		for i := range f.Admission.Reasons {
			if reason := &f.Admission.Reasons[i]; reason.First.Cause == o.Cause {
				call = &reason.First
			}
		}
		s := &signal{
			sign: webhookFailed, blame: blameWebhook, subject: f.Subject, span: timeRange{o.Start, o.End}, count: o.Calls,
			// A call is canceled by its client, which says more of the client than of the webhook.
			weak:   o.Cause == admission.Canceled,
			server: strings.Trim(call.Endpoint.Namespace+"/"+call.Endpoint.Service, "/"),
			stream: call.Stream, pos: o.Pos, text: cmp.Or(call.Message, string(call.Cause)), hint: hintFor(call),
		}
		if o.Cause == admission.Timeout {
			s.timedOut, s.lag = true, outageWait // A call is logged only as it times out.
		}
		signals = append(signals, s)
	}
	return signals
}
