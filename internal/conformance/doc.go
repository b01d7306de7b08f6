// Package conformance tests the module against the real things: k8s.io/klog, k8s.io/utils/trace, a running
// kube-apiserver and a browser. It also holds the benchmarks against other parsers.
//
// It is a module of its own, so that importers of klogparse do not see its dependencies.
package conformance
