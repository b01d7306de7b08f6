package phases

import (
	"hash/maphash"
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

var installSeed = maphash.MakeSeed()

// install notes the first appearance of something, and lists it if the boot is over.
// A Service that is made anew is told from the old one by its IPs.
func (l *life) install(s *sighting, kind InstallKind, name, ips string) {
	if name == "" || len(name)+len(ips) > maxName {
		return
	}
	// Hashes spare a copy of each of the many names of a boot.
	key := maphash.String(installSeed, name) + uint64(kind[0])
	if ips != "" {
		key += 3 * maphash.String(installSeed, ips)
	}
	i, known := slices.BinarySearch(l.installed, key)
	if known {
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
		l.installed = make([]uint64, 0, 64)
	}
	if l.installed = slices.Insert(l.installed, i, key); afterBoot {
		if l.run.Installs == nil {
			l.run.Installs = make([]Install, 0, 16)
		}
		l.run.Installs = append(l.run.Installs, Install{Kind: kind, Name: keep(name), IPs: addresses(ips), Time: s.rec.Time, Pos: s.rec.Pos})
	}
}

// noteGroup takes "Adding GroupVersion GROUP VERSION to ResourceManager". The core group has no name.
func noteGroup(l *life, s *sighting) {
	noteAPI(l, s)
	rest := s.message[len(s.marker.prefix):]
	// In a collapsed log the core group's version is where a name would be.
	if i := strings.IndexByte(rest, ' '); i > 0 && !strings.HasPrefix(rest[i:], " to ") {
		l.install(s, APIGroup, rest[:i], "")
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
	if l.reconcilesFirst(s) {
		l.reached[ready], l.estimate, l.stillBooting = s.evidence(), true, s.rec.Time
		l.booted, l.run.FirstBoot, l.run.Installs = true, true, nil
	}
}

// addresses reads map[IPv4:10.96.0.1], or from 1.28 {"IPv4":"10.96.0.1"}.
func addresses(s string) []string {
	if s == "" {
		return nil
	}
	var ips []string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '[' || r == ']' || r == '"' || r == ' ' }) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "IPv4:"), "IPv6:")
		if !strings.ContainsAny(word, ".:") || len(word) < 3 {
			continue
		}
		if _, err := netip.ParseAddr(word); err == nil {
			ips = append(ips, keep(word))
		}
	}
	return ips
}
