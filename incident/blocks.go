package incident

import "iter"

// A blockReleaser keeps the heads that wait from holding on to much of the input. Most heads are dropped soon, and are
// never copied. But in a log with few traces, each that waits would keep a block of the input alive.
type blockReleaser struct {
	// passed estimates the bytes of input since the latest release.
	passed int64
	// offset and latest are the offset and the number of the latest trace that shares a block.
	offset int64
	latest int
	// latestAtRelease is what latest was at the latest release.
	latestAtRelease int
}

// add takes the next trace.
func (r *blockReleaser) add(t *traceHead) {
	const blockSize = 64 << 10
	if !t.sharesBlock {
		return
	}
	if offset := t.rec.Pos.Offset; offset > r.offset {
		r.passed += offset - r.offset
	} else {
		r.passed += blockSize // The caller has begun with another reader, whose offsets start anew.
	}
	r.offset, r.latest = t.rec.Pos.Offset, t.number
}

func (r *blockReleaser) isDue() bool { return r.passed >= 2<<20 }

// release detaches those of the heads that were waiting already when it was last called.
func (r *blockReleaser) release(waiting iter.Seq[*traceHead]) {
	for t := range waiting {
		if t.number < r.latestAtRelease {
			t.detach()
		}
	}
	r.passed, r.latestAtRelease = 0, r.latest
}
