package stall

import "slices"

// These are values of trace.Class.
const (
	storage = "storage"
	webhook = "webhook"
	other   = "other"
)

// A Holder is what took most of the time of a trace or a stall. Its fields have the values of a trace.Breakdown: the
// dominant class, the part of storage and the name of the webhook.
type Holder struct{ Class, Part, Webhook string }

// HeldBy returns what held s. Each of its traces has a vote for the class that dominates it, and for the part of
// storage or the webhook that it names.
func (s *Stall[T]) HeldBy(holderOf func(*T) Holder) Holder {
	const usual = 32 // so many votes need no allocation
	classes, parts, webhooks := make(poll, 0, usual), make(poll, 0, usual), make(poll, 0, usual)
	for t := range tracesIn(s.Requests, s.Calls) {
		vote := holderOf(t)
		switch vote.Class {
		case other:
			continue // it may be any of the rest
		case storage:
			parts = parts.with(vote.Part)
		case webhook:
			webhooks = webhooks.with(vote.Webhook)
		}
		classes = classes.with(vote.Class)
	}
	class, votes := classes.winner()
	if votes < 2 || 2*votes < len(s.Requests) {
		return Holder{}
	}
	// One trace alone names the holder only if it is half of those that agree on the class.
	enough := min(2, (votes+1)/2)
	holder := Holder{Class: class}
	if part, n := parts.winner(); class == storage && n >= enough {
		holder.Part = part
	}
	if name, n := webhooks.winner(); class == webhook && n >= enough {
		holder.Webhook = name
	}
	return holder
}

// A poll is a list of votes.
type poll []string

// with adds a vote. The empty answer is none.
func (p poll) with(answer string) poll {
	if answer == "" {
		return p
	}
	return append(p, answer)
}

// winner returns the answer that has at least two thirds of the votes and its votes, or zeros.
func (p poll) winner() (answer string, votes int) {
	if len(p) == 0 {
		return "", 0
	}
	// Once the votes are sorted, an answer that has more than half of them stands in the middle.
	slices.Sort(p)
	answer = p[len(p)/2]
	for _, vote := range p {
		if vote == answer {
			votes++
		}
	}
	if 3*votes < 2*len(p) {
		return "", 0
	}
	return answer, votes
}
