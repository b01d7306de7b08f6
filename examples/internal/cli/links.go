package cli

import (
	"os"
	"path/filepath"

	"github.com/klogparse/klogparse/klog/source"
)

// podLogs are the logs of pods that have been found so far.
//
// The files of /var/log/containers are links to those of /var/log/pods. Package source reads each log once within one
// directory, and this does the same where the links come in a later argument. The other way round both are read, since
// the files may have rotated parts that the links lack.
type podLogs map[podLog]bool

type podLog struct {
	namespace, pod, container string
	// file is its path, with no link in it.
	file string
}

// hasTargetOf notes a log, and reports whether it is a link to one that was found before as the same container's.
func (found podLogs) hasTargetOf(log source.Log) bool {
	if log.Pod == "" {
		return false
	}
	file, err := filepath.Abs(log.Name)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		return false // It is no file of its own, but in an archive or an export.
	}
	key := podLog{log.Namespace, log.Pod, log.Container, file}
	if !found[key] {
		found[key] = true
		return false
	}
	_, err = os.Readlink(log.Name)
	return err == nil
}
