package workflow_test

import (
	"fmt"
	"strings"
	"testing"
)

// repeated joins a format's text for 0 to n-1. Its second argument is the number after the first.
func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestLimitsAreRefusedByName(t *testing.T) {
	if testing.Short() {
		t.Skip("it parses many megabytes, on one goroutine")
	}
	const start = "operators:\n  n0: {type: range, count: 1}\n"
	for want, text := range map[string]string{
		"at most 16 MiB":                 start + "#" + strings.Repeat(" ", 16<<20),
		"aliases expand the workflow":    "x-0: &a0 {count: 1}\n" + repeated(40, "x-%[2]d: &a%[2]d {<<: [*a%[1]d, *a%[1]d]}\n") + "operators: {a: {<<: *a30}}",
		"`<<` is nested more than 32":    "x-0: &a0 {count: 1}\n" + repeated(40, "x-%[2]d: &a%[2]d {<<: *a%[1]d}\n") + "operators: {a: *a40}",
		"at most 10000 operators":        start + repeated(10_000, "  n%[2]d: {type: limit, input: n%[1]d, count: 1}\n"),
		"nested more than 1000 levels":   start + "  f: {type: filter, input: n0, where: " + strings.Repeat("(", 100_000) + "i}",
		"nested more than 50 levels":     "operators: {v: {type: values, columns: {a: " + strings.Repeat("list<", 100_000) + "int" + strings.Repeat(">", 100_000) + "}}}",
		"and structs are nested":         start + repeated(60, "  n%[2]d: {type: aggregate, input: n%[1]d, columns: {i: list(i)}}\n"),
		"at most 100000 columns":         start + repeated(60, "  n%[2]d: {type: join, kind: cross, left: n%[1]d, right: n%[1]d, suffix: _%[2]d}\n"),
		"the fields of structs included": start + "  d:\n    type: derive\n    input: n0\n    columns:\n      s0: i\n" + repeated(45, "      s%[2]d: \"{'a': s%[1]d, 'b': s%[1]d}\"\n"),
	} {
		if _, err := compile(t, "", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %s", err, want)
		}
	}
}

// With a search through all columns for each name, this would take minutes.
func TestTheWidestTableCompiles(t *testing.T) {
	const columns = 50_000
	names := repeated(columns, "C%[2]d, ")
	plan, err := compile(t, "", "operators:\n  v: {type: values, columns: {"+repeated(columns, "c%[2]d: int, ")+"}}\n"+
		"  s: {type: select, input: v, columns: ["+names+"]}\n  u: {type: union, inputs: [s, v]}\n  d: {type: distinct, input: u, columns: ["+names+"]}\n"+
		"  j: {type: join, kind: cross, left: d, right: v, suffix: _r}")
	if must(t, err); len(plan.Steps[len(plan.Steps)-1].Outputs[0].Schema) != 2*columns {
		t.Error("columns are missing")
	}
}
