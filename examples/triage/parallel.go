package main

import (
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// analyseAll reads several logs at a time, and yields them in the order given.
func analyseAll(inputs []input, cfg *config, stderr io.Writer) iter.Seq[*analysis] {
	return func(yield func(*analysis) bool) {
		p := &progress{logs: len(inputs), start: time.Now()}
		if isTerminal(stderr) {
			p.w = stderr
		}
		results := make([]chan *analysis, len(inputs))
		started := 0
		for i := range inputs {
			// Only so many finished logs wait behind a slow one.
			for ; started < min(len(inputs), i+runtime.GOMAXPROCS(0)); started++ {
				in, result := inputs[started], make(chan *analysis, 1)
				results[started] = result
				go func() { result <- analyse(in, cfg, &p.bytes) }()
			}
			if !yield(p.wait(results[i], i)) {
				return
			}
		}
	}
}

// progress shows on a terminal that long work goes on.
type progress struct {
	w     io.Writer // nil if there is no terminal
	start time.Time
	logs  int
	bytes atomic.Int64
}

func (p *progress) wait(result <-chan *analysis, done int) *analysis {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	width := 0
	for {
		select {
		case a := <-result:
			if width > 0 {
				fmt.Fprintf(p.w, "\r%*s\r", width, "")
			}
			return a
		case <-ticker.C:
			if p.w != nil && time.Since(p.start) > 500*time.Millisecond {
				width, _ = fmt.Fprintf(p.w, "\rtriage: reading log %d of %d, %d MB so far", done+1, p.logs, p.bytes.Load()/1e6)
			}
		}
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
