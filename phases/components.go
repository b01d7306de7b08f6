package phases

// The components.
const (
	APIServer              Component = "kube-apiserver"
	ControllerManager      Component = "kube-controller-manager"
	CloudControllerManager Component = "cloud-controller-manager"
	Scheduler              Component = "kube-scheduler"
	Kubelet                Component = "kubelet"
	KubeProxy              Component = "kube-proxy"
	EtcdServer             Component = "etcd"
)

// A componentRow is all that is known of one component. Only name, phases and markers are required.
type componentRow struct {
	// name is also the name of its binary, by which a stream may call it.
	name Component
	// port is a port in "Serving securely on" that no other program uses.
	port string
	// usualPort is one that others use too, so it only suggests the component.
	usualPort string
	// ownServer says that it never logs "Serving securely on".
	ownServer bool
	// lease is the name of the lease that its replicas compete for.
	lease string
	// sourceDirs are directories of its source that no other program logs from.
	sourceDirs []string
	// ownErrors are the starts of errors in "command failed" that only this component returns.
	ownErrors []string
	// validatesFirst says that it contacts nothing before it logs its version, so an earlier error is about its flags.
	validatesFirst bool
	// runsControllers says that the markers with the role managing are its own.
	runsControllers bool
	// needsInformers says that it cannot do its job while a built-in kind cannot be listed.
	needsInformers bool
	// checksItself says that the marker which confirms its readiness follows its own health check.
	checksItself bool
	// retriesSlowly says that it does its job at once when it is ready, and after a failure waits long to try again. One
	// error that blocks it then is all that a short log can show.
	retriesSlowly bool
	// drainsSlowly says that its orderly stop waits up to a minute for its clients, which is more than many units allow.
	// A kill at that timeout is then no crash.
	drainsSlowly bool
	// bootCaches are the starts of the names of the caches whose sync ends its boot. The first is always there.
	bootCaches []string
	// phases are in order. The boot ends at the marker whose effect makes the run ready, as noteReady does.
	phases []phaseRow
	// markers are the messages that only this component logs. They hold for all releases unless noted.
	markers []marker
}

// A phaseRow names the time up to a milestone.
type phaseRow struct {
	name string
	end  milestone
	// after is a milestone without which the phase did not happen.
	after milestone
}

var (
	optionsPhase  = phaseRow{name: PhaseOptions, end: versioned}
	servingPhase  = phaseRow{name: PhaseConfig, end: serving}
	electionPhase = phaseRow{name: PhaseElection, end: leading, after: campaigning}
)

// otherProgram stands in for the row of a program that is no known component.
var otherProgram = componentRow{needsInformers: true, phases: []phaseRow{
	optionsPhase, servingPhase, {name: PhaseStart, end: campaigning, after: campaigning}, electionPhase,
	{name: PhaseCaches, end: ready, after: watching},
}}

var components = []componentRow{
	{
		name: APIServer, usualPort: "6443", validatesFirst: true, needsInformers: true, checksItself: true, drainsSlowly: true,
		phases: []phaseRow{
			optionsPhase, {name: PhaseConfig, end: chained}, {name: PhaseStorage, end: installing},
			{name: PhaseAPIs, end: serving}, {name: PhaseCaches, end: synced}, {name: PhaseBootstrap, end: ready},
		},
		markers: []marker{
			{prefix: "Starting API Server", role: opens | once}, // microk8s
			{prefix: "No CIDR for service cluster IPs", role: opens | once},
			{prefix: "external host was not specified", role: opens | once},
			{prefix: "Using reconciler: ", role: early | once},
			{prefix: "[core] ", contains: "createTransport failed", identify: byPeer, role: follows, class: Etcd, effect: noteDial},  // from 1.22
			{prefix: "grpc: addrConn.", contains: "ransport failed", identify: byPeer, role: follows, class: Etcd, effect: noteDial}, // to 1.21
			{prefix: "Skipping API ", role: follows, effect: noteAPI},
			{prefix: "API group ", contains: "is not enabled", role: follows, effect: noteAPI}, // from 1.25
			{prefix: "Adding GroupVersion ", role: follows, effect: noteGroup},                 // from 1.27
			{prefix: "created PriorityClass system-", effect: noteFirstBoot},
			{prefix: "all system priority classes are created", role: once, effect: notePriorityClasses},
			{prefix: "Resetting endpoints for master service", role: lifelong, effect: noteEndpoints},
			{prefix: "allocated clusterIPs", role: lifelong, effect: noteService}, // from 1.23
			{prefix: "Shutting down kubernetes service endpoint reconciler", role: lifelong, effect: noteShutdown},
			{prefix: "Failed calling webhook, ", role: follows, effect: noteRequest},
			{prefix: "rejected by webhook ", role: follows, effect: noteRequest},
			{prefix: "Error creating leases: ", role: fatal | early},               // from 1.26
			{prefix: "Unable to create storage backend", role: fatal | early},      // to 1.15
			{prefix: "Unable to perform initial IP allocation check", role: fatal}, // to 1.27
			{prefix: "Unable to perform initial service nodePort check", role: fatal},
			{prefix: "apiserver exited: ", role: fatal}, // k3s
			{prefix: "apiserver panic: ", role: fatal, class: Panic},
		},
	},
	{
		// The two controller managers log the same messages, so as a rule only a port or a lease tells them apart.
		name: ControllerManager, port: "10257", lease: "kube-controller-manager", runsControllers: true, needsInformers: true,
		phases: []phaseRow{optionsPhase, servingPhase, electionPhase},
		markers: []marker{
			// Each of these is an error record, which an exit follows.
			{prefix: "Could not create ", contains: " recycler pod from file", role: fatal | bootStep, class: BadFlags},
			{prefix: "Unable to get any supported resources from server", role: fatal | bootStep},
			{prefix: "controller-manager exited: ", role: fatal}, // k3s
		},
	},
	{
		name: CloudControllerManager, port: "10258", lease: "cloud-controller-manager", runsControllers: true, needsInformers: true,
		phases: []phaseRow{optionsPhase, servingPhase, electionPhase},
		markers: []marker{
			{prefix: `Started "cloud-node"`, effect: noteReady},
			{prefix: `Started "cloud-node-controller"`, effect: noteReady}, // from 1.28
			{prefix: "cloud-controller-manager exited: ", role: fatal},     // k3s
		},
	},
	{
		name: Scheduler, port: "10259", lease: "kube-scheduler", needsInformers: true,
		ownErrors: []string{"initializing profiles: ", `no kind "KubeSchedulerConfiguration"`},
		phases:    []phaseRow{optionsPhase, servingPhase, {name: PhaseCaches, end: campaigning}, electionPhase},
		markers: []marker{
			{prefix: "Starting Kubernetes Scheduler", role: opens | once, reaches: versioned, effect: noteVersion},
			// A scheduler that is stopped before its caches sync goes on to stand for election all the same.
			{prefix: "waiting for handlers to sync", whole: true, role: follows, effect: noteShutdown},        // in 1.31
			{prefix: "handlers are not fully synchronized", whole: true, role: follows, effect: noteShutdown}, // in 1.34
			{prefix: "scheduler exited: ", role: fatal},                                                       // k3s
			{prefix: "Requested to terminate", role: lifelong, effect: noteShutdown},                          // from 1.22
		},
	},
	{
		name: Kubelet, ownServer: true,
		ownErrors: []string{
			"failed to run Kubelet", "failed to load kubelet config file", "failed to parse kubelet flag", "failed to validate kubelet",
			"failed to construct kubelet", "failed to merge kubelet", "failed to set feature gates from initial flags-based config",
		},
		phases: []phaseRow{
			optionsPhase, {name: PhaseConfig, end: runtimeUp}, {name: PhaseStart, end: started}, {name: PhaseRegister, end: ready},
		},
		markers: []marker{
			{prefix: "Kubelet version", role: opens | once, reaches: versioned, effect: noteVersion}, // from 1.21
			{prefix: "Client rotation is on", role: early},
			{prefix: "Adding static pod path", role: early | once},
			{prefix: "Adding pod path", role: early | once}, // to 1.20
			{prefix: "Container runtime ", contains: " initialized", role: early, reaches: runtimeUp},
			{prefix: "Started kubelet", role: once, reaches: started},
			{prefix: "Starting to listen", role: follows, reaches: serving},
			{prefix: "Starting kubelet main sync loop", role: once, effect: noteSyncLoop},
			{prefix: "Standalone mode, no API client", role: early, effect: noteStandalone},
			{prefix: "standalone mode, no API client", role: early, effect: noteStandalone}, // to 1.20
			{prefix: "Attempting to register node", reaches: registering},
			{prefix: "Unable to register node", role: lifelong | blocks},
			{prefix: "Successfully registered node", effect: noteReady},
			{prefix: "failed to run Kubelet", role: fatal | early}, // to 1.20
			{prefix: "Failed to run kubelet", role: fatal | early},
			{prefix: "failed to load Kubelet config file", role: fatal | early}, // to 1.20
			{prefix: "Failed to load kubelet config file", role: fatal | early},
			{prefix: "Failed to parse kubelet flag", role: fatal | early},
			// Each of these is an error record, which os.Exit(1) follows.
			{prefix: "Failed to validate kubelet", role: fatal | early, class: BadFlags}, // 1.21 to 1.23
			{prefix: "Failed to construct kubelet dependencies", role: fatal | early},
			{prefix: "Failed to start ContainerManager", role: fatal | bootStep, class: Host},
			{prefix: "Failed to start cAdvisor", role: fatal | bootStep, class: Host},
			{prefix: "Failed to initialize internal modules", role: fatal | bootStep},
			{prefix: "Kubelet failed to get node info", role: fatal | bootStep},
			{prefix: "Failed to listen and serve", whole: true, file: "server.go", role: fatal | bootStep},
			{prefix: "Failed to create listener for podResources endpoint", role: fatal | bootStep},
			{prefix: "Failed to register CRI auth plugins", role: fatal | bootStep, class: BadFlags},
			{prefix: "Failed to create a new kubelet configuration", role: fatal | early},
			{prefix: "No valid client certificate is found", contains: "exiting", role: fatal, class: Certificates},
			{prefix: "The currently active client certificate", contains: "exiting", role: fatal, class: Certificates},
			{prefix: "kubelet exited: ", role: fatal}, // k3s
		},
	},
	{
		name: KubeProxy, ownServer: true, retriesSlowly: true, bootCaches: []string{"service config", "endpoint"},
		ownErrors: []string{"failed complete: ", "failed validate: ", "kube-proxy configuration is incorrect"},
		phases:    []phaseRow{{name: PhaseConfig, end: started}, {name: PhaseCaches, end: ready}},
		markers: []marker{
			// Its version is not its first record, and it can wait long for its Node before that.
			{prefix: "Using iptables proxy", whole: true, role: opens | once},
			{prefix: "Waiting for caches to sync", identify: byNodeCache, role: opens | once, effect: noteCacheWait}, // in 1.34
			{prefix: "Failed to retrieve node info", role: opens | blocks},
			{prefix: "Detected node IP", role: opens | once}, // to 1.26
			{prefix: "Successfully retrieved node IP", role: opens | once},
			{prefix: "Successfully retrieved NodeIPs", role: opens | once}, // from 1.34
			{prefix: "Using ", contains: " Proxier", role: opens | once},
			{prefix: "kube-proxy running in ", role: follows | namesFamily},
			{prefix: "kube-proxy node IP is ", role: follows | namesFamily},                                   // in 1.20
			{prefix: "Version info", whole: true, file: "server.go", role: opens | once, effect: noteVersion}, // from 1.23
			{prefix: "Starting service config controller", role: early | once, reaches: started},
			{prefix: "Waiting for caches to sync", identify: byProxyCache, role: follows, effect: noteCacheWait},
			// A sync that succeeds is silent, and one that fails is tried again within 30 s.
			{prefix: "Failed to execute iptables-restore", role: lifelong | blocks | syncsRules, class: Host},
			{prefix: "nftables sync failed", role: lifelong | blocks | syncsRules, class: Host},
			{prefix: "Failed to create dummy interface", file: "proxier.go", role: lifelong | blocks, class: Host}, // IPVS
			{prefix: "Sync failed", file: "proxier.go", role: lifelong | blocks | syncsRules},                      // It follows each of these errors, and any other.
			{prefix: "Failed to ensure chain ", role: follows | blocks | syncsRules, class: Host},
			{prefix: "Failed to ensure that ", contains: " chain ", role: follows | blocks | syncsRules, class: Host}, // to 1.20
			{prefix: "Error running ProxyServer", role: fatal | early},                                                // "command failed" follows, which names nobody
			// "NodeIPs changed for the node" is no marker, as 1.34.3 logs it and goes on.
			{prefix: "PodCIDRs changed for the node", role: fatal | unconfirmed}, // from 1.34
			{prefix: "failed complete: ", role: fatal | early},                   // to 1.22
			{prefix: "kube-proxy exited: ", role: fatal},                         // k3s
		},
	},
	{
		// Each marker of zap's JSON is followed by the same in the text of 3.4 and before.
		name: EtcdServer, ownServer: true, checksItself: true, sourceDirs: []string{"etcdmain/", "etcdserver/"},
		phases: []phaseRow{optionsPhase, {name: PhaseStorage, end: started}, {name: PhaseQuorum, end: ready}},
		markers: []marker{
			{prefix: "Running: ", whole: true, file: "etcd.go", role: opens | once},
			{prefix: "configuring peer listeners", role: opens | once},
			{prefix: "starting an etcd server", role: opens | once, reaches: versioned, effect: noteVersion},
			{prefix: "etcd Version: ", role: opens | once, reaches: versioned, effect: noteVersion},
			{prefix: "starting etcd server", role: once, reaches: started},
			{prefix: "starting server... [version", role: once, reaches: started},
			{prefix: "serving client traffic ", effect: noteReady},
			{prefix: "ready to serve client requests", effect: noteReady},
			{prefix: "failed to publish local member", role: blocks, reaches: registering, class: Etcd},
			{prefix: "publish error: ", role: blocks, reaches: registering, class: Etcd},
			{prefix: "prober detected unhealthy status", role: follows, class: Etcd},
			{prefix: "health check for peer ", role: follows, class: Etcd},
			{prefix: "db file is flocked", role: blocks},
			{prefix: "another etcd process is using", role: blocks},
			{prefix: "received signal; shutting down", file: "interrupt_unix.go", role: lifelong, effect: noteShutdown},
			{prefix: "received signal; shutting down", role: follows, effect: noteShutdown},
			{prefix: "received terminated signal", role: follows, effect: noteShutdown},
			{prefix: "listener failed", whole: true, file: "etcd.go", role: fatal},
			{prefix: "failed to list data directory", role: fatal | early},
			{prefix: "invalid datadir", role: fatal | early, class: Storage},
			// Each of these is a mere warning or less, which os.Exit(1) follows.
			{prefix: "failed to verify flags", role: fatal | early},
			{prefix: "error verifying flags", role: fatal | early},
			{prefix: "failed to start", whole: true, file: "etcd.go", role: fatal | early, class: BadFlags},
			{prefix: "forgot to set --initial-", role: fatal | early, class: BadFlags},
			{prefix: "failed to bootstrap; discovery token was already used", role: fatal | early, class: BadFlags},
			{prefix: "the member has been permanently removed", role: fatal, class: MemberRemoved},
			{prefix: "data-dir used by this member must be removed", role: fatal, class: MemberRemoved},
		},
	},
}
