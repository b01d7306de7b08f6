package phases

import "strings"

// A classRow tells the class of a failure by the text of its error.
type classRow struct {
	class            FailureClass
	prefix, contains string
	// loose marks words that other errors have too. They count only in a run that is seen to be starting.
	loose bool
}

// The first row that matches counts.
var classRows = []classRow{
	{class: PostStartHook, contains: `PostStartHook "`},
	{class: PostStartHook, prefix: "Unable to perform initial "}, // to 1.27, from the bootstrap controller's hook
	{class: LeaderElection, contains: "eaderelection lost"},
	{class: Bind, contains: "failed to create listener"},
	{class: Bind, contains: ": bind: ", loose: true},
	{class: BadFlags, contains: "error creating storage factory: open "}, // a certificate
	{class: Etcd, contains: "error creating storage factory"},
	{class: Etcd, prefix: "Unable to create storage backend"},
	{class: BadFlags, contains: "unknown flag"},
	{class: BadFlags, contains: "unknown shorthand flag"},
	{class: BadFlags, contains: "flag needs an argument"},
	{class: BadFlags, contains: "flag provided but not defined"},
	{class: BadFlags, prefix: `invalid argument "`, contains: `" flag: `},
	{class: BadFlags, contains: "unrecognized feature gate"},
	{class: BadFlags, contains: "ubelet config file"},
	{class: BadFlags, prefix: "loading audit policy file: "},
	{class: BadFlags, prefix: "failed complete: open "}, // kube-proxy
	{contains: " /proc/"}, // the host's fault, whatever the rows below say
	{contains: " /sys/"},
	{class: BadFlags, prefix: "--"},
	{class: BadFlags, prefix: "[--"},
	{class: BadFlags, contains: "feature gate", loose: true},
	{class: BadFlags, contains: "invalid configuration", loose: true},
	{class: BadFlags, contains: " --", loose: true},
	{class: BadFlags, prefix: "open ", loose: true},
	{class: BadFlags, prefix: "stat ", loose: true},
}

// waitErrors are how a wait for etcd ends. They never name it.
var waitErrors = []string{"deadline exceeded", "timed out", "connection refused", "etcdserver: "}

// classOfText returns the class that the text of an error tells. With starting set, the loose rows count.
func classOfText(text string, starting bool) FailureClass {
	for _, row := range classRows {
		if (starting || !row.loose) && strings.HasPrefix(text, row.prefix) && strings.Contains(text, row.contains) {
			return row.class
		}
	}
	return ""
}

// classify returns the class of an error that ends the run as it stands.
func (l *life) classify(s *sighting, text string) FailureClass {
	waited := containsAny(text, waitErrors)
	switch {
	case waited && l.run.Waiting.Etcd.Text != "" && !l.has(serving):
		return Etcd
	case s.marker == &panicMarker:
		return Panic
	}
	class := classOfText(text, !l.booted && (l.bootShown() || s.has(exits)))
	if class == "" && !waited && s.has(exits) && l.run.Component == APIServer && l.starting() {
		return BadFlags // it logs its version once its options are valid
	}
	return class
}

func containsAny(text string, phrases []string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
