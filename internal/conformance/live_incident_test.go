//go:build linux

package conformance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/klog"
)

const leaseWebhook = "leases.lab.example.com"

// TestLiveIncidents breaks a real control plane in two ways that both cost the scheduler its lease, and checks that its
// logs give each cause back.
func TestLiveIncidents(t *testing.T) {
	assets := liveAssets(t)
	c := bootCluster(t, assets)
	scheduler := filepath.Join(assets, "kube-scheduler")

	first := c.startLeader(t, scheduler, "scheduler-0.log")
	frozen := time.Now()
	c.freezeEtcdUntilExit(t, first)

	second := c.startLeader(t, scheduler, "scheduler-1.log")
	blocked := time.Now()
	c.blockLeasesUntilExit(t, second)
	c.shutDown(t)

	r := c.report(t, "apiserver.log", "audit.log", "etcd.log", "scheduler-0.log", "scheduler-1.log")
	// A machine that is busy enough does have a slow etcd.
	found := slices.DeleteFunc(r.Incidents, func(in incident.Incident) bool {
		return in.Cause == incident.CauseEtcdSlow && in.Level != incident.LevelFail
	})
	if len(found) != 2 {
		t.Fatalf("got %d incidents, want 2: %+v", len(found), found)
	}
	for i, want := range []struct {
		cause        incident.Cause
		subject, log string
		start        time.Time
	}{
		{incident.CauseEtcdUnavailable, "", "scheduler-0.log", frozen},
		{incident.CauseWebhookFailing, leaseWebhook, "scheduler-1.log", blocked},
	} {
		got := found[i]
		if got.Cause != want.cause || got.Subject != want.subject {
			t.Errorf("incident %d is %s %q, want %s %q", i, got.Cause, got.Subject, want.cause, want.subject)
		}
		checkBetween(t, "the start of "+want.cause.String(), got.Start, want.start.Add(-time.Second), want.start.Add(15*time.Second))
		lostItsLease := func(i int) bool {
			f := r.Findings[i]
			return f.Log == want.log && f.Condition != nil && f.Condition.Kind == health.LeaseLost
		}
		if !slices.ContainsFunc(got.Effects, lostItsLease) {
			t.Errorf("the lease that is lost in %s is no effect of %s", want.log, got.Cause)
		}
	}
}

// startLeader starts a scheduler, and returns once it holds the lease.
func (c *liveCluster) startLeader(t *testing.T, program, logName string) *liveProcess {
	kubeconfig := fmt.Sprintf(`{"apiVersion":"v1","kind":"Config","current-context":"live",
		"clusters":[{"name":"live","cluster":{"server":%q,"certificate-authority":"server.crt"}}],
		"users":[{"name":"admin","user":{"token":%q}}],
		"contexts":[{"name":"live","context":{"cluster":"live","user":"admin"}}]}`, c.url, c.token)
	if err := os.WriteFile(filepath.Join(c.dir, "kubeconfig"), []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	p := startProcess(t, c.dir, logName, program, "--kubeconfig=kubeconfig", "--secure-port=0")
	p.await(t, "the lease", func() bool {
		text, _ := os.ReadFile(p.log)
		return strings.Contains(strings.ToLower(string(text)), "successfully acquired lease")
	})
	return p
}

func awaitExit(t *testing.T, p *liveProcess) {
	t.Helper()
	select {
	case <-p.done:
	case <-time.After(livePatience):
		t.Fatal("the leader does not give up")
	}
}

// freezeEtcdUntilExit stops etcd until the leader has given up, while a client waits for it too.
func (c *liveCluster) freezeEtcdUntilExit(t *testing.T, leader *liveProcess) {
	c.etcd.freeze(t)
	var client sync.WaitGroup
	client.Go(func() { c.send("waiting-client/v1", http.MethodPost, liveConfigMaps, liveConfigMap("waited", "none")) })
	awaitExit(t, leader)
	c.etcd.signal(t, syscall.SIGCONT)
	client.Wait()
}

// blockLeasesUntilExit has a webhook that nothing serves guard the leases, until the leader has given up.
func (c *liveCluster) blockLeasesUntilExit(t *testing.T, leader *liveProcess) {
	const configurations = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	c.create(t, configurations, fmt.Sprintf(`{"metadata":{"name":"leases"},"webhooks":[{
		"name": %q, "failurePolicy": "Fail", "sideEffects": "None", "admissionReviewVersions": ["v1"],
		"clientConfig": {"url": "https://127.0.0.1:%d/review"},
		"rules": [{"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"], "resources": ["leases"], "operations": ["UPDATE"]}]}]}`,
		leaseWebhook, reservePort(t)))
	awaitExit(t, leader)
	if r := c.send("setup", http.MethodDelete, configurations+"/leases", ""); r.Status != http.StatusOK {
		t.Fatalf("deleting the webhook: status %d %s", r.Status, r.Error)
	}
}

// report joins some logs of the cluster.
func (c *liveCluster) report(t *testing.T, names ...string) *incident.Report {
	var logs []*incident.Summary
	for _, name := range names {
		f, err := klog.Open(filepath.Join(c.dir, name), nil)
		if err != nil {
			t.Fatal(err)
		}
		s, err := incident.Read(name, f.Reader, nil)
		f.Close()
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, s)
	}
	return incident.Join(logs, nil)
}
