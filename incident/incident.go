package incident

import (
	"time"

	"github.com/klogparse/klogparse/internal/enum"
	"github.com/klogparse/klogparse/klog"
)

// An Incident is findings that overlap in time and are tied by a known chain of cause and effect: etcd is down, so
// requests time out, so leases are lost. Findings that are merely simultaneous are not an incident.
type Incident struct {
	_ [0]func()

	// Cause is the earliest link of the chain that has evidence of its own. It is zero if there is none.
	Cause Cause `json:"cause"`
	// Level is the worst level of its findings, and at least [LevelWarn].
	Level Level `json:"level"`
	// Subject is the thing at fault, if the logs name it. Each [Cause] says what that is.
	Subject string `json:"subject,omitzero"`
	// Reason is the error that the evidence shares, if any, in a short form such as "Unauthorized" or "forbidden".
	// At present only an unknown cause has one: that with which all the leaders failed to renew, unless it is a timeout.
	Reason string `json:"reason,omitzero"`
	// Start is when the cause first showed. The fault itself may have begun a few seconds earlier.
	Start time.Time `json:"start"`
	// End is when the cause last showed. Effects can outlast it.
	End time.Time `json:"end"`
	// Ongoing reports that the cause still showed when the logs ended.
	Ongoing bool `json:"ongoing,omitzero"`
	// Orderly reports that the API server of a [CauseAPIServerDown] was shut down, and neither crashed nor failed to boot.
	Orderly bool `json:"orderly,omitzero"`
	// Evidence is up to eight records that show the cause, in order of time. If the cause is unknown, they are the
	// lost leases that make it an incident.
	Evidence []Ref `json:"evidence"`
	// Effects are what followed from the cause, as indexes into the findings of the [Report]. They are in the order in
	// which they were affected, which for a run is the time of its failure and not of its Start.
	// The findings that show the cause itself are in Signs.
	Effects []int `json:"effects"`
	// Signs are all the findings that show the cause, as indexes like those of Effects.
	Signs []int `json:"signs"`
	// MissingLogs names the logs that could confirm or sharpen the cause, and that the input lacks for this time:
	// "etcd", "kube-apiserver" or "audit".
	MissingLogs []string `json:"missing_logs,omitempty"`
	// OrderGuessed reports that it joins several logs, and that the year or the zone of one of them is a guess.
	OrderGuessed bool `json:"order_guessed,omitzero"`
	// Hint says what to check. Its wording may change.
	Hint string `json:"hint,omitzero"`
}

// A Ref is a record in one of the logs of a [Report].
type Ref struct {
	_ [0]func()

	// Log is the name of its log.
	Log string `json:"log"`
	// Pos is where it starts. For an audit event, Line is its own, and Offset is that of the record of foreign text that holds it.
	Pos klog.Position `json:"pos"`
	// Part is the file that Pos is in, if the log is rotated.
	Part string `json:"part,omitzero"`
	// Time is when what it tells of began.
	Time time.Time `json:"time,omitzero"`
	// Text is its message. Of a trace it is the name, the request and the total time, of a failed call the error of the
	// first call like it, and of a start or a shutdown a few words that say so.
	Text string `json:"text"`
	// Finding is the index of the finding that it belongs to.
	Finding int `json:"finding"`
}

// A Cause is what an [Incident] comes from. The zero value is unknown, and more may be added.
type Cause string

const (
	// CauseEtcdUnavailable means that etcd was down, frozen or without a leader. Subject is the address that was dialed in vain.
	CauseEtcdUnavailable Cause = "etcd-unavailable"
	// CauseEtcdSlow means that etcd answered, but late.
	CauseEtcdSlow Cause = "etcd-slow"
	// CauseEtcdFull means that etcd had reached its quota and refused writes.
	CauseEtcdFull Cause = "etcd-full"
	// CauseAPIServerDown means that connections to an API server were refused, or were closed by its load balancer.
	// Subject is the address.
	CauseAPIServerDown Cause = "apiserver-down"
	// CauseAPIEndpointDown means that connections were refused while every API server of the input went on serving.
	// What was down is a load balancer, or a server whose log is missing. Subject is the address.
	CauseAPIEndpointDown Cause = "api-endpoint-down"
	// CauseWebhookFailing means that the calls to an admission webhook failed. Subject is its name, and those of the
	// other webhooks of its Service that failed with it.
	CauseWebhookFailing Cause = "webhook-failing"
	// CauseWebhookSlow means that a webhook held requests up. Subject is its name, if a trace gives it.
	CauseWebhookSlow Cause = "webhook-slow"
	// CauseLeaseDenied means that admission denied leaders the renewal of their leases. Subject is the webhook, policy or plugin.
	CauseLeaseDenied Cause = "lease-denied"
	// CauseOverload means that the API server turned requests away. Subject is the client that asked for the most.
	CauseOverload Cause = "overload"
	// CauseAPIServiceUnavailable means that the aggregated API in Subject did not answer.
	CauseAPIServiceUnavailable Cause = "apiservice-unavailable"
	// CauseCertificateExpired means that a certificate ran out. Subject is who holds it, or else its serial number.
	CauseCertificateExpired Cause = "certificate-expired"
)

// String returns the value, or "unknown".
func (c Cause) String() string { return enum.String(c) }

// MarshalText returns the same text as String.
func (c Cause) MarshalText() ([]byte, error) { return enum.Marshal(c) }

// UnmarshalText accepts any text, since the set is open.
func (c *Cause) UnmarshalText(text []byte) error { return enum.Unmarshal(c, text) }
