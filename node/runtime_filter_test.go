package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

const filteredRows = 70_000

// filteredFile has a column of each kind that a reader picks from in its own way, or cannot pick from.
func filteredFile(t *testing.T) string {
	maker := newProject(t, fmt.Sprintf(`
		n: {type: range, count: %d}
		d: {type: derive, input: n, columns: {k: i %% 1000, x: i / 4, code: (i %% 7)::text, t: "case when i %% 50 = 0 then i::text else 'v' || i end", gaps: "nullif(i %% 9, 0)", b: i %% 3 = 0, l: "[i, 1]", day: "date '2020-01-01' + i %% 400"}}
		out: {type: write_parquet, input: d, path: n.parquet}`, filteredRows))
	maker.run()
	return maker.path("n.parquet")
}

func TestRuntimeFiltersChangeNoAnswer(t *testing.T) {
	t.Parallel()
	const few = "\nfew: {type: values, columns: {k: int, code: text, far: int}, rows: [[3, '3', 3], [null, '1', null], [999, '5', 9000000000]]}"
	file := filteredFile(t)
	for _, c := range testkit.Some([]struct {
		flow    string
		thinned bool
	}{
		{"result: {type: filter, input: all, where: k < 20 and gaps > 4 and code <> '2'}", true},
		{"result: {type: filter, input: all, where: k < 0}", true},
		{"result: {type: filter, input: all, where: t not like 'v%' and t::int % 100 = 0}", true},
		{"result: {type: filter, input: all, where: k < 990}", false},
		{"result: {type: filter, input: all, where: \"k < 990 and length(repeat('x', k)) = 4\"}", false},
		{"s: {type: select, input: all, rename: {k: i, i: k}}\nresult: {type: filter, input: s, where: i = 5}", true},
		{"s: {type: derive, input: all, columns: {k: k + 1}}\nresult: {type: filter, input: s, where: k = 5}", false},
		{"s: {type: limit, input: all, count: 69999}\nresult: {type: filter, input: s, where: k = 5}", false},
		{"s: {type: filter, input: all, where: k = 6}\nt: {type: filter, input: all, where: k = 5}\nresult: {type: union, inputs: [s, t]}", false},
		{"result: {type: join, left: all, right: few, keys: k, suffix: _r}" + few, true},
		{"result: {type: join, left: all, right: few, keys: [k, code], kind: semi}" + few, true},
		{"result: {type: join, left: all, right: few, keys: {i: far}, kind: right, suffix: _r}" + few, true},
		{"result: {type: join, left: all, right: few, keys: {x: k}, suffix: _r}" + few, true},
		{"result: {type: join, left: all, right: few, keys: k, kind: anti}" + few, false},
		{"j: {type: join, left: all, right: few, keys: k, kind: left, suffix: _r}\nresult: {type: filter, input: j, where: far is null and gaps = 1}" + few, true},
		{"j: {type: join, left: all, right: few, keys: k, kind: full, suffix: _r}\nresult: {type: filter, input: j, where: i is null}" + few, false},
	}) {
		p := newProject(t, fmt.Sprintf("all: {type: read_parquet, path: %q, view: true}\n%s", file, c.flow))
		options := client.Options{Workers: 2, BatchRows: 1000, NoCache: true}
		p.runWith(options)
		want := p.lines("result", false)
		p.change(", view: true", "")
		// A join's runtime filter applies only once its table is ready, which a reader may be quicker than.
		var read int64
		for tries := 0; tries == 0 || c.thinned && read == filteredRows && tries < 50; tries++ {
			out := p.step(p.runWith(options), "all").Outputs[0]
			read = *out.Rows
			if fewer := read < filteredRows; (out.SourceRows == filteredRows) != fewer || out.Thinned != fewer && !strings.Contains(c.flow, "limit") {
				t.Errorf("%s: the reader gave %d rows, and reports %+v", c.flow, read, out)
			}
			p.wantLines("result", false, want)
		}
		if read < filteredRows != c.thinned && !strings.Contains(c.flow, "limit") {
			t.Errorf("%s: the reader gave %d rows", c.flow, read)
		}
	}
}

const measured = `
	a: {type: range, count: 1100000}
	hashed: {type: derive, input: a, columns: {h: md5(i::text)}}
	rare: {type: filter, input: hashed, where: h < '001'}
	n: {type: aggregate, input: rare, columns: {n: count(*)}}`

func TestPortThatSparesMuchIsSavedAfterItWasMeasured(t *testing.T) {
	p := newProject(t, measured)
	p.run()
	p.wantSaved("n/final.out")
	p.change("count(*)", "count(h)")
	if out := p.step(p.run(), "rare").Outputs[0]; !out.Measured || !strings.Contains(out.StoredBecause, "input of n, which was just edited") {
		t.Errorf("rare is %+v", out)
	}
	want := p.csv("n")
	p.change("count(h)", "count(i)")
	if p.wantRan(p.run(), "n/partial n/final"); p.csv("n") != want {
		t.Errorf("n is %q, want %q", p.csv("n"), want)
	}
}

func TestNoCopyCastsAColumnThatNothingUses(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 1100000}
		large: {type: derive, input: a, columns: {x: "'1e34'::decimal(38,0)"}, save: true}
		exact: {type: values, columns: {x: "decimal(38,10)"}, rows: [[1]], save: true}
		both: {type: union, inputs: [large, exact]}
		n: {type: aggregate, input: both, columns: {n: count(*)}}`)
	p.runWith(client.Options{Until: []string{"large", "exact"}})
	p.run()
	p.wantRows("n", "n 1100001")
}

func TestNoCopyComputesAColumnThatNothingUses(t *testing.T) {
	t.Parallel()
	p := newProject(t, strings.Replace(measured, "md5(i::text)", "md5(i::text), unused: i * 9223372036854775807", 1))
	p.run()
	p.change("count(*)", "count(h)")
	report := p.run()
	want, copied := "n/final.out n/final.out rare.out", []string{"rare"}
	// On a busy machine, hashing takes long enough to be worth a copy too.
	if p.step(report, "hashed").Outputs[0].Measured {
		want, copied = "hashed.out "+want, append(copied, "hashed")
	}
	p.wantSaved(want)
	for _, operator := range copied {
		_, err := p.client.Result(p.Context(), p.flow, "", operator)
		p.wantError(err, client.NotStored, "1 of its 3 columns")
	}
}

// bulky gives, at no cost, eight million rows for each batch.
type bulky struct{}

func (*bulky) Bind(b *ops.Binder) []ops.Step {
	rows := vec.New(vec.Int, 8<<20)
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: b.Inputs[0].Schema}),
		Start: ops.Sequential(func(t *ops.Task) error {
			return t.Read(func(batch *vec.Batch) error {
				return t.Send(0, (&vec.Batch{Cols: []*vec.Vector{rows}, Rows: rows.Len}).Slice(0, min(batch.Rows, 1)*rows.Len))
			})
		}),
	}}
}

func TestCopyThatTurnsOutTooLargeIsGivenUp(t *testing.T) {
	p := &project{T: t, dir: t.TempDir(), hooks: &hooks{}}
	p.types = []ops.Definition{{Type: "bulky", Version: 1, Arity: ops.OneInput, Outputs: ops.Out, New: func() ops.Settings { return &bulky{} }}}
	p.start()
	p.edit(`
		a: {type: range, count: 1100000}
		one: {type: aggregate, input: a, columns: {i: count(*)}}`)
	p.run()
	p.change("count(*)}}", "count(*)}}\n  many: {type: bulky, input: one}\n  n: {type: aggregate, input: many, columns: {n: count(*)}}")
	if planned := p.step(p.plan(client.Options{}), "many").Outputs[0]; !planned.Measured {
		t.Errorf("many is planned as %+v", planned)
	}
	report := p.run()
	p.wantRows("n", "n 8388608")
	if p.step(report, "many").Outputs[0].Measured || len(report.Warnings) > 0 || slices.ContainsFunc(p.saved(), func(r client.SavedResult) bool { return r.Port == "many.out" }) {
		t.Errorf("the report is %+v", report)
	}
}
