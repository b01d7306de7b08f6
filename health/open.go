package health

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// An openCondition is a condition that more records may join. Adding one to it allocates nothing, as a rule.
type openCondition struct {
	key      key
	row      kindRow
	order    int
	deadline deadline

	start, end time.Time
	longest    time.Duration
	// pause is the longest quiet between two of its records.
	pause   time.Duration
	tallies [maxTallies]int

	// subject is the one that its records name. It stays empty once they have disagreed.
	subject        string
	subjectsDiffer bool
	// reason leads a majority vote among the records that have one, by this many votes.
	reason string
	votes  int
	// abstentions is by how many the records with no known reason outnumber the others.
	abstentions int

	// boot is the start of its program, if it began with that.
	boot       time.Time
	atShutdown bool
	// recoveries is its stream's count for its kind, as of its last record.
	recoveries    int
	priorityLevel string
	ongoing       bool

	// burst is set if it is about the requests of one client.
	burst *burst

	first Evidence
	last  savedRecord
}

func newOpenCondition(k key, row kindRow, order int) *openCondition {
	c := &openCondition{key: k, row: row, order: order, atShutdown: k.stream.stopping()}
	// The pods of a node start one after another, so their faults may begin late in its boot.
	window := bootLength
	if row.startup >= 2*time.Minute {
		window = row.startup
	}
	// What has worked since the start, such as a lease that was acquired, is no longer waiting for the boot.
	hasWorked := k.stream.recoveries[k.kind].latest.After(k.stream.boot)
	if k.stream.within(window, k.stream.boot) && !hasWorked {
		c.boot = k.stream.boot
	}
	return c
}

// goesOnWith reports whether a sign of its stream's latest record is part of c, and not the start of another condition.
func (c *openCondition) goesOnWith(found *sign) bool {
	if c.regainedLeaderAtOnce() {
		return false // Otherwise a few hand-overs would add up to one long time with no leader.
	}
	return c.reaches(c.key.stream.now, found.took) && !c.isOfEarlierLeader()
}

// reaches reports whether something that was logged at now, and had lasted for took, is near enough to be part of c.
func (c *openCondition) reaches(now time.Time, took time.Duration) bool {
	if now.IsZero() || c.end.IsZero() {
		return true
	}
	return !now.After(c.end.Add(c.row.gap).Add(took)) && !c.start.After(now.Add(c.row.gap))
}

// isOfEarlierLeader reports whether c has cost a process its lease, and the program has started again since.
func (c *openCondition) isOfEarlierLeader() bool {
	s := c.key.stream
	if !c.row.endsWithLeader || c.end.IsZero() {
		return false
	}
	return s.boot.After(c.end) && !s.lostAt.Before(c.start)
}

// add takes a sign of rec, or of the request r if that is not nil.
func (c *openCondition) add(found *sign, rec *klog.Record, r *request) {
	isFirst := c.tallies == [maxTallies]int{}
	c.tallies[found.tally]++
	c.recoveries = c.key.stream.recoveries[c.key.kind].count
	c.extend(rec.Time, found.took)
	c.noteSubject(found.subject)
	if found.onlyCounts && !isFirst {
		return
	}
	c.vote(found.reason)
	c.last.save(rec, r)
	if isFirst {
		c.first = c.last.evidence()
	}
	if isFirst && r != nil {
		c.priorityLevel = strings.Clone(r.priorityLevel)
	}
}

func (c *openCondition) extend(logged time.Time, took time.Duration) {
	c.longest = max(c.longest, took)
	if logged.IsZero() {
		return
	}
	began := logged.Add(-took)
	if c.end.IsZero() {
		c.start, c.end = began, logged
	}
	if began.Before(c.start) {
		c.start = began
	}
	if logged.After(c.end) {
		c.pause = max(c.pause, logged.Sub(c.end))
		c.end = logged
	}
}

func (c *openCondition) noteSubject(subject string) {
	switch {
	case subject == "", subject == c.subject, c.subjectsDiffer:
	case c.subject == "":
		c.subject = strings.Clone(subject)
	default:
		c.subject, c.subjectsDiffer = "", true
	}
}

// vote is the majority vote of Boyer and Moore, which needs no count for each reason.
func (c *openCondition) vote(reason string) {
	if reason == "" {
		c.abstentions++
		return
	}
	c.abstentions--
	switch {
	case reason == c.reason:
		c.votes++
	case c.votes > 0:
		c.votes--
	default:
		c.reason, c.votes = strings.Clone(reason), 1
	}
}

// prevailingReason returns the known reason that has won the vote, or "".
func (c *openCondition) prevailingReason() string {
	// A client that gives up cuts its last attempt short. That must not stand for ten earlier errors in unknown words:
	//
	//	Failed to update lock: leases.coordination.k8s.io "a" is forbidden: User "b" cannot update resource "leases" ...
	//	Failed to update lock: client rate limiter Wait returned an error: context deadline exceeded
	if c.abstentions > 0 && slices.Contains(cutShort, c.reason) {
		return ""
	}
	return c.reason
}

// lasts reports whether c is still going on at its stream's latest record.
func (c *openCondition) lasts() bool {
	const leastQuiet = 5 * time.Second
	s := c.key.stream
	if c.row.momentary || s.recoveries[c.key.kind].count != c.recoveries {
		return false
	}
	// Retries back off by doubling, so the next pause may be twice the longest so far.
	expected := min(2*c.pause+leastQuiet, c.row.gap)
	if c.pause < time.Second && c.row.gap > shortGap {
		expected = c.row.gap // It is of a kind that is retried slowly, and has not shown its pace.
	}
	return c.end.IsZero() || s.now.Sub(c.end) <= expected
}

func (c *openCondition) result() Condition {
	k := &c.key
	found := Condition{
		Kind: k.kind, Subject: joinPath(c.subject, k.part), Start: c.start, End: c.end,
		Count:   max(1, slices.Max(c.tallies[:uncounted])),
		Ongoing: c.ongoing, AtBoot: !c.boot.IsZero(), AtShutdown: c.atShutdown, Longest: c.longest,
		User: k.user, Program: k.program, Resource: joinPath(k.resource, k.subresource), Writes: k.writes,
		HeldBy: k.heldBy, PriorityLevel: c.priorityLevel,
		First: c.first, Last: c.last.evidence(), Stream: k.stream.name,
	}
	found.Subject = strings.ToValidUTF8(found.Subject, "")
	found.Reason = strings.ToValidUTF8(c.prevailingReason(), "")
	if found.Reason == "" && k.kind != SlowRequests {
		found.Reason = errorEnd(found.First.Text)
	}
	if k.kind == CertificateExpired {
		found.NotAfter = expiry(found.First.Text)
	}
	found.Impact = impact(&found, c.boot)
	if c.regainedLeaderAtOnce() {
		found.Impact = Minor
	}
	if found.Impact == Minor && c.burst != nil {
		// Two failures for each of a hundred clients are no small matter.
		all := found
		all.Start, all.End, all.Count = c.burst.start, c.burst.end, c.burst.count
		if impact(&all, c.boot) != Minor {
			found.Impact = Degraded
		}
	}
	return found
}

// regainedLeaderAtOnce reports whether an etcd member that lost its leader had the next within a second:
//
//	raft.node: b71f lost leader cc4a at term 3
//	raft.node: b71f elected leader b71f at term 3
func (c *openCondition) regainedLeaderAtOnce() bool {
	if c.key.kind != EtcdNoLeader || c.start.IsZero() {
		return false
	}
	elected := c.key.stream.recoveries[EtcdNoLeader]
	return elected.count == c.recoveries+1 && elected.latest.Sub(c.start) < time.Second
}

func joinPath(whole, part string) string {
	if whole == "" || part == "" {
		return whole + part
	}
	return whole + "/" + part
}
