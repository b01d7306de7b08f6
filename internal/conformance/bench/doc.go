// Package bench measures klogparse beside other ways to read a log. It holds only benchmarks; see docs/performance.md.
package bench
