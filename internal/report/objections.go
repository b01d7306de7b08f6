package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
)

// This file sums up in one sentence what admission objected to, across several logs.

// tellOfObjections takes denials, policy warnings or failed conversions.
func (v *clusterView) tellOfObjections(same []*incident.Finding) string {
	var names []string
	for _, ofOne := range group.By(same, func(f *incident.Finding) string { return f.Subject }) {
		names = append(names, cmp.Or(v.clip(ofOne[0].Subject), "an admission plugin")+v.policiesOf(ofOne))
	}
	// The quota plugin words it as a refusal when it has waited too long for its own write.
	isOtherError := func(f *incident.Finding) bool {
		return len(f.Admission.Reasons) != 1 || !strings.HasSuffix(f.Admission.First.Message, "evaluation timed out")
	}
	switch kind := same[0].Kind; {
	case kind == incident.KindDenied && !slices.ContainsFunc(same, isOtherError):
		return "Requests timed out in " + some(names, 2)
	case kind == incident.KindDenied:
		return "Requests were denied by " + some(names, 2)
	case kind == incident.KindConversionFailed:
		return "Conversions failed for " + some(names, 2)
	}
	return "Requests drew warnings from " + some(names, 2)
}

// policiesOf names, in brackets, the policies on whose behalf one webhook or plugin has objected. It returns "" if the
// errors name none.
func (v *clusterView) policiesOf(findings []*incident.Finding) string {
	var policies []string
	for _, f := range findings {
		for i := range f.Admission.Reasons {
			for _, violation := range f.Admission.Reasons[i].First.Violations {
				policies = append(policies, v.clipShort(violation.Policy))
			}
		}
	}
	policies = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(policies))), func(name string) bool { return name == "" })
	if len(policies) == 0 {
		return ""
	}
	return " (" + some(policies, 2) + ")"
}
