//go:build linux

package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A liveCluster is an etcd and a kube-apiserver on loopback, with a record of all that was done to them.
type liveCluster struct {
	dir             string
	minor           int // of Kubernetes 1.minor
	url, token      string
	cert            []byte // the API server's, as PEM
	client          *http.Client
	etcd, apiserver *liveProcess
	slowestProbe    time.Duration // of those around readiness: a measure of how busy the machine was
	truth           liveTruth
	log             []byte // the API server's, once it has exited
}

// bootCluster returns once /readyz has passed.
func bootCluster(t *testing.T, assets string) *liveCluster {
	c := &liveCluster{dir: t.TempDir(), token: rand.Text()}
	program := filepath.Join(assets, "kube-apiserver")
	out, err := exec.Command(program, "--version").Output()
	if err != nil {
		t.Fatalf("%s --version: %v", program, err)
	}
	version := strings.TrimPrefix(strings.TrimSpace(string(out)), "Kubernetes v")
	if _, err := fmt.Sscanf(version, "1.%d", &c.minor); err != nil {
		t.Fatalf("version %q: %v", out, err)
	}
	c.truth = liveTruth{Version: version, Scenario: "live", Format: "text", TZ: "UTC"}
	if c.minor >= 31 {
		c.truth.Verbosity = 2 // below that no trace is logged
	}
	c.writeConfig(t)
	c.startAPIServer(t, program, c.startEtcd(t, filepath.Join(assets, "etcd")))
	return c
}

// writeConfig writes the files that the API server's flags name, and makes a client that trusts it.
func (c *liveCluster) writeConfig(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "kube-apiserver"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	c.cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	for name, data := range map[string][]byte{
		"server.crt":        c.cert,
		"server.key":        pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}),
		"tokens.csv":        []byte(c.token + ",admin,admin,system:masters\n"),
		"audit-policy.json": []byte(`{"apiVersion":"audit.k8s.io/v1","kind":"Policy","rules":[{"level":"Metadata","users":["admin"]}]}`),
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.cert)
	c.client = &http.Client{Timeout: livePatience, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(c.client.CloseIdleConnections)
}

// startEtcd returns the URL of a healthy etcd.
func (c *liveCluster) startEtcd(t *testing.T, program string) string {
	url := fmt.Sprint("http://127.0.0.1:", reservePort(t))
	peer := fmt.Sprint("http://127.0.0.1:", reservePort(t))
	c.truth.Etcd.Start = time.Now().UTC()
	c.etcd = startProcess(t, c.dir, "etcd.log", program, "--data-dir=etcd",
		"--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.etcd.await(t, "etcd's health", func() bool {
		resp, err := c.client.Get(url + "/health")
		if err != nil {
			return false
		}
		defer resp.Body.Close()
		return resp.StatusCode == http.StatusOK
	})
	c.truth.Etcd.Healthy = time.Now().UTC()
	return url
}

func (c *liveCluster) startAPIServer(t *testing.T, program, etcdURL string) {
	port := reservePort(t)
	c.url = fmt.Sprint("https://127.0.0.1:", port)
	args := []string{
		// Endpoints may not be loopback addresses. This one is for documentation: it is stored, and never dialled.
		"--advertise-address=192.0.2.10",
		"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--etcd-servers=" + etcdURL,
		"--service-cluster-ip-range=10.96.0.0/16", "--authorization-mode=Node,RBAC", "--token-auth-file=tokens.csv",
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--service-account-key-file=server.key",
		"--audit-policy-file=audit-policy.json", "--audit-log-path=audit.log", fmt.Sprint("--v=", c.truth.Verbosity),
	}
	if c.minor >= 20 {
		args = append(args, "--service-account-issuer=https://issuer.invalid", "--service-account-signing-key-file=server.key")
	}
	if c.minor <= 21 {
		args = append(args, "--insecure-port=0")
	}
	c.truth.Runs = []liveRun{{Component: "kube-apiserver", Log: "apiserver.log", Args: args, Start: time.Now().UTC()}}
	run := &c.truth.Runs[0]
	c.apiserver = startProcess(t, c.dir, run.Log, program, args...)
	run.PID = c.apiserver.cmd.Process.Pid

	// The port opens long before it is served, and the first handshake blocks until then.
	run.LastNotReady = run.Start
	c.apiserver.await(t, "/readyz", func() bool {
		r := c.send("probe", http.MethodGet, "/readyz", "")
		if r.Status != 0 && run.FirstResponse.IsZero() {
			run.FirstResponse = r.end()
		}
		if r.Status != http.StatusOK {
			run.LastNotReady = r.Start
			return false
		}
		run.FirstReady = r.end()
		c.slowestProbe = r.end().Sub(r.Start)
		return true
	})
	// The default namespace may come after readiness, and the Endpoints come last.
	c.apiserver.await(t, "the kubernetes Endpoints", func() bool {
		r := c.send("probe", http.MethodGet, "/api/v1/namespaces/default/endpoints/kubernetes", "")
		c.slowestProbe = max(c.slowestProbe, r.end().Sub(r.Start))
		return r.Status == http.StatusOK
	})
}

// send makes a request. If there is no response, its Status is 0.
func (c *liveCluster) send(agent, method, path, body string) liveRequest {
	r := liveRequest{Verb: method, URL: path, UserAgent: agent, Start: time.Now().UTC()}
	if err := c.roundTrip(&r, body); err != nil {
		r.Status, r.Error = 0, err.Error()
	}
	r.LatencyMS = inMilliseconds(time.Since(r.Start))
	return r
}

func (c *liveCluster) roundTrip(r *liveRequest, body string) error {
	req, err := http.NewRequest(r.Verb, c.url+r.URL, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "User-Agent": {r.UserAgent}}
	resp, err := c.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	r.Status, r.AuditID = resp.StatusCode, resp.Header.Get("Audit-Id")
	var status struct{ Message string }
	if r.Status >= http.StatusBadRequest && json.Unmarshal(data, &status) == nil {
		r.Error = status.Message
	}
	return err
}

// create makes an object that the scenario cannot go on without.
func (c *liveCluster) create(t *testing.T, path, body string) {
	t.Helper()
	if r := c.send("setup", http.MethodPost, path, body); r.Status != http.StatusCreated {
		t.Fatalf("POST %s: %d %s", path, r.Status, r.Error)
	}
}

// shutDown ends the API server gracefully, and completes the truth from its audit log.
func (c *liveCluster) shutDown(t *testing.T) {
	c.client.CloseIdleConnections()
	run := &c.truth.Runs[0]
	run.Signal, run.SignalAt = "SIGTERM", time.Now().UTC()
	run.ExitCode = c.apiserver.terminate(t)
	run.Exit = time.Now().UTC()
	if run.ExitCode != 0 {
		t.Fatalf("kube-apiserver exited with %d", run.ExitCode)
	}
	c.truth.addServerTimes(t, c.audit(t))
}

type liveAuditEvent struct {
	AuditID, Stage, UserAgent                string
	RequestReceivedTimestamp, StageTimestamp time.Time
}

// audit returns the events that the audit log has so far.
func (c *liveCluster) audit(t *testing.T) []liveAuditEvent {
	data, err := os.ReadFile(filepath.Join(c.dir, "audit.log"))
	if err != nil {
		t.Fatal(err)
	}
	var events []liveAuditEvent
	for line := range strings.Lines(string(data)) {
		var e liveAuditEvent
		if json.Unmarshal([]byte(line), &e) == nil { // the last line may be half written
			events = append(events, e)
		}
	}
	return events
}
