package phases

// A marker is a message that says something about a run. It is matched by text, as files, lines and severities move.
type marker struct {
	prefix   string // of the decoded message
	whole    bool   // the prefix is all of it
	contains string
	// component is the only one that logs it. identify finds that from the record instead; if it fails,
	// the record is some other program's.
	component Component
	identify  func(*sighting) (Component, bool)
	role      role
	reaches   milestone
	effect    func(*life, *sighting)

	bit uint64 // in life.seen, for the markers that a run logs once
}

// A role is what a marker proves about which run it belongs to.
type role uint16

const (
	opens    role = 1 << iota // a process is starting
	once                      // a second one is of another run
	early                     // it comes before serving, so it belongs to a run that has just logged its version
	follows                   // other programs log it too: it counts only for a run that is known
	lifelong                  // it recurs, and says nothing of a boot
	fatal                     // the process ends
	exits                     // a fatal one that main prints: the error that the command returned
	hearsay                   // a fatal one of foreign text, which may have been a line of some record's message
	managing                  // either controller manager logs it
)

// A milestone is a point of a boot that ends a phase.
type milestone uint8

const (
	noMilestone milestone = iota
	versioned
	chained
	installing
	serving
	synced
	campaigning
	runtimeUp
	started
	ready
	milestones
)

type phaseRow struct {
	name string
	end  milestone
}

var phaseTable = map[Component][]phaseRow{
	APIServer: {
		{"options", versioned}, {"config", chained}, {"storage", installing},
		{"apis", serving}, {"caches", synced}, {"bootstrap", ready},
	},
	ControllerManager:      {{"options", versioned}, {"config", serving}, {"election", ready}},
	CloudControllerManager: {{"options", versioned}, {"config", serving}, {"election", ready}},
	Scheduler:              {{"options", versioned}, {"config", serving}, {"caches", campaigning}, {"election", ready}},
	Kubelet:                {{"options", versioned}, {"config", runtimeUp}, {"start", started}, {"register", ready}},
	KubeProxy:              {{"config", started}, {"caches", ready}},
	"":                     {{"options", versioned}, {"config", serving}},
}

// markers hold for all releases unless noted. The first row that matches counts.
var markers = []marker{
	// Any component.
	{prefix: "FLAG: --", role: opens},
	{prefix: "Generated self-signed cert", role: opens | once},
	{prefix: "Version: v", role: opens | once, reaches: versioned, effect: noteVersion},
	{prefix: "Serving securely on ", identify: byPort, role: once, reaches: serving, effect: notePort},
	{prefix: "Caches are synced for service config", component: KubeProxy, role: follows, effect: noteReady}, // to 1.32
	{prefix: cacheWait, role: follows, effect: noteCacheWait},
	{prefix: cacheSynced, role: follows, effect: noteCacheSynced},
	{prefix: "Stopped listening on ", identify: byPort, role: follows, effect: noteShutdown},
	{prefix: "[graceful-termination] shutdown event", role: follows, effect: noteShutdown}, // from 1.22, at -v=1
	{prefix: "command failed", whole: true, identify: byError, role: fatal | exits},        // from 1.23

	// kube-apiserver.
	{prefix: "Starting API Server", component: APIServer, role: opens | once}, // microk8s
	{prefix: "No CIDR for service cluster IPs", component: APIServer, role: opens | once},
	{prefix: "external host was not specified", component: APIServer, role: opens | once},
	{prefix: "Loaded ", contains: " validating admission controller(s)", identify: byPlugins, role: early, reaches: chained},
	{prefix: "Using reconciler: ", component: APIServer, role: early | once},
	{prefix: "[core] ", contains: "createTransport failed", component: APIServer, role: follows, effect: noteDial},  // from 1.22
	{prefix: "grpc: addrConn.", contains: "ransport failed", component: APIServer, role: follows, effect: noteDial}, // to 1.21
	{prefix: "Skipping API ", component: APIServer, role: follows, effect: noteAPI},
	{prefix: "API group ", contains: "is not enabled", component: APIServer, role: follows, effect: noteAPI}, // from 1.25
	{prefix: "Adding GroupVersion ", component: APIServer, role: follows, effect: noteGroup},                 // from 1.27
	{prefix: "created PriorityClass system-", component: APIServer, effect: noteFirstBoot},
	{prefix: "all system priority classes are created", component: APIServer, role: once, effect: notePriorityClasses},
	{prefix: "Resetting endpoints for master service", component: APIServer, role: lifelong, effect: noteEndpoints},
	{prefix: "allocated clusterIPs", component: APIServer, role: lifelong, effect: noteService}, // from 1.23
	{prefix: "quota admission added evaluator for: ", component: APIServer, role: lifelong, effect: noteResource},
	{prefix: "Shutting down kubernetes service endpoint reconciler", component: APIServer, role: lifelong, effect: noteShutdown},
	{prefix: "Failed calling webhook, ", component: APIServer, role: follows, effect: noteRequest},
	{prefix: "rejected by webhook ", component: APIServer, role: follows, effect: noteRequest},
	{prefix: "Error creating leases: ", component: APIServer, role: fatal | early},               // from 1.26
	{prefix: "Unable to create storage backend", component: APIServer, role: fatal | early},      // to 1.15
	{prefix: "Unable to perform initial IP allocation check", component: APIServer, role: fatal}, // to 1.27
	{prefix: "Unable to perform initial service nodePort check", component: APIServer, role: fatal},
	{prefix: `PostStartHook "`, contains: " failed: ", component: APIServer, role: fatal},

	// Leader election; capitalised and structured from 1.35.
	{prefix: "attempting to acquire leader lease", identify: byLease, role: once, reaches: campaigning, effect: noteCampaign},
	{prefix: "Attempting to acquire leader lease", identify: byLease, role: once, reaches: campaigning, effect: noteCampaign},
	{prefix: "successfully acquired lease", identify: byLease, effect: noteAcquired},
	{prefix: "Successfully acquired lease", identify: byLease, effect: noteAcquired},
	{prefix: "error retrieving resource lock", identify: byLease, role: lifelong, effect: noteLeaseError},
	{prefix: "Error retrieving lease lock", identify: byLease, role: lifelong, effect: noteLeaseError},
	{prefix: "failed to renew lease", identify: byLease, role: lifelong, effect: noteLeaseLost},
	{prefix: "Failed to renew lease", identify: byLease, role: lifelong, effect: noteLeaseLost},
	{prefix: "leaderelection lost", role: fatal},
	{prefix: "Leaderelection lost", role: fatal}, // the scheduler, from 1.23

	// kube-controller-manager. The cloud controller manager logs the same, so only its port or lease tells them apart.
	{prefix: "Starting", whole: true, identify: byManagerFile, role: opens | once, reaches: versioned, effect: noteVersion}, // from 1.27
	{prefix: `Started "`, role: follows | managing, effect: noteReady},                                                      // to 1.26
	{prefix: "Started controller", role: follows | managing, effect: noteReady},                                             // to 1.34
	{prefix: "Controller starting...", role: follows | managing, effect: noteReady},                                         // in 1.36, at -v=1
	{prefix: "error starting controllers", role: fatal},
	{prefix: "Error starting controllers", role: fatal}, // from 1.27
	{prefix: "error building controller context", role: fatal},
	{prefix: "Error building controller", role: fatal}, // from 1.27

	// kube-scheduler.
	{prefix: "Starting Kubernetes Scheduler", component: Scheduler, role: opens | once, reaches: versioned, effect: noteVersion},
	// Stopped before its caches synced; it goes on to stand for election all the same.
	{prefix: "waiting for handlers to sync", whole: true, component: Scheduler, role: follows, effect: noteShutdown},        // in 1.31
	{prefix: "handlers are not fully synchronized", whole: true, component: Scheduler, role: follows, effect: noteShutdown}, // in 1.34
	{prefix: "Requested to terminate", component: Scheduler, role: lifelong, effect: noteShutdown},                          // from 1.22

	// kubelet.
	{prefix: "Kubelet version", component: Kubelet, role: opens | once, reaches: versioned, effect: noteVersion}, // from 1.21
	{prefix: "Client rotation is on", component: Kubelet, role: early},
	{prefix: "Adding static pod path", component: Kubelet, role: early | once},
	{prefix: "Adding pod path", component: Kubelet, role: early | once}, // to 1.20
	{prefix: "Container runtime ", contains: " initialized", component: Kubelet, role: early, reaches: runtimeUp},
	{prefix: "Started kubelet", component: Kubelet, role: once, reaches: started},
	{prefix: "Starting to listen", component: Kubelet, role: follows, reaches: serving},
	{prefix: "Starting kubelet main sync loop", component: Kubelet, role: once, effect: noteBooted},
	{prefix: "Successfully registered node", component: Kubelet, effect: noteReady},
	{prefix: "failed to run Kubelet", component: Kubelet, role: fatal | early}, // to 1.20
	{prefix: "Failed to run kubelet", component: Kubelet, role: fatal | early},
	{prefix: "failed to load Kubelet config file", component: Kubelet, role: fatal | early}, // to 1.20
	{prefix: "Failed to load kubelet config file", component: Kubelet, role: fatal | early},
	{prefix: "Failed to parse kubelet flag", component: Kubelet, role: fatal | early},
	{prefix: "Failed to start ContainerManager", component: Kubelet, role: fatal},

	// kube-proxy, whose version is not its first record.
	{prefix: "Successfully retrieved node IP", component: KubeProxy, role: opens | once},
	{prefix: "Successfully retrieved NodeIPs", component: KubeProxy, role: opens | once}, // from 1.34
	{prefix: "Using ", contains: " Proxier", component: KubeProxy, role: opens | once},
	{prefix: "Version info", whole: true, identify: byProxyVersion, role: opens | once, effect: noteVersion}, // from 1.23
	{prefix: "Starting service config controller", component: KubeProxy, role: early | once, reaches: started},
	{prefix: "failed complete: ", component: KubeProxy, role: fatal | early}, // to 1.22
}

// These are known by something other than the start of their message.
var (
	probeMarker = marker{role: follows, effect: noteProbe}
	etcdMarker  = marker{component: APIServer, role: follows, effect: func(l *life, s *sighting) { l.trouble = s.evidence() }}
	fatalMarker = marker{role: fatal}
)

const (
	cacheWait   = "Waiting for caches to sync"
	cacheSynced = "Caches are synced"
	probeFailed = " check failed: "
)
