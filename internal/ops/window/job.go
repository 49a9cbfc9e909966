package window

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/redistribute"
	"github.com/reprise-flow/reprise/internal/vec"
)

// job is what the window's workers on one node share.
type job struct {
	*plan
	wanted vec.Columns
	// passes are the assignments that the wanted columns need, by stage. computed marks their columns that are kept.
	passes   [][]assignment
	computed vec.Columns
	// held marks the input's columns that the sort holds.
	held vec.Columns
	team *rowsort.Team

	// totals has an element for each worker, if the window may do without a sort. sorts says that it has turned out not to.
	totals   []*totals
	sorts    bool
	division *division
	// results and restorer put the rows back in the input's order: the first if all fits in memory, and else the second.
	results  *results
	restorer *rowsort.Team
	nextPart func() int
	// ranges is nil unless they are put back across several nodes.
	ranges *redistribute.Ranges
}

func (p *plan) start(env ops.Env) ops.Factory {
	j := &job{plan: p, wanted: env.Wanted[0], computed: p.out.None(), nextPart: ops.Share{}.Turns()}
	needed, read := p.live(j.wanted)
	j.passes = p.stages(needed)
	for _, a := range needed {
		j.computed[a.column] = j.wanted[a.column] || p.keepRanks > 0
	}
	j.held = read
	if !p.in.Ordered {
		j.held = p.in.Schema.All()
	}
	if p.restores && env.Peers != nil {
		j.restorer, j.ranges = rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows}), &redistribute.Ranges{}
		output := p.sortOutput(nil, env.BatchRows)
		output.Places = false // the rows bring their own
		j.team = rowsort.NewTeam(env.Workers, output)
		return ops.Sequential(j.restoreOnNodes)(env)
	}
	if p.restores {
		_, read = p.live(j.computed) // the other columns can stay where they are
		j.restorer = rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows})
	}
	j.team = rowsort.NewTeam(env.Workers, p.sortOutput(read, env.BatchRows))
	if j.onlyTotals() {
		j.totals = make([]*totals, env.Workers)
	}
	return ops.Sequential(j.run)(env)
}

func (j *job) run(t *ops.Task) error {
	sorter := rowsort.New(t.Space, t.Pause)
	sort := func(b *vec.Batch) error {
		keys, err := j.keys(b)
		if err != nil {
			return err
		}
		return sorter.Add(b.Keep(j.held), keys)
	}
	if j.totals == nil {
		if err := t.ReadInPieces(sort); err != nil {
			return err
		}
	} else if err := j.total(t, sort); !errors.Is(err, errNoRoom) {
		return err
	}
	if err := j.team.Finish(t.Index(), sorter, t.Meet); err != nil {
		return err
	}
	if !j.restores {
		return j.compute(t, func(b *vec.Batch) error {
			t.Emit(0, j.finish(b))
			return nil
		})
	}
	if j.team.InMemory() {
		if err := j.restoreInMemory(t); !errors.Is(err, errNoRoom) {
			return err
		}
		if err := j.team.Spill(t.Index(), t.Meet); err != nil {
			return err
		}
	}
	return j.restoreBySorting(t, sorter)
}

// compute passes the worker's share of the rows to take, sorted and with their columns computed.
func (j *job) compute(t *ops.Task, take func(*vec.Batch) error) error {
	if err := t.Meet(func() { j.division = j.divide(t) }); err != nil {
		return err
	}
	if err := j.division.gather(t); err != nil {
		return err
	}
	for source, rows := range j.division.turns {
		if err := j.computeRows(t, source, rows, take); err != nil {
			return err
		}
	}
	return nil
}

// computeRows computes some rows of a stream of whole partitions.
func (j *job) computeRows(t *ops.Task, source rowsort.Stream, rows span, take func(*vec.Batch) error) error {
	if j.ranges != nil {
		source = j.placesLast(source)
	}
	next := j.widen(source)
	for _, assignments := range j.passes {
		s := newStage(t, j.plan, assignments, next, rows)
		defer s.tape.close()
		next = s.next
	}
	return t.Drain(next, take)
}

// finish returns what the output has of a computed batch.
func (j *job) finish(b *vec.Batch) *vec.Batch {
	b = &vec.Batch{Cols: slices.Clip(b.Cols[:len(j.out)]), Rows: b.Rows}
	if j.keepRanks > 0 {
		b = j.dropLaterRanks(b)
	}
	return b.Keep(j.wanted)
}
