package trace

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A Request is the API call that a trace is of. What a release does not print is empty.
type Request struct {
	_ [0]func()

	// Verb is as in RBAC: get, list, watch, create, update, patch, delete or deletecollection.
	Verb string `json:"verb"`
	// URL is the path, without its query.
	URL string `json:"url"`
	// Group is the API group; empty for the core group.
	Group string `json:"group,omitzero"`
	// Version is the API version.
	Version string `json:"version,omitzero"`
	// Resource is the plural name, such as pods.
	Resource string `json:"resource,omitzero"`
	// Subresource is such as status or log.
	Subresource string `json:"subresource,omitzero"`
	// Namespace is empty for a cluster-wide request, which one for a Namespace object is.
	Namespace string `json:"namespace,omitzero"`
	// Name is the object's; empty for a create, and for a collection unless one name is selected.
	Name string `json:"name,omitzero"`
	// UserAgent is what the client chose to send (Kubernetes 1.17 and later).
	UserAgent string `json:"user_agent,omitzero"`
	// Client is an IP address (1.17 and later).
	Client string `json:"client,omitzero"`
	// AuditID finds the request in the audit log (1.22 and later).
	AuditID string `json:"audit_id,omitzero"`
	// InitialList reports that the trace covers only the start of a watch, in which an informer is sent the objects
	// that exist (1.36 and later). That takes the place of a list, and is as bounded as one.
	InitialList bool `json:"initial_list,omitzero"`
}

// handlers are the API server's request handlers, by the names of their traces.
var handlers = [...]handler{
	{name: "Get", verb: "get"},
	{name: "List", verb: "list"},
	{name: "Create", verb: "create"},
	{name: "Update", verb: "update"},
	{name: "Patch", verb: "patch"},
	{name: "Delete", verb: "delete"},
	{name: "WatchList", verb: "watch", initialList: true}, // from 1.36
}

type handler struct {
	name, verb  string
	initialList bool // as in Request
}

// handlerNamed returns the handler whose traces have the name, or nil.
func handlerNamed(name string) *handler {
	for i := range handlers {
		// Most of the names are equally long, so the first byte saves a call for each.
		if startsWith(name, handlers[i].name) && len(name) == len(handlers[i].name) {
			return &handlers[i]
		}
	}
	return nil
}

// namespaceSubresources are those of a Namespace object. Any other word after /namespaces/NAME/ is a resource.
var namespaceSubresources = []string{"status", "finalize"}

// longRunning are the subresources that last as long as their client likes.
var longRunning = []string{"log", "exec", "attach", "proxy", "portforward"}

// requestOf does the work of [Trace.Request].
func requestOf(t *Trace) (Request, bool) {
	h, urlInName, hasURLInName := handlerOf(t.Name)
	if h == nil {
		return Request{}, false
	}
	r := Request{Verb: h.verb, InitialList: h.initialList}
	var method, selected string
	for i := range t.Fields {
		switch field := &t.Fields[i]; field.Key {
		case "url":
			r.URL = field.Value
		case "user-agent":
			r.UserAgent = field.Value
		case "client":
			r.Client = field.Value
		case "audit-id":
			r.AuditID = field.Value
		case "verb":
			method = field.Value
		case "name":
			selected = field.Value
		}
	}
	if hasURLInName {
		r.URL = urlInName
	}
	// Other programs call traces "Get" or "List" too. A path, or a verb among the fields, shows the API server.
	hasPath := strings.HasPrefix(r.URL, "/")
	hasVerb := !hasURLInName && method != ""
	if !hasPath && !hasVerb {
		return Request{}, false
	}

	r.parseURL()
	if r.Resource == "" {
		r.Group, r.Version, r.Namespace = t.Fields.Get("api-group"), t.Fields.Get("api-version"), t.Fields.Get("namespace")
		r.Resource, r.Subresource = t.Fields.Get("resource"), t.Fields.Get("subresource")
	} else if r.Verb == "delete" && r.Name == "" {
		r.Verb = "deletecollection"
	}
	if r.Name == "" {
		r.Name = selected // a list that selects one name
	}
	if r.Verb == "list" && method == "WATCH" {
		r.Verb = "watch"
	}
	return r, true
}

// handlerOf returns the request handler whose traces have that name, or nil, and the URL if that is part of the name.
//
//	"Get /api/v1/nodes/a"          up to Kubernetes 1.15
//	"Get" url:/api/v1/nodes/a      from 1.16
func handlerOf(traceName string) (h *handler, url string, hasURL bool) {
	name, url, hasURL := ascii.CutByte(traceName, ' ')
	return handlerNamed(name), url, hasURL
}

// parseURL reads the path as k8s.io/apiserver/pkg/endpoints/request does.
func (r *Request) parseURL() {
	var buf [maxPathParts]string
	parts := splitPath(r.URL, &buf)
	switch {
	case parts[0] == "api" && len(parts) > 2:
		r.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		r.Group, r.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return
	}
	if parts[0] == "watch" && len(parts) > 1 {
		r.Verb, parts = "watch", parts[1:]
	}
	if parts[0] == "namespaces" && len(parts) > 2 && !slices.Contains(namespaceSubresources, parts[2]) {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = parts[:3] // the rest of buf is empty
	r.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]
}

// maxPathParts is enough for /apis/GROUP/VERSION/watch/namespaces/NAMESPACE/RESOURCE/NAME/SUBRESOURCE.
const maxPathParts = 9

// splitPath returns the first parts of a path, in buf.
func splitPath(path string, buf *[maxPathParts]string) []string {
	for strings.HasPrefix(path, "/") {
		path = path[1:]
	}
	for strings.HasSuffix(path, "/") {
		path = path[:len(path)-1]
	}
	for n := range buf {
		slash := strings.IndexByte(path, '/')
		if slash < 0 {
			buf[n] = path
			return buf[:n+1]
		}
		buf[n], path = path[:slash], path[slash+1:]
	}
	return buf[:]
}

// LongRunning reports whether the request lasts as long as its client likes, so that its duration is no sign of
// trouble: a watch, log, exec, attach, proxy or port-forward. The initial list of a watch is not long-running.
func (r Request) LongRunning() bool {
	if r.InitialList {
		return false
	}
	return r.Verb == "watch" || slices.Contains(longRunning, r.Subresource)
}
