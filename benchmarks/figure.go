package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// figure is one measurement, and whether it meets its target, if it has one.
type figure struct {
	measure, name    string
	reprise, against quantity
	// ratio is Reprise's quantity over the other or, with quicker, the reverse. It is 0 where there is none.
	ratio float64
	// cpuRatio is the same of the CPU times.
	cpuRatio float64
	quicker  bool
	target   string
	met      bool
	// detail keeps the figure out of the table, other than with -v.
	detail bool
	bar    bar
}

// quantity is seconds, bytes or both. A process's time comes with its CPU time and peak memory.
type quantity struct {
	Seconds    float64 `json:"seconds,omitzero"`
	CPUSeconds float64 `json:"cpu_seconds,omitzero"`
	Bytes      int64   `json:"bytes,omitzero"`
	PeakBytes  int64   `json:"peak_bytes,omitzero"`
}

func spent(c engine.Cost) quantity {
	return quantity{Seconds: c.Wall.Seconds(), CPUSeconds: c.CPU.Seconds(), PeakBytes: c.PeakBytes}
}

func lasted(d time.Duration) quantity { return quantity{Seconds: d.Seconds()} }
func held(bytes int64) quantity       { return quantity{Bytes: bytes} }

func (q quantity) String() string {
	switch {
	case q.Bytes > 0 && q.Seconds > 0:
		return fmt.Sprintf("%.1f s, %d MB", q.Seconds, q.Bytes/megabyte)
	case q.Bytes > 0:
		return fmt.Sprintf("%.1f MB", float64(q.Bytes)/megabyte)
	case q.CPUSeconds > 0:
		return fmt.Sprintf("%.3f s (%.2f CPU)", q.Seconds, q.CPUSeconds)
	case q.Seconds >= 0.1:
		return fmt.Sprintf("%.3f s", q.Seconds)
	case q.Seconds > 0:
		return fmt.Sprintf("%.1f ms", q.Seconds*1000)
	}
	return ""
}

// compare gives how many times as long Reprise took.
func compare(name string, reprise, against engine.Cost) figure {
	f := figure{name: name, reprise: spent(reprise), against: spent(against), ratio: float64(reprise.Wall) / float64(against.Wall)}
	if reprise.CPU > 0 && against.CPU > 0 {
		f.cpuRatio = float64(reprise.CPU) / float64(against.CPU)
	}
	return f
}

// speedup gives how many times quicker Reprise was.
func speedup(name string, reprise, against engine.Cost) figure {
	f := compare(name, against, reprise)
	f.reprise, f.against = f.against, f.reprise
	f.quicker = true
	return f
}

func (f figure) atMost(ratio float64, of string) figure {
	f.target, f.met = fmt.Sprintf("≤ %.4g× %s", ratio, of), f.ratio <= ratio
	return f
}

func (f figure) atLeast(ratio float64) figure {
	f.target, f.met = fmt.Sprintf("≥ %.4g× quicker", ratio), f.ratio >= ratio
	return f
}

func (f figure) asDetail() figure {
	f.detail = true
	return f
}

// peakBelow holds a peak of memory to a limit. A system that reports none misses it.
func peakBelow(name string, peak, limit int64) figure {
	return figure{name: name, reprise: held(peak), target: fmt.Sprintf("< %d MB", limit/megabyte), met: peak > 0 && peak < limit}
}

// mean gives the geometric mean of some figures' ratios.
func mean(name string, figures []figure) figure {
	var logs, cpuLogs float64
	for _, f := range figures {
		logs += math.Log(f.ratio)
		cpuLogs += math.Log(f.cpuRatio)
	}
	count := float64(len(figures))
	return figure{
		name:  fmt.Sprintf("%s, geometric mean of %d", name, len(figures)),
		ratio: math.Exp(logs / count), cpuRatio: math.Exp(cpuLogs / count), quicker: figures[0].quicker,
	}
}

// worst repeats the figure with the highest ratio.
func worst(figures []figure) figure {
	f := slices.MaxFunc(figures, func(a, b figure) int { return cmp.Compare(a.ratio, b.ratio) })
	return figure{name: f.name + ", the worst", reprise: f.reprise, against: f.against, ratio: f.ratio, cpuRatio: f.cpuRatio}
}
