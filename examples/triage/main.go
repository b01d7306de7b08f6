// Triage tells the owner of Kubernetes logs what happened in them: whether each component came up, which requests were
// rejected or slow, and why. Run it with -h for the manual.
//
// Package incident finds all of that, and internal/report words it. What is here is flags, files and exit status.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/examples/internal/cli"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/printable"
	"github.com/klogparse/klogparse/internal/report"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/klog/source"
)

const manual = `Usage: triage [flags] [FILE | DIRECTORY | ARCHIVE]...

Triage reads Kubernetes logs and reports what went wrong, what caused it and
what followed from it. Several logs, or a support bundle, give one screen for
the whole cluster. One log gives its boots, faults and slow requests in detail.

A log can be plain, JSON or compressed, from kubectl, journalctl, a container
runtime or a log store's export, or pasted. The output of kubectl or helm works
too. A directory or an archive stands for the logs in it. With no argument, or
with -, triage reads standard input to its end.

  triage must-gather.tar.gz
  triage must-gather.tar.gz -since 09:20 -until 09:30
  triage must-gather.tar.gz -log etcd-cp1
  kubectl -n kube-system logs kube-apiserver-cp1 | triage
  triage -html page.html /var/log/pods
  triage -json apiserver.log | jq .outages
  triage -summary /var/log/pods | jq .incidents

"About" and "inferred" mark what the log suggests but does not state. Each
finding ends with its line, or with its byte if the log has lost its newlines.
On a terminal the verdict is in colour, unless NO_COLOR is set.

Exit status: 0; 1 if a file could not be read or written, or no log matches
-log; 2 for bad usage; 3 if -fail is set and a boot failed, a component crashed
or a request was rejected; 3 if -fail-on is set and the verdict is that or
worse, or nothing in the input was recognised.
`

const (
	exitIO       = 1
	exitUsage    = 2
	exitFindings = 3
)

// A config is what the flags say.
type config struct {
	read    *klog.Options
	finder  *cli.Finder
	find    incident.Options
	style   report.Style
	json    bool
	summary bool
	html    string
	fail    bool
	failOn  incident.Verdict
	all     bool
	// since and until narrow the report to a time, and only to the logs whose names match it.
	since, until moment
	only         *regexp.Regexp
	onlyAsTyped  string
}

// picks reports whether -log lets a log through. It matches the path, and the short name that the report shows.
func (cfg *config) picks(log source.Log) bool {
	if cfg.only == nil || cfg.only.MatchString(log.Name) || cfg.only.MatchString(path.Join(log.Namespace, log.Pod, log.Container)) {
		return true
	}
	// As a regular expression, "kube-system/etcd-cp1 (previous)" would not even match itself.
	return report.MayBeShownAs(&incident.LogInfo{Name: log.Name, Origin: log.Origin}, cfg.onlyAsTyped)
}

func (cfg *config) setOnly(pattern string) (err error) {
	cfg.onlyAsTyped = pattern
	cfg.only, err = regexp.Compile("(?i)" + pattern)
	if err != nil {
		return errors.New(`want a part of a log's name, or a regular expression such as "etcd|apiserver"`)
	}
	return nil
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func parseFlags(args []string, stdout, stderr io.Writer) (cfg config, names []string, status int, ok bool) {
	flags := flag.NewFlagSet("triage", flag.ContinueOnError)
	cfg.read, cfg.finder = cli.ReadFlags(flags), cli.NewFinder(flags)
	flags.BoolVar(&cfg.json, "json", false, "print all findings as one line of JSON for each log")
	flags.BoolVar(&cfg.summary, "summary", false, "print the verdict and the findings of all logs as one JSON object")
	flags.StringVar(&cfg.html, "html", "", "write the report to this `file` as one self-contained page; - is standard output")
	flags.BoolVar(&cfg.fail, "fail", false, "exit with status 3 if a boot failed, a component crashed or a request was rejected")
	flags.Func("fail-on", "exit with status 3 if the `verdict` is this or worse: fail or warn", cfg.setFailOn)
	flags.BoolVar(&cfg.all, "all", false, "show every finding of every log, and messages in full")
	flags.Func("since", "report only on what went on at this `time` or later: 09:20, 2024-05-29 09:20, or 15m before the logs end", cfg.since.set)
	flags.Func("until", "report only on what went on at this `time` or earlier", cfg.until.set)
	flags.Func("log", "read only the logs whose name or pod matches this `pattern`, such as etcd or 'etcd|apiserver'", cfg.setOnly)
	top := flags.Int("top", 3, "show this `number` of findings in each list of the text report")
	flags.DurationVar(&cfg.find.Stalls.Window, "stall-window", 100*time.Millisecond, "slow requests that end within this `time` are one stall")
	flags.DurationVar(&cfg.find.Outages.Gap, "outage-gap", 5*time.Minute, "a webhook's failures more than this `time` apart are separate outages")
	status, ok = cli.Parse(flags, manual, args, stdout, stderr)
	if !ok {
		return cfg, nil, status, false
	}
	if err := checkFlags(&cfg, *top); err != nil {
		fmt.Fprintln(stderr, "triage:", err)
		return cfg, nil, exitUsage, false
	}
	switch {
	case cfg.all:
		cfg.style = report.Style{Top: math.MaxInt, Width: math.MaxInt}
	case cfg.html != "":
		cfg.style = report.Style{Top: 500, Width: 400, MaxPageSize: 5e6}
	default:
		cfg.style = report.Style{Top: *top, Width: 100}
	}
	// The largest findings of the whole log need not be those of a window, so that keeps all as well.
	if cfg.all || cfg.hasWindow() {
		cfg.find.MaxFindings = -1
	} else {
		cfg.find.MaxFindings = max(*top, 500)
	}
	cfg.style.ForPage = cfg.html != ""
	return cfg, flags.Args(), 0, true
}

func checkFlags(cfg *config, top int) error {
	switch {
	case cfg.json && cfg.html != "":
		return errors.New("-json and -html cannot be combined")
	case cfg.summary && (cfg.json || cfg.html != ""):
		return errors.New("-summary cannot be combined with -json or -html")
	case cfg.json && cfg.hasWindow():
		return errors.New("-json prints everything; use -summary with -since and -until")
	case top < 1, cfg.find.Stalls.Window <= 0, cfg.find.Outages.Gap <= 0:
		return errors.New("-top, -stall-window and -outage-gap must be positive")
	}
	return nil
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cfg, names, status, ok := parseFlags(args, stdout, stderr)
	if !ok {
		return status
	}
	if err := checkPagePath(cfg.html, names); err != nil {
		fmt.Fprintln(stderr, "triage:", cli.Describe(cfg.html, err))
		return exitUsage
	}
	w := bufio.NewWriter(stdout)
	gate := &gate{cfg: &cfg}
	out := newOutput(&cfg, gate, w, wantsColour(stdout))

	var err error
	found := 0
	for a := range analyseAll(names, stdin, &cfg, stderr) {
		found++
		if a.readable() {
			err = errors.Join(out.add(a), w.Flush())
			if err != nil {
				break
			}
		}
		if a.err != nil {
			fmt.Fprintln(stderr, "triage:", cli.Describe(a.log.Name, a.err))
			status = exitIO
		}
	}
	if found == 0 && cfg.only != nil {
		fmt.Fprintln(stderr, "triage: no log has a name that matches -log")
		return exitIO
	}
	if err == nil {
		err = errors.Join(out.finish(cfg.finder.PassedOver()), w.Flush())
		warnOfParts(names, stderr)
		if !cfg.finder.Report("triage", stderr) {
			status = exitIO
		}
	}
	if err != nil && !cli.ClosedPipe(err) {
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		fmt.Fprintln(stderr, "triage:", printable.String(firstLine))
		if _, isUsage := errors.AsType[errUsage](err); isUsage {
			return exitUsage
		}
		return exitIO
	}
	if status == 0 && !gate.passes(stderr) {
		return exitFindings
	}
	return status
}
