package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/klog"
)

// faultNames say in a few words what each kind of condition is.
var faultNames = map[health.Kind]string{
	health.EtcdNoLeader:        "An etcd member had no leader",
	health.EtcdElection:        "etcd elected a new leader",
	health.EtcdTimeout:         "Calls to etcd timed out",
	health.EtcdDialFailed:      "etcd could not be reached",
	health.EtcdPeerUnreachable: "etcd could not talk to a peer",
	health.EtcdSlowDisk:        "etcd's disk was slow",
	health.EtcdLateHeartbeat:   "etcd's heartbeats were late",
	health.EtcdSlowApply:       "etcd was slow to answer",
	health.EtcdFull:            "etcd's database was full",
	health.EtcdClockSkew:       "The clock of an etcd member was off",
	health.EtcdDataReset:       "An etcd member started again with its data reset",
	health.SlowSQL:             "SQL queries were slow",

	health.RequestTimeout:        "Requests timed out or were aborted",
	health.SlowRequests:          "Requests were slow",
	health.FailedRequests:        "Requests failed",
	health.ThrottledRequests:     "Requests were throttled",
	health.AuthenticationFailed:  "Clients failed to authenticate",
	health.AuthServiceFailing:    "A service that authenticates or authorizes clients failed",
	health.CertificateExpired:    "A certificate had expired",
	health.Undecryptable:         "Stored data could not be decrypted",
	health.APIServiceUnavailable: "An aggregated API was down",
	health.HandshakeFailed:       "TLS handshakes failed",
	health.EndpointsFlapping:     "API servers joined and left the Service kubernetes",

	health.APIServerUnreachable: "The API server could not be reached",
	health.APIServerTimeout:     "The API server did not answer in time",
	health.Unauthorized:         "The API server refused the credentials",
	health.Forbidden:            "A permission was missing",
	health.WatchFailing:         "Lists and watches failed",
	health.NamespaceStuck:       "A namespace was slow to be deleted",
	health.LeaseFailing:         "A lease could not be read or written",
	health.LeaseLost:            "A lease was lost",

	health.NetworkNotReady:      "The node's network was not ready",
	health.NodeNotFound:         "The Node was not found",
	health.NodeNotReady:         "A Node was not ready",
	health.RuntimeUnhealthy:     "The container runtime did not answer",
	health.SandboxFailed:        "Pod sandboxes failed",
	health.MountFailed:          "Volumes could not be mounted",
	health.ImagePullFailed:      "Images could not be pulled",
	health.ContainerStartFailed: "Containers could not be started",
	health.CrashLoopBackOff:     "Containers were in CrashLoopBackOff",
	health.NodePressure:         "The node ran short of a resource",
	health.ProxySyncFailed:      "kube-proxy could not write its rules",
	health.SetupFailed:          "Setting up or upgrading the cluster failed",
	health.PreflightFailed:      "kubeadm's preflight checks failed",

	health.Panic:            "The program panicked",
	health.TooManyOpenFiles: "The limit on open files was reached",
	health.OOMKilled:        "The kernel killed a process for want of memory",
	health.DiskError:        "A disk or its file system failed",
	health.LogUnavailable:   "The logs of pods could not be fetched",
}

// faultsInVerdict is how many kinds of fault get a line of the verdict.
const faultsInVerdict = 4

// A fault is the conditions of one kind, the gravest first and of those the most frequent.
type fault []*incident.Finding

// faults returns the conditions that count, or else those that do not. The gravest come first, and then the earliest,
// since those are the likelier causes.
func faults(v *view, counting bool) []fault {
	found := slices.DeleteFunc(v.ofKind(incident.KindCondition), func(f *incident.Finding) bool {
		return f.Condition.Kind == health.Unexplained || counting == (f.Level == incident.LevelNote)
	})
	found = withoutEchoes(found)
	var all []fault
	for _, same := range group.By(found, func(f *incident.Finding) health.Kind { return f.Condition.Kind }) {
		slices.SortStableFunc(same, func(a, b *incident.Finding) int { return cmp.Or(gravestFirst(a, b), byCount(a, b)) })
		all = append(all, same)
	}
	slices.SortStableFunc(all, func(a, b fault) int {
		return cmp.Or(gravestFirst(a[0], b[0]), trueFirst(isControlPlaneLoop(a[0]), isControlPlaneLoop(b[0])),
			// Errors with no time, such as CoreDNS's, may well be from the first seconds of their program.
			trueFirst(!a[0].Start.IsZero(), !b[0].Start.IsZero()))
	})
	return all
}

// isControlPlaneLoop reports whether a finding is the crash loop of etcd or an API server, which are the only ones that
// make a verdict fail. The kubelet's other errors follow from it, though they are logged before it.
func isControlPlaneLoop(f *incident.Finding) bool {
	return isCondition(f, health.CrashLoopBackOff) && f.Level == incident.LevelFail
}

// withoutEchoes leaves out the failed lists that are the very records of another condition, which says why they failed.
func withoutEchoes(found []*incident.Finding) []*incident.Finding {
	type records struct {
		log   string
		first klog.Position
		count int
	}
	explained := map[records]bool{}
	for _, f := range found {
		if f.Condition != nil && f.Condition.Kind != health.WatchFailing {
			explained[records{f.Log, f.Pos, f.Count}] = true
		}
	}
	return slices.DeleteFunc(found, func(f *incident.Finding) bool {
		return isCondition(f, health.WatchFailing) && explained[records{f.Log, f.Pos, f.Count}]
	})
}

func faultsSection(v *view) *section {
	all := faults(v, true)
	s := &section{Title: "Faults"}
	untold := slices.DeleteFunc(slices.Clone(all), v.isToldByIncident)
	for _, f := range untold[:min(len(untold), faultsInVerdict)] {
		s.conclude(toneOf(f[0].Level), "%s", f.headline(v))
	}
	if rest := untold[min(len(untold), faultsInVerdict):]; len(rest) > 0 {
		s.conclude(toneOf(rest[0][0].Level), "%s of fault", count(len(rest), "more kind"))
	}
	shown := min(len(all), max(v.Top, 6))
	for _, f := range all[:shown] {
		s.Entries = append(s.Entries, f.describe(v))
	}
	s.More = len(all) - shown
	return s
}

// isToldByIncident reports whether all of a fault is the evidence of an incident that has a line of the verdict, and is
// as grave. A line for the fault would say the same again.
func (v *view) isToldByIncident(f fault) bool {
	for _, one := range f {
		isEvidence := func(s *story) bool {
			return s.hasSign(one) && !outlasts(one, s.incident) && rankOf(s.incident.Level) <= rankOf(one.Level)
		}
		if !slices.ContainsFunc(v.stories, isEvidence) {
			return false
		}
	}
	return true
}

func (f fault) name() string {
	kind := f[0].Condition.Kind
	return cmp.Or(faultNames[kind], kind.String())
}

// whole returns one condition that spans all those of f. It has a subject if they share one.
func (f fault) whole() *health.Condition {
	whole := *f[0].Condition
	for _, other := range f[1:] {
		c := other.Condition
		whole.Count += c.Count
		if c.Subject != whole.Subject {
			whole.Subject = ""
		}
		if c.Start.IsZero() {
			continue // It says nothing of when the others began or ended.
		}
		if whole.Start.IsZero() {
			whole.Start, whole.Ongoing = c.Start, false // Text with no times always seems to go on to its end.
		}
		whole.Ongoing = whole.Ongoing || c.Ongoing
		if c.Start.Before(whole.Start) {
			whole.Start = c.Start
		}
		if c.End.After(whole.End) {
			whole.End = c.End
		}
	}
	return &whole
}

// headline is one line for all of f: "An etcd member had no leader, 173 times at 17:32:30; lasts to the end of the log".
func (f fault) headline(v *view) string {
	whole := f.whole()
	text := f.name()
	if whole.Subject != "" {
		text += " (" + v.clipShort(whole.Subject) + ")"
	}
	if whole.Subject == "" && slices.Contains(needSubjects, whole.Kind) {
		text += v.mainSubjects(f)
	}
	often := times(whole.Count)
	if v.omittedConditions(whole.Kind).Count > 0 {
		often = "at least " + often
	}
	// "etcd's disk was slow" needs no program beside it.
	if program := f.program(); v.hasSeveralPrograms && !strings.Contains(f.name(), program) {
		often += " in " + v.clipShort(program)
	}
	text += ", " + often + v.period(whole.Start, whole.End)
	if again := v.lastBriefReturn(f); again.After(whole.End) && !whole.Ongoing {
		text += "; it came back briefly, last at " + v.clock(again)
		whole.End = again
	}
	return text + v.course(whole)
}

// lastBriefReturn returns the end of the latest minor condition that is like those of a fault which counts, or the zero time.
// Without it, the quiet after the fault would seem to be a recovery.
func (v *view) lastBriefReturn(f fault) (last time.Time) {
	first := f[0].Condition
	if f[0].Level == incident.LevelNote || first.End.IsZero() {
		return time.Time{}
	}
	for _, other := range v.ofKind(incident.KindCondition) {
		c := other.Condition
		if other.Level != incident.LevelNote || c.AtBoot || c.AtShutdown {
			continue
		}
		isAlike := c.Kind == first.Kind && c.Subject == first.Subject && c.Stream == first.Stream
		if isAlike && c.End.After(last) {
			last = c.End
		}
	}
	return last
}

// program returns the one program that has logged all the conditions of f, or "".
func (f fault) program() string {
	program := programOfStream(f[0].Condition.Stream)
	for _, other := range f[1:] {
		if programOfStream(other.Condition.Stream) != program {
			return ""
		}
	}
	return program
}

// momentaryKinds are the faults that happen and do not last.
var momentaryKinds = []health.Kind{
	health.LeaseLost, health.EtcdElection, health.Panic, health.SetupFailed, health.PreflightFailed, health.OOMKilled,
	health.LogUnavailable, health.EtcdDataReset, health.DiskError,
}

// course tells a fault that lasts from one that has stopped. A recovery is mostly silent, and so is the wait for the next
// retry, so it says how long the log goes on and leaves the conclusion to the reader.
func (v *view) course(c *health.Condition) string {
	switch {
	case c.End.IsZero(), slices.Contains(momentaryKinds, c.Kind):
		return ""
	case c.Ongoing && v.hasSeveralPrograms && v.log.End.Sub(c.End) >= timeToCollect:
		// It lasts only to the last line of a program that has been silent since.
	case c.Ongoing:
		return "; lasts to the end of the log"
	case !v.log.End.After(c.End):
		return "" // The record that says that it is over has the same time, and is the last.
	}
	return "; the log ends " + duration(v.log.End.Sub(c.End)) + " later"
}

func (f fault) describe(v *view) *entry {
	e := v.entry(f[0], f.headline(v))
	shown := min(len(f), v.Top)
	for _, one := range f[:shown] {
		if text := describeCondition(v, one, len(f) > 1); text != "" {
			e.Details = append(e.Details, text)
		}
	}
	if shown < len(f) {
		e.Details = append(e.Details, fmt.Sprintf("… and %d more", len(f)-shown))
	}
	e.Details = append(e.Details, "first: "+v.clip(f[0].Condition.First.Text))
	if f[0].Level == incident.LevelNote {
		return e
	}
	e.Details = append(e.Details, "hint: "+f[0].Hint)
	for _, one := range f[:shown] {
		e.Marks = append(e.Marks, mark{
			Lane: "faults", Class: string(toneOf(one.Level)), Label: f.name(), Start: one.Start, End: one.End,
		})
	}
	return e
}
