package phases_test

import (
	"fmt"
	"strings"
	"testing"
)

// Pieces of logs, besides those of scripts_test.go.
const (
	kubeletUp = `
		0 "Kubelet version" kubeletVersion="v1.30.2"
		1 "Started kubelet"
		1 "Starting kubelet main sync loop"
	`
	registered = kubeletUp + "2 \"Successfully registered node\" node=\"a\"\n"
	proxyUp    = `
		0 "Using iptables Proxier"
		1 "Starting service config controller"
		1 Waiting for caches to sync for service config
		1 Waiting for caches to sync for endpoint slice config
		1 Waiting for caches to sync for node config
		2 Caches are synced for endpoint slice config
		2 Caches are synced for service config
	`
	managing = `
		0 controllermanager.go "Starting" version="v1.30.2"
		1 Serving securely on 127.0.0.1:10257
	`
	unelected = scheduling + "1.5 Waiting for caches to sync for client-ca\n2 Caches are synced for client-ca\n"
	operator  = `
		0 "starting manager"
		1 attempting to acquire leader lease tools/op...
	`
	operatorLeads = operator + "2 successfully acquired lease tools/op\n"
	operatorWorks = operatorLeads + "2 \"Starting EventSource\"\n3 \"Starting workers\"\n"
	etcdStarts    = `| 2025-03-04 05:00:00.000000 I | etcdmain: etcd Version: 3.4.16` + "\n"

	listForbidden = `E reflector.go "Failed to watch" err="failed to list *v1.Pod: pods is forbidden"`
	listSecrets   = `E cacher.go cacher (secrets): failed to list *core.Secret: unable to transform key: bad-key`
	syncFails     = `E proxier.go "Failed to execute iptables-restore" err="exit status 4: no-table"`
	unregistered  = `E status.go "Unable to register node with API server" err=`
	exit1         = "kubelet.service: Main process exited, code=exited, status=1/FAILURE\n"
	exit203       = "kubelet.service: Main process exited, code=exited, status=203/EXEC\n"
	notSpawned    = "kubelet.service: Failed at step EXEC spawning /usr/bin/kubelet: missing\n"
	sigkill       = "kubelet.service: Main process exited, code=killed, status=9/KILL\n"
	k3sStarts     = `0 | time="2025-03-04T05:00:00Z" level=info msg="Starting k3s v1.31.4+k3s1 (0a1b2c3d)"` + "\n"
)

// at repeats a line of a script at some seconds.
func at(line string, seconds ...float64) string {
	var b strings.Builder
	for _, s := range seconds {
		fmt.Fprintf(&b, "%g %s\n", s, line)
	}
	return b.String()
}

func dialError(address, err string) string {
	return fmt.Sprintf(`W [core] grpc: addrConn.createTransport failed to connect to {Addr: %q, }. Err: %s`, address, err)
}

func logrus(level, message string) string {
	return fmt.Sprintf("| time=\"2025-03-04T05:00:09Z\" level=%s msg=%q\n", level, message)
}

// A rule is a log with the verdict of each of its runs. One whose unit is set is read as that unit's journal.
type rule struct{ name, unit, log, want string }

var rules = []rule{
	// Booted means that it does its job.
	{name: "kubelet registered", log: registered, want: "kubelet booted ready"},
	{name: "kubelet not registered", log: kubeletUp, want: "kubelet incomplete"},
	{name: "kubelet told not to register", log: "0 FLAG: --register-node=\"false\"\n" + kubeletUp, want: "kubelet booted ready"},
	{name: "container manager fails late", log: registered + `90 E "Failed to start ContainerManager" err="odd"`, want: "kubelet failed host:odd"},
	{name: "it fails beside errors of the API server", log: kubeletUp + at(unregistered+`"Post \"https://a/api/v1\": no such host"`, 2) +
		`2 E "Failed to start ContainerManager" err="odd"`, want: "kubelet failed host:odd"},
	{name: "any exit just after readiness", log: registered + "4 F odd", want: "kubelet failed unknown:odd"},
	{name: "an exit long after it", log: registered + "40 F odd", want: "kubelet booted crash ready unknown:odd"},
	{name: "controllers go on starting", log: managing + at(`"Started controller"`, 2, 6, 10) + "12 F odd", want: "kube-controller-manager failed unknown:odd"},
	{name: "proxy", log: proxyUp, want: "kube-proxy booted ready"},
	{name: "proxy with endpoints alone", log: strings.Replace(proxyUp, "synced for service", "synced for node", 1), want: "kube-proxy incomplete"},
	{name: "every sync fails", log: proxyUp + at(syncFails, 2.1, 32), want: "kube-proxy incomplete 2×host:no-table"},
	{name: "the first syncs fail", log: proxyUp + at(syncFails, 2.1, 32) + "33 Caches are synced for node config\n900 on", want: "kube-proxy booted"},
	{name: "syncs fail in unknown words", log: proxyUp + at("E a.go odd", 2.1, 32) + at(`proxier.go "Sync failed" retryingTime="30s"`, 2.1, 32),
		want: "kube-proxy incomplete 2×unknown:odd"},
	{name: "only the rules for IPv6 fail", log: proxyUp + at(syncFails+` ipFamily="IPv6"`, 2.1, 32) + at(`proxier.go "Sync failed" ipFamily="IPv6"`, 2.1, 32),
		want: "kube-proxy booted ready"},
	{name: "the same in older words", log: proxyUp + at("E proxier.go Failed to ensure that nat chain A exists: ip6tables: no-table", 2.1) +
		at("proxier.go Sync failed; retrying in 30s", 2.1), want: "kube-proxy booted ready"},
	{name: "it needs those for IPv6", log: proxyUp + at(`"kube-proxy running in single-stack mode" ipFamily="IPv6"`, 2) + at(syncFails+` ipFamily="IPv6"`, 2.1),
		want: "kube-proxy incomplete 1×host:IPv6"},
	{name: "both families fail", log: proxyUp + at(syncFails+` ipFamily="IPv4"`, 2.1) + at(syncFails+` ipFamily="IPv6"`, 2.1),
		want: "kube-proxy incomplete 1×host:IPv4"},
	{name: "its node's addresses change", log: proxyUp + `90 "NodeIPs changed for the node"`, want: "kube-proxy booted ready"},
	{name: "the only sync fails", log: proxyUp + at(syncFails, 2.1), want: "kube-proxy incomplete 1×host:no-table"},
	{name: "an error that blocks nothing follows its boot", log: proxyUp + at("E a.go odd", 2.1), want: "kube-proxy booted ready"},
	{name: "its node is found in the end", log: `0 E "Failed to retrieve node info" err="odd"` + proxyUp, want: "kube-proxy booted ready"},
	{name: "later syncs fail", log: proxyUp + at(syncFails, 100, 130), want: "kube-proxy booted ready"},
	{name: "storage keeps failing", log: restarted + at(listSecrets, 3, 9, 20), want: "kube-apiserver incomplete 3×storage:bad-key"},
	{name: "storage recovers", log: restarted + at(listSecrets, 3, 9, 20) + "21 " + endpoints, want: "kube-apiserver booted ready"},
	{name: "storage fails after /readyz passed", log: restarted + "3.5 " + endpoints + at(listSecrets, 4, 9, 20), want: "kube-apiserver booted ready"},
	{name: "a custom resource cannot be listed", log: restarted + at("E cacher.go failed to list *unstructured.Unstructured: no", 3, 20), want: "kube-apiserver booted ready"},
	{name: "one of several etcd members is down", log: restarted + at(dialError("a:2379", "refused"), 3, 20), want: "kube-apiserver booted ready"},
	{name: "KMS plugin is down", log: firstBoot + at(`E "failed to create connection to unix socket" err="gone"`, 3, 20), want: "kube-apiserver incomplete 2×storage:gone"},
	{name: "a first boot that anything keeps back", log: firstBoot + at("E a.go odd", 3, 20), want: "kube-apiserver incomplete 2×unknown:odd"},
	{name: "informers fail the probes", log: restarted + "30 healthz.go informer-sync check failed: readyz", want: "kube-apiserver incomplete"},
	{name: "a probe after /readyz passed", log: restarted + "3.5 " + endpoints + "30 healthz.go informer-sync check failed: readyz", want: "kube-apiserver booted ready"},
	{name: "a probe while it stops", log: restarted + "29 Stopped listening on [::]:6443\n30 healthz.go informer-sync check failed: readyz", want: "kube-apiserver booted shutdown ready"},
	{name: "a liveness probe", log: restarted + "30 healthz.go informer-sync check failed: livez", want: "kube-apiserver booted ready"},
	{name: "unelected scheduler may list nothing", log: unelected + at(listForbidden, 2, 9, 20), want: "kube-scheduler incomplete 3×permission:forbidden"},
	{name: "unelected scheduler waits for RBAC", log: unelected + at(listForbidden, 2, 3, 4), want: "kube-scheduler booted"},
	{name: "lists that are cancelled", log: unelected + at("E reflector.go failed to list *v1.Pod: context canceled", 2, 9), want: "kube-scheduler booted"},
	{name: "scheduler's own cache waits", log: unelected + "2 Waiting for caches to sync for x", want: "kube-scheduler incomplete"},
	{name: "leader may list nothing", log: leading + at(listForbidden, 3, 9, 20), want: "kube-scheduler incomplete 3×permission:forbidden"},
	{name: "standby may list nothing", log: campaign + at(listForbidden, 3, 9, 20), want: "kube-scheduler booted"},
	{name: "kubelet may not list one kind", log: registered + at(listForbidden, 2, 9, 20), want: "kubelet booted ready"},
	{name: "lease cannot be created", log: campaign + at("E error initially creating leader election record: no-namespace", 40, 43), want: "kube-scheduler incomplete 2×unknown:no-namespace"},
	{name: "lease goes to a faster replica", log: campaign + "40 E Failed to update lock: the object has been modified", want: "kube-scheduler booted"},
	{name: "lease errors before it leads and long after", log: managing + "2 attempting to acquire leader lease kube-system/kube-controller-manager...\n" +
		"7 E leaderelection.go error retrieving resource lock kube-system/kube-controller-manager: EOF\n" +
		"30 successfully acquired lease kube-system/kube-controller-manager\n" +
		"230 E leaderelection.go error retrieving resource lock kube-system/kube-controller-manager: EOF", want: "kube-controller-manager booted ready"},
	{name: "a lease of its own", log: scheduling + "2 attempting to acquire leader lease a/mine...\n3 successfully acquired lease a/mine", want: "kube-scheduler booted ready"},

	{name: "errors long after it began to serve", log: served + at(listSecrets, 900, 910, 920), want: "kube-apiserver unknown 3×storage:bad-key"},
	{name: "late errors of a scheduler", log: scheduling + at(listForbidden, 900, 910, 920), want: "kube-scheduler incomplete 3×permission:forbidden"},
	{name: "errors soon after it began to serve", log: served + at(listSecrets, 500, 510, 520), want: "kube-apiserver incomplete 3×storage:bad-key"},
	{name: "late errors while a cache is awaited", log: served + "3 Waiting for caches to sync for x\n" + at(listSecrets, 900, 910, 920),
		want: "kube-apiserver incomplete 3×storage:bad-key"},
	{name: "late errors beside one from the start", log: served + at("E a.go odd", 3, 400, 800, 915) + at(listSecrets, 900, 910, 920),
		want: "kube-apiserver incomplete 3×storage:bad-key"},

	// The reason of a boot that hangs.
	{name: "the commonest error is a symptom", log: kubeletUp + at(`E a.go node "a" not found`, 2, 3, 4, 5) + at("E b.go odd", 2, 5), want: "kubelet incomplete 2×unknown:odd"},
	{name: "what blocks comes first", log: kubeletUp + at("E a.go open x: permission denied", 2, 3, 4) + at(unregistered+`"Post \"https://a/api/v1\": no such host"`, 2, 5),
		want: "kubelet incomplete 2×apiserver:host"},
	{name: "anonymous for want of credentials", log: kubeletUp + at("E a.go Unauthorized", 2, 4) + at(unregistered+`"is forbidden: User system:anonymous"`, 2, 3, 5),
		want: "kubelet incomplete 2×certificates:Unauthorized"},
	{name: "the fault changes", log: kubeletUp + at(unregistered+`"Unauthorized"`, 2) + at(unregistered+`"odd"`, 40), want: "kubelet incomplete 2×unknown:odd"},
	{name: "errors that have stopped", log: kubeletUp + at("E a.go odd", 2, 5) + "900 on", want: "kubelet incomplete"},
	{name: "a burst is no repetition", log: kubeletUp + at("W a.go odd", 2, 2, 2), want: "kubelet incomplete"},
	{name: "one error with a class", log: kubeletUp + "2 E a.go x509: expired", want: "kubelet incomplete 1×certificates:expired"},
	{name: "harmless errors", log: kubeletUp + at("E a.go write oom_score_adj: permission denied", 2, 5), want: "kubelet incomplete"},
	{name: "a dial that JSON logs as info", log: configured + at(dialError("a:2379", "refused")[2:], 1, 5), want: "kube-apiserver incomplete 2×etcd:refused"},
	{name: "a list that JSON logs as info", log: scheduling + at(listForbidden[2:], 2, 5), want: "kube-scheduler incomplete 2×permission:forbidden"},
	{name: "etcd waits for its file", log: etcdStarts + "| 2025-03-04 05:00:10.000000 I | etcdserver: db file is flocked", want: "etcd incomplete 1×storage:flocked"},
	{name: "many kinds of error", log: kubeletUp + at(unregistered+`"Unauthorized"`, 2) + manyErrors(3), want: "kubelet incomplete 1×certificates:Unauthorized"},
	{name: "tail of any program", log: at(listForbidden, 1, 5, 9), want: "unknown unknown 3×permission:forbidden"},
	{name: "tail of a server without its KMS plugin", log: at(`E "failed to create connection to unix socket" err="gone"`, 1, 5, 9), want: "unknown unknown 3×storage:gone"},
	{name: "plain HTTP to the API server", log: campaign + at("E error retrieving resource lock kube-system/kube-scheduler: the server rejected our request", 3, 6),
		want: "kube-scheduler incomplete 2×apiserver:request"},
	{name: "tail with two errors", log: at(listForbidden, 1, 9)},
	{name: "tail with one burst", log: at(listForbidden, 1, 1, 1)},
	{name: "tail with errors that block nothing", log: at("E odd", 1, 5, 9)},
	{name: "tail of a kubelet", log: `0 "Attempting to register node"`, want: "kubelet incomplete"},
	{name: "program that never lists", log: "0 Generated self-signed cert\n" + at(listForbidden, 1, 5, 9), want: "unknown incomplete 3×permission:forbidden"},
	{name: "program that stops listing", log: "0 Generated self-signed cert\n" + at(listForbidden, 101, 105, 109), want: "unknown unknown 3×permission:forbidden"},

	// The cause of an exit.
	{name: "a bad certificate among resets", log: configured + at(dialError("a:2379", "tls: bad certificate"), 1) + at(dialError("a:2379", "connection reset by peer"), 2, 9) +
		`20 E "command failed" err="context deadline exceeded"`, want: "kube-apiserver failed etcd:exceeded cause:certificate"},
	{name: "an etcd called kms", log: configured + at(dialError("kms-1:2379", "refused"), 1) + `20 E "command failed" err="timed out"`, want: "kube-apiserver failed etcd:out cause:refused"},
	{name: "a tracing collector", log: configured + at(dialError("a:4317", "refused"), 1) + `20 E "command failed" err="timed out"`, want: "kube-apiserver failed unknown:out"},
	{name: "kine's socket", log: configured + at(dialError("unix://kine.sock", "refused"), 1) + `20 E "command failed" err="timed out"`, want: "kube-apiserver failed etcd:out cause:refused"},
	{name: "a dial after etcd was reached", log: served + at(dialError("a:2379", "refused"), 3) + `62 F PostStartHook "a" failed: timed out`, want: "kube-apiserver failed post-start-hook:out cause:refused"},
	{name: "a dial in mid-life", log: "0 quota admission added evaluator for: pods\n" + at(dialError("a:2379", "refused"), 1) + "900 F timed out", want: "kube-apiserver unknown crash unknown:out"},
	{name: "a dial once APIs are installed", log: configured + "1 Skipping API a/v1\n" + at(dialError("a:2379", "context canceled"), 2) + "9 F timed out", want: "kube-apiserver failed unknown:out"},
	{name: "a dial once it serves", log: configured + "1 Serving securely on :6443\n" + at(dialError("a:2379", "refused"), 2), want: "kube-apiserver incomplete 1×etcd:refused"},
	{name: "a wait and its errors", log: managing + at("E a.go x509: expired", 2, 9) + `60 E "Error building controller context" err="timed out"`,
		want: "kube-controller-manager failed certificates:out cause:expired"},
	{name: "a wait that a lone error blocks", log: kubeletUp + at(unregistered+`"odd"`, 2) + "9 F timed out", want: "kubelet failed unknown:out cause:odd"},
	{name: "a bad flag needs no cause", log: kubeletUp + at(unregistered+`"is forbidden"`, 2) + "2 F invalid value", want: "kubelet failed flags:value"},
	{name: "an error that the exit repeats", log: kubeletUp + "2 E a.go no such host: connection reset by peer: \"http\n2 F odd", want: "kubelet failed unknown:odd"},
	{name: "an error of a process at work", log: registered + "90 E a.go x509: expired\n90 F odd", want: "kubelet booted crash ready unknown:odd"},
	{name: "etcd's error before a timeout", log: leading + "45 E Failed to update lock: etcdserver: no-leader\n49 E Failed to update lock: odd\n" +
		"50 failed to renew lease kube-system/kube-scheduler: timed out\n50 F leaderelection lost", want: "kube-scheduler booted crash ready leader-election:lost cause:no-leader"},
	{name: "bad options before the version", log: "0 external host was not specified\n" + `1 E "command failed" err="odd"`, want: "kube-apiserver failed flags:odd"},
	{name: "a fatal record before the version", log: "0 external host was not specified\n1 F odd", want: "kube-apiserver failed unknown:odd"},
	{name: "an error after the version", log: configured + `1 E "command failed" err="odd"`, want: "kube-apiserver failed unknown:odd"},
	{name: "another component before its version", log: "0 \"Using iptables proxy\"\n" + `1 E "command failed" err="odd"`, want: "kube-proxy failed unknown:odd"},
	{name: "a word of a flag in mid-life", log: "0 hello\n90 F invalid state", want: "unknown unknown crash unknown:state"},
	{name: "a bad flag just after readiness", log: managing + "2 \"Started controller\"\n3 F invalid mask", want: "kube-controller-manager failed flags:mask"},
	{name: "a word of a flag long after readiness", log: managing + "2 \"Started controller\"\n90 F invalid mask", want: "kube-controller-manager booted crash ready unknown:mask"},
	{name: "a word of a flag with no time", log: leading + "90 on\n| error: invalid mask", want: "kube-scheduler booted crash ready unknown:mask"},
	{name: "a port of its own is taken", log: `0 E "command failed" err="listen tcp :10259: bind: in use"`, want: "kube-scheduler failed bind:use"},
	{name: "any port is taken", log: `0 E "command failed" err="listen tcp :: bind: in use"`, want: "unknown failed bind:use"},
	{name: "a scheduler's own error", log: `0 E "command failed" err="initializing profiles: a plugin is needed"`, want: "kube-scheduler failed flags:needed"},
	{name: "a bad flag of a controller", log: managing + "2 \"Started controller\"\n" + `30 E "Error starting controllers" err="invalid CIDR"`, want: "kube-controller-manager failed flags:CIDR"},

	// Last words.
	{name: "a bare error", log: scheduling + "| could not go on", want: "kube-scheduler failed unknown:on"},
	{name: "a bare error of a bad flag", log: scheduling + `| "x" is unknown`, want: "kube-scheduler failed flags:unknown"},
	{name: "a bare error that it outlives", log: scheduling + "| could not go on\n2 on", want: "kube-scheduler incomplete"},
	{name: "a bare error that it repeats", log: leading + "| could not go on\n9 on\n| could not go on", want: "kube-scheduler booted ready"},
	{name: "a bare error before other text", log: leading + "| error: odd\n| Warning: hello", want: "kube-scheduler booted ready"},
	{name: "a bare error at work", log: leading + "90 on\n| error: odd", want: "kube-scheduler booted crash ready unknown:odd"},
	{name: "a line that is no error", log: leading + "90 on\n| new configuration", want: "kube-scheduler booted ready"},
	{name: "a line of an old process that is no error", log: "0 hello\n90 on\n| new configuration"},
	{name: "a line just after the boot that is no error", log: leading + "| new configuration", want: "kube-scheduler booted ready"},
	{name: "a line that a record announces", log: scheduling + "2 output:\n| could not go on", want: "kube-scheduler incomplete"},
	{name: "output that an error quotes", log: leading + "90 E exit status 1\n| mount failed", want: "kube-scheduler booted ready"},
	{name: "a path that an error quotes", log: scheduling + "2 E see:\n| open a: no such file", want: "kube-scheduler incomplete"},
	{name: "a path that a process at work quotes", log: "0 hello\n2 E see:\n| failed to create listener: no"},
	{name: "a bare error after a long message", log: "0 Generated self-signed cert\n| a\n| b\n| open a: no such file", want: "unknown failed flags:file"},
	{name: "a line after a long message", log: "0 Generated self-signed cert\n| a\n| could not go on"},
	{name: "kubectl's own error", log: leading + "| error: unexpected EOF", want: "kube-scheduler booted ready"},
	{name: "journalctl's banner", log: "| -- Logs begin at Fri 2022-02-11 18:58:10 UTC. --"},
	{name: "a lone error of a flag", log: `| Error: mode "x" is not a valid mode`, want: "unknown failed flags:mode"},
	{name: "a lone error with no label", log: `| "x" is unknown`, want: "unknown failed flags:unknown"},
	{name: "an error before the usage", log: "0 hello\n| Error: odd\n| Usage:\n| op [flags]", want: "unknown failed unknown:odd"},
	{name: "kubectl's error in place of a log", log: "| error: a container name must be specified"},
	{name: "a line with a prefix of its own", log: leading + "90 on\n| Tue 05:01:31 cron: job failed", want: "kube-scheduler booted ready"},
	{name: "a hook that only one server has", log: `0 F PostStartHook "rbac/bootstrap-roles" failed: odd`, want: "kube-apiserver failed post-start-hook:odd"},
	{name: "a clipped header", log: `| kubelet.go:1547] "Failed to start ContainerManager" err="odd"`, want: "kubelet failed host:odd"},
	{name: "an error line in mid-life", log: "0 quota admission added evaluator for: pods\n| Error: odd\n1 on", want: "kube-apiserver unknown"},
	{name: "a lone error of a client", log: `| Error: admission webhook "a" says: name is required`},
	{name: "a lone error of a key", log: "| tls: failed to find any PEM data in certificate input", want: "unknown failed certificates:input"},
	{name: "a lone error of a connection", log: "| Unable to connect to the server: x509: certificate has expired"},
	{name: "a lone error of no class", log: "| Error: odd"},
	{name: "an error in a shell session", log: "| $ make\n| Error: name is required"},
	{name: "helm's error after a warning of its client", log: "0 W warnings.go v1beta1 is deprecated\n| Error: INSTALLATION FAILED: odd"},
	{name: "kubectl's error after a failed discovery", log: "0 E memcache.go no groups\n0 E memcache.go no groups\n| error: You must be logged in"},
	{name: "kubectl's error on the end of a record", log: "0 request.go Waited for 1s\n| Unable to connect to the server: EOF"},
	{name: "a program's error after a warning of its client", log: "0 hello\n0 W warnings.go v1beta1 is deprecated\n| Error: odd", want: "unknown failed unknown:odd"},
	{name: "a program's own record after its client's", log: "0 request.go Waited for 1s\n0 hello\n| Error: odd", want: "unknown failed unknown:odd"},
	{name: "a bare error after a record of a client", log: "0 request.go Waited for 1s\n| could not go on", want: "unknown failed unknown:on"},
	{name: "a panic after a warning of a client", log: "0 W warnings.go v1beta1 is deprecated\n| panic: odd", want: "unknown unknown crash panic:odd"},
	{name: "an error after a deprecated flag", log: "| Flag --port has been deprecated\n| could not go on", want: "unknown failed unknown:on"},
	{name: "the exit of a supervisor's containerd", log: "0 hello\n| containerd: exit status 2", want: "unknown failed unknown:2"},
	{name: "the same in later words", log: "0 hello\n| containerd exited: exit status 2", want: "unknown failed runtime:2"},
	{name: "a bare error, then a restart", log: "0 hello\n| could not go on\n" + later("0", leading), want: "kube-scheduler failed unknown:on; kube-scheduler booted ready"},
	{name: "a bare error that is a shutdown", log: unelected + "| finished without leader elect", want: "kube-scheduler booted"},
	{name: "main fails at the start", log: "0 hello\n1 E main.go failed to dial", want: "unknown unknown crash unknown:dial"},
	{name: "an error that announces the exit", log: "0 hello\n90 E a.go \"No driver. Exiting...\" err=\"odd\"", want: "unknown unknown crash unknown:odd"},
	{name: "an exit that does not happen", log: "0 hello\n90 E a.go no driver, exiting\n91 on"},
	{name: "a goroutine exits", log: "0 hello\n90 E a.go watcher exiting"},
	{name: "a kubelet's certificate runs out", log: registered + `90 E "The currently active client certificate has expired and the server is responsive, exiting."`,
		want: "kubelet booted crash ready certificates:exiting"},
	{name: "it runs out while the server is down", log: registered + `90 E "The currently active client certificate has expired, but the server is not responsive."`,
		want: "kubelet booted ready"},
	{name: "a credential provider is wrong", log: `0 E "Failed to register CRI auth plugins" err="odd"`, want: "kubelet failed flags:odd"},
	{name: "main fails again", log: "0 hello\n" + at("E main.go failed to dial", 1, 3)},
	{name: "main warns", log: "0 hello\n1 W main.go failed to dial"},
	{name: "main logs an error at work", log: "0 hello\n90 E main.go failed to dial"},
	{name: "another file logs an error", log: "0 hello\n1 E a.go failed to dial"},
	{name: "main.main in zap's stack", log: "0 hello\n| 2025-03-04T05:09:00Z\tERROR\tsetup\tunable to dial\n| main.main\n| \t/main.go:1", want: "unknown unknown crash unknown:dial"},
	{name: "cobra's error", log: "0 hello\n| 2025-03-04T05:09:00Z\tERROR\tmain\tcobra/command.go:854\terror starting\t{\"error\": \"odd\"}", want: "unknown unknown crash unknown:odd"},
	{name: "another logger's fatal", log: logrus("fatal", "odd"), want: "unknown unknown crash unknown:odd"},
	{name: "a fatal record of etcd", log: `| {"level":"fatal","ts":"2025-03-04T05:00:00Z","caller":"etcdmain/etcd.go:1","msg":"a","error":"odd"}`, want: "etcd unknown crash unknown:odd"},
	{name: "etcd without a quorum", log: etcdStarts + "| 2025-03-04 05:00:07.000000 E | etcdserver: publish error: etcdserver: request timed out\n" +
		"| 2025-03-04 05:00:08.000000 W | rafthttp: health check for peer a could not connect: refused\n" +
		"| 2025-03-04 05:00:13.000000 W | rafthttp: health check for peer a could not connect: refused", want: "etcd incomplete 2×etcd:refused"},
	{name: "a silent loss of the lease", log: operatorWorks + "45 E error retrieving resource lock tools/op: refused\n50 failed to renew lease tools/op: late",
		want: "tools/op booted crash ready leader-election:late cause:refused"},
	{name: "a loss that it outlives", log: operatorWorks + "45 E error retrieving resource lock tools/op: refused\n50 failed to renew lease tools/op: late\n900 on", want: "tools/op booted ready"},
	{name: "a loss and a new campaign", log: operatorWorks + "45 E error retrieving resource lock tools/op: refused\n50 failed to renew lease tools/op: late\n" +
		"51 attempting to acquire leader lease tools/op...\n70 successfully acquired lease tools/op", want: "tools/op booted ready"},
	{name: "a loss with no error before it", log: operatorWorks + "50 failed to renew lease tools/op: late", want: "tools/op booted ready"},
	{name: "an error with no loss", log: operatorWorks + "45 E error retrieving resource lock tools/op: refused", want: "tools/op booted ready"},
	{name: "a loss in its own words", log: operatorWorks + "50 failed to renew lease tools/op: late\n50 F bye", want: "tools/op booted crash ready leader-election:bye cause:late"},
	{name: "a loss soon after the boot", log: leading + at(listForbidden, 4, 13) + "14 failed to renew lease kube-system/kube-scheduler: late\n14 F bye",
		want: "kube-scheduler booted crash ready leader-election:bye cause:late"},
	{name: "a lease given up", log: operatorWorks + "50 Received SIGTERM\n50 failed to renew lease tools/op: late\n50 W leader election lost", want: "tools/op booted shutdown ready"},
	{name: "cancelled by its shutdown", log: operatorWorks + "50 Received SIGTERM\n" + logrus("fatal", "context canceled"), want: "tools/op booted shutdown ready"},
	{name: "klog's fatal in a shutdown", log: operatorWorks + "50 Received SIGTERM\n50 F context canceled", want: "tools/op booted crash ready unknown:canceled"},

	// Other programs.
	{name: "operator standing by", log: operator, want: "tools/op booted"},
	{name: "old operator standing by", log: strings.Replace(operator, "1 att", "1 \"Starting EventSource\"\n1 att", 1), want: "tools/op booted"},
	{name: "operator whose caches wait", log: operatorLeads + `2 "Starting EventSource"`, want: "tools/op incomplete"},
	{name: "operator without an election", log: "0 \"starting manager\"\n1 \"Starting EventSource\"", want: "unknown incomplete"},
	{name: "operator whose caches time out", log: operatorLeads + "2 \"Starting EventSource\"\n" + `122 E "problem running manager" err="no matches for kind X"`, want: "tools/op failed apiserver:X"},
	{name: "operator restarts", log: operatorWorks + later("1", operatorWorks), want: "tools/op booted ready; tools/op booted ready"},
	{name: "a second lease", log: operatorWorks + "9 attempting to acquire leader lease tools/other...", want: "tools/op booted ready"},
	{name: "a lease beside a kubelet", log: kubeletUp + "9 successfully acquired lease tools/other", want: "kubelet incomplete"},
	{name: "a lease beside a manager at work", log: managing + "2 \"Started controller\"\n9 attempting to acquire leader lease a/b...\n" + at("E error retrieving resource lock a/b: no", 9),
		want: "kube-controller-manager booted ready"},
	{name: "a source that starts in mid-life", log: `0 "Starting EventSource"`},
	{name: "a version alone", log: "0 Version: v1.2.3", want: "unknown unknown"},
	{name: "a port alone", log: "0 Serving securely on :8443", want: "unknown unknown"},
	{name: "a server with an informer that fails", log: "0 Serving securely on :8443\n1 Caches are synced for a\n" + at(listForbidden, 1, 5, 9), want: "unknown unknown 3×permission:forbidden"},
	{name: "a server that fails later", log: "0 Serving securely on :8443\n9 F odd", want: "unknown unknown crash unknown:odd"},
	{name: "a program that fails before it serves", log: "0 Version: v1.2.3\n90 F odd", want: "unknown failed unknown:odd"},
	{name: "a filtered log with a failure", log: configured + "30 W Failed calling webhook, a\n90 F odd", want: "kube-apiserver unknown crash unknown:odd"},
	{name: "an extension server's quota", log: "0 quota admission added evaluator for: routes.example.com"},
	{name: "an extension server's hook", log: "0 Serving securely on :8443\n" + `9 F PostStartHook "a" failed: odd`, want: "unknown failed post-start-hook:odd"},
	{name: "an old controller manager", log: "0 controllermanager.go Version: v1.26.3", want: "kube-controller-manager incomplete"},
	{name: "a cloud controller manager", log: "0 controllermanager.go Version: v1.27.3", want: "cloud-controller-manager incomplete"},
	{name: "a provider's own version", log: "0 controllermanager.go Version: v0.4.0", want: "cloud-controller-manager incomplete"},

	{name: "a new controller manager", log: `0 controllermanager.go "Starting" version="v1.30.2"`, want: "kube-controller-manager incomplete"},
	{name: "a log that begins at a step of the boot", log: `0 "Started kubelet"`, want: "kubelet incomplete"},
	{name: "a log that begins at the admission chain", log: "0 Loaded 1 validating admission controller(s): LimitRanger", want: "kube-apiserver incomplete"},
	{name: "errors of a component at work", log: "0 quota admission added evaluator for: pods\n" + at("E odd", 1, 5, 9), want: "kube-apiserver unknown"},
	{name: "an operator at work crashes", log: operatorWorks + "90 F odd", want: "tools/op booted crash ready unknown:odd"},

	// Several components in one process.
	{name: "an error of the one that is booting", log: restarted + kubeletUp + at(listSecrets, 3, 9), want: "kube-apiserver incomplete 2×storage:bad-key; kubelet incomplete 2×storage:bad-key"},
	{name: "an error beside one that is ready", log: leading + kubeletUp + at(listForbidden, 3, 9), want: "kube-scheduler booted ready; kubelet incomplete 2×permission:forbidden"},
	{name: "a probe beside one that is booting", log: restarted + "3.5 " + endpoints + kubeletUp + "30 healthz.go informer-sync check failed: readyz",
		want: "kube-apiserver booted ready; kubelet incomplete"},
	{name: "a failure of one that is not named", log: leading + registered + "9 Version: v1.2.3\n9 F odd", want: "kube-scheduler booted ready; kubelet booted ready; unknown failed unknown:odd"},
	{name: "a stream's name fits only one", unit: "etcd", log: leading + registered + "9 Version: v1.2.3", want: "kube-scheduler booted ready; kubelet booted ready; etcd unknown"},
	{name: "a failure of one that is suggested", log: leading + "9 controllermanager.go Version: v1.20.3\n9 F odd", want: "kube-scheduler booted ready; kube-controller-manager failed unknown:odd"},
	{name: "a panic spares what has stopped or is no component", log: "pid 100\n0 Version: v1.2.3\n" + leading + registered + "9 \"Requested to terminate\"\n| panic: boom",
		want: "unknown unknown; kube-scheduler booted shutdown ready; kubelet booted crash ready panic:boom"},

	// Processes.
	{name: "a hook of the next process", log: restarted + "60 Version: v1.30.2\n" + `69 F PostStartHook "a" failed: odd`, want: "kube-apiserver booted ready; kube-apiserver failed post-start-hook:odd"},
	{name: "a step that comes again", log: registered + `60 "Started kubelet"`, want: "kubelet booted ready; kubelet incomplete"},
	{name: "a step of another process", log: "pid 100\n" + kubeletUp + "pid 200\n" + `60 "Successfully registered node"`, want: "kubelet incomplete; kubelet booted ready"},
	{name: "errors of another process", log: "pid 100\n" + kubeletUp + "pid 200\n" + at("E x509: expired", 2, 5), want: "kubelet incomplete"},
	{name: "errors of the process before", log: at("E x509: expired", 0, 59) + later("1", kubeletUp), want: "kubelet incomplete"},
	{name: "a child with another logger", unit: "kubelet", log: registered + "pid 200\n9 " + logrus("fatal", "odd") + "pid 100\n90 on", want: "kubelet booted ready"},
	{name: "a container's other logger", unit: "agent", log: "0 | " + script("0 Version: v1.2.3") + "9 " + logrus("fatal", "odd"), want: "agent failed unknown:odd"},
	{name: "a fatal line, and the next process's", log: logrus("fatal", "odd") + "60 F other", want: "unknown unknown crash unknown:odd; unknown failed unknown:other"},
	{name: "children's fatal records", log: "pid 100\n0 hello\n" + children(3) + "pid 100\n90 on"},
	{name: "more children than are held", log: "pid 100\n" + registered + children(12) + "pid 100\n90 on", want: "kubelet booted ready; kubelet failed unknown:child"},
	{name: "two replicas with no prefix", log: "pid 100\n" + leading + "pid 200\n9 Version: v1.2.3\npid 100\n10 on", want: "kube-scheduler booted ready; unknown unknown"},
	{name: "a replica's marker", log: "pid 100\n" + leading + "pid 200\n9 quota admission added evaluator for: pods\npid 100\n10 on", want: "kube-scheduler booted ready; kube-apiserver unknown"},
	{name: "a late line of a failed process", log: "pid 100\n0 hello\npid 200\n1 hello\npid 100\n1 F odd\npid 200\n2 F other", want: "unknown unknown crash unknown:odd; unknown unknown crash unknown:other"},
	{name: "the next process logs no marker", log: "pid 100\n" + registered + "pid 200\n10 a\n90 b", want: "kubelet booted ready; kubelet unknown"},
	{name: "a helper logs last", log: "pid 100\n" + registered + "pid 200\n10 a", want: "kubelet booted ready"},
	{name: "a panic and an earlier process", log: "pid 100\n" + leading + "pid 200\n" + registered + "| panic: boom", want: "kube-scheduler booted ready; kubelet booted crash ready panic:boom"},
	{name: "a panic after a shutdown", log: "pid 100\n" + leading + "9 \"Requested to terminate\"\n9 quota admission added evaluator for: pods\n| panic: boom",
		want: "kube-scheduler booted shutdown ready; kube-apiserver unknown crash panic:boom"},

	// systemd.
	{name: "an exit and the error before it", unit: "kubelet", log: registered + "90 E a.go odd\n90 systemd " + exit1, want: "kubelet booted crash ready unknown:odd"},
	{name: "an exit after log.Fatal", unit: "kubelet", log: registered + "90 | 2025/03/04 05:01:30 cannot go on\n90 systemd " + exit1, want: "kubelet booted crash ready unknown:on"},
	{name: "an exit after a warning", unit: "kubelet", log: registered + "90 W a.go odd\n90 systemd " + exit1, want: "kubelet booted crash ready unknown:status=1/FAILURE"},
	{name: "an exit long after an error", unit: "kubelet", log: registered + "9 E a.go odd\n90 systemd " + exit1, want: "kubelet booted crash ready unknown:status=1/FAILURE"},
	{name: "exits with no record", unit: "kubelet", log: at("systemd "+exit1, 0, 10), want: "kubelet unknown crash unknown:status=1/FAILURE; kubelet failed unknown:status=1/FAILURE"},
	{name: "last words after the exit", unit: "kubelet", log: "0 FLAG: --a\n0 systemd " + exit1 + "0 FLAG: --b\n0 | stat a: no such file", want: "kubelet failed flags:file"},
	{name: "every line after the exit", unit: "kubelet", log: "0 systemd " + exit1 + "0 FLAG: --a", want: "kubelet failed unknown:status=1/FAILURE"},
	{name: "a process that is started by hand", unit: "kubelet", log: "0 systemd " + exit1 + "0 systemd Started kubelet.service - Kubelet.\n0 FLAG: --a",
		want: "kubelet unknown crash unknown:status=1/FAILURE; kubelet incomplete"},
	{name: "a process after the exit", unit: "kubelet", log: "0 systemd " + exit1 + "9 a\n90 b", want: "kubelet unknown crash unknown:status=1/FAILURE; kubelet unknown"},
	{name: "a process after the restart", unit: "kubelet", log: "0 systemd " + exit1 + "0 systemd kubelet.service: Scheduled restart job, restart counter is at 7.\n0 F odd",
		want: "kubelet unknown crash unknown:status=1/FAILURE restarts=7; kubelet failed unknown:odd"},
	{name: "a process after a clean exit", unit: "kubelet", log: registered + "90 systemd kubelet.service: Main process exited, code=exited, status=0/SUCCESS\n99 F odd",
		want: "kubelet booted shutdown ready; kubelet failed unknown:odd"},
	{name: "a process just after the exit", unit: "kubelet", log: "pid 100\n0 a\n0 systemd " + exit1 + "pid 200\n" + strings.ReplaceAll(registered, "\t2 ", "\t9 "),
		want: "kubelet unknown crash unknown:status=1/FAILURE; kubelet booted ready"},
	{name: "the binary is missing", unit: "kubelet", log: "0 systemd " + notSpawned + "0 systemd " + exit203 + "10 systemd " + exit203,
		want: "kubelet failed unknown:missing; kubelet failed unknown:status=203/EXEC"},
	{name: "a helper's binary is missing", unit: "kubelet", log: "0 systemd " + notSpawned + registered + "90 systemd " + exit1,
		want: "kubelet booted crash ready unknown:status=1/FAILURE"},
	{name: "a status of the program's own", unit: "kubelet", log: "0 systemd " + notSpawned + registered + "90 systemd " + strings.Replace(exit1, "1/FAILURE", "255/EXCEPTION", 1),
		want: "kubelet booted crash ready unknown:status=255/EXCEPTION"},
	{name: "stopped", unit: "kubelet", log: registered + "90 systemd kubelet.service: Deactivated successfully.", want: "kubelet booted shutdown ready"},
	{name: "terminated", unit: "kubelet", log: registered + "90 systemd kubelet.service: Main process exited, code=killed, status=15/TERM", want: "kubelet booted shutdown ready"},
	{name: "exit 1 on a stop", unit: "kubelet", log: registered + "90 systemd Stopping kubelet.service - Kubelet...\n90 systemd " + exit1, want: "kubelet booted shutdown ready"},
	{name: "killed while it hangs", unit: "kubelet", log: kubeletUp + at(unregistered+`"odd"`, 2, 9) + "10 systemd " + sigkill + "10 systemd kubelet.service: Failed with result 'signal'.",
		want: "kubelet failed killed:status=9/KILL 2×unknown:odd"},
	{name: "killed in a shell", unit: "kubelet", log: registered + "90 systemd kubelet.service: Main process exited, code=exited, status=137/n/a", want: "kubelet booted crash ready killed:status=137/n/a"},
	{name: "a helper's exit", unit: "kubelet", log: registered + "90 systemd kubelet.service: Control process exited, code=exited, status=1/FAILURE", want: "kubelet booted ready"},
	{name: "another unit's exit", unit: "kubelet", log: registered + "90 systemd a" + exit1, want: "kubelet booted ready"},
	{name: "a unit that runs hyperkube", unit: "hyperkube", log: registered + "90 systemd " + sigkill, want: "kubelet booted crash ready killed:status=9/KILL"},
	{name: "a unit that runs something else", unit: "hyperkube", log: leading + "90 systemd " + sigkill, want: "kube-scheduler booted ready; kubelet unknown crash killed:status=9/KILL"},
	{name: "a unit beside a process of several", unit: "k3s", log: leading + registered + "90 systemd " + sigkill,
		want: "kube-scheduler booted ready; kubelet booted ready; kubelet unknown crash killed:status=9/KILL"},
	{name: "a unit of another host", unit: "hyperkube", log: registered + "| Mar 04 05:01:30 n2 systemd[1]: " + sigkill, want: "kubelet booted ready; kubelet unknown crash killed:status=9/KILL"},
	{name: "any program's unit", unit: "agent", log: "0 hello\n90 systemd " + strings.Replace(sigkill, "kubelet", "agent", 1), want: "agent unknown crash killed:status=9/KILL"},
	{name: "a script's unit", unit: "backup", log: "0 | tar failed\n0 systemd " + strings.Replace(exit1, "kubelet", "backup", 1)},

	// Distributions.
	{name: "k3s boots", unit: "k3s", log: k3sStarts + restarted + "9 " + logrus("info", "k3s is up and running"), want: "k3s booted ready; kube-apiserver booted ready"},
	{name: "k3s hangs", unit: "k3s", log: k3sStarts + "1 Serving securely on :8443", want: "k3s unknown"},
	{name: "k3s repeats an error", unit: "k3s", log: k3sStarts + at("E a.go odd", 1, 5, 9), want: "k3s incomplete 3×unknown:odd"},
	{name: "k3s repeats an error much later", unit: "k3s", log: k3sStarts + at("E a.go odd", 101, 105, 109), want: "k3s unknown"},
	{name: "k3s logs an error twice", unit: "k3s", log: k3sStarts + at("E a.go odd", 1, 9), want: "k3s unknown"},
	{name: "another program repeats an error", log: "0 Version: v1.2.3\n" + at("E a.go odd", 1, 5, 9), want: "unknown unknown"},
	{name: "k3s stops itself", unit: "k3s", log: k3sStarts + "9 " + logrus("error", `Shutdown request received: "odd"`) + "10 systemd k3s.service: Deactivated successfully.",
		want: "k3s failed unknown:odd"},
	{name: "another program is asked to stop", log: "0 Version: v1.2.3\n9 E Shutdown request received: SIGTERM", want: "unknown unknown"},
	{name: "another program is asked through logrus", log: "0 Version: v1.2.3\n" + logrus("info", "Shutdown request received: SIGTERM"), want: "unknown unknown"},
	{name: "k3s fails", unit: "k3s", log: k3sStarts + restarted + "9 " + logrus("fatal", "odd"), want: "k3s failed unknown:odd; kube-apiserver booted ready"},
	{name: "its kubelet fails", unit: "k3s", log: k3sStarts + kubeletUp + "9 " + logrus("error", "kubelet exited: odd") + "9 systemd " + strings.Replace(exit1, "kubelet", "k3s", 1),
		want: "k3s unknown; kubelet failed unknown:odd"},
	{name: "its server panics", unit: "k3s", log: k3sStarts + served + "9 " + logrus("fatal", `apiserver panic: F0304 05:00:09.000000 1 hooks.go:1] PostStartHook "a" failed: odd`),
		want: "k3s unknown; kube-apiserver failed post-start-hook:odd"},
	{name: "k3s is stopped", unit: "k3s", log: restarted + "9 " + logrus("fatal", "apiserver exited: <nil>"), want: "kube-apiserver booted shutdown ready"},
	{name: "a hook fails beside a kubelet", log: served + kubeletUp + `9 F PostStartHook "a" failed: odd`, want: "kube-apiserver failed post-start-hook:odd; kubelet incomplete"},
	{name: "a kubelet fails beside a server", log: served + kubeletUp + "9 F odd", want: "kube-apiserver incomplete; kubelet failed unknown:odd"},
	{name: "rke2 is killed", unit: "rke2", log: strings.ReplaceAll(k3sStarts, "k3s", "rke2") + "9 systemd " + strings.Replace(sigkill, "kubelet", "rke2-server", 1), want: "rke2 failed killed:status=9/KILL"},
}

// manyErrors returns one error from each of more source files than a run counts.
func manyErrors(second float64) string {
	var b strings.Builder
	for i := range 40 {
		b.WriteString(at(fmt.Sprintf("E f%d.go odd", i), second))
	}
	return b.String()
}

// children returns the fatal records of n short-lived processes.
func children(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "pid %d\n%d F main.go child\n", 200+i, 10+3*i)
	}
	return b.String()
}

func TestRules(t *testing.T) { checkRules(t, rules) }

func checkRules(t *testing.T, rules []rule) {
	t.Helper()
	for _, tt := range rules {
		t.Run(tt.name, func(t *testing.T) {
			log := journal(tt.unit, tt.log)
			if got := strings.Join(verdicts(read(t, log)), "; "); got != tt.want {
				t.Errorf("got  %s\nwant %s\n%s", got, tt.want, log)
			}
		})
	}
}
