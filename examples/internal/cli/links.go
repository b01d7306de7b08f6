package cli

import (
	"os"
	"path/filepath"
)

// The files of /var/log/containers are links to those of /var/log/pods. Package source reads each log once within one
// directory, and this file does the same for two directories that are both given.

// directoriesAmong returns the real path of each argument that is a directory.
func directoriesAmong(args []string) map[string]string {
	roots := map[string]string{}
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && info.IsDir() {
			roots[arg] = realPath(arg)
		}
	}
	return roots
}

// linksIntoAnother reports whether a file that was found by one argument is a link to a file under another.
func linksIntoAnother(file, arg string, roots map[string]string) bool {
	if _, err := os.Readlink(file); err != nil {
		return false
	}
	target := realPath(file)
	for other, root := range roots {
		if other != arg && isUnder(target, root) && !isUnder(target, roots[arg]) {
			return true
		}
	}
	return false
}

func isUnder(file, dir string) bool {
	within, err := filepath.Rel(dir, file)
	return file != "" && dir != "" && err == nil && filepath.IsLocal(within)
}

// realPath returns the absolute path with no link in it, or "" if there is none.
func realPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(absolute) // It is empty for a broken link.
	return resolved
}
