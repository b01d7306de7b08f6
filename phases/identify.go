package phases

import (
	"path"
	"strings"
)

var components = []Component{APIServer, ControllerManager, CloudControllerManager, Scheduler, Kubelet, KubeProxy}

var securePorts = map[string]Component{"10257": ControllerManager, "10258": CloudControllerManager, "10259": Scheduler}

func port(message string) string {
	_, address, _ := strings.Cut(message, " on ")
	address = firstWord(address)
	return address[strings.LastIndexByte(address, ':')+1:]
}

func byPort(s *sighting) (Component, bool) { return securePorts[port(s.message)], true }

// byPlugins tells kube-apiserver from an extension API server, which has only the generic plugins.
func byPlugins(s *sighting) (Component, bool) {
	if strings.Contains(s.message, "LimitRanger") || strings.Contains(s.message, "ResourceQuota") || strings.Contains(s.message, "ServiceAccount") {
		return APIServer, true
	}
	return "", true
}

// lease returns the NAMESPACE/NAME that a record of leader election names.
func lease(s *sighting) string {
	if lock, ok := s.rec.Attr("lock"); ok {
		return lock.Value
	}
	return strings.TrimRight(firstWord(s.message[len(s.marker.prefix):]), ".:")
}

// byLease passes over the elections of operators and add-ons.
func byLease(s *sighting) (Component, bool) {
	_, name, _ := strings.Cut(lease(s), "/")
	c := named(name)
	return c, c == ControllerManager || c == CloudControllerManager || c == Scheduler
}

func byManagerFile(s *sighting) (Component, bool) {
	return "", path.Base(s.rec.File) == "controllermanager.go"
}

// errorOwners are the starts of errors that only one component returns.
var errorOwners = []struct {
	prefix    string
	component Component
}{
	{"failed to run Kubelet", Kubelet},
	{"failed to load kubelet config file", Kubelet},
	{"failed to parse kubelet flag", Kubelet},
	{"failed complete: ", KubeProxy},
}

func byError(s *sighting) (Component, bool) {
	err, ok := s.rec.Attr("err")
	for _, row := range errorOwners {
		if strings.HasPrefix(err.Value, row.prefix) {
			return row.component, ok
		}
	}
	return "", ok
}

func byProxyVersion(s *sighting) (Component, bool) {
	return KubeProxy, path.Base(s.rec.File) == "server.go"
}

// named returns the one component that the name of a stream or lease mentions.
func named(name string) (found Component) {
	for _, c := range components {
		if strings.Contains(name, string(c)) {
			if found != "" {
				return ""
			}
			found = c
		}
	}
	return found
}

func firstWord(s string) string {
	s = strings.TrimLeft(s, " ")
	for i := range len(s) {
		if s[i] <= ' ' {
			return s[:i]
		}
	}
	return s
}
