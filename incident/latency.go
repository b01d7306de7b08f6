package incident

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/stats"

	"github.com/klogparse/klogparse/klog"
)

// A sketch gives the quantiles of any number of durations in bounded memory. They are exact for up to exactDurations,
// and beyond that within half a percent.
type sketch struct {
	count int
	exact []float64
	// buckets counts all the durations by their logarithm, from the bucket lowest on. From a millisecond to a day there
	// are under 2,000.
	buckets []uint32
	lowest  int
}

const (
	exactDurations = 256
	bucketGrowth   = 1.01
)

func bucketOf(nanoseconds float64) int {
	return int(math.Round(math.Log(max(nanoseconds, 1)) / math.Log(bucketGrowth)))
}

// add takes a duration and its bucket.
func (s *sketch) add(d time.Duration, bucket int) {
	s.count++
	if s.count <= exactDurations {
		s.exact = append(s.exact, float64(d))
		return
	}
	for _, earlier := range s.exact {
		s.countIn(bucketOf(earlier))
	}
	s.exact = nil
	s.countIn(bucket)
}

func (s *sketch) countIn(bucket int) {
	if s.buckets == nil {
		s.lowest = bucket
	}
	if bucket < s.lowest {
		s.buckets, s.lowest = append(make([]uint32, s.lowest-bucket), s.buckets...), bucket
	}
	for bucket-s.lowest >= len(s.buckets) {
		s.buckets = append(s.buckets, 0)
	}
	s.buckets[bucket-s.lowest]++
}

// quantile returns the duration that a share of all stayed within.
func (s *sketch) quantile(share float64) time.Duration {
	if s.buckets == nil {
		return time.Duration(stats.Quantiles(s.exact, share)[0])
	}
	below, reached := 0, 0
	for reached = range s.buckets {
		below += int(s.buckets[reached])
		if float64(below) >= share*float64(s.count) {
			break
		}
	}
	return time.Duration(math.Pow(bucketGrowth, float64(s.lowest+reached)))
}

// A latencyKey is equal for the requests that one row of latencies is about.
type latencyKey[K any] interface {
	comparable
	// subject returns what a finding calls the requests.
	subject() string
	// detached returns the same key in memory of its own.
	detached() K
}

// A requestKey is what a request was for. Its resource is the URL if that names none.
type requestKey struct{ verb, resource, subresource string }

func (k requestKey) subject() string { return k.verb + " " + joinResource(k.resource, k.subresource) }

func (k requestKey) detached() requestKey {
	return requestKey{k.verb, strings.Clone(k.resource), strings.Clone(k.subresource)}
}

// A clientKey is the program that made a request, or else its address.
type clientKey string

func (k clientKey) subject() string { return string(k) }

func (k clientKey) detached() clientKey { return clientKey(strings.Clone(string(k))) }

// A latencyTable has a sketch for each of the first subjects that it is given.
type latencyTable[K latencyKey[K]] struct{ rows keyed[K, latencyRow] }

type latencyRow struct {
	subject string
	sketch
	// longest, start and pos are those of the slowest request.
	longest time.Duration
	start   time.Time
	pos     klog.Position
}

// add counts a request under its key.
func (table *latencyTable[K]) add(key K, t *countedTrace, limit int) {
	row := table.rows.index[key]
	if row == nil {
		key = key.detached()
		row, _ = table.rows.get(key, limit)
		if row == nil {
			return
		}
		row.subject = key.subject()
	}
	row.add(t.total, t.bucket)
	if row.count == 1 || t.total > row.longest {
		row.longest, row.start, row.pos = t.total, t.start, t.rec.Pos
	}
}

// findings gives a finding for each subject, the most frequent first. Each points at the slowest of its requests.
func (table *latencyTable[K]) findings(kind Kind) []Finding {
	rows := table.rows.values
	slices.SortStableFunc(rows, func(a, b *latencyRow) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(b.longest, a.longest))
	})
	var findings []Finding
	for _, row := range rows {
		findings = append(findings, Finding{
			Level: LevelNote, Kind: kind, Subject: row.subject, Count: row.count, Start: row.start, Evidence: evidence(row.pos),
			// A bucket's middle can lie above all that is in it.
			Latency: &Latency{Median: min(row.quantile(0.5), row.longest), P99: min(row.quantile(0.99), row.longest)},
		})
	}
	return findings
}
