package main

import (
	"cmp"
	"fmt"
	"slices"
)

// The targets of the wide benchmark.
const (
	// How many times as long as in DuckDB the jobs may take: as a geometric mean, the same of the held-out ones, and each.
	wideFactor, heldOutFactor, jobFactor = 0.9, 1.1, 1.75
	// wideSavingFactor is how many times as long as with --no-cache they may take, as a geometric mean.
	wideSavingFactor = 1.1
	// sessionsLimit is the most bytes that the job sessions may store.
	sessionsLimit = 143 * megabyte
)

// worstShown is how many of a suite's jobs the table shows without -v.
const worstShown = 10

// wideFigures gives each suite's figures, and then those of all jobs together.
func wideFigures(all []jobRuns) []figure {
	tuning := keep(all, func(r jobRuns) bool { return r.suite == tuningSuite })
	heldOut := keep(all, func(r jobRuns) bool { return r.suite == heldOutSuite })
	figures := slices.Concat(suiteFigures(tuning, wideFactor), suiteFigures(heldOut, heldOutFactor))
	if each := countedRatios(all); len(tuning) > 0 && len(heldOut) > 0 && each != nil {
		figures = append(figures, mean("wide and held-out", each).atMost(wideFactor, "DuckDB"))
	}
	return slices.Concat(figures, wideSavingFigures(all), polarsFigures(all))
}

// suiteFigures gives the jobs of one suite, the worst first, and then their means.
func suiteFigures(runs []jobRuns, factor float64) (figures []figure) {
	if len(runs) == 0 {
		return nil
	}
	name := runs[0].suite.measure
	each := countedRatios(runs)
	figures = worstFirst(each)
	for _, r := range runs {
		if r.job.Uncounted != "" {
			figures = append(figures, compare(fmt.Sprintf("%s (not counted: %s)", r, r.job.Uncounted), r.reprise, r.duckdb).asDetail())
		}
		if r.job.name == "sessions" && r.size.name == "large" {
			figures = append(figures, peakBelow("sessions, stored", r.stored, sessionsLimit))
		}
	}
	for _, z := range sizes {
		if sized := countedRatios(keep(runs, func(r jobRuns) bool { return r.size == z })); sized != nil && len(sized) < len(each) {
			figures = append(figures, mean(name+", "+z.name, sized))
		}
	}
	if each != nil {
		figures = append(figures, mean(name, each).atMost(factor, "DuckDB"), worst(each).atMost(jobFactor, "DuckDB"))
	}
	return inMeasure(name, figures)
}

func wideSavingFigures(all []jobRuns) []figure {
	var each []figure
	for _, r := range all {
		if r.uncached.Wall > 0 {
			each = append(each, compare(r.String()+", saving", r.reprise, r.uncached).asDetail())
		}
	}
	if each == nil {
		return nil
	}
	return inMeasure("wide-saving", append(worstFirst(each), mean("wide saving", each).atMost(wideSavingFactor, "--no-cache"), worst(each)))
}

// polarsFigures has a mean for each size, since only Reprise's time includes starting a process.
func polarsFigures(all []jobRuns) (figures []figure) {
	for _, z := range sizes {
		var each []figure
		for _, r := range all {
			if r.size == z && r.polars.Wall > 0 {
				each = append(each, compare(r.String()+", against Polars", r.reprise, r.polars).asDetail())
			}
		}
		if each != nil {
			figures = slices.Concat(figures, worstFirst(each), []figure{mean(z.name+" jobs against Polars", each), worst(each)})
		}
	}
	return inMeasure("wide-polars", figures)
}

// countedRatios compares with DuckDB those jobs that it does alike.
func countedRatios(runs []jobRuns) (figures []figure) {
	for _, r := range runs {
		if r.job.Uncounted == "" {
			f := compare(r.String(), r.reprise, r.duckdb)
			f.bar = bar{kind: jobBar, label: r.size.title}
			figures = append(figures, f)
		}
	}
	return figures
}

// worstFirst sorts a copy of some figures by ratio, and makes details of all but the first few.
func worstFirst(figures []figure) []figure {
	sorted := slices.SortedFunc(slices.Values(figures), func(a, b figure) int { return cmp.Compare(b.ratio, a.ratio) })
	for i := worstShown; i < len(sorted); i++ {
		sorted[i].detail = true
	}
	return sorted
}

func (r jobRuns) String() string { return r.job.name + ", " + r.size.name }

// keep returns the items for which wanted is true.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
