package incident

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file tells which logs are runs of one container. Most say so by their pod. Those that were saved by hand have only
// their names:
//
//	kubectl logs etcd-cp1 > etcd.log
//	kubectl logs etcd-cp1 --previous > etcd-previous.log

// A container is the key of the logs that are runs of one container.
// Talos gives the control plane's logs the same names on every node.
type container struct {
	node, namespace, pod, name string
	// savedAs is set in place of the others if the pod is not known. It is the log's name without a word for its run.
	savedAs string
}

func containerOf(log *LogInfo) container {
	if log.Pod == "" {
		savedAs, _ := cutRunWord(log.Name)
		return container{savedAs: savedAs}
	}
	return container{node: log.Node, namespace: log.Namespace, pod: log.Pod, name: log.Container}
}

// runWord takes apart a file's name with a word by which people tell the two logs of a container apart. The submatches are
// what stands before the word, the word, the separator after it, and the rest.
var runWord = regexp.MustCompile(`(?i)^(?:(.*?)[-._])??(previous|prev|current)(?:([-._])(.*))?$`)

// cutRunWord returns the name of a log without such a word, and whether the word says that it is the earlier run.
func cutRunWord(name string) (rest string, isPrevious bool) {
	dir, file := path.Split(filepath.ToSlash(name))
	parts := runWord.FindStringSubmatch(file)
	if parts == nil {
		return dir + file, false
	}
	before, word, separator, after := parts[1], parts[2], parts[3], parts[4]
	if before == "" {
		separator = "" // "previous-etcd.log" goes with "etcd.log".
	}
	return dir + before + separator + after, !strings.EqualFold(word, "current")
}

// withSavedPrevious marks as previous the logs that are named so and have the later run beside them, in copies of their
// summaries.
func withSavedPrevious(logs []*Summary) []*Summary {
	current := map[container]*LogInfo{}
	var named []int
	for i, s := range logs {
		if s.Log.Pod != "" {
			continue
		}
		if savedAs, isPrevious := cutRunWord(s.Log.Name); isPrevious {
			named = append(named, i)
		} else {
			current[container{savedAs: savedAs}] = &s.Log
		}
	}
	logs = slices.Clone(logs)
	for _, i := range named {
		log := &logs[i].Log
		if next := current[containerOf(log)]; next != nil && !log.End.After(next.End) {
			logs[i] = new(*logs[i])
			logs[i].Log.Previous = true
		}
	}
	return logs
}

// A capturedContainer is a container in one capture of a cluster's logs. Two clusters, or two captures of one, can have
// pods of one name, but not in one directory.
type capturedContainer struct {
	container
	directory string
}

func capturedContainerOf(log *LogInfo) capturedContainer {
	// The capture is the directory above the first name that is the pod's, counted from the file:
	//
	//	monday/pods/kube-system_etcd-cp1_030cc92d/etcd/0.log
	//	monday/containers/etcd-cp1_kube-system_etcd-5e4b4f0a.log
	name := filepath.ToSlash(log.Name)
	at := strings.LastIndex(name, log.Pod)
	if at < 0 {
		// The caller has chosen a name without the pod's, so the path is taken to be as deep as the kubelet's.
		return capturedContainer{containerOf(log), path.Join(name, "../../..")}
	}
	return capturedContainer{containerOf(log), name[:strings.LastIndexAny(name[:at], "/!")+1]}
}
