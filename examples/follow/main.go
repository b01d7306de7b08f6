// Follow prints the boots, crashes, conditions and admission failures of a log as it is written.
//
//	follow /var/log/kube-apiserver.log
//	kubectl -n kube-system logs -f kube-apiserver-cp1 | follow -json
//
// Run follow -h for the manual.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/klogparse/klogparse/examples/internal/cli"
)

const manual = `Usage: follow [FLAGS] [FILE]

Follow prints what a log shows once no later line is likely to change it: a failed webhook call or a
denial within a second, a boot or a crash after 5 s to 2 minutes, and a condition when it has ended.
A condition that goes on is announced as "open" after 10 to 20 s.

It reads FILE from its start and then waits for more, through renames, deletions and copytruncate,
until it is interrupted. With no FILE, or with -, it reads standard input until that ends.
What does not grow line by line, such as a directory, an archive or an export, is read to its end.

The exit status is 1 if the input cannot be read or is not text, and 2 for bad arguments.
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interrupt ends the program at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("follow", flag.ContinueOnError)
	opts, finder := cli.ReadFlags(flags), cli.NewFinder(flags)
	asJSON := flags.Bool("json", false, "print each finding as a line of JSON, minor conditions too")
	if status, ok := cli.Parse(flags, manual, args, stdout, stderr); !ok {
		return status
	}
	names := cli.Names(flags.Args())
	if len(names) > 1 {
		fmt.Fprintln(stderr, "follow: give one file; run follow -h for the manual")
		return 2
	}
	out := &printer{stdout: stdout, stderr: stderr, asJSON: *asJSON}
	err := input{name: names[0], opts: opts, finder: finder, out: out}.report(ctx, stdin)
	if err != nil && !cli.ClosedPipe(err) {
		fmt.Fprintln(stderr, "follow:", cli.Describe(names[0], err))
		return 1
	}
	return 0
}
