// Triage tells the owner of Kubernetes logs what happened in them: whether each component came up, which requests were
// rejected or slow, and why. Run it with -h for the manual.
//
// It joins what the four packages find, with their public API alone.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/examples/internal/cli"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

const manual = `Usage: triage [flags] [FILE | DIRECTORY]...

Triage reads Kubernetes logs and reports whether each component came up, which
requests were rejected or slow, and why. With several logs it compares the boots.

A log can be plain, JSON or gzipped, from kubectl, journalctl, a container
runtime or minikube, or pasted. The output of kubectl or helm works too.
A directory stands for the logs under it. With no argument, or with -, triage
reads standard input to its end. Flags go before the files.

  triage apiserver.log
  kubectl -n kube-system logs kube-apiserver-cp1 | triage
  triage -html page.html /var/log/pods
  triage -json apiserver.log | jq .outages

"About" and "inferred" mark what the log suggests but does not state. Each
finding ends with its line, or with its byte if the log has lost its newlines.

Exit status: 0; 1 if a file could not be read or written; 2 for bad usage;
3 if -fail is set and a boot failed, a component crashed or a request was
rejected.
`

const (
	exitIO       = 1
	exitUsage    = 2
	exitFindings = 3
)

type config struct {
	read    *klog.Options
	stalls  trace.StallOptions
	outages admission.OutageOptions
	style   style
	json    bool
	html    string
	fail    bool
}

// An output prints the logs one by one, in the order given.
type output interface {
	add(*analysis) error
	finish() error
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func parseFlags(args []string, stdout, stderr io.Writer) (cfg config, names []string, status int, ok bool) {
	flags := flag.NewFlagSet("triage", flag.ContinueOnError)
	cfg.read = cli.ReadFlags(flags)
	flags.BoolVar(&cfg.json, "json", false, "print all findings as one line of JSON for each log")
	flags.StringVar(&cfg.html, "html", "", "write the report to this `file` as one self-contained page; - is standard output")
	flags.BoolVar(&cfg.fail, "fail", false, "exit with status 3 if a boot failed, a component crashed or a request was rejected")
	all := flags.Bool("all", false, "show every finding, and messages in full")
	top := flags.Int("top", 3, "show this `number` of findings in each list of the text report")
	flags.DurationVar(&cfg.stalls.Window, "stall-window", 100*time.Millisecond, "slow requests that end within this `time` are one stall")
	flags.DurationVar(&cfg.outages.Gap, "outage-gap", 5*time.Minute, "a webhook's failures more than this `time` apart are separate outages")
	if status, ok = cli.Parse(flags, manual, args, stdout, stderr); !ok {
		return cfg, nil, status, false
	}
	problem := ""
	switch {
	case cfg.json && cfg.html != "":
		problem = "-json and -html cannot be combined"
	case *top < 1 || cfg.stalls.Window <= 0 || cfg.outages.Gap <= 0:
		problem = "-top, -stall-window and -outage-gap must be positive"
	case *all:
		cfg.style = style{top: math.MaxInt, width: math.MaxInt}
	case cfg.html != "":
		cfg.style = style{top: 2000, width: 400}
	default:
		cfg.style = style{top: *top, width: 100}
	}
	if problem != "" {
		fmt.Fprintln(stderr, "triage:", problem)
		return cfg, nil, exitUsage, false
	}
	return cfg, flags.Args(), 0, true
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cfg, names, status, ok := parseFlags(args, stdout, stderr)
	if !ok {
		return status
	}
	inputs := expand(names, stdin)
	if err := checkPagePath(cfg.html, inputs); err != nil {
		fmt.Fprintln(stderr, "triage:", cli.Describe(cfg.html, err))
		return exitUsage
	}
	w := bufio.NewWriter(stdout)
	var out output = &textOutput{w: w}
	if cfg.json {
		out = &jsonOutput{w: w}
	} else if cfg.html != "" {
		out = &htmlOutput{path: cfg.html, stdout: w}
	}

	var err error
	for a := range analyseAll(inputs, &cfg, stderr) {
		if a.readable() {
			if err = errors.Join(out.add(a), w.Flush()); err != nil {
				break
			}
		}
		switch {
		case a.inDirectory && errors.Is(a.err, klog.ErrFormat):
			fmt.Fprintln(stderr, "triage: skipping", cli.Describe(a.name, a.err))
		case a.err != nil:
			fmt.Fprintln(stderr, "triage:", cli.Describe(a.name, a.err))
			status = exitIO
		case cfg.fail && status == 0 && a.hasFailure():
			status = exitFindings
		}
	}
	if err == nil {
		err = errors.Join(out.finish(), w.Flush())
	}
	if err != nil && !cli.ClosedPipe(err) {
		fmt.Fprintln(stderr, "triage:", cli.Printable(firstLine(err.Error())))
		return exitIO
	}
	return status
}
