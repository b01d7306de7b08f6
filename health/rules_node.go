package health

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/proxyrules"
)

const (
	pastThreshold  = "past an eviction threshold"
	markedNotReady = "marked NotReady"
)

// nodeRules are for the kubelet and kube-proxy, and for what the controller manager says of a node.
// The kubelet's records are structured from 1.21.
var nodeRules = []rule{
	{
		kind: NetworkNotReady, reason: "the network plugin is not ready",
		says: list("runtime network not ready", "network is not ready", "NetworkPluginNotReady", "Unable to update cni config"),
	},
	{
		kind: NodeNotFound, subject: missingNode, needsSubject: true, reason: "not found",
		says: list(
			"Error getting node", "error getting node", "failed to get node info", "Error getting the current node from lister",
			"ailed to get node when trying to set owner ref", "when trying to set owner ref to the node lease", "Failed to initialize CSINode",
			"Failed to retrieve node info", "Unable to get node",
		),
	},
	// k3s and rke2 log this as info, every second.
	{kind: NodeNotFound, says: list("Waiting for control-plane node "), info: true, subject: missingNode, needsSubject: true, reason: "not found"},
	// Up to 1.20 the whole message is: node "a" not found
	{kind: NodeNotFound, says: list(`" not found`), subject: onlyMissingNode, needsSubject: true, reason: "not found"},

	// The controller manager logs the first with -v=2, every 5 s for each condition of a silent node. The second, also with
	// -v=2, and the third, an event that older releases log by default, come once for each change.
	{
		kind: NodeNotReady, says: list("hasn't been updated"), with: list("NodeCondition{Type:Ready,"), info: true,
		subject: lostNode, took: silence, reason: "its kubelet sent no heartbeat", tally: uncounted,
	},
	{kind: NodeNotReady, says: list("Recording status change"), with: list("NodeNotReady"), info: true, subject: lostNode, reason: markedNotReady},
	{kind: NodeNotReady, says: list("status is now: NodeNotReady"), info: true, subject: lostNode, reason: markedNotReady, tally: 1},

	{
		kind: RuntimeUnhealthy, info: true, unless: list("has yet to be successful"), took: durationAfter("last seen active "),
		says: list("PLEG is not healthy", "container runtime is down", "Container runtime not ready", "Container runtime sanity check failed"),
	},
	{
		kind: RuntimeUnhealthy, with: list("code = Unavailable", "code = DeadlineExceeded"),
		says: list("Status from runtime service failed", "Version from runtime service failed", "ListPodSandbox", "ListContainers", "GenericPLEG: Unable to retrieve pods"),
	},

	// The kubelet logs the first every 10 s while it is past a threshold, and the second if removing images was not enough.
	{kind: NodePressure, says: list("viction manager: attempting to reclaim"), info: true, subject: scarceResource, reason: pastThreshold},
	{
		kind: NodePressure, says: list("viction manager: must evict pod(s) to reclaim"), info: true, subject: scarceResource,
		reason: pastThreshold, tally: 1,
	},
	{
		kind: NodePressure, says: list("eviction thresholds have been met, but no pods are active to evict"), reason: pastThreshold,
		tally: uncounted,
	},
	{
		kind: NodePressure, says: list("Failed to admit pod"), with: list("DiskPressure", "MemoryPressure", "PIDPressure"), info: true,
		reason: pastThreshold, tally: uncounted,
	},

	{
		kind: CrashLoopBackOff, says: list("with CrashLoopBackOff"), subject: pod, part: restartedContainer, took: loopSoFar,
		reason: "back-off restarting failed container",
	},
	{
		kind: ContainerStartFailed, subject: pod, with: list("syncing pod"),
		says: list("with CreateContainerConfigError", "with CreateContainerError", "with RunContainerError"),
	},
	// The kubelet logs that just before too, with a dump of the whole container.
	{
		kind: ContainerStartFailed, subject: startedPod, needsSubject: true, tally: uncounted,
		says: list("CreateContainerConfigError: ", "CreateContainerError: ", "RunContainerError: "),
	},
	{kind: ImagePullFailed, says: list("with ImagePullBackOff", "with ErrImagePull", "with InvalidImageName", "with ErrImageNeverPull"), subject: image},
	{kind: ImagePullFailed, says: list("PullImage", "Failed to pull image", "start failed: ErrImagePull", "ErrImagePull: "), with: list("failed", "Failed"), subject: image, tally: 1},
	// The kubelet logs each attempt up to four times, the first time with no pod.
	{kind: SandboxFailed, says: list("with CreatePodSandboxError", "with KillPodSandboxError"), subject: pod},
	{kind: SandboxFailed, says: list("Failed to create sandbox for pod", "CreatePodSandbox for pod", "createPodSandbox for pod"), subject: pod, tally: uncounted},
	{kind: SandboxFailed, says: list("RunPodSandbox from runtime service failed", "StopPodSandbox from runtime service failed", "Failed to stop sandbox"), tally: uncounted},
	{
		kind: MountFailed, subject: podName,
		says: list("MountVolume.SetUp failed", "MountVolume.MountDevice failed", "MountVolume.WaitForAttach failed", "MountVolume.NewMounter initialization failed", "AttachVolume.Attach failed"),
	},
	// The volume's plugin says why, just before. Only that of a projected volume names the pod.
	{
		kind: MountFailed, subject: podName, tally: uncounted,
		says: list("Error preparing data for projected volume", "Couldn't get secret ", "Couldn't get configMap "),
	},
	{kind: MountFailed, says: list("Unable to attach or mount volumes", "Unable to mount volumes", "unmounted volumes=["), subject: podName, tally: 1},

	// The first two rows tell the stream which family a sync was for, so that the others can name it.
	{says: proxyErrors, note: (*stream).noteProxyFailure},
	{says: list("Sync failed"), with: proxyRetries, info: true, note: (*stream).noteProxyFailure},
	{kind: ProxySyncFailed, says: proxyErrors, subject: dispensableFamily},
	{kind: ProxySyncFailed, says: list("Sync failed"), with: proxyRetries, info: true, subject: dispensableFamily, tally: 1},
	{says: list("kube-proxy running in ", "kube-proxy node IP is "), info: true, note: (*stream).noteProxyMode},

	{kind: LogUnavailable, says: list("Request log error: "), subject: wordAfter("(get pods ")},

	// minikube quotes all of kubeadm's output before it tries again.
	{says: list("initialization failed, will try again"), note: (*stream).noteRetry},
	{kind: SetupFailed, says: list("error execution phase "), when: (*stream).isFinalAttempt, subject: wordAfter("execution phase ")},
	{says: list("[preflight] "), note: (*stream).notePreflight},
	// kubeadm lists each check that has failed on a line of its own: "[ERROR Port-6443]: Port 6443 is in use".
	{kind: PreflightFailed, says: list("[ERROR "), with: list("]: "), when: (*stream).isInPreflight, subject: failedCheck, needsSubject: true},
	// That error goes to standard error, so this line is all that a log of kubeadm's standard output has.
	{kind: SetupFailed, says: list("Unfortunately, an error has occurred"), when: (*stream).isFinalAttempt},
	// Old releases of kubeadm upgrade have no phases.
	{kind: SetupFailed, says: list("couldn't upgrade control plane. kubeadm has tried"), reason: "the upgrade was rolled back"},
	{says: list("error execution phase "), note: (*stream).noteAttemptOver},
	// minikube prints "X Exiting due to GUEST_START: ...", or a cross in place of the X if the terminal can show one.
	{kind: SetupFailed, says: list(" Exiting due to "), with: list("X Exiting", "❌"), subject: wordAfter("Exiting due to ")},
}

// failedCheck returns "Port-6443" for "[ERROR Port-6443]: Port 6443 is in use".
func failedCheck(_ *stream, text string) string {
	item, isItem := strings.CutPrefix(text, "[ERROR ")
	check, _, _ := strings.Cut(item, "]: ")
	if !isItem || strings.Contains(check, " ") {
		return ""
	}
	return limit(check)
}

var (
	proxyErrors = list(
		"Failed to execute iptables-restore", "Failed to execute ip6tables-restore", "Failed to ensure chain", "Failed to ensure that",
		"nftables sync failed", "Failed to sync endpoint for service", "Failed to add IPVS service", "Failed to make sure ip set",
	)
	proxyRetries = list("retryingTime", "retrying in")
)

// dispensableFamily returns "IPv6" if kube-proxy's latest failed sync was about rules that the cluster may well do without,
// and else "".
func dispensableFamily(s *stream, _ string) string {
	if s.proxyFamilies.FailureIsDispensable() {
		return proxyrules.IPv6
	}
	return ""
}

// lostNode returns the node in any of these:
//
//	"Node hasn't been updated" node="a" duration="45.1s" nodeConditionType="Ready" ...
//	node a hasn't been updated for 45.1s. Last Ready is: ...
//	Recording status change NodeNotReady event message for node a
//	"Event occurred" object="a" ... message="Node a status is now: NodeNotReady"
func lostNode(_ *stream, text string) string {
	if before, _, isEvent := strings.Cut(text, " status is now: "); isEvent {
		return limit(before[strings.LastIndexByte(before, ' ')+1:])
	}
	// In a JSON log the node is an object: "node":{"name":"a"}
	return cmp.Or(value(after(text, `"node":{`), "name"), value(text, "node"), word(text, "node "))
}

// silence returns for how long the first two of those records say that the node has not been heard from.
func silence(text string) time.Duration {
	return duration(cmp.Or(value(text, "duration"), word(text, "been updated for ")))
}

// scarceResource returns the resource in either of these:
//
//	"Eviction manager: attempting to reclaim" resourceName="memory"
//	eviction manager: attempting to reclaim memory
func scarceResource(_ *stream, text string) string {
	return cmp.Or(value(text, "resourceName"), word(text, "to reclaim "))
}

// startedPod returns the pod in "container &Container{...} start failed in pod web_shop(1f): ..." as shop/web.
func startedPod(_ *stream, text string) string {
	name, namespace, _ := strings.Cut(word(text, "start failed in pod "), "_")
	return joinPath(namespace, name)
}

// missingNode returns the name in `node "a" not found` or `nodes "a" not found`, or "".
func missingNode(_ *stream, text string) string {
	before, _, found := strings.Cut(text, `" not found`)
	before = strings.TrimRight(before, `\`)
	quote := strings.LastIndexByte(before, '"')
	if !found || quote < 0 {
		return ""
	}
	noun := strings.TrimRight(before[:quote], `\ s`)
	if !strings.HasSuffix(noun, "node") {
		return ""
	}
	return limit(before[quote+1:])
}

func onlyMissingNode(s *stream, text string) string {
	if !strings.HasPrefix(text, `node "`) {
		return ""
	}
	return missingNode(s, text)
}

// pod returns the pod that a record of the kubelet is about, as NAMESPACE/NAME or else by its name alone:
//
//	"Error syncing pod, skipping" err="..." pod="shop/web"
//	{"msg":"Error syncing pod, skipping","pod":{"name":"web","namespace":"shop"}}
//	Error syncing pod 1f ("web_shop(1f)"), skipping: ...
//	MountVolume.SetUp failed for volume "tls" (UniqueName: "...") pod "web" (UID: "1f") : ...
func pod(_ *stream, text string) string {
	if object := after(text, `"pod":{`); object != "" {
		return joinPath(value(object, "namespace"), value(object, "name"))
	}
	if name := cmp.Or(word(text, ` pod="`), word(text, `"pod":"`)); name != "" {
		return name
	}
	old := cmp.Or(word(after(text, "syncing pod "), " ("), word(text, "for pod "), word(text, ") pod "))
	if old == "failed" {
		return "" // "CreatePodSandbox for pod failed" has lost the end of its line, and with that its pod.
	}
	name, namespace, _ := strings.Cut(old, "_")
	return joinPath(namespace, name)
}

func podName(s *stream, text string) string {
	name := pod(s, text)
	return name[strings.LastIndexByte(name, '/')+1:]
}

// restartedContainer returns the name in "back-off 5m0s restarting failed container=agent pod=...".
func restartedContainer(text string) string { return word(text, "failed container=") }

// longestBackoff is the most that the kubelet waits before it restarts a container.
const longestBackoff = 5 * time.Minute

// loopSoFar returns how long a crash loop has lasted at least, or zero. The kubelet doubles its wait from 10 s, so the
// waits before "back-off 5m0s" add up to more than those five minutes.
func loopSoFar(text string) time.Duration {
	if strings.Contains(text, "ack-off 5m0s restarting") {
		return longestBackoff
	}
	return 0
}

// image returns the image that could not be pulled or, if the record names none, its pod.
func image(s *stream, text string) string {
	return cmp.Or(
		value(text, "image"), word(text, "pulling image "), word(text, "unpack image "), word(text, "pull image "),
		pod(s, text), startedPod(s, text))
}
