package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
)

// This file words one condition, for the lines below the headline of its fault.

var holderNames = map[health.Holder]string{
	health.HeldByEtcd:              "etcd",
	health.HeldByMutatingWebhook:   "a mutating webhook",
	health.HeldByValidatingWebhook: "a validating webhook",
	health.HeldByQueue:             "the queue of their priority level",
}

// describeCondition gives what the headline leaves out. For one of several, that includes how often, when and where.
func describeCondition(v *view, f *incident.Finding, oneOfSeveral bool) string {
	c := f.Condition
	var parts []string
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	add(oneOfSeveral, strings.TrimSpace(fmt.Sprintf("%d× %s", c.Count, v.clip(c.Subject)))+v.period(c.Start, c.End))
	add(c.Resource != "" && c.Writes, "writes of "+v.clip(c.Resource))
	add(c.Resource != "" && !c.Writes, "reads of "+v.clip(c.Resource))
	add(c.PriorityLevel != "", "priority level "+v.clip(c.PriorityLevel))
	reason := v.clipShort(c.Reason)
	if hasOtherReasons(c) {
		reason += amongOthers
	}
	add(c.Reason != "" && c.NotAfter.IsZero(), reason)
	add(!c.NotAfter.IsZero(), "expired on "+c.NotAfter.Format("2006-01-02 15:04:05 -07:00"))
	onlyRetried := c.Kind == health.EtcdSlowApply && c.Longest == readRetry
	add(onlyRetried, "for "+duration(c.Longest)+" or more")
	add(c.Longest >= slowEnough && !onlyRetried, "up to "+duration(c.Longest))
	add(c.HeldBy != "", "held by "+cmp.Or(holderNames[c.HeldBy], c.HeldBy.String()))
	add(c.AtBoot, "from the start of its program")
	add(c.AtShutdown, "during a shutdown")
	add(oneOfSeveral && c.Stream != "", "in "+v.clip(c.Stream))
	text := strings.Join(parts, ", ")
	if oneOfSeveral {
		text += " [" + v.where(f.Pos) + "]"
	}
	return text
}

// amongOthers follows a reason that only some of the records give.
const amongOthers = ", among other errors"

// hasOtherReasons reports whether the reason of a condition is not that of all its records, as far as the first and the last
// show. A reason that neither has is in the words of package health, and stands for them all.
func hasOtherReasons(c *health.Condition) bool {
	if c.Kind == health.RequestTimeout || c.Kind == health.EtcdSlowApply {
		return false // One request gives several records in different words.
	}
	// The numbers in an error are ports and durations, which change from one record to the next.
	first, last, reason := withoutDigits(c.First.Text), withoutDigits(c.Last.Text), withoutDigits(c.Reason)
	if strings.HasPrefix(first, last) {
		return false // The log is cut inside its last record, which is like the first as far as it goes.
	}
	return strings.Contains(first, reason) != strings.Contains(last, reason)
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// slowEnough is the least duration that is worth a mention.
const slowEnough = 100 * time.Millisecond

// readRetry is how long etcd waits before it asks its leader again. Its record does not say how long the read took in all:
//
//	{"msg":"waiting for ReadIndex response took too long, retrying","retry-timeout":"500ms"}
const readRetry = 500 * time.Millisecond
