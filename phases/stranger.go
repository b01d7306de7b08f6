package phases

import (
	"time"

	"github.com/klogparse/klogparse/klog"
)

// A stranger is the latest process of a stream that has shown no marker. If it ends with an error, only the time for
// which it has logged tells a failed start from a crash.
type stranger struct {
	stream []byte // reused, since interleaved streams change it with every record
	pid    int
	since  time.Time
}

func (p *stranger) pass(rec *klog.Record) {
	if rec.PID != p.pid || rec.Stream != string(p.stream) || p.since.IsZero() {
		p.stream, p.pid, p.since = append(p.stream[:0], rec.Stream...), rec.PID, rec.Time
	}
}

// fresh reports whether the process has only just begun to log.
func (p *stranger) fresh(now time.Time) bool { return now.Sub(p.since) < 30*time.Second }
