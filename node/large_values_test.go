package node_test

import (
	"fmt"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/vec"
)

// All but the last would make a value of a terabyte or more, so they end only if they are refused early.
func TestAValueBeyondTheBudgetIsRefusedEarly(t *testing.T) {
	t.Parallel()
	for operator, want := range map[string]string{
		`aggregate, input: endless, columns: {v: "string_agg(repeat('x', 1000) || i)"}`:            "the string_agg of one group would take more than 64 MiB",
		`aggregate, input: endless, columns: {v: "string_agg(i::text, repeat(' ', 1000000))"}`:     "raise --memory",
		`aggregate, input: endless, columns: {v: "list(repeat('x', 1000000))"}`:                    "the list of one group",
		`window, input: skewed, partition_by: k, columns: {v: "len(list(repeat('x', 100) || i))"}`: "successive rows would take more than 64 MiB",
	} {
		p := newProject(t, `
			endless: {type: range, count: 1e12}
			some: {type: range, count: 20000}
			skewed: {type: derive, input: some, columns: {k: "least(i, 10000)"}}
			large: {type: `+operator+`}`)
		_, err := p.try(client.Options{Workers: 2, Memory: 128 << 20, Until: []string{"large"}})
		p.wantError(err, client.RunFailed, "operator large", want)
	}
}

// Rows 9,000 to 9,099 each make 500 kB, after many that make nothing.
func TestValuesThatSuddenlyGrowAreComputedInPieces(t *testing.T) {
	t.Parallel()
	width := 500_000
	if testing.Short() {
		width = 150_000 // The values still take more than an expression may make at once.
	}
	grown := fmt.Sprintf(`repeat((i %% 10)::text, if(i between 9000 and 9099, %d, 0))`, width)
	p := newProject(t, `
		a: {type: range, count: 12000}
		derived: {type: derive, input: a, columns: {t: "`+grown+`"}}
		seen: {type: hook, input: derived}
		total: {type: aggregate, input: seen, columns: {n: sum(strlen(t)), rows: count(*)}}
		ends: {type: aggregate, input: a, columns: {most: "left(max(`+grown+`), 2)", last: "left(last(nullif(`+grown+`, '')) filter (where i < 9098), 2)"}}
		sorted: {type: sort, input: a, by: "`+grown+` desc"}
		top: {type: limit, input: sorted, count: 3}
		groups: {type: aggregate, input: a, group_by: i, columns: {t: "`+grown+`"}}
		group_total: {type: aggregate, input: groups, columns: {n: sum(strlen(t)), rows: count(*)}}`)
	p.hooks.see = func(b *vec.Batch) {
		if size := b.Cols[1].Weight(); size > 10*vec.BatchBytes {
			t.Errorf("a batch of %d rows has %d bytes", b.Rows, size)
		}
	}
	p.runWith(client.Options{Workers: 1})
	p.wantRows("total", fmt.Sprintf("n,rows %d,12000", 100*width))
	p.wantRows("ends", "most,last 99,77")
	p.wantRows("top", "i 9009 9019 9029")
	p.wantRows("group_total", fmt.Sprintf("n,rows %d,12000", 100*width))
}

// One group in a thousand has a result of 500 kB, and those groups come first.
func TestLargeGroupResultsComeInSmallBatches(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 40000}
		texts: {type: derive, input: a, columns: {t: "if(i < 40, repeat('x', 500000), '')"}}
		groups: {type: aggregate, input: texts, group_by: i, columns: {t: string_agg(t)}}
		seen: {type: hook, input: groups}
		total: {type: aggregate, input: seen, columns: {n: sum(strlen(t))}}`)
	p.hooks.see = func(b *vec.Batch) {
		if size := b.Cols[1].Weight(); size > 2*vec.BatchBytes {
			t.Errorf("a batch of %d rows has %d bytes", b.Rows, size)
		}
	}
	p.runWith(client.Options{Workers: 1})
	p.wantRows("total", "n 20000000")
}
