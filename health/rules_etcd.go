package health

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

// etcdRules are for the logs of etcd and kine, and for their errors as the API server and its clients pass them on.
// Where a row has two wordings, the first is that of etcd 3.5 and later, and the second that of 3.4.
var etcdRules = []rule{
	{
		kind: EtcdFull, info: true, took: stepTime,
		says: list("database space exceeded", "etcdserver: no space"),
	},
	{kind: EtcdFull, says: list("alarm raised", "alarm NOSPACE raised", "ALARM NOSPACE"), with: list("NOSPACE"), reason: "alarm NOSPACE"},
	{kind: EtcdFull, says: list("message exceeded backend quota"), reason: "alarm NOSPACE"},
	{kind: EtcdFull, says: list("serving /health false due to an alarm", "/health error"), with: list("NOSPACE"), reason: "alarm NOSPACE"},

	{kind: EtcdNoLeader, says: list("etcdserver: no leader"), info: true, took: stepTime},
	{kind: EtcdNoLeader, says: list(" lost leader ", "no leader at term"), info: true, reason: "no leader"},
	{kind: EtcdNoLeader, says: list("/health false; no leader", "/health error; no leader", "RAFT NO LEADER"), reason: "no leader"},
	{kind: EtcdNoLeader, says: list("stepped down to follower since quorum is not active"), reason: "quorum is not active"},
	// A member that has started cannot join until there is a quorum.
	{kind: EtcdNoLeader, says: list("failed to publish local member to cluster", "publish error: "), reason: "no leader"},
	// Every member campaigns once as it starts. Term 1 is that of a cluster which has never had a leader.
	{
		kind: EtcdNoLeader, says: list("is starting a new election"), unless: list(`at term 1"`), when: (*stream).running, info: true,
		reason: "no leader",
	},

	{
		kind: EtcdElection, says: list("elected leader ", "changed leader from "), with: list("raft.node"),
		when: (*stream).hadLeader, info: true, subject: newLeader, reason: "a new leader",
	},
	// Each call that was under way gets this error, so it has no tally of its own to raise the count of elections.
	{kind: EtcdElection, says: list("etcdserver: leader changed"), info: true, tally: uncounted},

	{
		kind: EtcdDataReset, says: list(" became follower at term "), info: true, subject: resetMember, needsSubject: true,
		reason: "its data directory was empty, or restored from a snapshot",
	},
	{says: list(" became follower at term ", " became leader at term "), info: true, note: (*stream).noteTerm},

	{kind: EtcdSlowDisk, says: list("slow fdatasync", "sync duration of "), took: etcdTime, reason: "slow fdatasync"},
	{
		kind: EtcdLateHeartbeat, says: list("failed to send out heartbeat on time"), reason: "late heartbeat",
		took: durationAfter(`exceeded-duration":`, "timeout for "),
	},
	{kind: EtcdLateHeartbeat, says: list("server is likely overloaded"), tally: uncounted, reason: "late heartbeat"}, // its second line in 3.4
	{
		kind: EtcdSlowApply, says: list("apply request took too long", ") to execute"), with: list("took too long"),
		took: etcdTime, reason: "apply request took too long",
	},
	// Up to 3.2: apply entries took too long [207.717355ms for 1 entries]
	{kind: EtcdSlowApply, says: list("apply entries took too long"), took: durationAfter("took too long ["), reason: "apply request took too long"},
	{kind: EtcdSlowApply, says: list("avoid queries with large range"), tally: uncounted, reason: "apply request took too long"}, // its second line
	{
		kind: EtcdSlowApply, says: list("waiting for ReadIndex response took too long"), tally: 1,
		took: durationAfter(`retry-timeout":`, "retry-timeout: "), reason: "waiting for ReadIndex response took too long",
	},
	{kind: EtcdSlowApply, says: list("ignored out-of-date read index response"), tally: uncounted, reason: "waiting for ReadIndex response took too long"},
	// From 3.5, a call of over 300 ms is logged once more as it returns. One that applies nothing has only this record.
	{
		kind: EtcdSlowApply, says: list("request stats"), with: list("time spent"), tally: 2, onlyCounts: true,
		took: durationAfter(`time spent":`, "time spent = "), least: 100 * time.Millisecond, reason: "slow calls",
	},
	// kine: Slow SQL (started: 2024-05-29 02:01:52.3 +0000 UTC m=+9.1) (total time: 1.2s): SELECT ...
	// Newer releases have "Slow SQL: SELECT ..." duration=1.2s.
	{kind: SlowSQL, says: list("Slow SQL"), info: true, took: sqlTime, least: time.Millisecond, reason: "slow SQL"},

	{kind: EtcdTimeout, says: list("etcdserver: request timed out"), info: true, took: stepTime},
	{kind: EtcdTimeout, says: list("timed out waiting for read index response"), reason: "timed out waiting for read index response"},
	{kind: EtcdTimeout, says: list("serving /health false", "/health error"), with: list("deadline exceeded"), tally: 3},
	// The API server's etcd client, which is silent from 1.29 to 1.33.
	{
		kind: EtcdTimeout, says: list("retrying of unary invoker failed"), with: list("deadline exceeded", "code = DeadlineExceeded"), tally: 1,
		reason: "context deadline exceeded",
	},
	// An API server sends such pings only to etcd. They are all that names it from 1.29 to 1.33, at the default verbosity.
	{
		kind: EtcdTimeout, says: list(pingUnanswered), with: list("metav1.Status"), tally: 4, reason: pingUnanswered,
		took: func(string) time.Duration { return pingTimeout },
	},
	// A step of a trace, from 1.25: "Txn call failed" err:context deadline exceeded 10000ms (15:17:43.103)
	// A call that was canceled at once only had a client that went away.
	{
		kind: EtcdTimeout, says: list("Txn call failed"), with: list("err:context "), tally: 2, info: true,
		took: stepTime, least: time.Second,
	},
	// A probe, from -v=2: [-]etcd failed: error getting data from etcd: context deadline exceeded
	{
		kind: EtcdTimeout, says: list("[-]etcd failed: ", "[-]etcd-readiness failed: "), with: list("deadline exceeded"), tally: 3,
		info: true, reason: "context deadline exceeded",
	},

	{
		kind: EtcdDialFailed, says: list("addrConn.createTransport failed to connect to"), info: true,
		subject: etcdAddress, needsSubject: true,
	},
	{says: list("addrConn.createTransport failed to connect to"), with: list("connection refused"), note: (*stream).noteEtcdRefused},
	// The client of etcd 2, which an API server can use up to 1.12.
	{
		kind: EtcdDialFailed, says: list("etcd cluster is unavailable or misconfigured"), with: list("dial tcp "),
		subject: func(_ *stream, text string) string { return dialed(text) },
	},
	{
		kind: EtcdDialFailed, says: list("retrying of unary invoker failed"), with: list("rror while dialing", "handshake failed"),
		subject: func(_ *stream, text string) string { return dialed(text) },
	},
	// A member that was set up apart from the others is reached, but neither side listens to the other.
	{
		kind: EtcdPeerUnreachable, says: list("cluster ID mismatch"), info: true, reason: "cluster ID mismatch",
		subject: mismatchedPeer,
	},
	{
		kind: EtcdClockSkew, says: list("prober found high clock drift", "the clock difference against peer"),
		subject: peerID, reason: "the clocks differ by over a second",
	},
	{
		kind: EtcdPeerUnreachable, info: true, subject: peerID,
		says: list(
			"prober detected unhealthy status", "health check for peer ",
			"failed to reach the peer URL", "peer became inactive", " became inactive ",
			"lost TCP streaming connection with remote peer", "lost the TCP streaming connection with peer",
			"cannot get the version of member", "failed to reach the peerURL(",
		),
	},
	// Up to 3.3: failed to dial 6f78 on stream Message (dial tcp 192.0.2.2:2380: connect: no route to host)
	{kind: EtcdPeerUnreachable, says: list(" on stream M"), with: list("failed to dial "), info: true, subject: wordAfter("failed to dial ")},
	{
		kind: EtcdPeerUnreachable, subject: peerID,
		says: list("failed to get version", "Raft message since sending buffer is full", "raft message to "),
		with: list("remote-member-id", "remote-peer-id", "sending buffer is full"),
	},
}

// The API server pings etcd after 30 s of silence. If no answer comes within pingTimeout, it fails the calls that wait:
//
//	rpc error: code = Unavailable desc = keepalive ping failed to receive ACK within timeout
const (
	pingUnanswered = "keepalive ping failed to receive ACK"
	pingTimeout    = 10 * time.Second
)

// etcdTime returns how long an apply or an fdatasync took.
var etcdTime = durationAfter(`"took":`, `"took": `, "took too long (", "sync duration of ")

var sqlTime = durationAfter("(total time: ", " duration=")

var peerID = wordAfter(`remote-peer-id":`, `remote-member-id":`, `"peer-id":`, "for peer ", "with peer ", "of member ", "against peer ", "raft message to ", ": peer ")

// mismatchedPeer returns the id in "cluster ID mismatch: peer[9c64]=f220, local=2d31", in "failed to dial 9c64 on stream Message", or in the
// fields of etcd 3.5.
func mismatchedPeer(s *stream, text string) string {
	id, _, _ := strings.Cut(cmp.Or(after(text, "mismatch: peer["), after(text, "mismatch: remote[")), "]")
	return cmp.Or(limit(id), word(text, "failed to dial "), peerID(s, text))
}

// newLeader returns the id in "raft.node: A elected leader B at term 3" or "... changed leader from A to B at term 3".
func newLeader(_ *stream, text string) string {
	return cmp.Or(word(text, "elected leader "), word(after(text, "changed leader from "), " to "))
}

// stepTime returns the duration of the step of a trace that failed, or zero for any other text:
//
//	Trace[1]: ---"Txn call failed" err:etcdserver: request timed out 7001ms (15:17:43.103)
func stepTime(text string) time.Duration {
	if !strings.Contains(text, "---") {
		return 0 // Every step starts with these dashes, and most texts are no trace.
	}
	step := cmp.Or(after(text, "err:etcdserver"), after(text, "err:context "))
	step, _, isStep := strings.Cut(limit(step), "ms (")
	if !isStep {
		return 0
	}
	digits := step[len(step)-min(ascii.TrailingDigits(step), 7):]
	return time.Duration(ascii.Number(digits)) * time.Millisecond
}

// etcdAddress returns the address that gRPC failed to connect to, unless something says that it is not etcd's:
//
//	... failed to connect to {Addr: "127.0.0.1:2379", ServerName: "127.0.0.1:2379", }. Err: ...    from 1.28
//	... failed to connect to {\n  "Addr": "127.0.0.1:2379", ...                                    1.25 to 1.27
//	... failed to connect to {https://127.0.0.1:2379  <nil> 0 <nil>}. Err: ...                     before
//
// Other programs use gRPC too, and so do the API server's KMS plugins and Konnectivity, mostly over a socket.
func etcdAddress(s *stream, text string) string {
	target := after(text, "failed to connect to {")
	if rest := after(limit(target), "Addr"); rest != "" {
		target = strings.TrimLeft(rest, `\": `)
	}
	address := firstWord(target)
	if bare := after(address, "://"); bare != "" {
		address = bare
	}
	switch {
	case strings.HasSuffix(address, ":2379"), strings.Contains(address, "etcd"), strings.Contains(address, "kine"):
		return address
	case s.isAPIServer && strings.Contains(address, ":"):
		return address
	}
	return ""
}
