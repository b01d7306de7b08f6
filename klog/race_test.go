//go:build race

package klog_test

const race = true
