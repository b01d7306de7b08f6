package admission

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A denial's message is free text, often of several lines, and nothing marks its end. These start the next thing that
// kubectl, helm, a shell or a logger prints. In them 0 stands for any digit.
var (
	nextMessages = []string{
		"Error from server", "error: ", "Warning: ", "Warning  ", "Normal  ", "Error: INSTALLATION", "Error: UPGRADE",
		"Error creating: ", "$ ", "```", "╵", `{"`, `time="`, "0000-00-00T", "Trace[0", "##[", "::error",
		"I0000 00:", "W0000 00:", "E0000 00:", "F0000 00:",
	}
	kubectlResults = []string{"created", "configured", "unchanged", "deleted", "patched", "replaced", "serverside-applied"}
	helmFailures   = []string{"cannot patch ", "failed to ", "server-side apply failed", "admission webhook ", "Internal error"}
)

func endsMessage(line string) bool {
	line = strings.TrimSpace(line)
	for _, start := range nextMessages {
		if ascii.HasShape(line, start) {
			return true
		}
	}
	object, result, _ := strings.Cut(line, " ")
	result, _, _ = strings.Cut(result, " (") // (dry run)
	return strings.Contains(object, "/") && slices.Contains(kubectlResults, result) ||
		object == "with" && strings.HasSuffix(result, ",") && strings.Contains(result, ".") && !strings.Contains(result, " ") || // Terraform
		object == "The" && strings.Contains(line, `" is invalid:`)
}

// startsOtherError reports whether a line is an error of its own, and not one that a list of violations quotes.
func startsOtherError(line string) bool {
	if strings.HasPrefix(line, "[") || strings.HasPrefix(line, "  ") && !strings.Contains(line, "Error") {
		return false
	}
	return strings.Contains(line, " denied the request") || strings.Contains(line, "denied request: ") ||
		strings.Contains(line, "failed calling webhook") || strings.Contains(line, " is forbidden: ")
}

// message cuts a denial's message from the start of text.
func (s *scanner) message(text string) (message, rest string) {
	if s.single {
		return strings.TrimSpace(text), ""
	}
	end := 0
	for started := false; end < len(text); {
		line := firstLine(text[end:])
		if end > 0 && text[end-1] == '\n' && (endsMessage(line) || started && startsOtherError(line)) {
			break
		}
		if i := separator(line); i >= 0 {
			end += i
			break
		}
		started = started || strings.TrimSpace(line) != ""
		if end += len(line); strings.HasPrefix(text[end:], "\n") {
			end++
		}
	}
	return strings.TrimSpace(text[:end]), text[end:]
}

// separator returns the index at which a client has joined another error to the one that line starts in, or -1.
func separator(line string) int {
	end := helmSeparator(line)
	// Argo CD uses a comma with no space, which no sentence that quotes an error has.
	for _, next := range [...]string{",admission webhook ", ",Internal error occurred: "} {
		if i := strings.Index(line, next); i >= 0 && (end < 0 || i < end) {
			end = i
		}
	}
	return end
}

// helmSeparator returns the index of the " && " that joins two errors, or -1. CEL has the same operator.
func helmSeparator(line string) int {
	for i := 0; ; i++ {
		n := strings.Index(line[i:], " && ")
		if n < 0 {
			return -1
		}
		i += n
		next := line[i+len(" && "):]
		if slices.ContainsFunc(helmFailures, func(start string) bool { return strings.HasPrefix(next, start) }) {
			return i
		}
		_, afterResource := eatWord(next)
		_, afterName, _ := eatName(afterResource)
		if strings.HasPrefix(afterName, " is forbidden: ") {
			return i
		}
	}
}
