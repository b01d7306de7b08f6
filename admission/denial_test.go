package admission_test

import (
	"testing"

	"github.com/klogparse/klogparse/admission"
)

func TestBuiltInPlugins(t *testing.T) {
	for plugin, reasons := range map[string][]string{
		"PodSecurity":       {`violates PodSecurity "baseline:latest": privileged (container "a" must not)`},
		"PodSecurityPolicy": {"unable to validate against any pod security policy: []", "PodSecurityPolicy: unable to admit pod: [spec.a: Invalid value: true]"},
		"ResourceQuota": {
			"exceeded quota: q, requested: cpu=1,pods=1, used: cpu=2, limited: cpu=2", "failed quota: q: must specify cpu for: a",
			"status unknown for quota: q, resources: pods", "insufficient quota to consume: pods",
		},
		"LimitRanger": {
			"minimum cpu usage per Container is 1, but request is 100m", "maximum cpu usage per Pod is 1.  No limit is specified",
			"cpu max limit to request ratio per Container is 2, but provided ratio is 3.000000",
			"[minimum cpu usage per Pod is 1, but request is 0, maximum memory usage per Pod is 1Gi, but limit is 2Gi]",
		},
		"NamespaceLifecycle": {"this namespace may not be deleted"},
		"ServiceAccount": {
			`error looking up service account a/b: serviceaccount "b" not found`, "a mirror pod may not reference service accounts",
			`volume with secret.secretName="s" is not allowed because service account b does not reference that secret`,
			`No API token found for service account "b", retry after the token is automatically created`,
		},
		"NodeRestriction": {
			`node "a" is not allowed to modify node "b"`, `node "a" is not allowed to set the following labels: l`, `node "a" is not allowed to modify taints`,
			`node "a" can only create mirror pods`, `node "a" can only update pod status for pods with spec.nodeName set to itself`,
		},
		"Priority": {"no PriorityClass with name high was found"},
		"":         {"not yet ready to handle request"},
	} {
		for _, reason := range reasons {
			for frame, object := range map[string]admission.Object{
				`pods "web-5d8-"`:         {Resource: "pods", Name: "web-5d8-"},
				`deployments.apps "a:b"`:  {Resource: "deployments.apps", Name: "a:b"},
				`pods "Unknown"`:          {Resource: "pods"},
				`Error creating: secrets`: {Resource: "secrets"},
			} {
				e := one(t, frame+" is forbidden: "+reason)
				equal(t, reason, []string{brief(e), e.Message}, []string{collapse("denied client " + plugin), reason})
				equal(t, reason, e.Object, object)
			}
		}
	}
	const terminating = "unable to create new content in namespace shop because it is being terminated"
	e := one(t, `Server rejected event '&v1.Event{Kind:""}': 'events "e" is forbidden: `+terminating+`' (will not retry!)`)
	equal(t, "terminating", []string{e.Plugin, e.Object.Namespace, e.Message}, []string{"NamespaceLifecycle", "shop", terminating})
	equal(t, "timeout", brief(one(t, "Internal error occurred: resource quota evaluation timed out")), "denied client ResourceQuota")
}

func TestDenialsAndWarnings(t *testing.T) {
	const vap, mutator = "denied client ValidatingAdmissionPolicy validating", "denied client MutatingAdmissionPolicy mutating"
	engine := func(name string) string { return `admission webhook "` + name + `" denied the request: ` }
	for _, tt := range []struct {
		text, brief string
		want        violations
	}{
		{`admission webhook "a.io" denied the request without explanation`, "denied client a.io", nil},
		{denial + "[not] Gatekeeper", "denied client a.io", nil},
		{denial + failure, "denied client a.io", nil},
		{denial + quota, "denied client a.io", nil},
		{`admission webhook "a.io" does not support dry run`, "dry-run-refused client a.io", nil},
		{`Internal error occurred: admission webhook "a.io" attempted to modify the object, which is not supported for this operation`,
			"call-failed client a.io mutating fail-closed bad-response", nil},

		{`pods "a" is forbidden: ValidatingAdmissionPolicy 'p' denied request: failed to configure policy: x`, vap,
			violations{{Policy: "p", Message: "failed to configure policy: x"}}},
		{`pods "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: x is not allowed because service account y`, vap,
			violations{{Policy: "p", Binding: "b", Message: "x is not allowed because service account y"}}},
		{`ValidatingAdmissionPolicy ‘p’ with binding ‘b’ denied request: no`, vap, violations{{Policy: "p", Binding: "b", Message: "no"}}},
		{`policy 'p' with binding 'b' denied request: no`, mutator, violations{{Policy: "p", Binding: "b", Message: "no"}}},
		{`policy "p" denied request: no`, mutator, violations{{Policy: "p", Message: "no"}}},

		{`Warning: would violate PodSecurity "restricted:latest": a != true (container "x), y" must), b (c (d), e)`, "warned client PodSecurity",
			violations{{Policy: "restricted:latest", Rule: "a != true", Message: `container "x), y" must`}, {Policy: "restricted:latest", Rule: "b", Message: "c (d), e"}}},
		{`Warning: existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:v1.29"`, "warned client PodSecurity",
			violations{{Policy: "baseline:v1.29"}}},

		{engine("validation.gatekeeper.sh") + "[owner] set [a] label:\n[\"owner\"] is missing\n[repos] " + failure, "denied client validation.gatekeeper.sh",
			violations{{Policy: "owner", Message: "set [a] label:\n[\"owner\"] is missing"}, {Policy: "repos", Message: failure}}},
		{engine("validation.gatekeeper.sh") + "[denied by owner] no", "denied client validation.gatekeeper.sh", violations{{Policy: "owner", Message: "no"}}},
		{engine("validation.gatekeeper.sh") + "unable to compile", "denied client validation.gatekeeper.sh", nil},

		{engine("validate.kyverno.svc") + "\n\npolicy Namespace//shop for resource violations: \n\np:\n  r1: plain\n  r2: \"a\\tb\"\n  r3: |-\n    x\n    y\n",
			"denied client validate.kyverno.svc",
			violations{{Policy: "p", Rule: "r1", Message: "plain"}, {Policy: "p", Rule: "r2", Message: "a\tb"}, {Policy: "p", Rule: "r3", Message: "x\ny"}}},
		{engine("vpol.validate.kyverno.svc-fail") + "Policy p failed: no; Policy q error: oops", "denied client vpol.validate.kyverno.svc-fail",
			violations{{Policy: "p", Message: "no"}, {Policy: "q", Message: "oops"}}},
	} {
		e := one(t, tt.text)
		equal(t, tt.text, brief(e), tt.brief)
		equal(t, tt.text, e.Violations, tt.want)
	}
}

func TestNoFalseFindings(t *testing.T) {
	for _, text := range []string{
		"",
		`pods is forbidden: User "u" cannot list resource "pods" in API group "" at the cluster scope`,
		`pods "a" is forbidden: User "x is not allowed because service account y" cannot get resource "pods"`,
		`roles.rbac.authorization.k8s.io "a" is forbidden: user "u" (groups=["g"]) is attempting to grant RBAC permissions not currently held`,
		`namespaces "nowhere" not found`,
		"quota admission added evaluator for: validatingwebhookconfigurations.admissionregistration.k8s.io",
		`Registered admission plugin "PodSecurity"`,
		"Loaded 2 validating admission controller(s) successfully in the following order: PodSecurity,ValidatingAdmissionPolicy.",
		`Failed to set admission audit annotation k to v for mutating webhook a.io: oops`,
		`Post "https://webhook.tools.svc:443/": ` + refused,
		`Failed to make webhook authorizer request: ` + refused,
		`the policy "p" was updated; this would violate PodSecurity rules`,
		`Trace[1]: "Call mutating webhook" webhook:a.io (01-May-2024 10:00:10.000) (total time: 1000ms):`,
		`Trace[1]: "Get" url:/,user-agent:x,err:` + failure + `,client:a (01-May-2024 10:00:10.000) (total time: 1000ms):`,
	} {
		if events := append(admission.Parse(text), read(t, record("I", 0, "a.go:1", text))...); events != nil {
			t.Errorf("%q gave %s", text, brief(events...))
		}
	}
	equal(t, "a user agent", brief(read(t, record("I", 0, "httplog.go:132", `"HTTP" verb="GET" userAgent="failed calling webhook \"a.io\": EOF" resp=200`))...), "")
}
