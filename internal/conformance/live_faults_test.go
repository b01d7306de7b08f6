//go:build linux

package conformance

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	liveConfigMaps = "/api/v1/namespaces/default/configmaps"
	liveDenial     = "the test says no"
	liveDelay      = 700 * time.Millisecond  // of a slow webhook; requests are traced from 500 ms
	liveFreeze     = 1500 * time.Millisecond // the least that each request waits for the frozen etcd
)

// liveConfigMap returns a ConfigMap that only the named webhook is called for.
func liveConfigMap(name, hook string) string {
	return fmt.Sprintf(`{"metadata":{"name":%q,"labels":{"hook":%q}}}`, name, hook)
}

// serveReview is a webhook that does what its path says.
func serveReview(w http.ResponseWriter, r *http.Request) {
	var review struct{ Request struct{ UID string } }
	body, _ := io.ReadAll(r.Body) // to its end, or the context is not cancelled when the caller hangs up
	if err := json.Unmarshal(body, &review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	verdict := `"allowed":true`
	switch r.URL.Path {
	case "/http-500":
		http.Error(w, "out of order", http.StatusInternalServerError)
		return
	case "/timeout":
		<-r.Context().Done()
		return
	case "/slow-allow":
		time.Sleep(liveDelay)
	case "/deny-message":
		verdict = fmt.Sprintf(`"allowed":false,"status":{"code":403,"message":%q}`, liveDenial)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":%q,%s}}`, review.Request.UID, verdict)
}

// callWebhooks registers webhooks that fail in several ways, and makes requests that call each.
func (c *liveCluster) callWebhooks(t *testing.T) {
	hooks := []liveWebhook{
		{Type: "mutating", FailurePolicy: "Ignore", Cause: "connection-refused", Count: 3},
		{Type: "mutating", FailurePolicy: "Fail", Cause: "connection-refused", Count: 1},
		{Type: "mutating", FailurePolicy: "Fail", Cause: "http-500", Count: 1},
		{Type: "mutating", FailurePolicy: "Fail", Cause: "slow-allow", Count: 1},
		{Type: "validating", FailurePolicy: "Ignore", Cause: "x509-unknown-authority", Count: 1},
		{Type: "validating", FailurePolicy: "Ignore", Cause: "timeout", Count: 1},
		{Type: "validating", FailurePolicy: "Fail", Cause: "connection-refused", Count: 2},
		{Type: "validating", FailurePolicy: "Fail", Cause: "deny-message", Count: 1},
	}
	for i := range hooks {
		hooks[i].Name = fmt.Sprintf("hook-%03d.lab.example.com", i)
	}
	c.registerWebhooks(t, "mutating", "MutatingWebhookConfiguration", hooks)
	c.registerWebhooks(t, "validating", "ValidatingWebhookConfiguration", hooks)

	for i := range hooks {
		h := &hooks[i]
		h.Start = time.Now().UTC()
		for n := range h.Count {
			r := c.send("lab-admission/1.0", http.MethodPost, liveConfigMaps, liveConfigMap(fmt.Sprintf("call-%d-%d", i, n), h.Name))
			if admitted := h.FailurePolicy == "Ignore" || h.Cause == "slow-allow"; admitted != (r.Status == http.StatusCreated) {
				t.Fatalf("%s (%s, %s): status %d %s", h.Name, h.Cause, h.FailurePolicy, r.Status, r.Error)
			}
			h.Requests = append(h.Requests, r)
		}
		h.End = time.Now().UTC()
	}
	c.truth.Webhooks = hooks
}

// registerWebhooks returns once the hooks of one type are in force.
func (c *liveCluster) registerWebhooks(t *testing.T, typ, kind string, hooks []liveWebhook) {
	// A configuration applies some time after it is created, but all at once. A canary in it tells when.
	inForce := make(chan struct{}, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/canary" && len(inForce) == 0 {
			inForce <- struct{}{}
		}
		serveReview(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // failed handshakes are intended
	server.StartTLS()
	t.Cleanup(server.Close)

	canary := liveWebhook{Name: "canary.lab.example.com", Type: typ, FailurePolicy: "Fail", Cause: "canary"}
	var configs []string
	for _, h := range append([]liveWebhook{canary}, hooks...) {
		if h.Type != typ {
			continue
		}
		url, timeout := server.URL+"/"+h.Cause, 30
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		switch h.Cause {
		case "connection-refused":
			url = fmt.Sprintf("https://127.0.0.1:%d/review", reservePort(t))
		case "x509-unknown-authority":
			ca = c.cert
		case "timeout":
			timeout = 1
		}
		configs = append(configs, fmt.Sprintf(`{
			"name": %[1]q, "objectSelector": {"matchLabels": {"hook": %[1]q}}, "failurePolicy": %q, "timeoutSeconds": %d,
			"clientConfig": {"url": %q, "caBundle": %q}, "sideEffects": "None", "admissionReviewVersions": ["v1"],
			"rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}]}`,
			h.Name, h.FailurePolicy, timeout, url, base64.StdEncoding.EncodeToString(ca)))
	}
	c.create(t, "/apis/admissionregistration.k8s.io/v1/"+strings.ToLower(kind)+"s",
		fmt.Sprintf(`{"metadata":{"name":"live"},"webhooks":[%s]}`, strings.Join(configs, ",")))
	c.apiserver.await(t, "the "+typ+" webhooks to apply", func() bool {
		c.send("setup", http.MethodPost, liveConfigMaps+"?dryRun=All", liveConfigMap("canary", canary.Name))
		return len(inForce) > 0
	})
}

// freezeEtcd holds up a few reads and writes, and releases them together.
func (c *liveCluster) freezeEtcd(t *testing.T) {
	calls := []struct{ agent, method, path, body string }{
		{"frozen-creator-a/v1", http.MethodPost, liveConfigMaps, liveConfigMap("a", "none")},
		{"frozen-creator-b/v1", http.MethodPost, liveConfigMaps, liveConfigMap("b", "none")},
		{"frozen-updater/v1", http.MethodPut, liveConfigMaps + "/updated", liveConfigMap("updated", "changed")},
		{"frozen-getter/v1", http.MethodGet, liveConfigMaps + "/read", ""},
	}
	c.create(t, liveConfigMaps, liveConfigMap("updated", "none"))
	c.create(t, liveConfigMaps, liveConfigMap("read", "none"))

	c.etcd.freeze(t)
	stall := liveStall{Start: time.Now().UTC(), Requests: make([]liveRequest, len(calls))}
	var wg sync.WaitGroup
	for i, call := range calls {
		wg.Go(func() { stall.Requests[i] = c.send(call.agent, call.method, call.path, call.body) })
	}
	c.apiserver.await(t, "the requests to arrive", func() bool {
		n := 0
		for _, e := range c.audit(t) {
			if e.Stage == "RequestReceived" && strings.HasPrefix(e.UserAgent, "frozen-") {
				n++
			}
		}
		return n == len(calls)
	})
	time.Sleep(liveFreeze)
	stall.End = time.Now().UTC()
	c.etcd.signal(t, syscall.SIGCONT)
	wg.Wait()
	for _, r := range stall.Requests {
		if r.Status != http.StatusOK && r.Status != http.StatusCreated {
			t.Fatalf("%s: status %d %s", r.UserAgent, r.Status, r.Error)
		}
	}
	c.truth.Stalls = []liveStall{stall}
}
