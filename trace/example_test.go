package trace_test

import (
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

const slowUpdate = `Trace[7]: "Update" accept:*/*,audit-id:42,client:10.0.0.7,url:/apis/apps/v1/namespaces/shop/deployments/cart,user-agent:helm/3.14,verb:PUT (01-May-2024 11:29:18.970) (total time: 768ms):
Trace[7]: ["GuaranteedUpdate etcd3" key:/deployments/shop/cart,type:*apps.Deployment 768ms (11:29:18.970)
Trace[7]:  ---"Txn call completed" 765ms (11:29:19.737)]
Trace[7]: ---"Object stored in database" 766ms (11:29:19.737)
Trace[7]: [768ms] [768ms] END
`

const serverLog = `I0501 11:29:19.738100       1 trace.go:236] ` + slowUpdate +
	`I0501 11:29:19.739000       1 controller.go:615] quota admission added evaluator for: pods
I0501 11:29:19.741100       1 trace.go:236] Trace[8]: "Get" accept:*/*,audit-id:43,client:10.0.0.8,url:/api/v1/nodes/a,user-agent:kubelet/v1.29.4,verb:GET (01-May-2024 11:29:19.100) (total time: 641ms):
Trace[8]: ---"About to write a response" 640ms (11:29:19.740)
Trace[8]: [641ms] [641ms] END
`

func ExampleParse() {
	t, err := trace.Parse(slowUpdate)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Name, "took", t.Total)
	for _, span := range t.Nested {
		fmt.Println(span.Name, "of", span.Fields.Get("key"), "took at most", span.AtMost)
	}
	// Output:
	// Update took 768ms
	// GuaranteedUpdate etcd3 of /deployments/shop/cart took at most 768ms
}

func ExampleReadAll() {
	traces, err := trace.ReadAll(klog.NewReader(strings.NewReader(serverLog), nil))
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range traces {
		fmt.Printf("line %d: %s, %v\n", t.Pos.Line, t.Name, t.Total)
	}
	// Output:
	// line 1: Update, 768ms
	// line 7: Get, 641ms
}

func ExampleAssembler() {
	report := func(traces []trace.Trace) {
		for _, t := range traces {
			fmt.Println(t.Name, t.Total)
		}
	}
	r := klog.NewReader(strings.NewReader(serverLog), nil)
	var a trace.Assembler
	for {
		rec, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		report(a.Add(rec))
	}
	report(a.Flush())
	// Output:
	// Update 768ms
	// Get 641ms
}

func ExampleTrace_Request() {
	t, err := trace.Parse(slowUpdate)
	if err != nil {
		log.Fatal(err)
	}
	if r, ok := t.Request(); ok {
		fmt.Printf("%s %s %s/%s by %s\n", r.Verb, r.Resource, r.Namespace, r.Name, r.UserAgent)
	}
	// Output: update deployments shop/cart by helm/3.14
}

// The printed numbers of this request of 768 ms add up to 2299 ms.
func ExampleTrace_Breakdown() {
	t, err := trace.Parse(slowUpdate)
	if err != nil {
		log.Fatal(err)
	}
	b := t.Breakdown()
	fmt.Println("storage", b.Storage, "webhook", b.Webhook, "other", b.Other, "unaccounted", b.Unaccounted)
	fmt.Println("mostly", b.Dominant())
	// Output:
	// storage 765ms webhook 0s other 1ms unaccounted 2ms
	// mostly storage
}

func ExampleStalls() {
	traces, err := trace.ReadAll(klog.NewReader(strings.NewReader(serverLog), nil))
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range trace.Stalls(traces, nil) {
		fmt.Printf("%d requests held by %v for up to %v\n", len(s.Traces), s.HeldBy, s.End.Sub(s.Start))
	}
	// Output: 2 requests held by storage for up to 771ms
}

// The server was killed before it had written the END line, so only time ends the wait for it.
func ExampleAssembler_Advance() {
	cutShort, _, _ := strings.Cut(serverLog, "Trace[7]: [768ms]")
	rec, err := klog.Parse(cutShort, nil)
	if err != nil {
		log.Fatal(err)
	}
	var a trace.Assembler
	fmt.Println(len(a.Add(rec)), "traces at once")
	for _, t := range a.Advance(rec.Time.Add(6 * time.Second)) {
		fmt.Println("6 s later:", t.Name, t.Total, "truncated:", t.Truncated)
	}
	// Output:
	// 0 traces at once
	// 6 s later: Update 768ms truncated: true
}

func ExampleSkimmer() {
	r := klog.NewReader(strings.NewReader(serverLog), nil)
	var skimmer trace.Skimmer
	var assembler trace.Assembler
	var total time.Duration
	for rec, err := r.Read(); err == nil; rec, err = r.Read() {
		if t := skimmer.Skim(rec); t != nil && assembler.Pending() == 0 {
			total += t.Total
			continue
		}
		for _, t := range assembler.Add(rec) {
			total += t.Total
		}
	}
	for _, t := range assembler.Flush() {
		total += t.Total
	}
	fmt.Println("the traces took", total.Round(time.Millisecond), "in all")
	// Output: the traces took 1.409s in all
}

func ExampleStallFinder() {
	traces, err := trace.ReadAll(klog.NewReader(strings.NewReader(serverLog), nil))
	if err != nil {
		log.Fatal(err)
	}
	finder := trace.NewStallFinder(nil)
	var stalls []trace.SettledStall
	for _, t := range traces {
		stalls = append(stalls, finder.Add(&t)...)
	}
	// The log stays quiet for a minute.
	stalls = append(stalls, finder.Advance(traces[0].Start.Add(time.Minute))...)
	for _, s := range stalls {
		fmt.Println(s.Members[0].Name, "and", s.Members[1].Name, "were held by", s.HeldBy)
	}
	// Output: Update and Get were held by storage
}

func ExampleTrace_Intervals() {
	t, err := trace.Parse(slowUpdate)
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range t.Intervals() {
		fmt.Println(i.Name, i.End.Sub(i.Start), i.Class)
	}
	// Output:
	// GuaranteedUpdate etcd3 767ms other
	// Object stored in database 766ms other
	// Txn call completed 765ms storage
}
