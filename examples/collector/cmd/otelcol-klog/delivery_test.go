//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogparse/klogparse/examples/collector/internal/podtest"
)

func threePods(t *testing.T) []podtest.Pod {
	return []podtest.Pod{
		podtest.Load(t, "lab/1.29-faults/apiserver.log", 0),
		podtest.Load(t, "lab/1.34-components/controller-manager.log", 1),
		podtest.Load(t, "incidents/1.29-etcd-slow-disk/etcd.log.gz", 2),
	}
}

func refuseAll(int) bool { return true }

// waitUntilSent waits until the agent's queue on disk is empty.
func waitUntilSent(agent *process) {
	agent.waitFor("an empty queue", func() bool { return agent.own("exporter_queue_size") == 0 })
}

// drain starts an agent only to send what the one before it has left in the queue.
func drain(n *node) {
	agent := n.start()
	waitUntilSent(agent)
	agent.stop()
}

func TestAnExporterThatRefusesLosesAndRepeatsNothing(t *testing.T) {
	pods, b := threePods(t), newBackend(t)
	b.setRefuses(func(request int) bool { return request <= 3 || request%4 == 0 })
	n := newNode(t, "node", b.address)
	agent := n.start(patient, direct, "receivers::file_log::retry_on_failure: {initial_interval: 100ms, max_interval: 500ms}")
	n.writeAll(pods)
	n.waitUntilRead(agent)
	require.Positive(t, agent.own("connector_klog_analysis_repeats"), "records that the connector was sent twice")
	b.setRefuses(nil)
	n.finish(agent)
	require.Greater(t, b.refused, 5)
	b.result.Check(t, podtest.Library(t, pods...))
}

func TestAnOutageOfTheGatewayOutlastsARestart(t *testing.T) {
	pods, b := threePods(t), newBackend(t)
	b.setRefuses(refuseAll)
	n := newNode(t, "node", b.address)
	n.writeAll(pods)
	n.finish(n.start(patient))
	require.Zero(t, b.entryCount())
	b.setRefuses(nil)
	drain(n)
	want := podtest.Library(t, pods...)
	sortRecords(b.result, want) // The exporter puts the batch that it was trying to send at the end of its queue.
	b.result.Check(t, want)
}

func TestAFullQueueMakesReadingWait(t *testing.T) {
	pods, b := threePods(t), newBackend(t)
	b.setRefuses(refuseAll)
	n := newNode(t, "node", b.address)
	n.writeAll(pods)
	agent := n.start(patient, "exporters::otlp_grpc: {sending_queue: {queue_size: 2}, retry_on_failure: {initial_interval: 100ms, max_interval: 200ms}}")
	agent.waitFor("refusals", func() bool { return locked(b, func() int { return b.refused }) > 10 })
	require.Less(t, agent.own("receiver_accepted_log_records"), n.unread)
	b.setRefuses(nil)
	n.finish(agent)
	drain(n)
	b.result.Check(t, podtest.Library(t, pods...))
}

// cut cuts a log at the first pause in its second half. Findings may span the cut, but no record does, nor do the two
// records of one failed call.
func cut(pod podtest.Pod) (before, after podtest.Pod) {
	at := len(pod.Lines) / 2
	for !pod.Lines[at].Starts || pod.Lines[at].Time.Sub(pod.Lines[at-1].Time) < 5*time.Millisecond {
		at++
	}
	before, after = pod, pod
	before.Lines, after.Lines = pod.Lines[:at], pod.Lines[at:]
	return before, after
}

func TestARestartGoesOnWhereTheLastRunStopped(t *testing.T) {
	pods, b := threePods(t), newBackend(t)
	n := newNode(t, "node", b.address)
	var first, second []podtest.Pod
	for _, pod := range pods {
		before, after := cut(pod)
		first, second = append(first, before), append(second, after)
	}
	n.writeAll(first)
	n.finish(n.start(patient, direct))
	b.result.Check(t, podtest.Library(t, first...))
	n.writeAll(second)
	n.finish(n.start(patient, direct))

	// The analysers start anew, and so do the counters.
	want := podtest.Library(t, append(first, second...)...)
	want.Counts = podtest.Library(t, second...).Counts
	b.result.Check(t, want)
	whole := podtest.Library(t, pods...)
	require.Equal(t, whole.Records, b.result.Records)
	for event, count := range whole.Events {
		if strings.Contains(event, " klog.admission.") {
			require.Equal(t, count, b.result.Events[event], event)
		}
	}
}

// numbered returns a pod with records of one line each, all of which could go on.
func numbered(records int) podtest.Pod {
	pod, at := podtest.Pod{Name: "kube-numbered", UID: "1", Container: "c"}, time.Date(2026, 5, 29, 2, 1, 52, 0, time.UTC)
	for i := range records {
		pod.Lines = append(pod.Lines, podtest.Line{Text: fmt.Sprint("I0529 02:01:52.000000       1 a.go:1] record ", i), Time: at})
	}
	return pod
}

func TestARestartInMidReadLosesAndRepeatsNothing(t *testing.T) {
	// Now and then the stop comes at a moment after which the receiver sends nothing again. That must lose nothing either,
	// but it does not show that repeats are dropped.
	for range 5 {
		if restartInMidRead(t) {
			return
		}
	}
	t.Fatal("the receiver never sent an entry again")
}

// restartInMidRead checks that every record arrives once, and reports whether the receiver sent any of them again.
func restartInMidRead(t *testing.T) (sentAgain bool) {
	pod, b := numbered(30_000), newBackend(t)
	n := newNode(t, "node", b.address)
	n.write(pod, pod.Lines)
	// The backend is slow until the stop, so that the receiver is sure to be in mid-read.
	b.setRefuses(func(int) bool {
		time.Sleep(20 * time.Millisecond)
		return false
	})
	small := "exporters::otlp_grpc::sending_queue::queue_size: 10"
	agent := n.start(small)
	agent.waitFor("the first records", func() bool { return b.entryCount() > 0 })
	agent.stop()
	require.Less(t, b.entryCount(), len(pod.Lines))

	b.setRefuses(nil)
	agent = n.start(small)
	agent.waitFor("the last record", func() bool { return hasLast(b, pod) })
	sentAgain = agent.own("processor_klog_repeats") > 0
	agent.stop()
	require.Equal(t, len(pod.Lines), b.entryCount())
	b.result.Check(t, podtest.Library(t, pod))
	return sentAgain
}

// hasLast reports whether the backend has the last record of a numbered pod.
func hasLast(b *backend, pod podtest.Pod) bool {
	return locked(b, func() bool {
		records := b.result.Records[pod.Name]
		return len(records) > 0 && strings.Contains(records[len(records)-1], fmt.Sprint(" record ", len(pod.Lines)-1, " "))
	})
}

func TestAStopWithAFullQueueLosesOnlyTheOpenRecord(t *testing.T) {
	pod, b := numbered(2000), newBackend(t)
	b.setRefuses(refuseAll)
	n := newNode(t, "node", b.address)
	n.write(pod, pod.Lines)
	agent := n.start(patient, "exporters::otlp_grpc::sending_queue::queue_size: 2")
	agent.waitFor("a full queue", func() bool { return agent.own("processor_klog_records") == 299 })
	require.Error(t, agent.terminate())
	require.Contains(t, agent.printed(), "items are lost")

	b.setRefuses(nil)
	agent = n.start()
	agent.waitFor("the last record", func() bool { return hasLast(b, pod) })
	waitUntilSent(agent)
	agent.stop()
	// Two batches were in the queue, and the receiver reads the third again. The last line of the second is lost.
	want := podtest.Library(t, pod).Records[pod.Name]
	require.ElementsMatch(t, slices.Delete(want, 199, 200), b.result.Records[pod.Name])
}

func TestAKillLosesOnlyTheOpenRecord(t *testing.T) {
	pod, b := numbered(1000), newBackend(t)
	b.setRefuses(refuseAll)
	n := newNode(t, "node", b.address)
	n.write(pod, pod.Lines[:500])
	agent := n.start(patient)
	n.waitUntilRead(agent)
	// The receiver saves its place at the end of a poll, so that is done once it has read another line in a later one.
	other := podtest.Pod{Name: "kube-other", UID: "2", Container: "c", Lines: []podtest.Line{{Text: "", Time: time.Now()}}}
	n.writeAll([]podtest.Pod{other})
	n.waitUntilRead(agent)
	agent.kill()

	b.setRefuses(nil)
	n.write(pod, pod.Lines[500:])
	agent = n.start()
	agent.waitFor("the last record", func() bool { return hasLast(b, pod) })
	waitUntilSent(agent)
	agent.stop()
	// What was being sent at the kill goes to the end of the queue, so the order is not kept.
	want := podtest.Library(t, pod).Records[pod.Name]
	require.ElementsMatch(t, slices.Delete(want, 499, 500), b.result.Records[pod.Name])
}

func TestARotationCutsNoRecordAndNoFinding(t *testing.T) {
	pod, b := podtest.Load(t, "lab/1.29-faults/apiserver.log", 0), newBackend(t)
	n := newNode(t, "node", b.address)
	agent := n.start(patient, direct)
	// Each file ends inside a trace, and its last lines are written just before it is renamed.
	var ends []int
	for i, line := range pod.Lines {
		if strings.HasSuffix(line.Text, "] END") {
			ends = append(ends, i)
		}
	}
	from := 0
	for i, to := range []int{ends[0], ends[len(ends)/2], ends[len(ends)-1]} {
		n.write(pod, pod.Lines[from:to-2])
		n.waitUntilRead(agent)
		n.write(pod, pod.Lines[to-2:to])
		require.NoError(t, os.Rename(n.file(pod), fmt.Sprint(n.file(pod), ".20261225-11300", i)))
		from = to
	}
	n.write(pod, pod.Lines[from:])
	n.finish(agent)
	b.result.Check(t, podtest.Library(t, pod))
}
