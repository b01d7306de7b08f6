package trace

import (
	"slices"
	"sync"
	"time"
)

// A Breakdown divides the total of a trace. Its five durations are disjoint, never negative, and add up to the total.
type Breakdown struct {
	_ [0]func()

	// Storage is the time of class [Storage].
	Storage time.Duration `json:"storage_ns"`
	// Webhook is the time of class [Webhook].
	Webhook time.Duration `json:"webhook_ns"`
	// Response is the time of class [Response].
	Response time.Duration `json:"response_ns"`
	// Other is the time of class [Other]. Up to Kubernetes 1.25 that is most of a slow write, since its webhooks and
	// etcd calls are traces of their own.
	Other time.Duration `json:"other_ns"`
	// Unaccounted is the time that nothing printed covers. It is often the largest part: short steps are hidden, and a
	// request that fails does not reach its next step.
	Unaccounted time.Duration `json:"unaccounted_ns"`
	// Inferred reports that some time is counted for a nested trace whose end is not printed: it has no steps, or its
	// last one only announces the work. It is taken to last until the next item of its level, or its parent's end.
	// Inferred is also set where a write reached no step in its last 7 s. That is etcd's own limit for a request, so
	// the time counts as Storage.
	Inferred bool `json:"inferred,omitzero"`
	// StoragePart is the part that took more than half of Storage. It is zero if the steps show none.
	StoragePart StoragePart `json:"storage_part,omitzero"`
	// WebhookName is the admission webhook that ran for more than half of Webhook, and clearly longer than any other.
	// It is empty if there is none.
	WebhookName string `json:"webhook_name,omitzero"`
}

// Dominant returns the class that has more than half of the time, or the zero Class.
func (b Breakdown) Dominant() Class {
	half := (b.Storage + b.Webhook + b.Response + b.Other + b.Unaccounted) / 2
	switch {
	case b.Storage > half:
		return Storage
	case b.Webhook > half:
		return Webhook
	case b.Response > half:
		return Response
	case b.Other > half:
		return Other
	}
	return ""
}

// of returns the field that holds the time of a class.
func (b *Breakdown) of(class Class) *time.Duration {
	switch class {
	case Storage:
		return &b.Storage
	case Webhook:
		return &b.Webhook
	case Response:
		return &b.Response
	default:
		return &b.Other
	}
}

// take moves up to d from Unaccounted to a class, and returns how much it moved.
func (b *Breakdown) take(class Class, d time.Duration) time.Duration {
	d = min(max(d, 0), b.Unaccounted)
	*b.of(class) += d
	b.Unaccounted -= d
	return d
}

// partTimes has the time of each of storageParts.
type partTimes [len(storageParts)]time.Duration

func (times *partTimes) add(part StoragePart, d time.Duration) {
	if i := slices.Index(storageParts[:], part); i >= 0 {
		times[i] += d
	}
}

// spareTimelines lets a breakdown use the memory of an earlier one, so that it allocates nothing.
var spareTimelines = sync.Pool{New: func() any { return new(timeline) }}

// breakdownOf does the work of [Trace.Breakdown].
func breakdownOf(t *Trace) Breakdown {
	b := Breakdown{Unaccounted: max(t.Total, 0)}
	if t.Name == "" {
		return b
	}
	if len(t.Steps) == 0 && len(t.Nested) == 0 {
		return b.withoutItems(t)
	}
	var byPart partTimes
	line := spareTimelines.Get().(*timeline)
	defer spareTimelines.Put(line)
	line.read(t)
	for c, duration := range line.shares() {
		byPart.add(c.part, b.take(c.class, duration))
		b.Inferred = b.Inferred || c.inferred
	}
	// The steps of one level are disjoint, so where there is just one level, those with no place in time count too.
	if len(t.Nested) == 0 {
		for i := range t.Steps {
			if s := &t.Steps[i]; s.End.IsZero() || t.Start.IsZero() {
				a := stepActivity(asSpan(t), s.Name)
				byPart.add(a.part, b.take(a.class, s.Duration))
			}
		}
	}
	for i, d := range byPart {
		if d > b.Storage/2 {
			b.StoragePart = storageParts[i]
		}
	}
	if b.Webhook > 0 {
		b.WebhookName = line.slowestWebhook(b.Webhook)
	}
	return b
}

// withoutItems gives what a timeline would for a trace that is only a head, as many are. Its name is then all that
// tells where the time in b went.
func (b Breakdown) withoutItems(t *Trace) Breakdown {
	kind := kindOf(t.Name)
	a := kind.activity(t.Fields)
	if kind.runsAdmission {
		if t.Start.IsZero() || t.Truncated || !hitEtcdTimeout(t.Name, t.Total) {
			return b
		}
		a.class, b.Inferred = Storage, true
	}
	if b.take(a.class, t.Total) > 0 {
		b.StoragePart, b.WebhookName = a.part, a.webhook
	}
	return b
}
