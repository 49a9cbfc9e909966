package agree

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual(t *testing.T, page string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	must(t, err)
	return string(text)
}

// firstCells returns the first cell of each row of a page's tables.
func firstCells(page string) []string {
	return each(regexp.MustCompile(`(?m)^\| (.+?) \|`).FindAllStringSubmatch(page, -1), func(m []string) string { return m[1] })
}

// functionsIn returns the names that a page's tables define.
func functionsIn(t *testing.T, page string) []string {
	names := each(regexp.MustCompile("`([a-z_0-9]+)[(`]").FindAllStringSubmatch(strings.Join(firstCells(page), " "), -1),
		func(m []string) string { return m[1] })
	if len(names) < 10 {
		t.Fatalf("the manual seems to define only %v", names)
	}
	return names
}

func TestEveryDifferenceIsInTheManual(t *testing.T) {
	_, table, _ := strings.Cut(manual(t, "expressions.md"), "## Differences from DuckDB")
	for _, row := range append(each(differences, func(d difference) string { return d.row }), rowOfSums, rowOfQuantiles, rowOfOrder) {
		if !slices.Contains(firstCells(table), row) {
			t.Errorf("the manual has no row %q", row)
		}
	}
}

// volatile lists the functions that have no fixed answer to compare.
var volatile = []string{"random", "now", "current_timestamp", "today", "current_date", "get_current_timestamp", "transaction_timestamp"}

func TestEveryScalarFunctionGivesValuesToCompare(t *testing.T) {
	scalars, _, _ := strings.Cut(manual(t, "functions.md"), "## Aggregates")
	g := newGrower(t, rand.New(rand.NewPCG(0, 1)))
	for _, name := range functionsIn(t, scalars) {
		// The forms compare where error fails, but it has no value.
		if !slices.Contains(volatile, name) && name != "error" && !g.agreesOnACallTo(name) {
			t.Errorf("no form gives a value of %s", name)
		}
	}
}

func (g *grower) agreesOnACallTo(name string) bool {
	candidates := only(forms, regexp.MustCompile(`\b`+name+`\b`).MatchString)
	for range 100 * len(candidates) {
		if tr := g.fill(pick(g.Rand, candidates...)); strings.HasPrefix(tr.form, name+"(") {
			if o, _ := g.judge(tr); slices.ContainsFunc(o.values, isValue) {
				return true
			}
		}
	}
	return false
}

func TestEveryAggregateAndWindowFunctionIsDrawn(t *testing.T) {
	_, aggregates, _ := strings.Cut(manual(t, "functions.md"), "## Aggregates")
	_, windows, _ := strings.Cut(manual(t, "window.md"), "## Functions")
	windows, _, _ = strings.Cut(windows, "## Frames")
	drawn := slices.Concat(aggregateNames, windowNames)
	for _, name := range append(functionsIn(t, aggregates), functionsIn(t, windows)...) {
		if !slices.Contains(drawn, name) {
			t.Errorf("no workflow calls %s", name)
		}
	}
}
