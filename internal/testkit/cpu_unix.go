//go:build unix

package testkit

import (
	"syscall"
	"testing"
	"time"
)

// MeasureCPU runs a benchmark's loop, and reports the process's CPU time for each of the units that one call of work does.
// Unlike the wall time, that takes in the collector and other goroutines, and hardly depends on what else the machine does.
func MeasureCPU(b *testing.B, units int, unit string, work func()) {
	b.Helper()
	spent := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := spent()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(spent()-before)/float64(b.N*units)/1000, "cpu-µs/"+unit)
}
