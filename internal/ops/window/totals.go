package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a window computes aggregates over whole partitions by hashing, without a sort.

// mostTotals is the most partitions that the workers' tables have between them. One worker merges those, so with more a
// sort is quicker.
const mostTotals = 2 << 20

// onlyTotals reports whether each call is an aggregate of the whole partition, with a small state that does not depend on order.
func (j *job) onlyTotals() bool {
	return len(j.passes) == 1 && !slices.ContainsFunc(j.passes[0], func(a assignment) bool {
		return slices.ContainsFunc(a.calls, func(c expr.WindowCall) bool {
			return !c.Frame.Whole() || ranking(c) != nil || c.Func == expr.Nth || needsAllValues(c) || c.Type.Varies()
		})
	})
}

// totals is one worker's batches, and the aggregates of their partitions so far.
type totals struct {
	calls  []totalCall
	groups *hashtable.Groups
	rows   vec.Stack
	// ids has the group of each row, by batch.
	ids   [][]int32
	claim *spill.Claim
	// given says that the rows have been given to the sort, as they did not fit.
	given bool

	// merged has each group's number in the first worker's table, which alone has results: each call's, by group.
	merged  []int32
	results []*vec.Vector
}

type totalCall struct {
	accumulate.Function
	totals accumulate.Accumulator
	blame  func(error) error
}

// total reads the input and emits the output. If any worker runs out of room, it passes all rows to sort instead, and
// returns errNoRoom to each.
func (j *job) total(t *ops.Task, sort func(*vec.Batch) error) error {
	own := j.newTotals(t)
	j.totals[t.Index()] = own
	used := j.uses(j.wanted)
	if err := t.ReadInPieces(func(b *vec.Batch) error {
		if own.given {
			return sort(b)
		}
		if err := own.add(j.plan, b.Keep(used)); err != nil {
			return err
		}
		if own.claim.Fit(own.size()) && own.groups.Len <= mostTotals/t.Workers {
			return nil
		}
		return own.give(t, sort)
	}); err != nil {
		return err
	}
	if err := t.Meet(func() { j.sorts = slices.ContainsFunc(j.totals, func(other *totals) bool { return other.given }) }); err != nil {
		return err
	}
	if j.sorts {
		if err := own.give(t, sort); err != nil {
			return err
		}
		return errNoRoom
	}
	if t.Index() == 0 {
		if err := j.mergeTotals(t); err != nil {
			return err
		}
	}
	if err := t.Meet(nil); err != nil {
		return err
	}
	return j.sendTotals(t, own)
}

func (j *job) newTotals(t *ops.Task) *totals {
	own := &totals{groups: hashtable.NewGroups(j.in.Schema.Pick(j.partitionBy).Types()), claim: t.Space.Claim()}
	for _, a := range j.passes[0] {
		for _, c := range a.calls {
			f := accumulate.Of(c.Call)
			own.calls = append(own.calls, totalCall{f, f.Accumulator(), a.blame})
		}
	}
	return own
}

// add has no effect if an expression fails.
func (o *totals) add(p *plan, b *vec.Batch) (err error) {
	if _, err := p.keys(b); err != nil {
		return err
	}
	values := make([]*vec.Vector, len(o.calls))
	for i, c := range o.calls {
		if values[i], err = c.Values(b); err != nil {
			return c.blame(err)
		}
	}
	var all []int32
	if b.Rows > 0 {
		if all, err = o.groups.Assign(b.Pick(p.partitionBy), b.Rows); err != nil {
			return err
		}
	}
	o.rows.Add(b)
	o.ids = append(o.ids, slices.Clone(all))
	for i, c := range o.calls {
		ids, cols := accumulate.WithoutNulls(all, values[i])
		c.totals.Grow(o.groups.Len)
		c.totals.Add(ids, cols[0])
	}
	return nil
}

// size counts the groups twice, to leave room for merging them and for their results.
func (o *totals) size() int {
	size := o.groups.Size()
	for _, c := range o.calls {
		size += c.totals.Size()
	}
	return 2*size + o.rows.Size + 4*o.rows.Rows
}

// give passes the rows to sort, and frees each batch as that takes it.
func (o *totals) give(t *ops.Task, sort func(*vec.Batch) error) error {
	batches, size, claim := o.rows.Parts, o.rows.Size, o.claim
	*o = totals{claim: claim, given: true}
	defer claim.Release()
	for i, b := range batches {
		batches[i] = nil
		size -= b.Size()
		claim.Fit(size)
		if err := expr.InPieces(b, sort); err != nil {
			return err
		}
		if err := t.Pause(); err != nil {
			return err
		}
	}
	return nil
}

// mergeTotals merges the other workers' tables into the first's, and works out the results.
func (j *job) mergeTotals(t *ops.Task) error {
	first := j.totals[0]
	first.merged = vec.Sequence(nil, first.groups.Len)
	for _, other := range j.totals[1:] {
		for from, to := range vec.Stretches(other.groups.Len, chunkRows) {
			all, err := first.groups.Assign((&vec.Batch{Cols: other.groups.Keys}).Slice(from, to).Cols, to-from)
			if err != nil {
				return err
			}
			other.merged = append(other.merged, all...)
			for i, c := range first.calls {
				c.totals.Grow(first.groups.Len)
				c.totals.Merge(accumulate.WithoutNulls(all, other.calls[i].totals.State(from, to)...))
			}
			if err := t.Pause(); err != nil {
				return err
			}
		}
	}
	for _, c := range first.calls {
		results := vec.New(c.Type, 0)
		for from, to := range vec.Stretches(first.groups.Len, chunkRows) {
			some, err := c.totals.Result(from, to)
			if err != nil {
				return c.blame(err)
			}
			results.Append(some)
			if err := t.Pause(); err != nil {
				return err
			}
		}
		first.results = append(first.results, results)
	}
	return nil
}

// sendTotals emits a worker's batches as they came, with their computed columns.
func (j *job) sendTotals(t *ops.Task, own *totals) error {
	for part, b := range own.rows.Parts {
		ids := own.ids[part]
		for i, id := range ids {
			ids[i] = own.merged[id]
		}
		wide := &vec.Batch{Cols: make([]*vec.Vector, len(j.out)), Rows: b.Rows}
		copy(wide.Cols, b.Cols)
		for _, results := range j.totals[0].results {
			wide.Cols = append(wide.Cols, results.Gather(ids))
		}
		if j.restores {
			wide.Span = b.Span
		}
		if err := expr.InPieces(wide, func(piece *vec.Batch) error { return j.sendWithTotals(t, piece) }); err != nil {
			return err
		}
	}
	return nil
}

// sendWithTotals emits a batch that has each call's results after the output's columns.
func (j *job) sendWithTotals(t *ops.Task, b *vec.Batch) (err error) {
	cols, results := slices.Clone(b.Cols[:len(j.out)]), b.Cols[len(j.out):]
	for _, a := range j.passes[0] {
		if cols[a.column], err = a.value.Eval(&vec.Batch{Cols: slices.Concat(cols[:a.width], results[:len(a.calls)]), Rows: b.Rows}); err != nil {
			return a.blame(err)
		}
		results = results[len(a.calls):]
	}
	return t.Send(0, (&vec.Batch{Cols: cols, Rows: b.Rows, Span: b.Span}).Keep(j.wanted))
}
