package phases

import (
	"net/netip"
	"slices"
	"strings"
)

const (
	maxInstalls = 4096
	maxName     = 512 // more than any valid name
)

// ownResources are written by the API server itself as it becomes ready.
var ownResources = []string{"endpoints", "endpointslices.discovery.k8s.io"}

type installKey struct {
	kind        InstallKind
	name, extra string
}

// install notes the first appearance of something, and lists it if the boot is over.
// A Service that is made anew is told from the old one by its IPs.
func (l *life) install(s *sighting, kind InstallKind, name, ips string) {
	key := installKey{kind, name, ips}
	if _, known := l.installed[key]; known || name == "" || len(name)+len(ips) > maxName {
		return
	}
	afterBoot := l.booted || !l.bootShown()
	if len(l.run.Installs) >= maxInstalls || len(l.installed) >= 2*maxInstalls {
		if afterBoot {
			l.run.MoreInstalls++
		}
		return
	}
	if l.installed == nil {
		l.installed = make(map[installKey]struct{}, 64)
	}
	key.name, key.extra = keep(name), keep(ips)
	if l.installed[key] = struct{}{}; afterBoot {
		l.run.Installs = append(l.run.Installs, Install{Kind: kind, Name: key.name, IPs: addresses(key.extra), Time: s.rec.Time, Pos: s.rec.Pos})
	}
}

// noteGroup takes "Adding GroupVersion GROUP VERSION to ResourceManager". The core group has no name.
func noteGroup(l *life, s *sighting) {
	noteAPI(l, s)
	if group, rest, _ := strings.Cut(s.message[len(s.marker.prefix):], " "); !strings.HasPrefix(rest, "to ") {
		l.install(s, APIGroup, group, "")
	}
}

func noteResource(l *life, s *sighting) {
	if name := firstWord(s.message[len(s.marker.prefix):]); !slices.Contains(ownResources, name) {
		l.install(s, Resource, name, "")
	}
}

func noteService(l *life, s *sighting) {
	var name, ips string
	for a := range s.rec.Attrs() {
		switch a.Key {
		case "service":
			if namespace, service, ok := a.Object(); ok {
				name = namespace + "/" + service
			}
		case "clusterIPs":
			ips = a.Value
		}
	}
	if name != "default/kubernetes" {
		l.install(s, Service, name, ips)
		return
	}
	// The reconciler makes this Service just before it sets its endpoints, if it is to set them at all.
	if (l.has(serving) || l.booted) && (!l.has(ready) || l.estimate) && !l.over() {
		l.reached[ready], l.estimate = s.evidence(), true
		l.booted, l.run.FirstBoot, l.run.Installs = true, true, nil
	}
}

// addresses reads map[IPv4:10.96.0.1], or from 1.28 {"IPv4":"10.96.0.1"}.
func addresses(s string) []string {
	var ips []string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(`[]{}", `, r) }) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "IPv4:"), "IPv6:")
		if !strings.ContainsAny(word, ".:") || len(word) < 3 {
			continue
		}
		if _, err := netip.ParseAddr(word); err == nil {
			ips = append(ips, word)
		}
	}
	return ips
}
