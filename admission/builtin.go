package admission

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// builtIns are the reasons that the built-in plugins give in `RESOURCE "NAME" is forbidden: REASON`, which does not
// name the plugin. RBAC uses the same frame, so a reason that is not here is no finding.
var builtIns = []struct {
	plugin, starts, contains string
}{
	{"PodSecurity", "violates PodSecurity ", ""},                             // from 1.23
	{"PodSecurityPolicy", "unable to validate against any pod security", ""}, // to 1.18
	{"PodSecurityPolicy", "PodSecurityPolicy: ", ""},                         // 1.19 to 1.24
	{"PodSecurityPolicy", "no providers available to validate pod", ""},      // to 1.24

	{"ResourceQuota", "exceeded quota: ", ""},
	{"ResourceQuota", "failed quota: ", ""},
	{"ResourceQuota", "status unknown for quota: ", ""},
	{"ResourceQuota", "insufficient quota to ", ""},

	{"LimitRanger", "minimum ", " usage per "},
	{"LimitRanger", "maximum ", " usage per "},
	{"LimitRanger", "", " max limit to request ratio per "},

	{"NamespaceLifecycle", "unable to create new content in namespace ", ""},
	{"NamespaceLifecycle", "this namespace may not be deleted", ""},

	{"ServiceAccount", "error looking up service account ", ""},
	{"ServiceAccount", "a mirror pod may not ", ""},
	{"ServiceAccount", "No API token found for service account", ""}, // to 1.23
	{"ServiceAccount", "", " is not allowed because service account "},

	{"NodeRestriction", "node ", " is not allowed to "},
	{"NodeRestriction", "node ", " can only "},
	{"NodeRestriction", "node ", " can not create pods that reference "},

	{"Priority", "no PriorityClass with name ", ""},
	{"Priority", "the integer value of priority ", ""},

	{"", "not yet ready to handle request", ""}, // any plugin whose caches have not synced
}

// matchForbidden reads ": REASON" after "is forbidden".
func matchForbidden(before, after string) (f finding, rest string, ok bool) {
	frame, isFrame := eatBack(before, " is ")
	reason, hasReason := eat(after, ": ")
	// RBAC's and a policy's reasons hold words of somebody else's choosing.
	if !isFrame || !hasReason || strings.HasPrefix(reason, "User") || strings.HasPrefix(reason, "ValidatingAdmissionPolicy") {
		return f, "", false
	}
	first := firstLine(head(strings.TrimPrefix(reason, "["), maxName)) // several reasons are joined as [A, B]
	first, _, _ = strings.Cut(first, " && ")
	for _, row := range builtIns {
		if _, ok := eat(strings.TrimPrefix(reason, "["), row.starts); !ok || !strings.Contains(first, row.contains) {
			continue
		}
		f.Kind, f.Plugin, f.Object = Denied, row.plugin, frameObject(frame)
		f.Message, rest = oneLine(reason)
		if level, ok := eat(f.Message, "violates PodSecurity"); ok {
			f.Violations = podSecurityViolations(level)
		} else if where, ok := eat(f.Message, "unable to create new content in namespace "); ok {
			f.Object.Namespace, _ = eatWord(where)
		}
		return f, rest, true
	}
	return f, "", false
}

// oneLine cuts a message that cannot hold a newline from the start of text.
func oneLine(text string) (message, rest string) {
	line := firstLine(text)
	if i := separator(line); i >= 0 {
		line = line[:i]
	}
	return trimClosers(strings.TrimSpace(line)), text[len(line):]
}

// frameObject reads the `RESOURCE "NAME"` or `RESOURCE` that frame ends with.
func frameObject(frame string) (o Object) {
	if name, rest, ok := eatNameBack(frame); ok {
		if frame, _ = eatBack(rest, " "); name != "Unknown" {
			o.Name = name
		}
	}
	i := len(frame)
	for stop := max(0, i-maxName); i > stop; i-- {
		if c := frame[i-1]; !ascii.IsLetter(c) && !ascii.IsDigit(c) && c != '.' && c != '-' {
			break
		}
	}
	o.Resource = frame[i:]
	return o
}

// matchQuotaTimeout reads "resource quota evaluation timed out", which has no frame.
func matchQuotaTimeout(before, after string) (f finding, rest string, ok bool) {
	rest, ok = eat(after, " timed out")
	f.Kind, f.Plugin, f.Message = Denied, "ResourceQuota", "resource quota evaluation timed out"
	return f, rest, ok && strings.HasSuffix(before, "resource ")
}

// matchPodSecurityWarning reads what follows "PodSecurity ", from 1.23.
func matchPodSecurityWarning(before, after string) (f finding, rest string, ok bool) {
	f.Kind, f.Plugin = Warned, "PodSecurity"
	if _, ok := eatBack(before, "would violate "); ok {
		if _, _, ok := eatName(after); !ok {
			return f, "", false
		}
		line, rest := oneLine(after)
		f.Message, f.Violations = "would violate PodSecurity "+line, podSecurityViolations(line)
		return f, rest, true
	}
	lead, isNew := eatBack(before, " violate the new ")
	namespace, _, named := eatNameBack(lead)
	level, enforced := eat(after, "enforce level")
	if level, _, ok = eatName(level); !ok || !isNew || !named || !enforced {
		return f, "", false
	}
	line, rest := oneLine(after)
	f.Object, f.Violations = Object{Resource: "namespaces", Name: namespace}, []Violation{{Policy: level}}
	f.Message = `existing pods in namespace "` + namespace + `" violate the new PodSecurity ` + line
	return f, rest, true
}

// matchPolicy reads what follows "policy" in the errors of the CEL admission policies:
//
//	ValidatingAdmissionPolicy 'P' with binding 'B' denied request: MESSAGE                  from 1.26
//	Validation failed for ValidatingAdmissionPolicy 'P' with binding 'B': MESSAGE           from 1.27
//	policy 'P' with binding 'B' denied request: MESSAGE                                     mutating, from 1.32
func (s *scanner) matchPolicy(before, after string) (f finding, rest string, ok bool) {
	var v Violation
	if v.Policy, rest, ok = eatName(after); !ok {
		return f, "", false
	}
	if binding, ok := eat(rest, " with binding"); ok {
		v.Binding, rest, _ = eatName(binding)
	}
	lead, validating := strings.CutSuffix(before, "ValidatingAdmissionP")
	if f.Plugin, f.Type = "ValidatingAdmissionPolicy", Validating; !validating {
		lead, f.Plugin, f.Type = strings.TrimSuffix(before, "p"), "MutatingAdmissionPolicy", Mutating
	}
	_, warning := eatBack(lead, "Validation failed for ")
	if message, ok := eat(rest, " denied request:"); ok && len(lead) < len(before) {
		f.Kind = Denied
		f.Message, rest = s.message(message)
	} else if message, ok := eat(rest, ": "); ok && warning && validating {
		f.Kind = Warned
		f.Message, rest = oneLine(message)
	} else {
		return f, "", false
	}
	for _, frameEnd := range [...]string{" is forbidden: ", " is invalid: : ", " is invalid: "} {
		if frame, ok := eatBack(lead, frameEnd); ok {
			f.Object = frameObject(frame)
		}
	}
	v.Message = f.Message
	f.Violations = []Violation{v}
	return f, rest, true
}
