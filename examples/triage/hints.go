package main

import "github.com/klogparse/klogparse/admission"

// causeWords name each cause of a failed call, and say what to check.
var causeWords = map[admission.Cause]struct{ name, hint string }{
	"":                             {"unknown cause", ""},
	admission.ServiceNotFound:      {"Service not found", "create the Service before the webhook configuration, or delete a leftover configuration"},
	admission.NoEndpoints:          {"no endpoints", "check that the webhook's pods are ready and match the Service's selector"},
	admission.BadService:           {"unusable Service", "check that the Service has a cluster IP and the port that the configuration names"},
	admission.ConnectionRefused:    {"connection refused", "check that the webhook is up and listens there (behind a Service, on its targetPort)"},
	admission.Unreachable:          {"unreachable", "check routes, firewalls and kube-proxy between the API server and the pod"},
	admission.DNS:                  {"DNS lookup failed", "check that the URL's host resolves on the API server's node"},
	admission.Timeout:              {"timeout", "check the webhook's latency, and firewalls that drop the API server's packets"},
	admission.Canceled:             {"canceled by the client", "check the client's own timeout; the webhook may be healthy"},
	admission.ConnectionDropped:    {"connection dropped", "check the webhook's log for panics and restarts"},
	admission.CertUnknownAuthority: {"unknown certificate authority", "check that caBundle holds the CA of the certificate now being served"},
	admission.CertNameMismatch:     {"certificate for another name", "check that the certificate's SANs include the URL's host"},
	admission.CertValidity:         {"certificate expired or not yet valid", "renew the certificate, and check the clocks"},
	admission.TLS:                  {"TLS failure", "check that the port serves HTTPS and accepts the API server's handshake"},
	admission.Proxy:                {"proxy or tunnel failure", "check the Konnectivity agents, or NO_PROXY on the API server"},
	admission.BadCABundle:          {"bad caBundle", "check that caBundle is base64 of PEM, not a placeholder"},
	admission.HTTPStatus:           {"HTTP error status", "check the configured path, and the webhook's log"},
	admission.BadResponse:          {"invalid response", "check that it returns an AdmissionReview of the same version with the request's uid"},
	admission.MatchCondition:       {"match condition error", "check the CEL in the webhook's matchConditions"},
	admission.Panic:                {"API server panic", "look for the stack in the API server's log"},
}
