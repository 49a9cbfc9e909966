package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestFailuresAndSlowQueriesMissTheirTarget(t *testing.T) {
	b := bench{options: options{patience: time.Millisecond}}
	var all tally
	for _, c := range []struct {
		name string
		take func(context.Context) (figure, error)
	}{
		{"broken", func(context.Context) (figure, error) { return figure{}, errors.New("no") }},
		{"endless", func(ctx context.Context) (figure, error) { <-ctx.Done(); return figure{}, ctx.Err() }},
		{"quick", func(context.Context) (figure, error) { return compare("quick", took(1), took(12)), nil }},
		{"slow", func(context.Context) (figure, error) { return compare("slow", took(3), took(1)), nil }},
	} {
		must(t, b.tallied(t.Context(), &all, c.name, c.take))
	}
	table, missed := tabulate(all.figures("all", sqlFactor, sqlWorstFactor))
	if missed != "broken failed; endless failed; slow, the worst" || !strings.Contains(table, "0.50×") {
		t.Errorf("got %q after\n%s", missed, table)
	}
}
