package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Definitions are the package's operator types.
var Definitions = []ops.Definition{{
	Type: "window", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Adds or replaces columns with values from each row's partition: ranks, neighbouring values, and running and moving aggregates.",
	New:     func() ops.Settings { return &settings{} },
}}

type settings struct {
	PartitionBy []ops.Column          `setting:"partition_by" doc:"The columns that divide the rows into partitions. Without them the whole input is one. Nulls are equal."`
	OrderBy     []ops.SortKey         `setting:"order_by" doc:"The order within a partition. Rows that tie keep the order of the input. With it, an aggregate runs up to the current row and its ties, unless it has a frame."`
	Columns     []ops.Entry[ops.Expr] `setting:"columns,required" doc:"Each is an expression over window functions, aggregates and the row's columns. It adds a column, or replaces the one of exactly that name. Later ones see earlier ones."`
}

// plan is the checked settings.
type plan struct {
	in          ops.Table
	out         vec.Schema
	partitionBy []int
	orderBy     []expr.SortKey
	assignments []assignment
	// restores says that the rows are put back in the order of the input.
	restores bool
	// keepRanks is ops.Hints.KeepRanks.
	keepRanks int64
}

// assignment computes a column. Its value reads the first width columns, and then the results of its calls.
type assignment struct {
	name          string
	column, width int
	value         *expr.Bound
	calls         []expr.WindowCall
}

// reads marks the columns that the value and its calls read.
func (a assignment) reads() vec.Columns {
	reads := make(vec.Columns, a.width+len(a.calls))
	a.value.Mark(reads)
	for _, c := range a.calls {
		c.Mark(reads)
	}
	return reads[:a.width]
}

func (a assignment) canFailWithin(known expr.Known) bool {
	return a.value.CanFailWithin(known) || slices.ContainsFunc(a.calls, func(c expr.WindowCall) bool { return c.CanFailWithin(known) })
}

func (s *settings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	p := &plan{in: in, out: slices.Clone(in.Schema), orderBy: b.SortKeys(in.Schema, s.OrderBy)}
	b.Properties.CanSkipOrder = in.Ordered
	p.restores = in.Ordered && !b.Hints.SkipOrder
	p.partitionBy, _ = b.Columns(in.Schema, s.PartitionBy)
	b.Properties.Keys = p.partitionBy
	b.Properties.MayFailToSort(s.OrderBy, p.orderBy)
	copies := ops.Unmoved(in.Schema)
	for _, c := range s.Columns {
		value, calls := b.Window(p.out, c.Value, p.orderBy)
		a := assignment{c.Name, p.out.Index(c.Name), len(p.out), value, calls}
		f := value.Field(c.Name)
		b.Properties.MayFailToAssign(c.Name, copies, a.canFailWithin)
		if a.column < 0 {
			a.column = len(p.out)
			p.out = append(p.out, f)
			copies = append(copies, ops.Made)
		}
		copies[a.column] = ops.Made
		p.out[a.column] = f
		p.assignments = append(p.assignments, a)
	}
	b.Properties.Copies = [][]int{copies}
	b.Properties.RankColumn, b.Properties.CanKeepRanks = p.numberColumn()
	p.keepRanks = b.Hints.KeepRanks
	return p.steps()
}

// live returns the assignments that the wanted columns depend on, and the input's columns that they take once it is sorted.
func (p *plan) live(wanted vec.Columns) (needed []assignment, used vec.Columns) {
	used = slices.Clone(wanted)
	if p.keepRanks > 0 {
		used[p.assignments[0].column] = true
	}
	for _, a := range slices.Backward(p.assignments) {
		if !used[a.column] {
			continue
		}
		used[a.column] = false
		needed = append(needed, a)
		used[:a.width].Add(a.reads())
	}
	slices.Reverse(needed)
	if p.anyCall(measuresByKey) {
		p.orderBy[0].Value.Mark(used)
	}
	return needed, used[:len(p.in.Schema)]
}

// uses returns all of the input's columns that the wanted ones take.
func (p *plan) uses(wanted vec.Columns) vec.Columns {
	if !p.in.Ordered {
		return p.in.Schema.All() // since the values of all columns break ties
	}
	_, used := p.live(wanted)
	for _, c := range p.partitionBy {
		used[c] = true
	}
	for _, key := range p.orderBy {
		key.Value.Mark(used)
	}
	return used
}

// fallible marks the columns whose computation may fail.
func (p *plan) fallible() vec.Columns {
	fallible := p.out.None()
	for _, a := range p.assignments {
		if a.value != nil {
			fallible[a.column] = a.canFailWithin(expr.Known{}) || a.reads().Meets(fallible)
		}
	}
	return fallible
}

// stages divides assignments so that no call reads a column that its own stage computes.
func (p *plan) stages(assignments []assignment) (stages [][]assignment) {
	computed := p.out.All()
	for _, a := range assignments {
		reads := p.out.None()
		for _, c := range a.calls {
			c.Mark(reads)
		}
		waits := stages == nil
		for c, read := range reads {
			waits = waits || read && computed[c]
		}
		if waits {
			stages = append(stages, nil)
			computed = p.out.None()
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], a)
		computed[a.column] = true
	}
	return stages
}
