package admission

import (
	"strings"

	"github.com/klogparse/klogparse/internal/quote"
)

// The templates of k8s.io/apiserver/pkg/admission/plugin/webhook and of the conversion webhook client.
// Each matcher gets the text before and after its keyword, and returns what follows the error.

func (s *scanner) matchWebhook(before, after string) (f finding, rest string, ok bool) {
	lead, admission := eatBack(before, "admission ")
	if lead, ok := eatBack(lead, "failed calling "); ok { // with "admission" up to 1.12
		return matchCall(lead, after)
	}
	if admission {
		return s.matchDenial(lead, after)
	}
	if _, ok := eatBack(before, "rejected by "); ok {
		return s.matchRejection(after)
	}
	if _, ok := eatBack(before, "conversion "); ok {
		return matchConversion(after)
	}
	f.Kind, f.Source = CallFailed, Dispatcher
	switch {
	case strings.HasSuffix(before, "Context canceled when calling "): // from 1.25.14
		f.form, f.Cause, f.FailurePolicy = abandoned, Canceled, FailOpen
	case strings.HasSuffix(before, "Context Canceled when calling "): // 1.28.0 and 1.28.1, under either policy
		f.form, f.Cause = abandonedOld, Canceled
	case strings.HasSuffix(before, "Panic calling "): // from 1.25
		if after, ok = eat(after, ", failing open"); !ok {
			return f, "", false
		}
		f.form, f.Cause, f.FailurePolicy, f.Type = final, Panic, FailOpen, Validating
	default:
		return f, "", false
	}
	rest = f.readNameAndMessage(after)
	return f, rest, f.Webhook != ""
}

// readNameAndMessage reads " NAME" or " NAME: MESSAGE", and returns what follows.
func (f *finding) readNameAndMessage(s string) string {
	name, rest := eatWord(s)
	name, hasMessage := strings.CutSuffix(name, ":")
	if f.Webhook = name; hasMessage {
		line := firstLine(rest)
		f.Message, rest = strings.TrimSpace(line), rest[len(line):]
	}
	return rest
}

// matchConditionError reads "Failed evaluating match conditions, failing closed NAME: ERROR", from 1.27.
func matchConditionError(before, after string) (f finding, rest string, ok bool) {
	if after, ok = eat(after, ", failing closed"); !ok || !strings.HasSuffix(before, "Failed evaluating ") {
		return f, "", false
	}
	f.Kind, f.Source, f.form, f.Cause, f.FailurePolicy = CallFailed, Dispatcher, final, MatchCondition, FailClosed
	rest = f.readNameAndMessage(after)
	return f, rest, f.Webhook != ""
}

// matchCall reads ` "NAME": CAUSE` after "failed calling webhook". lead is what stands before those words.
func matchCall(lead, after string) (f finding, rest string, ok bool) {
	if f.Webhook, rest, ok = eatName(after); !ok {
		return f, "", false
	}
	f.Kind = CallFailed
	rest = f.readCause(strings.TrimPrefix(strings.TrimPrefix(rest, ":"), ";"))

	if named, ok := eatBack(lead, " "+f.Webhook+": "); ok {
		if _, ok := eatBack(named, "failing open"); ok {
			f.Source, f.form, f.FailurePolicy = Dispatcher, failedOpen, FailOpen
			return f, rest, true
		}
		if _, ok := eatBack(named, "failing closed"); ok {
			f.Source, f.form, f.FailurePolicy = Dispatcher, failedClosed, FailClosed
			return f, rest, true
		}
	}
	// A client never hears of a call that failed open. With no words around it, this may be the server's record of one.
	lead, internal := eatBack(lead, "Internal error occurred: ")
	if internal {
		f.FailurePolicy = FailClosed
	}
	if startsMessage(lead) {
		if f.form = bare; internal {
			f.form = extra
		}
	}
	return f, rest, true
}

// startsMessage reports whether lead ends where a record's message starts, be its header there or not.
func startsMessage(lead string) bool {
	if lead == "" || strings.HasSuffix(lead, "\n") {
		return true
	}
	return strings.HasSuffix(lead, "] ") && strings.Contains(lead[max(0, len(lead)-24):], "dispatcher.go:")
}

// matchDenial reads what follows "admission webhook".
func (s *scanner) matchDenial(lead, after string) (f finding, rest string, ok bool) {
	if f.Webhook, after, ok = eatName(after); !ok {
		return f, "", false
	}
	if startsMessage(lead) {
		f.form = extra
	}
	if rest, ok = eat(after, " denied the request"); ok {
		f.Kind = Denied
		if rest, ok = strings.CutPrefix(rest, ":"); ok {
			f.Message, rest = s.message(rest)
			f.readWebhookViolations()
		}
		return f, rest, true
	}
	if rest, ok = eat(after, " does not support dry run"); ok {
		f.Kind = DryRunRefused
		return f, rest, true
	}
	if _, ok = eat(after, " attempted to modify the object"); ok {
		line := firstLine(after)
		f.Kind, f.Type, f.Cause, f.FailurePolicy, f.Message = CallFailed, Mutating, BadResponse, FailClosed, strings.TrimSpace(line)
		return f, after[len(line):], true
	}
	return f, "", false
}

// matchRejection reads ` "NAME": &errors.StatusError{...}`, which only validating webhooks cause.
func (s *scanner) matchRejection(after string) (f finding, rest string, ok bool) {
	name, dump, ok := eatName(after)
	if !ok || !strings.HasPrefix(dump, ": &") {
		return f, "", false
	}
	f.Kind, f.Webhook = Denied, name
	if i := strings.Index(head(dump, maxName), " Message:\""); i < 0 {
		line := firstLine(dump)
		f.Message, rest = line[len(": "):], dump[len(line):]
	} else {
		start := i + len(" Message:\"")
		end := stringEnd(dump, start)
		f.Message, rest = quote.Unescape(dump[start:end]), dump[min(end+1, len(dump)):]
		if s.depth < maxQuoting {
			if inner := scan(f.Message, s.depth+1, true); len(inner) == 1 && inner[0].Webhook == name {
				f = inner[0]
			}
		}
		f.readStatus(rest)
	}
	f.Source, f.form, f.Type = Dispatcher, rejected, Validating
	return f, rest, true
}

// matchConversion reads what follows "conversion webhook".
func matchConversion(after string) (f finding, rest string, ok bool) {
	f.Kind = ConversionFailed
	if rest, ok = eat(after, " failed for "); ok { // 1.13 and 1.14
		name, rest := eatWord(rest)
		f.Object.Resource = strings.TrimSuffix(name, ":")
		rest = f.readCause(rest)
		return f, rest, true
	}
	if rest, ok = eat(after, " for "); !ok {
		return f, "", false
	}
	version, rest := eatWord(rest)
	kind, rest := eatWord(rest)
	f.Object.APIVersion = strings.TrimSuffix(version, ",")
	if f.Object.Kind, ok = strings.CutPrefix(kind, "Kind="); !ok {
		return f, "", false
	}
	if cause, ok := eat(rest, " failed"); ok {
		rest = f.readCause(strings.TrimPrefix(cause, ":"))
		return f, rest, true
	}
	if _, ok := eat(rest, " returned "); ok {
		rest = f.readCause(rest)
		f.Cause = BadResponse
		return f, rest, true
	}
	return f, "", false
}
