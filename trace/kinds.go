package trace

import (
	"slices"
	"strings"
	"time"
)

// A spanKind is what is known of the traces that have a certain name, nested or not.
type spanKind struct {
	prefix, contains string
	// class and part are those of its time, except as stepKinds says.
	class Class
	part  StoragePart
	// runsAdmission marks one that runs admission between its steps, so that only those steps are surely of its class.
	runsAdmission bool
	// parallel marks one that runs beside others of its kind.
	parallel bool
	// threshold is how long it must run to be printed below -v=4.
	threshold time.Duration
}

const usualThreshold = 500 * time.Millisecond

// spanKinds are tried in order. Rows hold for all releases unless noted.
var spanKinds = []spanKind{
	{prefix: "Call validating webhook", class: Webhook, parallel: true, threshold: usualThreshold}, // from 1.16
	{prefix: "Call mutating webhook", class: Webhook, threshold: usualThreshold},                   // from 1.16
	{prefix: "Call ", contains: " webhook", class: Webhook},                                        // conversion and audit

	{prefix: "GuaranteedUpdate etcd3", class: Storage, part: Etcd, runsAdmission: true, threshold: usualThreshold},
	{contains: " etcd3", class: Storage, part: Etcd, threshold: usualThreshold},
	{prefix: "etcdHelper::", class: Storage, part: Etcd}, // to 1.12
	// The cache also waits for etcd and passes calls on to it, so only its steps tell the part.
	{prefix: "cacher", class: Storage, threshold: usualThreshold},
	{contains: "Storage with envelopeTransformer", class: Storage, part: Encryption, threshold: usualThreshold}, // from 1.29

	{prefix: "SerializeObject", class: Response},        // from 1.21
	{prefix: "WatchServer.HandleHTTP", class: Response}, // from 1.36
}

// otherKind is that of a request handler, and of every trace that spanKinds does not know.
var otherKind = spanKind{class: Other, runsAdmission: true}

// spanKindsByInitial has, for each byte, the rows of spanKinds that a name which starts with it can fit, in order.
var spanKindsByInitial = func() (index [256][]*spanKind) {
	for i := range spanKinds {
		row := &spanKinds[i]
		for initial := range index {
			if row.prefix == "" || row.prefix[0] == byte(initial) {
				index[initial] = append(index[initial], row)
			}
		}
	}
	return index
}()

// kindOf returns the kind of the trace or span that has the name.
func kindOf(name string) *spanKind {
	if name == "" {
		return &otherKind
	}
	for _, row := range spanKindsByInitial[name[0]] {
		if len(name) < max(len(row.prefix), len(row.contains)) {
			continue // the names of request handlers are too short for most rows
		}
		if strings.HasPrefix(name, row.prefix) && (row.contains == "" || strings.Contains(name, row.contains)) {
			return row
		}
	}
	return &otherKind
}

// startsWith is strings.HasPrefix for the rows of a table, nearly all of which the first byte rules out without a call.
func startsWith(s, prefix string) bool {
	return prefix == "" || s != "" && s[0] == prefix[0] && strings.HasPrefix(s, prefix)
}

// A stepKind is what is known of the steps that have a certain name.
type stepKind struct {
	// The names of the trace and the step start with these. Up to 1.15 variables follow them.
	trace, step string
	// when is a condition on the fields of the trace. Nil always holds.
	when  func(Fields) bool
	class Class
	part  StoragePart
}

// stepKinds are the steps whose class or part is not that of their trace. They are tried in order, and hold for all
// releases unless noted. A request handler's other steps are Other: "Object stored in database" and "Write to database
// call ..." include admission.
var stepKinds = []stepKind{
	// A handler does not know whether etcd or the cache answered.
	{trace: "Get", step: "About to write a response", class: Storage},
	{trace: "List", step: "Listing from storage done", class: Storage}, // to 1.35
	// This step includes admission. From 1.26, which added the key, a slow webhook is nested and takes its time out.
	{trace: "Delete", step: "Object deleted from database", when: hasKey("verb"), class: Storage},
	{step: "Writing http response done", class: Response},
	{step: "Transformed response object", class: Response}, // to 1.23

	// Admission runs before "Transaction prepared" up to 1.24. In 1.25, which added the key, "About to Encode" came
	// between the two, and all that is left in the step is etcd's grant of a lease to an object that expires.
	{trace: "GuaranteedUpdate", step: "Transaction prepared", when: hasKey("audit-id"), class: Storage, part: Etcd},
	{trace: "GuaranteedUpdate", step: "Transaction prepared", class: Other},
	{trace: "GuaranteedUpdate", step: "About to Encode", class: Other},
	// The failed transaction has brought the value along, which is only decrypted and decoded here.
	{trace: "GuaranteedUpdate", step: "Retry value restored", class: Storage},

	// A create asks for its lease in the same step that encrypts, and Events are what has one. From 1.25.
	{trace: "Create etcd3", step: "TransformToStorage ", when: storesEvent, class: Storage},
	{trace: "Create etcd3", step: "TransformToStorage ", class: Storage, part: Encryption},
	{trace: "GuaranteedUpdate", step: "TransformToStorage ", class: Storage, part: Encryption},
	{trace: "Get etcd3", step: "TransformFromStorage ", class: Storage, part: Encryption}, // from 1.37

	// Encoding and decoding are the server's own work, or a conversion webhook's. From 1.25.
	{trace: "Create etcd3", step: "About to Encode", class: Storage},
	{trace: "Create etcd3", step: "Encode ", class: Storage},
	{trace: "Create etcd3", step: "decode ", class: Storage},
	{trace: "Create etcd3", step: "Decode ", class: Storage}, // from 1.37
	{trace: "GuaranteedUpdate", step: "Encode ", class: Storage},
	{trace: "GuaranteedUpdate", step: "decode ", class: Storage},
	{trace: "GuaranteedUpdate", step: "Decode ", class: Storage}, // from 1.37
	{trace: "Get etcd3", step: "Decode ", class: Storage},        // from 1.37

	// "Ready" and "watchCache fresh enough" have no row, as they wait for what etcd sends. Nor has "watchCache locked
	// acquired", which from 1.34 to 1.36 includes asking etcd for its revision.
	{trace: "cacher", step: "Listed ", class: Storage, part: WatchCache},
	{trace: "cacher", step: "Resized result", class: Storage, part: WatchCache},
	{trace: "cacher", step: "Filtered ", class: Storage, part: WatchCache},
	// These are from 1.37.
	{trace: "cacher", step: "getCurrentRV ", class: Storage, part: Etcd},
	{trace: "cacher", step: "GetCurrentResourceVersion ", class: Storage, part: Etcd},
	{trace: "cacher", step: "GetExactSnapshot", class: Storage, part: WatchCache},
	{trace: "cacher", step: "GetLatestSnapshot", class: Storage, part: WatchCache},
	{trace: "cacher", step: "GetByIndexSnapshot ", class: Storage, part: WatchCache},
	{trace: "cacher", step: "GetByKey ", class: Storage, part: WatchCache},
	{trace: "cacher", step: "ListKeys ", class: Storage, part: WatchCache},
}

// stepKindsByInitial has the rows of stepKinds, in order, by the first byte of the step's name.
var stepKindsByInitial = func() (index [256][]*stepKind) {
	for i := range stepKinds {
		initial := stepKinds[i].step[0]
		index[initial] = append(index[initial], &stepKinds[i])
	}
	return index
}()

// hasKey is the condition that a key is printed, even with an empty value.
func hasKey(key string) func(Fields) bool {
	return func(fields Fields) bool {
		return slices.ContainsFunc(fields, func(f Field) bool { return f.Key == key })
	}
}

// storesEvent reports whether the fields are those of a call to etcd for an Event: `key:/events/...,type:*core.Event`.
func storesEvent(fields Fields) bool { return strings.HasSuffix(fields.Get("type"), ".Event") }

// An activity is what some time was spent on, as far as the names of a trace and its step tell.
type activity struct {
	class   Class
	part    StoragePart
	webhook string // the name of an admission webhook
}

// activity returns what a trace or span of this kind does in the time that no step of stepKinds covers.
func (kind *spanKind) activity(fields Fields) activity {
	a := activity{class: kind.class, part: kind.part}
	if a.class == Webhook {
		a.webhook = fields.Get("webhook")
	}
	return a
}

// stepActivity returns what the step of that name does in a trace or span.
func stepActivity(s *Span, step string) activity {
	var rows []*stepKind
	if step != "" {
		rows = stepKindsByInitial[step[0]]
	}
	for _, row := range rows {
		if !startsWith(s.Name, row.trace) || !strings.HasPrefix(step, row.step) {
			continue
		}
		if row.when == nil || row.when(s.Fields) {
			return activity{class: row.class, part: row.part}
		}
	}
	return kindOf(s.Name).activity(s.Fields)
}

// writes are the traces of a write to etcd, by the first word of their names. One that fails reaches no further step.
var writes = []string{"GuaranteedUpdate", "Create", "Update", "Patch", "Delete"}

// hitEtcdTimeout reports whether a trace or span that stayed silent for its last stretch of time ended in
// "etcdserver: request timed out". The sign is that it is a write, and the stretch as long as etcd's default limit.
func hitEtcdTimeout(name string, silence time.Duration) bool {
	const etcdTimeout, tolerance = 7 * time.Second, 50 * time.Millisecond
	if silence < etcdTimeout-rounding || silence > etcdTimeout+tolerance {
		return false
	}
	operation, _, _ := strings.Cut(name, " ")
	return slices.Contains(writes, operation)
}
