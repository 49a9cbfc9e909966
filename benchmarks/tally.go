package main

import (
	"context"
	"fmt"
	"log"
	"slices"
)

// tally collects the ratios of a measure that goes on past a query or job that fails.
type tally struct{ ratios, failures []figure }

// tallied times one query or job. Its failure, or its taking longer than -patience, is logged and becomes a missed target.
// The error is that of an interrupted benchmark.
func (b bench) tallied(ctx context.Context, t *tally, name string, take func(context.Context) (figure, error)) error {
	log.Print("running ", name)
	limited, cancel := context.WithTimeout(ctx, b.patience)
	defer cancel()
	f, err := take(limited)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		t.ratios = append(t.ratios, f)
		return nil
	case limited.Err() != nil:
		err = fmt.Errorf("stopped after %v; -patience allows more", b.patience)
	}
	log.Printf("%s failed: %v", name, err)
	t.failures = append(t.failures, figure{name: name + " failed", target: "a right answer"})
	return nil
}

// figures gives the failures, the ratios with the worst first, and their mean and worst. A worstFactor of 0 is no target.
func (t tally) figures(name string, meanFactor, worstFactor float64) []figure {
	if t.ratios == nil {
		return t.failures
	}
	slowest := worst(t.ratios)
	if worstFactor > 0 {
		slowest = slowest.atMost(worstFactor, "DuckDB")
	}
	return slices.Concat(t.failures, worstFirst(t.ratios), []figure{mean(name, t.ratios).atMost(meanFactor, "DuckDB"), slowest})
}
