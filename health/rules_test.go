package health_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

const (
	leaseURL = `https://192.0.2.10:6443/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler?timeout=5s`
	refused  = `Get "https://192.0.2.10:6443/api/v1/pods": dial tcp 192.0.2.10:6443: connect: connection refused`
	dial     = `grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", ServerName: "127.0.0.1:2379", }. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: `
)

// stack is that of a panic which a handler has caught and raised again.
const stack = `
goroutine 7 [running]:
panic({0x1, 0x2})
	runtime/panic.go:785 +0x132
example.com/util.HandleCrash({0x0, 0x0})
	example.com/util/crash.go:56 +0xcd
panic({0x1, 0x2})
	runtime/panic.go:785 +0x132
runtime.goPanicIndex(0x1, 0x1)
	runtime/panic.go:115 +0x74
example.com/pkg/widgets.(*Cache).Get(0xc000, {0x3, 0x4})
	example.com/pkg/widgets/cache.go:12 +0x33`

func errorLine(text string) string { return line("E", 0, text) }

func zap(level, rest string) string {
	return `{"level":"` + level + `","ts":"2026-03-14T08:00:00.000Z","caller":"a/a.go:1","msg":` + rest + "}\n"
}

// wordings are model-labelled. Each is a record, and the kind, subject and reason of each condition that it gives.
var wordings = []struct{ log, want string }{
	{errorLine(`Failed to make webhook authorizer request: Post "https://192.0.2.5:8443/authorize?timeout=30s": dial tcp 192.0.2.5:8443: connect: connection refused`), "auth-service-failing|192.0.2.5:8443|connection refused"},
	{
		errorLine(`Failed to make webhook authorizer request: Post "https://192.0.2.5/a": EOF`) + errorLine(`Post "https://192.0.2.5/a": EOF`) + errorLine(`Post "https://192.0.2.6/a": EOF`),
		`auth-service-failing|192.0.2.5|EOF; unexplained|Post _ EOF|EOF`,
	},
	{errorLine(`"Unable to authenticate the request" err="[invalid bearer token, invalid signature, no keys found]"`), "authentication-failed||invalid signature"},
	{errorLine(`Failed to update lock: ValidatingAdmissionPolicy 'a' with binding 'b' denied request: no such key: team`), "lease-failing||denied request"},
	{errorLine(`"Deleting tracking annotation UID expectations" err="couldn't create key for object a/b" job="a/b"`), ""},
	{errorLine(`"Unable to authenticate the request" err="x509: certificate has expired or is not yet valid: current time 2026-03-14T08:00:00Z is before 2026-03-14T09:00:00Z"`), "authentication-failed||certificate is not yet valid"},
	{errorLine(`Failed to make webhook authenticator request: Post "https://192.0.2.10:6443/apis/authentication.k8s.io/v1/tokenreviews": EOF`), "apiserver-unreachable|192.0.2.10:6443|EOF"},
	{errorLine(`Get "https://192.0.2.10:6443/api/v1/nodes/a": context deadline exceeded - error from a previous attempt: EOF`), "apiserver-unreachable|192.0.2.10:6443|EOF"},
	{errorLine(`Failed to make webhook authenticator request: Post "https://192.0.2.5:8443/v1?timeout=30s": context deadline exceeded`), "auth-service-failing|192.0.2.5:8443|context deadline exceeded"},
	{errorLine(`oidc authenticator: initializing plugin: Get "https://id.example.com/.well-known/openid-configuration": x509: certificate signed by unknown authority`), "auth-service-failing|id.example.com|certificate signed by unknown authority"},
	{errorLine(`Unable to write event: Post "https://192.0.2.10:8443/api/v1/namespaces/a/events": EOF`), "apiserver-unreachable|192.0.2.10:8443|EOF"},
	{errorLine(`"Failed to update lease" err="Put \"https://192.0.2.10:6443/apis/coordination.k8s.io/v1/namespaces/a/leases/b\": EOF"`), "apiserver-unreachable|192.0.2.10:6443|EOF; lease-failing|a/b|EOF"},
	{errorLine("Failed to update lock optimistically: etcdserver: user name is empty, falling back to slow path"), "lease-failing||etcdserver: user name is empty"},
	{errorLine("cacher (pods): unexpected ListAndWatch error: failed to list *core.Pod: illegal base64 data; reinitializing..."), "watch-failing|*core.Pod|illegal base64 data"},
	{errorLine("watch chan error: etcdserver: no leader"), "etcd-no-leader||etcdserver: no leader"},
	{zap("info", `"raft.node: a1 lost leader b2 at term 8"`), "etcd-no-leader||no leader"},
	{zap("info", `"raft.node: a1 changed leader from b2 to c3 at term 9"`), "etcd-election|c3|a new leader"},
	{zap("info", `"starting an etcd server"`) + zap("info", `"a1 is starting a new election at term 1"`) + zap("info", `"raft.node: a1 elected leader a1 at term 2"`), ""},
	{zap("info", `"now serving peer/client/metrics"`) + zap("info", `"a1 is starting a new election at term 7"`), ""},
	{`{"log.level":"error","@timestamp":"2026-03-14T08:00:00.000Z","message":"disk on fire"}` + "\n", "unexplained|disk on fire|"},
	{zap("warn", `"leader failed to send out heartbeat on time; took too long","exceeded-duration":"2ms"`), "etcd-late-heartbeat||late heartbeat"},
	{zap("warn", `"prober detected unhealthy status","remote-peer-id":"b2","error":"dial tcp 192.0.2.2:2380: i/o timeout"`), "etcd-peer-unreachable|b2|i/o timeout"},
	{"2026-03-14 08:00:00.000000 W | rafthttp: health check for peer b2 could not connect: dial tcp 192.0.2.2:2380: connect: no route to host\n", "etcd-peer-unreachable|b2|no route to host"},
	{"2026-03-14 08:00:00.000000 W | etcdserver: alarm NOSPACE raised by peer b2\n", "etcd-full||alarm NOSPACE"},
	{zap("warn", `"rejected connection","remote-addr":"192.0.2.7:4000","error":"remote error: tls: bad certificate"`), "handshake-failed|192.0.2.7|bad certificate"},
	{zap("warn", `"rejected connection","remote-addr":"192.0.2.7:4000","error":"EOF"`), ""},
	{zap("info", `"rejected connection","remote-addr":"192.0.2.7:4000","error":"tls: x509: certificate has expired or is not yet valid"`), "certificate-expired||certificate has expired; handshake-failed|192.0.2.7|certificate has expired or is not yet valid"},
	{"2026-03-14 08:00:00.000000 E | rafthttp: request sent was ignored (cluster ID mismatch: peer[b2]=f1, local=f2)\n", "etcd-peer-unreachable|b2|cluster ID mismatch"},
	{zap("warn", `"request cluster ID mismatch","local-member-id":"a1","remote-peer-id":"b2"`), "etcd-peer-unreachable|b2|cluster ID mismatch"},
	{"2026-03-14 08:00:00.000000 W | rafthttp: the clock difference against peer b2 is too high [4.2s > 1s]\n", "etcd-clock-skew|b2|the clocks differ by over a second"},
	{zap("warn", `"prober found high clock drift","remote-peer-id":"b2","clock-drift":"4.2s"`), "etcd-clock-skew|b2|the clocks differ by over a second"},
	{`time="2026-03-14T08:00:00Z" level=info msg="Slow SQL (started: 2026-03-14 07:59:58 +0000 UTC m=+4.2) (total time: 1.5s): SELECT 1"` + "\n", "slow-sql||slow SQL"},
	{`time="2026-03-14T08:00:00Z" level=info msg="Slow SQL: SELECT 1" duration=1.6s started="2026-03-14T07:59:58Z"` + "\n", "slow-sql||slow SQL"},
	{line("W", 0, dial+`connect: connection refused"`), "etcd-dial-failed|127.0.0.1:2379|connection refused"},
	{line("W", 0, `grpc: addrConn.createTransport failed to connect to {shop.svc:50051 <nil>}. Err: i/o timeout`), "unexplained|grpc: _ failed to connect to _ Err: _ timeout|i/o timeout"},
	{line("I", 0, `Trace[1]: "Update" url:/api/v1/nodes/a (14-Mar-2026 07:59:53.000) (total time: 7001ms):`+"\n"+`Trace[1]: ---"Txn call failed" err:etcdserver: request timed out 7001ms (08:00:00.000)`), "etcd-timeout||etcdserver: request timed out"},
	{line("I", 0, `Trace[1]: "Update" url:/api/v1/nodes/a (14-Mar-2026 07:59:59.000) (total time: 901ms):`+"\n"+`Trace[1]: ---"Txn call failed" err:context canceled 2ms (08:00:00.000)`), ""},
	{strings.Replace(line("I", 0, `Event(v1.ObjectReference{}): Degraded changed from "etcdserver: no leader" to ""`), "a.go", "event.go", 1), ""},

	{errorLine(`"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"`), "authentication-failed||token has expired"},
	{errorLine(`x509: certificate has expired or is not yet valid: current time 2026-03-14T08:00:00Z is before 2026-03-15T08:00:00Z`), "unexplained|_ certificate has expired or is not yet valid: current time _ is before _|current time 2026-03-14T08:00:00Z is before 2026-03-15T08:00:00Z"},
	{line("I", 0, `http: Accept error: accept tcp [::]:6443: accept4: too many open files; retrying in 1s`), "too-many-open-files||too many open files"},
	{"http: Accept error: accept tcp 127.0.0.1:6443: accept4: too many open files; retrying in 5ms\n", "too-many-open-files||too many open files"},
	{errorLine(`"Unable to watch a file" err="error creating fsnotify watcher: too many open files"`), "too-many-open-files||too many open files"},
	{errorLine(`admission webhook "a.example.com" denied the request: too many open files`), ""},
	{
		errorLine(`Failed to watch *v1.Pod: failed to list *v1.Pod: an error on the server ("too many open files") has prevented the request from succeeding`),
		"watch-failing|*v1.Pod|an error on the server",
	},
	{line("I", 0, `"A pod has exited" message="too many open files"`), ""},
	{errorLine(`unable to transform key "/registry/secrets/a/b": no matching prefix found`), "undecryptable||no matching prefix found"},
	{errorLine(`couldn't get resource list for metrics.k8s.io/v1beta1: the server is currently unable to handle the request`), "apiservice-unavailable|v1beta1.metrics.k8s.io|the server is currently unable to handle the request"},
	{line("W", 0, `failed to discover some groups: map[metrics.k8s.io/v1beta1:the server is currently unable to handle the request]`), "apiservice-unavailable|v1beta1.metrics.k8s.io|the server is currently unable to handle the request"},
	{errorLine(`v1.a.example.com failed with: failing or missing response from https://192.0.2.9:443/apis/a.example.com/v1: bad status from https://192.0.2.9:443/apis/a.example.com/v1: 403`), "apiservice-unavailable|v1.a.example.com|it answered 403"},
	{errorLine(`Observed a panic: runtime error: index out of range [1] with length 1` + stack), "panic|widgets.(*Cache).Get|index out of range"},
	{zap("error", `"Observed a panic","stacktrace":`+strconv.Quote(stack)), "panic|widgets.(*Cache).Get|"},
	{errorLine(`Observed a panic: &errors.errorString{s:"killing connection/stream because serving request timed out and response had been started"}`), "request-timeout||timeout or abort"},
	{errorLine(`loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: OpenAPI spec does not exist`), ""},

	{errorLine("Failed to watch *v1.Pod: failed to list *v1.Pod: " + refused), "apiserver-unreachable|192.0.2.10:6443|connection refused; watch-failing|*v1.Pod|connection refused"},
	{line("I", 0, `"Warning: watch ended with error" reflector="a" type="*v1.Pod" err="very short watch"`), "watch-failing|*v1.Pod|very short watch"},
	{errorLine(`Get "http://localhost:9090/api/v1/status/config": connection refused`), "unexplained|Get _ connection refused|connection refused"},
	{"The connection to the server 192.0.2.10:6443 was refused - did you specify the right host or port?\n", "apiserver-unreachable|192.0.2.10:6443|connection refused"},
	{errorLine(`"Failed to update lease" err="etcdserver: mvcc: database space exceeded" lock="a/b"`), "etcd-full||etcdserver: mvcc: database space exceeded; lease-failing|a/b|etcdserver: mvcc: database space exceeded"},
	{errorLine(`Failed to update lock: Internal error occurred: failed calling webhook "a.b": Post "https://a.b.svc:6443/apis/x": dial tcp 192.0.2.9:6443: connect: connection refused`), "lease-failing||failed calling webhook"},
	{strings.Repeat(errorLine(`Failed to update lock: no owner`), 2) + errorLine(`Failed to update lock: context deadline exceeded`), "lease-failing||no owner"},
	{errorLine(`Failed to update lock: no owner`) + errorLine(`Failed to update lock: context deadline exceeded`), "lease-failing||context deadline exceeded"},
	{errorLine(`failed to list *v1.Pod: an error on the server ("Internal Server Error: Post https://192.0.2.9:6443/apis/x: dial tcp 192.0.2.9:6443: connect: connection refused") has prevented the request from succeeding`), "watch-failing|*v1.Pod|an error on the server"},
	{errorLine(`"Error retrieving lease lock" err="Get \"` + leaseURL + `\": context deadline exceeded"`), "apiserver-timeout|192.0.2.10:6443|context deadline exceeded; lease-failing|kube-system/kube-scheduler|context deadline exceeded"},
	{line("I", 0, `"Failed to renew lease" lock="a/b" err="context deadline exceeded"`) + errorLine(`"leaderelection lost/stopped"`), "lease-lost|a/b|not renewed in time"},
	{line("I", 0, `failed to renew lease a/b: context canceled`), ""},
	{errorLine(`"Unable to register node with API server" err="Unauthorized"`), "unauthorized||Unauthorized"},
	{errorLine(`{"x"} nodes is forbidden: User "system:anonymous" cannot create resource "nodes"`), `forbidden|system:anonymous|User "system:anonymous" cannot create resource "nodes"`},
	{errorLine(`deletion of namespace shop failed: unexpected items still remain`), "namespace-stuck|shop|unexpected items still remain"},

	{errorLine(`"Container runtime network not ready" networkReady="NetworkReady=false"`), "network-not-ready||the network plugin is not ready"},
	{errorLine(`node "n1" not found`), "node-not-found|n1|not found"},
	{errorLine(`"Error getting node" err="node \"n1\" not found"`), "node-not-found|n1|not found"},
	{errorLine(`"Skipping pod synchronization" err="PLEG is not healthy: pleg was last seen active 3m ago"`), "runtime-unhealthy||pleg was last seen active 3m ago"},
	{errorLine(`"Error syncing pod, skipping" err="failed to \"CreatePodSandbox\" for \"web_shop(1f)\" with CreatePodSandboxError: no IP addresses available" pod="shop/web"`), "sandbox-failed|shop/web|no IP addresses available"},
	{errorLine(`MountVolume.SetUp failed for volume "tls" (UniqueName: "a") pod "web" (UID: "1f") : secret "tls" not found`), `mount-failed|web|secret "tls" not found`},
	{errorLine(`"Error syncing pod, skipping" err="failed to \"StartContainer\" for \"a\" with ImagePullBackOff: \"Back-off pulling image \\\"web:1\\\"\"" pod="shop/web"`), `image-pull-failed|web:1|"Back-off pulling image "web:1""`},
	{`{"ts":1773475200000,"caller":"kubelet/pod_workers.go:1","msg":"Error syncing pod, skipping","err":"failed to \"StartContainer\" for \"a\" with CrashLoopBackOff: \"back-off 10s restarting failed container=a pod=web_shop(1f)\"","pod":{"name":"web","namespace":"shop"}}` + "\n", "crash-loop-backoff|shop/web/a|back-off restarting failed container"},
	{errorLine(`"Error syncing pod, skipping" err="failed to \"StartContainer\" for \"a\" with CreateContainerConfigError: no such key" pod="shop/web"`), "container-start-failed|shop/web|no such key"},
	{errorLine(`container &Container{Name:a} start failed in pod web_shop(1f): RunContainerError: no such file`), "container-start-failed|shop/web|no such file"},
	{line("I", 0, `"Node hasn't been updated" logger="node-lifecycle-controller" node="a" duration="45s" currentCondition="&NodeCondition{Type:Ready,}"`), "node-not-ready|a|its kubelet sent no heartbeat"},
	{line("I", 0, `"Node hasn't been updated" node="a" duration="45s" currentCondition="&NodeCondition{Type:DiskPressure,}"`), ""},
	{line("I", 0, "node a hasn't been updated for 45s. Last Ready is: &NodeCondition{Type:Ready,}"), "node-not-ready|a|its kubelet sent no heartbeat"},
	{line("I", 0, "Recording status change NodeNotReady event message for node a"), "node-not-ready|a|marked NotReady"},
	{`{"ts":1773475200000,"caller":"node/controller_utils.go:1","msg":"Recording status change event message for node","v":2,"status":"NodeNotReady","node":{"name":"a"}}` + "\n", "node-not-ready|a|marked NotReady"},
	{line("I", 0, `"Recording status change event message for node" status="CIDRNotAvailable" node="a"`), ""},
	{line("I", 0, `"Event occurred" object="a" kind="Node" reason="NodeNotReady" message="Node a status is now: NodeNotReady"`), "node-not-ready|a|marked NotReady"},
	{line("I", 0, `"Event occurred" object="shop/web" kind="Pod" reason="NodeNotReady" message="Node is not ready"`), ""},
	{line("I", 0, `"Eviction manager: attempting to reclaim" resourceName="memory"`), "node-pressure|memory|past an eviction threshold"},
	{line("W", 0, "eviction manager: attempting to reclaim ephemeral-storage"), "node-pressure|ephemeral-storage|past an eviction threshold"},
	{line("I", 0, `"Eviction manager: must evict pod(s) to reclaim" resourceName="pids"`), "node-pressure|pids|past an eviction threshold"},
	{line("I", 0, `"Failed to admit pod to node" pod="shop/web" nodeCondition=["DiskPressure"]`), "node-pressure||past an eviction threshold"},
	{line("I", 0, `"Failed to admit pod" pod="shop/web" err="no free ports"`), ""},
	{line("W", 0, "[preflight] a flag is deprecated") + "[preflight] Running checks\nerror execution phase preflight: port 6443 is in use\n", "setup-failed|preflight|port 6443 is in use"},
	{"error execution phase preflight: port 6443 is in use\n", "setup-failed|preflight|port 6443 is in use"},
	{line("I", 0, "remote version is much newer") + "[preflight] Running checks\nerror execution phase preflight: port 6443 is in use\n", "setup-failed|preflight|port 6443 is in use"},
	{"error execution phase preflight: [preflight] Some fatal errors occurred\n", "setup-failed|preflight|[preflight] Some fatal errors occurred"},
	{errorLine(`"CreatePodSandbox for pod failed" err="no network`), "sandbox-failed||"},
	{line("W", 0, `request stats {"time spent":"5.2s"}`), "etcd-slow-apply||slow calls"},
	{"Error: release is stuck\n", "unexplained|Error: release is stuck|release is stuck"},
	{"Error: INSTALLATION FAILED: 2 errors occurred:\n", ""},
	{"Error: INSTALLATION FAILED: 1 error occurred:\n\n\t* it timed out\nsee the manual\n", "unexplained|* it timed out|"},
	{"Error: release is stuck\n* see the manual\n", "unexplained|Error: release is stuck|release is stuck"},
	{
		errorLine("Failed to watch *v1.Pod: the server rejected our request for an unknown reason (get pods)"),
		"watch-failing|*v1.Pod|the server rejected our request for an unknown reason",
	},
	{"Errors: none\n", ""},
	{line("W", 0, dial+"connect>"), "etcd-dial-failed|127.0.0.1:2379|"},
	{errorLine("lookup gave: <nil>"), "unexplained|lookup gave: <nil>|<nil>"},
	{line("I", 0, "command failed, stderr:") + "error execution phase preflight: port 6443 is in use\n", ""},
	{line("I", 0, "Waited for 1s") + "Unable to connect to the server: dial tcp 192.0.2.7:443: i/o timeout\n", "apiserver-timeout|192.0.2.7:443|i/o timeout"},
	{line("I", 0, "Waited for 1s") + "Unable to connect to the server: dial tcp 192.0.2.7:443: no route to host\n", "apiserver-unreachable|192.0.2.7:443|no route to host"},
	{line("W", 0, dial+`x509: certificate is valid for b, not a". Reconnecting...`), "etcd-dial-failed|127.0.0.1:2379|certificate is valid for b, not a"},
	{line("W", 0, "❌  Exiting due to K8S_APISERVER_MISSING: it never appeared"), "setup-failed|K8S_APISERVER_MISSING|it never appeared"},
	{line("I", 0, "Watcher Exiting due to shutdown"), ""},
	{
		line("E", 0, `container web start failed in pod web_shop(1f): ErrImagePull: denied`) +
			line("E", 0, `"Error syncing pod, skipping" err="failed to start with ErrImagePull: denied" pod="shop/web"`),
		"image-pull-failed|shop/web|denied",
	},
	{
		line("W", 0, `rejected connection from "192.0.2.7:4100" (tls: "192.0.2.7" does not match any of DNSNames ["b"] (lookup b: no such host))`),
		"handshake-failed|192.0.2.7|does not match any of DNSNames",
	},
	{line("I", 0, "starting etcd server") + line("I", 1, "raft.node: 1a elected leader 1a at term 2"), ""},
	{line("W", 0, "Failed to process watch event {Name:/a}: Status 404 returned error can't find the container with id 1f"), ""},
	{line("W", 0, "Failed to clear quota on /a: ClearQuota called, but quotas disabled"), ""},
	{line("W", 0, "X Exiting due to GUEST_START: the node is not ready"), "setup-failed|GUEST_START|the node is not ready"},
	{errorLine(`"Failed to execute iptables-restore" err="exit status 2: unknown option"`), "proxy-sync-failed||unknown option"},
}

func TestWordings(t *testing.T) {
	for _, test := range wordings {
		if got := brief(read(t, test.log)); got != test.want {
			t.Errorf("%sgot  %s\nwant %s", test.log, got, test.want)
		}
	}
}

// The readings beside the cases say why these are right.
func TestCases(t *testing.T) {
	for name, want := range map[string]struct {
		conditions string
		count      int // of the last
	}{
		"aggregated-api-down":        {"apiservice-unavailable|v1beta1.metrics.k8s.io|no route to host", 3},
		"clients-locked-out":         {"authentication-failed||certificate has expired or is not yet valid; certificate-expired|SN=7|certificate has expired; authentication-failed||certificate has expired or is not yet valid", 1},
		"configmap-race-structured":  {"", 0},
		"endpoints-flapping":         {"endpoints-flapping||the servers changed", 12},
		"error-after-canceled-call":  {"unexplained|apiserver received an error that is not an _ disk is on fire|disk is on fire", 1},
		"etcd-timeout-unaccounted":   {"etcd-timeout||etcdserver: request timed out", 1},
		"one-source-line-two-faults": {"network-not-ready||the network plugin is not ready; crash-loop-backoff|tools/agent-b/agent|back-off restarting failed container", 9},
		"stale-lease-at-start":       {"", 0},
		"timeouts-without-traces":    {"request-timeout|/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler|timeout or abort", 1},
		"datastore-says-why":         {"etcd-slow-apply||waiting for ReadIndex response took too long; etcd-slow-disk||slow fdatasync; lease-lost|kube-system/kube-controller-manager|not renewed in time", 1},
	} {
		found := read(t, fixture.Read(t, "cases/health/"+name+".log"))
		if got := brief(found); got != want.conditions {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want.conditions)
		} else if len(found) > 0 && found[len(found)-1].Count != want.count {
			t.Errorf("%s: got a count of %d, want %d", name, found[len(found)-1].Count, want.count)
		}
	}
}

func TestHarmlessIsConditional(t *testing.T) {
	start := line("I", 0, "external host was not specified, using 192.0.2.10")
	canceled := line("W", 20, dial+`operation was canceled"`)
	resetting := `Resetting endpoints for master service "kubernetes" to []`
	race := `"Failed to ensure lease exists, will retry" err="namespaces \"kube-system\" not found"`
	for name, test := range map[string]struct {
		log      string
		harmless bool
	}{
		"canceled dial once APIs are installed": {start + line("I", 1, "Adding GroupVersion apps v1 to ResourceManager") + canceled, true},
		"canceled dial while none is":           {start + canceled, false},
		"endpoints at a boot":                   {start + line("W", 5, resetting), true},
		"endpoints an hour later":               {start + line("W", 3600, resetting), false},
		"endpoints at a shutdown":               {start + line("I", 3600, "Shutting down kubernetes service endpoint reconciler") + line("W", 3601, resetting), true},
		"no pod status for minutes":             {every(30, 0, 0, "PLEG is not healthy: pleg has yet to be successful") + line("E", 300, "PLEG is not healthy: pleg has yet to be successful"), false},
		"a fatal deprecation":                   {line("F", 0, "the flag --a is deprecated"), false},
		"no kube-system at a boot":              {start + line("E", 2, race), true},
		"no kube-system an hour later":          {start + line("E", 3600, race), false},
	} {
		var m health.Monitor
		for _, rec := range records(t, test.log) {
			m.Add(rec)
		}
		harmless, found := m.Harmless() != "", m.Flush()
		if harmless != test.harmless || harmless != (len(found) == 0) {
			t.Errorf("%s: harmless is %t, with conditions %q", name, harmless, brief(found))
		}
	}
}

func records(tb testing.TB, log string) []klog.Record {
	tb.Helper()
	p := klog.NewParser(options)
	var all []klog.Record
	for text := range strings.Lines(log) {
		all = append(all, p.AddLine(text)...)
	}
	return append(all, p.Flush()...)
}
