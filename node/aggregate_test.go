package node_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/operator"
)

// widestGap is an outside aggregate that relies on the order of a group's rows. It reads the first column.
type widestGap struct {
	By []operator.Column `setting:"by"`
}

func (s *widestGap) Bind(b *operator.Binder) []operator.Step {
	by, _ := b.Columns(b.Inputs[0].Schema, s.By)
	return operator.Aggregate(b, by, intRecord("gap").Schema(), func() operator.Accumulator { return &gaps{} })
}

type gaps struct {
	last   *int64
	widest int64
}

func (g *gaps) Add(_ context.Context, rows arrow.Record) error {
	for _, n := range rows.Column(0).(*array.Int64).Int64Values() {
		if n < 0 {
			return errors.New("a number is negative")
		}
		if g.last != nil {
			g.widest = max(g.widest, n-*g.last)
		}
		g.last = &n
	}
	return nil
}

func (g *gaps) Result(context.Context) (arrow.Record, error) { return intRecord("gap", g.widest), nil }

func newGapProject(t *testing.T, operators string) *project {
	p := &project{T: t, dir: t.TempDir(), hooks: &hooks{}}
	p.config.Operators = []operator.Definition{{
		Type: "widest_gap", Version: 1, Arity: operator.OneInput, Outputs: operator.Out, New: func() operator.Settings { return &widestGap{} },
	}}
	p.edit(operators)
	p.start()
	return p
}

func TestAnOutsideAggregateAgreesWithAWindow(t *testing.T) {
	t.Parallel()
	p := newGapProject(t, `
		numbers: {type: range, count: 30000}
		rows: {type: derive, input: numbers, columns: {i: i * i * 7919 % 1000003, k: "nullif(i % 701, 5)", t: "case when i % 3 = 0 then 'a' else 'b' end"}}
		own: {type: widest_gap, input: rows, by: [k, t]}
		lagged: {type: window, input: rows, partition_by: [k, t], order_by: i, columns: {gap: i - lag(i)}}
		builtin: {type: aggregate, input: lagged, group_by: [k, t], columns: {gap: "coalesce(max(gap), 0)"}}
		sorted: {type: sort, input: own, by: [k, t]}
		want: {type: sort, input: builtin, by: [k, t]}`)
	for _, options := range []client.Options{{Workers: 1}, {Workers: 3, BatchRows: 7}, {Workers: 2, Memory: 1 << 16}} {
		options.NoCache = true
		p.runWith(options)
		if got, want := p.csv("sorted"), p.csv("want"); got != want || len(got) < 1000 {
			t.Errorf("with %+v it gives %.200q, want %.200q", options, got, want)
		}
	}
}

func TestAnOutsideAggregateOfAWholeTable(t *testing.T) {
	const flow = `
		rows: {type: values, columns: {i: int}, rows: [%s]}
		whole: {type: widest_gap, input: rows}
		grouped: {type: widest_gap, input: rows, by: i}`
	p := newGapProject(t, fmt.Sprintf(flow, "[9], [1], [4]"))
	p.run()
	p.wantLines("whole", false, []string{"5"})
	p.edit(fmt.Sprintf(flow, ""))
	p.run()
	p.wantLines("whole", false, []string{"0"})
	p.wantLines("grouped", false, nil)
	p.edit(fmt.Sprintf(flow, "[-1]"))
	_, err := p.client.Run(t.Context(), p.flow, client.Options{})
	p.wantIn(fmt.Sprint(err), "a number is negative")
}

func TestDistinctValuesWithoutGroupsAreDividedAmongWorkers(t *testing.T) {
	p := newProject(t, `
		ids: {type: range, count: 400000}
		in: {type: derive, input: ids, columns: {v: "case when i % 7 > 0 then i * 7919 % 300007 end", half: i / 2}}
		out: {type: aggregate, input: in, columns: {d: count(distinct v), n: count(*), vs: count(v), s: sum(half), top: "max('n' || i)"}}`)
	distinct := map[int]bool{}
	for i := range 400_000 {
		if i%7 > 0 {
			distinct[i*7919%300_007] = true
		}
	}
	for _, workers := range []int{1, 3} {
		report := p.runWith(client.Options{Workers: workers, NoCache: true})
		if got := p.step(report, "out/final").Workers; got != workers {
			t.Errorf("the final step has %d workers, want %d", got, workers)
		}
		p.wantRows("out", fmt.Sprintf("d,n,vs,s,top %d,400000,342857,39999900000.0,n99999", len(distinct)))
	}
	p.change("count: 400000", "count: 0")
	p.runWith(client.Options{Workers: 3})
	p.wantRows("out", "d,n,vs,s,top 0,0,0,,")
}
