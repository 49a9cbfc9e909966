package node_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/records"
)

// wantOutcome runs the workflow in several ways. Each run must fail in the step culprit or, if that is "", give the rows.
func (p *project) wantOutcome(culprit, rows string) {
	p.Helper()
	for _, o := range []client.Options{
		{Workers: 2, NoCache: true}, {Workers: 3, BatchRows: 7, NoCache: true, Memory: 1 << 10}, {Workers: 1, BatchRows: 1000}, {Workers: 2},
	} {
		_, err := p.try(o)
		switch failure := client.AsError(err); {
		case culprit == "" && err == nil:
			p.wantRows("result", rows)
		case culprit == "" || failure == nil || failure.Step != culprit || !strings.Contains(failure.Message, "operator "+culprit+": "):
			p.Fatalf("with %+v the error is %v, want one of %q, for\n%s", o, err, culprit, p.read("flow.yaml"))
		}
	}
}

// badText is text that spells the number i, except in row 500.
const badText = `"if(i = 500, 'x', i::text)"`

func TestABadRowFailsTheRunThoughItIsDroppedLater(t *testing.T) {
	p := newProject(t, `
		ids: {type: range, count: 140000}
		d: {type: derive, input: ids, columns: {s: "if(i = 135000, 'x', i::text)"}}
		out: {type: write_parquet, input: d, path: d.parquet}`)
	p.run()
	const (
		reader = "r: {type: read_parquet, path: d.parquet}\n"
		cast   = "d: {type: derive, input: r, columns: {n: s::int}}\n"
		one    = "\none: {type: values, columns: {i: int}, rows: [[1]]}"
	)
	for _, c := range []struct{ flow, culprit, rows string }{
		{reader + cast + "result: {type: filter, input: d, where: i = 1}", "d", ""},
		{reader + cast + "result: {type: join, left: d, right: one, keys: i}" + one, "d", ""},
		{reader + cast + "s: {type: sort, input: d, by: i}\nresult: {type: limit, input: s, count: 1}", "d", ""},
		{reader + cast + "f: {type: filter, input: d, where: i = 1}\nresult: {type: select, input: f, columns: s}", "", "s 1"},
		{reader + "result: {type: filter, input: r, where: s::int > 0 and i = 1}", "result", ""},
		{reader + "result: {type: filter, input: r, where: i = 1 and s::int > 0}", "", "i,s 1,1"},
		{reader + "f: {type: filter, input: r, where: s::int > 0}\nresult: {type: filter, input: f, where: i = 1}", "f", ""},
		{reader + "j: {type: join, left: r, right: r, keys: i, suffix: _r, where: s::int > 0}\nresult: {type: filter, input: j, where: i = 1}", "j/probe", ""},
		{"r: {type: read_parquet, path: d.parquet, types: {s: int}}\nresult: {type: filter, input: r, where: i = 1}", "r", ""},
	} {
		p.edit(c.flow)
		for _, o := range []client.Options{{NoCache: true}, {}} {
			if _, err := p.try(o); c.culprit == "" {
				p.must(err)
				p.wantRows("result", c.rows)
			} else if failure := client.AsError(err); failure == nil || failure.Step != c.culprit {
				t.Errorf("the error is %v, want one of %s, for\n%s", err, c.culprit, c.flow)
			}
		}
	}
}

func TestALimitFailsOnlyIfItReachesTheBadRow(t *testing.T) {
	t.Parallel()
	p := newProjectWith(t, ops.OneInput, func() ops.Settings { return &refusing{} }, fmt.Sprintf(`
		ids: {type: range, count: 2000}
		text: {type: derive, input: ids, columns: {s: %s}}
		csv: {type: write_csv, input: text, path: d.csv}
		json: {type: write_json, input: text, path: d.json}
		parquet: {type: write_parquet, input: text, path: d.parquet}`, badText))
	p.run()
	const endless = "\nids: {type: range, count: 1000000000000}\ntext: {type: derive, input: ids, columns: {s: " + badText + "}}"
	const cast = "\nbad: {type: derive, input: text, columns: {s: s::int}}" + endless
	// In each, the port last has as s the numbers up to 499, and then a bad row.
	for _, flow := range []string{
		"last: {type: select, input: bad, columns: s}" + cast,
		"last: {type: derive, input: bad, columns: {t: s + 1, s: t - 1}}" + cast,
		"last: {type: filter, input: bad, where: i <> 500}" + cast,
		"last: {type: filter, input: bad, where: s >= 0}" + cast,
		"last: {type: limit, input: bad, count: 900}" + cast,
		"last: {type: sample, input: bad, fraction: 1}" + cast,
		"last: {type: throttle, input: bad, rows_per_second: 1e9}" + cast,
		"last: {type: union, inputs: [bad, bad]}" + cast,
		"l: {type: derive, input: bad, columns: {l: '[i]'}}\nlast: {type: explode, input: l, column: l}" + cast,
		"l: {type: derive, input: bad, columns: {s: '[s]'}}\nlast: {type: explode, input: l, column: s}" + cast,
		"bad: {type: filter, input: text, where: s::int >= 0}\nlast: {type: select, input: bad, columns: s}" + endless,
		"bad: {type: split, input: text, where: s::int >= 0}\nlast: {type: union, inputs: [bad.match, bad.rest]}" + endless,
		"bad: {type: outside, input: ids}\nlast: {type: select, input: bad, rename: {i: s}}\nids: {type: range, count: 1000000000000}",
		"bad: {type: read_csv, path: d.csv, types: {s: int}}\nlast: {type: select, input: bad, columns: s}",
		"bad: {type: read_json, path: d.json, types: {s: int}}\nlast: {type: select, input: bad, columns: s}",
		"bad: {type: read_parquet, path: d.parquet, types: {s: int}}\nlast: {type: select, input: bad, columns: s}",
	} {
		p.edit("l1: {type: limit, input: last, offset: 498, count: 2}\nresult: {type: select, input: l1, columns: s}\n" + flow)
		p.wantOutcome("", "s 498 499")
		p.change("count: 2}", "count: 3}")
		p.wantOutcome("bad", "")
	}
}

// refusing passes on its one column of ints, but fails for a record that has the number 500.
type refusing struct{}

func (*refusing) Bind(b *ops.Binder) []ops.Step {
	return records.Map(b, intRecord("i").Schema(), func(_ context.Context, in arrow.Record) (arrow.Record, error) {
		if slices.Contains(in.Column(0).(*array.Int64).Int64Values(), 500) {
			return nil, errors.New("500 is refused")
		}
		return in, nil
	})
}

// failingSource gives the numbers 1 and 2, and then fails.
type failingSource struct{}

func (*failingSource) Bind(b *ops.Binder) []ops.Step {
	return records.Source(b, intRecord("i").Schema(), func(_ context.Context, emit func(arrow.Record) error) error {
		return errors.Join(emit(intRecord("i", 1, 2)), errors.New("there is no more"))
	})
}

func TestALimitExcusesASourceThatFailsLater(t *testing.T) {
	p := newProjectWith(t, ops.NoInput, func() ops.Settings { return &failingSource{} }, "bad: {type: outside}\nresult: {type: limit, input: bad, count: 2}")
	p.wantOutcome("", "i 1 2")
	p.change("count: 2", "count: 3")
	p.wantOutcome("bad", "")
}

func TestEachBranchFailsForItsOwnRowsAndColumns(t *testing.T) {
	t.Parallel()
	const bad = "\nids: {type: range, count: 2000}\nbad: {type: derive, input: ids, columns: {s: " + badText + ", n: s::int}}"
	const count = "\nresult: {type: aggregate, input: last, columns: {rows: count(*)}}"
	const head = "\nhead: {type: limit, input: bad, count: 500}"
	for _, c := range []struct{ flow, culprit, rows string }{
		{"last: {type: sort, input: bad, by: i}" + count + bad, "", "rows 2000"},
		{"last: {type: sort, input: bad, by: i}" + count + head + bad, "", "rows 2000"},
		{"last: {type: sort, input: bad, by: i, save: true}" + count + bad, "", "rows 2000"},
		{"last: {type: sort, input: bad, by: i, view: true}" + count + bad, "bad", ""},
		{"last: {type: filter, input: bad, where: i > 0, save: true}" + count + bad, "", "rows 1999"},
		{"last: {type: join, left: bad, right: bad, keys: i, suffix: _r}" + count + head + bad, "", "rows 2000"},
		{"last: {type: window, input: ids, columns: {n: sum(i + 9223372036854775000)}}\nids: {type: range, count: 2000}" + count, "", "rows 2000"},
		{"last: {type: limit, input: bad, count: 900}\nhead: {type: limit, input: last, count: 500}" + count + bad, "", "rows 900"},
		{"last: {type: limit, input: bad, count: 900}\nhead: {type: limit, input: last, count: 501}" + count + bad, "bad", ""},
		{"a: {type: assert, input: bad, where: i >= 0}\nresult: {type: limit, input: a, count: 1}" + bad, "bad", ""},
		{"j: {type: join, left: bad, right: ids, keys: i}\nleast: {type: limit, input: j, count: 1}\n" +
			"u: {type: union, inputs: [ids, least]}\nresult: {type: limit, input: u, count: 1}" + bad, "bad", ""},
	} {
		newProject(t, c.flow).wantOutcome(c.culprit, c.rows)
	}
}

func TestABadRowWaitsForItsLimitInAMaterializedLink(t *testing.T) {
	// The union must start after the sort has ended, so bad.out is stored for it.
	p := newProject(t, `
		ids: {type: range, count: 2000}
		bad: {type: derive, input: ids, columns: {i: "if(i = 500, 'x', i::text)::int"}}
		head: {type: limit, input: bad, count: 2}
		sorted: {type: sort, input: head, by: i desc}
		both: {type: union, inputs: [sorted, bad]}
		result: {type: limit, input: both, offset: 500, count: 2}`)
	if !slices.ContainsFunc(p.plan(client.Options{}).Links, func(l client.Link) bool { return l.From == "bad.out" && l.Status == "materialized" }) {
		t.Fatal("no link from bad.out is materialized")
	}
	p.wantOutcome("", "i 498 499")
	p.wantSaved("result.out sorted.out")
	p.change("offset: 500", "offset: 501")
	p.wantOutcome("bad", "")
}

func TestACopyWithABadRowIsGivenUp(t *testing.T) {
	p := newProject(t, `
		r: {type: read_csv, path: d.csv, types: {n: int}, save: true}
		result: {type: select, input: r, columns: i}`)
	p.write("d.csv", "i,n\n1,1\n2,x\n")
	p.wantIn(strings.Join(p.run().Warnings, "\n"), "r.out was not saved", `line 3: "x" in column "n"`)
	p.wantSaved("result.out")
	p.wantOutcome("", "i 1 2")
	p.change("columns: i", "columns: n")
	p.wantOutcome("r", "")
}
