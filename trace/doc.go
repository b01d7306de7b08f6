// Package trace reads the blocks that k8s.io/utils/trace logs for slow operations, and says where their time went.
//
//	Trace[650142651]: "Update" url:/api/v1/nodes/a,verb:PUT (25-Dec-2026 11:29:18.970) (total time: 768ms):
//	Trace[650142651]: ["GuaranteedUpdate etcd3" key:/minions/a 768ms (11:29:18.970)
//	Trace[650142651]:  ---"Txn call completed" 765ms (11:29:19.737)]
//	Trace[650142651]: ---"Object stored in database" 766ms (11:29:19.737)
//	Trace[650142651]: [768.79309ms] [768.79309ms] END
//
// An [Assembler] takes records one by one, [ReadAll] a whole log, and [Parse] one block. They read the forms of every
// Kubernetes release, and tell them apart by the text. For a log that is still being written, [Assembler.Advance] ends
// the wait for a trace's missing lines, and a [StallFinder] finds stalls as the traces come. A [Skimmer] is for a program
// that counts traces and keeps few of them.
//
// The printed numbers must not be added up. A nested trace's is only an upper bound, a step is named for the point that
// it reached, steps of different levels overlap, and short ones are hidden. [Trace.Breakdown] divides the total
// properly, [Trace.Intervals] says when each item ran, and [Stalls] finds the requests that were held up together.
//
// Traces are a sample of slow calls only, as a rule those of 500 ms or more. From Kubernetes 1.31 none is logged
// below -v=2.
package trace
