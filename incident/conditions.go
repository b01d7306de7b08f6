package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/telltale"
	"github.com/klogparse/klogparse/klog"
)

// A conditionCollector finds the conditions of a log, and counts its harmless warnings and errors.
type conditionCollector struct {
	monitor health.Monitor
	limit   int
	// byKind keeps each kind apart, so that many faults of one cannot crowd out the only one of another.
	byKind   keyed[health.Kind, keeper]
	harmless keyed[string, Finding]
	// unexplainedErrors counts the conditions of errors that no table knows.
	unexplainedErrors int
	retries           retryFinder
	terms             termFinder
}

func (c *conditionCollector) add(records []klog.Record, routes []route) {
	for rec := range asRouted(telltale.Health, records, routes) {
		if conditions := c.monitor.Add(*rec); conditions != nil {
			c.take(conditions)
		}
		c.terms.add(rec)
		if reason := c.monitor.Harmless(); reason != "" && rec.Severity >= klog.Warning {
			c.countHarmless(reason, rec)
		}
	}
}

func (c *conditionCollector) countHarmless(reason string, rec *klog.Record) {
	f, isNew := c.harmless.get(reason, noLimit) // the reasons are the rows of a table
	if isNew {
		*f = Finding{Level: LevelNote, Kind: KindHarmless, Subject: reason, Start: rec.Time, Evidence: evidence(rec.Pos)}
	}
	f.Count++
}

// impactLevels give the level of a condition's finding.
var impactLevels = map[health.Impact]Level{health.Minor: LevelNote, health.Degraded: LevelWarn, health.Broken: LevelFail}

func (c *conditionCollector) take(conditions []health.Condition) {
	for i := range conditions {
		found := &conditions[i]
		if found.Kind == health.Unexplained && isAboutAdmission(found) {
			continue // it has a finding among the webhooks and denials
		}
		c.retries.add(found)
		k, isNew := c.byKind.get(found.Kind, noLimit)
		if isNew {
			k.limit = c.limit
		}
		f := bareFinding(found)
		if found.Kind == health.Unexplained && found.First.Level >= klog.Error {
			c.unexplainedErrors++
			if c.unexplainedErrors == manyErrors {
				f.Level = graver(f.Level, LevelWarn)
			}
		}
		if w := weigh(&f, int64(found.First.Level), int64(f.Count)); k.admits(&f, w) {
			f.Condition = new(*found)
			k.keep(&f, w, describeCondition)
		}
	}
}

// bareFinding returns as much of the finding of a condition as it takes to decide whether it is kept.
func bareFinding(c *health.Condition) Finding {
	return Finding{
		// An impact that a later release has added is not taken for harmless.
		Level: cmp.Or(impactLevels[c.Impact], LevelWarn),
		Kind:  KindCondition, Subject: c.Subject, Count: c.Count, Start: c.Start, End: c.End,
	}
}

// describeCondition completes a finding that has its Condition.
func describeCondition(f *Finding) {
	c := f.Condition
	f.Evidence = evidence(c.First.Pos, c.Last.Pos)
	f.Hint = conditionHint(c)
}

// manyErrors is how many different unexplained errors count as much as one that keeps repeating.
const manyErrors = 200

// withoutUnnamedSetupFailures leaves out kubeadm's "Unfortunately, an error has occurred" if the log also has an error that
// names the phase, since that tells of the same failure.
func withoutUnnamedSetupFailures(found []*Finding) []*Finding {
	isNamed := func(f *Finding) bool { return f.Condition.Kind == health.SetupFailed && f.Subject != "" }
	if !slices.ContainsFunc(found, isNamed) {
		return found
	}
	return slices.DeleteFunc(found, func(f *Finding) bool { return f.Condition.Kind == health.SetupFailed && f.Subject == "" })
}

// isAboutAdmission reports whether the first and the last record of a condition are both errors of admission.
func isAboutAdmission(c *health.Condition) bool {
	if len(admission.Parse(c.First.Text)) == 0 {
		return false
	}
	return c.Last.Text == c.First.Text || len(admission.Parse(c.Last.Text)) > 0
}

// finish returns the conditions in input order, what was omitted of each kind, and the harmless messages.
// An error that ends one of the runs, leads up to that, or holds up the last boot, is not unexplained.
func (c *conditionCollector) finish(runs []Run, logEnd time.Time) []Finding {
	c.take(c.monitor.Flush())
	failures := failedRunsOf(runs)
	isToldByRun := func(c *health.Condition) bool {
		return failures.explain(&c.First) && failures.explain(&c.Last) || isWhatTheLastBootHangsOn(c, runs)
	}
	var found, rest []*Finding
	for kind, k := range c.byKind.all() {
		for _, f := range k.inOrder() {
			switch {
			case f.Omitted != nil:
				f.Subject = kind.String()
				rest = append(rest, &f)
			case kind != health.Unexplained || !isToldByRun(f.Condition):
				found = append(found, &f)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Finding) int {
		first, second := a.Condition.First.Pos, b.Condition.First.Pos
		// The lines of an audit log share the offset of their record.
		return cmp.Or(cmp.Compare(first.Offset, second.Offset), cmp.Compare(first.Line, second.Line))
	})
	found = withoutUnnamedSetupFailures(found)
	raiseServerLoops(found, logEnd)
	raiseLostNodes(found)
	raiseFlappingLeaders(found)
	c.retries.raise(slices.Concat(found, rest), logEnd)
	all := make([]Finding, 0, len(found)+len(rest)+len(c.harmless.values))
	for _, f := range slices.Concat(found, rest, c.harmless.values) {
		all = append(all, *f)
	}
	return all
}
