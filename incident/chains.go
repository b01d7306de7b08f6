package incident

import "time"

// A chain says how one cause shows in logs, and what follows from it.
type chain struct {
	cause Cause
	// proof are the signs of the cause itself. Signals with them that follow each other closely are one episode.
	proof []sign
	// support are signs that are quoted as evidence beside the proof, and prove nothing alone.
	support []sign
	// gap is the longest quiet time within an episode.
	gap time.Duration
	// lag is how long the cause can go on before its proof shows.
	lag time.Duration
	// bySubject keeps the episodes of different subjects apart.
	bySubject bool
	// joinsSubjects makes one of those episodes that begin and end together, since one server is behind them.
	joinsSubjects bool
	// weakSustains lets weak proof keep an episode going. Without it, weak proof only joins one.
	weakSustains bool
	// holds reports whether an episode is an incident.
	holds func(*episode) bool
	// describe fills in what is particular to the cause, such as the subject. It may be nil.
	describe func(*episode, *Incident)

	// effects are the signs that can follow from the cause. An outage of etcd or of an API server among them brings the
	// effects of its own chain with it: an API server that exits for want of etcd refuses its clients too.
	effects []sign
	// explains are the blames that an effect may have. An error that points at something else is left alone, so with
	// none there are no effects. An error that points at nothing has noBlame.
	explains []blame

	// settledBy are the logs that show the cause best.
	settledBy []string
	hint      string
}

// The effects that several causes share.
var (
	// noService is what clients go through when the API server cannot serve them.
	noService = []sign{requestsSlow, requestsFailed, clientFails, leaseLost, programStops}
	// noConnection is what they go through when they cannot even reach it.
	noConnection = []sign{requestsFailed, clientFails, leaseLost, programStops}
	// serverChanges show that an API server went or came.
	serverChanges = []sign{apiServerShutdown, apiServerKilled, apiServerStart, serverLoops}
	// memberChanges show that a member of etcd went, or that another took its place as the leader.
	memberChanges = []sign{etcdExit, etcdKilled, etcdElection, etcdPeerLost, etcdDialFailed}
	// etcdTrouble is all that follows when etcd does not keep up.
	etcdTrouble = append([]sign{
		etcdNoLeader, etcdElection, etcdTimeout, etcdSlowWork, etcdWait, etcdLongWait, throttled, apiServerExit,
	}, noService...)
	// waiting are the blames of errors that only tell of a wait, or name etcd.
	waiting = []blame{noBlame, blameTimeout, blameEtcd}
)

const (
	hintEtcdUnavailable = "check that etcd's members run and have a quorum (etcdctl endpoint status --cluster), and what " +
		"happened to their hosts and network at that time"
	hintEtcdSlow = "check the latency of etcd's disk (etcd_disk_wal_fsync_duration_seconds), what else writes to it, " +
		"and whether etcd is short of CPU"
)

// chains are tried in order, and each takes its signals away from those after it. So a cause stands before the causes
// that its effects look like: a slow disk makes calls to etcd time out, and so does an etcd that is down.
var chains = []chain{
	{
		cause: CauseEtcdFull, proof: []sign{etcdFull}, gap: 2 * time.Minute,
		holds:   always,
		effects: append([]sign{apiServerExit}, noService...), explains: []blame{blameFullEtcd},
		settledBy: []string{etcdLog},
		hint:      "compact and defragment etcd, then run etcdctl alarm disarm; find what filled it, or raise --quota-backend-bytes",
	},
	{
		cause: CauseCertificateExpired, proof: []sign{certificateExpired}, gap: 10 * time.Minute,
		holds: isRepeated, describe: nameCertificateHolder,
		effects: append([]sign{etcdDialFailed, handshakeFails, etcdRejects, apiServerExit}, noService...), explains: []blame{blameCredentials},
		settledBy: []string{apiServerLog, auditLog},
		hint:      "renew the certificate (kubeadm certs check-expiration lists them) and restart its holder; if it should still be valid, check the clocks",
	},
	{
		cause: CauseWebhookFailing, proof: []sign{webhookFailed}, gap: time.Minute, bySubject: true,
		holds: keepsFailing, describe: describeFailingWebhook,
		effects: append([]sign{webhookWait}, noService...), explains: []blame{blameWebhook},
		settledBy: []string{apiServerLog},
		hint:      "check that the webhook's pods are ready and that the API server can reach them",
	},
	{
		cause: CauseLeaseDenied, proof: []sign{leaseDenied}, gap: time.Minute, bySubject: true,
		holds: costsALease, describe: nameSubject,
		effects: []sign{leaseLost, programStops}, explains: []blame{blameDenial},
		hint: "keep leases and kube-system out of the rules of that webhook or policy; a built-in plugin has none, and is " +
			"switched off with --disable-admission-plugins",
	},
	{
		cause: CauseEtcdUnavailable, proof: []sign{etcdNoLeader}, support: memberChanges, gap: 20 * time.Second,
		holds:   hasNoLeader,
		effects: etcdTrouble, explains: waiting,
		settledBy: []string{etcdLog, apiServerLog}, hint: hintEtcdUnavailable,
	},
	{
		cause: CauseEtcdUnavailable, proof: []sign{etcdDialFailed}, support: []sign{etcdExit, etcdKilled, etcdPeerLost, etcdRejects},
		gap: 30 * time.Second, weakSustains: true,
		holds: dialsHurt, describe: describeDials,
		effects: etcdTrouble, explains: waiting,
		settledBy: []string{etcdLog, apiServerLog}, hint: hintEtcdUnavailable,
	},
	{
		cause: CauseEtcdSlow, proof: []sign{etcdSlowDisk}, support: []sign{etcdSlowWork}, gap: time.Minute, weakSustains: true,
		holds:   slowsRequests,
		effects: etcdTrouble, explains: waiting,
		settledBy: []string{etcdLog}, hint: hintEtcdSlow,
	},
	{
		// An etcd that is frozen or cut off logs nothing, so the waits of its clients are all the evidence there is.
		cause: CauseEtcdUnavailable, proof: []sign{etcdTimeout, etcdLongWait},
		support: memberChanges, gap: 20 * time.Second,
		lag:     outageWait, // A call is logged only as it times out.
		holds:   timesOutWidely,
		effects: etcdTrouble, explains: waiting,
		settledBy: []string{etcdLog, apiServerLog}, hint: hintEtcdUnavailable,
	},
	{
		cause: CauseAPIEndpointDown, proof: []sign{refused}, support: serverChanges, gap: 30 * time.Second, weakSustains: true,
		holds: refusesBesideServers, describe: nameSubject,
		effects: noConnection, explains: []blame{noBlame, blameConnection},
		hint: "check what else is at that address: a load balancer, a virtual IP, or an API server whose log is not here",
	},
	{
		// A client that restarts while the API server is away begins its new log with refusals, which are weak.
		cause: CauseAPIServerDown, proof: []sign{refused, apiServerExit}, support: serverChanges,
		gap: 30 * time.Second, weakSustains: true,
		holds: refusesClients, describe: describeDowntime,
		effects: noConnection, explains: []blame{noBlame, blameConnection},
		settledBy: []string{apiServerLog},
		hint:      "read the end of the API server's run before this; if it just stops, look for an OOM kill or a failed liveness probe in the node's journal",
	},
	{
		cause: CauseWebhookSlow, proof: []sign{webhookWait}, gap: time.Minute, bySubject: true,
		holds: keepsHolding, describe: describeSlowWebhook,
		effects: noService, explains: []blame{blameWebhook},
		settledBy: []string{apiServerLog},
		hint:      "check the load and the dependencies of the webhook's pods; narrow its rules or lower its timeoutSeconds",
	},
	{
		cause: CauseOverload, proof: []sign{throttled}, gap: 30 * time.Second, weakSustains: true,
		holds: turnsManyAway, describe: nameBusiestClient,
		effects: []sign{requestsSlow, requestsFailed, etcdSlowWork, etcdWait}, explains: waiting,
		settledBy: []string{auditLog},
		hint:      "make that client ask for less (informers, paging, a lower QPS), or give it a FlowSchema and priority level of its own",
	},
	{
		// Slow applies do not prove a slow disk: large reads and a shortage of CPU give them too.
		cause: CauseEtcdSlow, proof: []sign{etcdSlowWork, etcdWait}, gap: 30 * time.Second,
		holds:   keepsRequestsWaiting,
		effects: etcdTrouble, explains: waiting,
		settledBy: []string{etcdLog, apiServerLog},
		hint:      hintEtcdSlow + "; if etcd itself logs nothing slow, check the network between it and the API server",
	},
	{
		cause: CauseAPIServiceUnavailable, proof: []sign{apiServiceDown}, gap: 2 * time.Minute, bySubject: true, weakSustains: true,
		joinsSubjects: true, holds: staysDown, describe: nameAllSubjects,
		effects: []sign{requestsFailed, clientFails, namespaceStuck}, explains: []blame{blameAPIService},
		settledBy: []string{apiServerLog},
		hint:      "run kubectl get apiservice; repair the pods behind its Service, or delete the APIService if it is left over",
	},
	{
		// Leaders do not lose their leases together by chance, so this is one incident even with no cause in sight.
		cause: "", proof: []sign{leaseLost}, gap: time.Minute,
		holds: hitsSeveralLeaders, describe: describeLostLeases,
		effects: noService, explains: []blame{noBlame, blameTimeout, blameEtcd, blameConnection},
		settledBy: []string{apiServerLog, etcdLog, auditLog},
		hint: "read why the renewals before each loss failed; after timeouts, check the API server, etcd, and the load " +
			"balancer and network in front of them",
	},
}
