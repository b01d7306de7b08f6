package report

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
)

// displayName spells out the name "-", which stands for standard input.
func displayName(log string) string {
	if log == "-" {
		return "standard input"
	}
	return log
}

// shortLogNames returns, by the name of each log, the shortest of its usual names that no other log has:
// "kube-system/etcd-cp1" for a pod's log, and for any other the end of its path.
func shortLogNames(logs []incident.LogInfo) map[string]string {
	choices := make([][]string, len(logs))
	uses := map[string]int{}
	main, replaced := mainContainers(logs), replacedPods(logs)
	for i := range logs {
		choices[i] = namesOf(&logs[i], main[podOf(&logs[i])] == logs[i].Container)
		// Only their times show which of two pods is the previous one, so -log could not pick it by that word.
		if replaced[podOf(&logs[i])] {
			choices[i] = slices.DeleteFunc(choices[i], func(name string) bool { return strings.HasSuffix(name, previous) })
		}
		for _, name := range choices[i] {
			uses[name]++
		}
	}
	short := make(map[string]string, len(logs))
	for i, names := range choices {
		short[logs[i].Name] = displayName(logs[i].Name)
		for _, name := range names {
			if uses[name] == 1 {
				short[logs[i].Name] = displayName(name)
				break
			}
		}
	}
	return short
}

// MayBeShownAs reports whether a report could show a log under some name, in either case, with or without its namespace.
func MayBeShownAs(log *incident.LogInfo, name string) bool {
	return slices.ContainsFunc(namesOf(log, true), func(shown string) bool {
		return strings.EqualFold(name, shown) || strings.EqualFold(log.Namespace+"/"+name, shown)
	})
}

// previous follows the name of a container in that of its earlier run.
const previous = " (previous)"

// replacedPods returns the names that several pods have had.
func replacedPods(logs []incident.LogInfo) map[string]bool {
	replaced, uids := map[string]bool{}, map[string]string{}
	for i := range logs {
		pod, uid := podOf(&logs[i]), shortUID(&logs[i])
		if other, isKnown := uids[pod]; isKnown && other != uid {
			replaced[pod] = true
		}
		uids[pod] = uid
	}
	return replaced
}

func podOf(log *incident.LogInfo) string { return path.Join(log.Namespace, log.Pod) }

// mainContainers returns the container that each pod's name stands for: its only one, or the one that it is named after,
// as etcd-cp1 is after etcd.
func mainContainers(logs []incident.LogInfo) map[string]string {
	main := map[string]string{}
	for _, ofPod := range group.By(logs, func(log incident.LogInfo) string { return podOf(&log) }) {
		containers := group.By(ofPod, func(log incident.LogInfo) string { return log.Container })
		for _, runs := range containers {
			log := &runs[0]
			isNamesake := strings.HasPrefix(log.Pod, log.Container) && len(log.Container) > len(main[podOf(log)])
			if isNamesake || len(containers) == 1 {
				main[podOf(log)] = log.Container
			}
		}
	}
	return main
}

// namesOf returns the names that a log could go by, the shortest first. isMain is set for a pod's main container.
func namesOf(log *incident.LogInfo, isMain bool) []string {
	var names []string
	if log.Pod != "" {
		pod, run, file := podOf(log), "", path.Base(filepath.ToSlash(log.Name))
		if log.Previous {
			run = previous
		}
		if isMain || log.Container == "" {
			names = append(names, pod+run)
		}
		if log.Container != "" {
			// A container can have several earlier runs, which its files 0.log and 1.log tell apart.
			names = append(names, pod+"/"+log.Container+run, pod+"/"+log.Container+"/"+file)
		}
		if uid := shortUID(log); uid != "" {
			if isMain {
				names = append(names, path.Join(pod, uid, file))
			}
			names = append(names, path.Join(pod, uid, log.Container, file))
		}
	}
	// The name of a member of an archive is ARCHIVE!PATH.
	name := filepath.ToSlash(log.Name)
	// A sosreport names a file after its command: journalctl_--no-pager_--unit_kubelet.
	if _, unit, isJournal := strings.Cut(path.Base(name), "--unit_"); isJournal {
		unit, _, _ = strings.Cut(unit, ".xz!") // it may be an archive that holds one file of that name
		names = append(names, unit)
	}
	for i := len(name) - 1; i >= 0; i-- {
		if strings.IndexByte("/!", name[i]) >= 0 {
			names = append(names, name[i+1:])
		}
	}
	return append(names, name)
}

// shortUID returns the start of the pod's UID in the path of a log, or "". That tells apart the pods of one name, for a
// static pod gets a new UID with each change to its manifest:
//
//	kube-system_etcd-cp1_030cc92d5e4b4f0a9d1c7e2f6a8b3c41/etcd/0.log
func shortUID(log *incident.LogInfo) string {
	const shown = 8
	_, uid, _ := strings.Cut(filepath.ToSlash(log.Name), log.Namespace+"_"+log.Pod+"_")
	uid, _, _ = strings.Cut(uid, "/")
	return uid[:min(len(uid), shown)]
}

// programOfStream returns the container or unit in the name of a stream:
//
//	coredns [2bbdbfe3bbc7]    kube-system/etcd-cp1/etcd    node-1 kubelet
func programOfStream(stream string) string {
	if stream == "Last Start" {
		return "minikube" // That is the title of its own log.
	}
	stream, _, _ = strings.Cut(stream, " [")
	return stream[strings.LastIndexAny(stream, " /")+1:]
}

// hasSeveralPrograms reports whether the runs and conditions of a log are in the streams of more than one program.
func hasSeveralPrograms(findings []incident.Finding) bool {
	programs := map[string]bool{}
	for i := range findings {
		switch f := &findings[i]; {
		case f.Condition != nil:
			programs[programOfStream(f.Condition.Stream)] = true
		case f.Program != nil:
			programs[programOfStream(f.Program.Last.Stream)] = true
		}
	}
	// What systemd says is about the program beside it, and text with no prefix is that program's too.
	delete(programs, "systemd")
	delete(programs, "")
	return len(programs) > 1
}
