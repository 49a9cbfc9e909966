package python

import (
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how what a row or batch function gives becomes the rows of the step's ports.

// result is what each port gives for one span.
type result struct{ out, failed *vec.Batch }

// madeFrom gives a result the slices of its input.
func (r result) madeFrom(input *vec.Batch) {
	r.out.Slices = input.Slices
	if r.failed != nil {
		r.failed.Slices = input.Slices
	}
}

// nothing returns a result without rows.
func (c *call) nothing(span vec.Span) result {
	r := result{vec.Empty(c.output, c.output.All()), vec.Empty(c.failed, c.failed.All())}
	r.out.Span, r.failed.Span = span, span
	return r
}

// assemble joins some outcomes to their rows of a job.
func (c *call) assemble(j *job, outcomes remember.Results, span vec.Span) result {
	r := c.nothing(span)
	if outcomes.Rows != nil && c.Adds == nil {
		r.out.Cols, r.out.Rows = outcomes.Rows.Cols, outcomes.Rows.Rows
	} else if len(outcomes.Origins) > 0 {
		copy(r.out.Cols, pick(j.rows, outcomes.Origins).Cols)
		for i, place := range c.places {
			r.out.Cols[place] = outcomes.Rows.Cols[i]
		}
		r.out.Rows = len(outcomes.Origins)
	}
	if len(outcomes.Failed) > 0 {
		errors := r.failed.Cols[len(c.failed)-1]
		for _, text := range outcomes.Errors {
			errors.AppendBytes([]byte(text))
		}
		copy(r.failed.Cols, pick(j.rows, outcomes.Failed).Cols)
		r.failed.Rows = len(outcomes.Failed)
	}
	return r
}

// answer passes on the replies to one call. Each run of the piece's rows that follow each other has a span, which its results tile.
type answer struct {
	*pool
	piece
	// open is the index in the piece at which the run under way begins, and part counts the results that it has had.
	open, part int
	// given counts the rows that the function has given.
	given int
	// parts holds those to be remembered, and size their bytes.
	parts []remember.Results
	size  int
}

// outcomesOf takes a reply's rows.
func (a *answer) outcomesOf(rows *vec.Batch) remember.Results {
	r := remember.Results{Rows: &vec.Batch{Cols: rows.Cols[:len(a.call.declared)], Rows: rows.Rows}}
	switch {
	case a.call.Mode == byRow:
		for _, origin := range rows.Cols[len(a.call.declared)].Ints {
			r.Origins = append(r.Origins, a.rows[origin])
		}
	case a.call.Adds != nil:
		r.Origins = a.rows[a.given:][:rows.Rows]
	default:
		r.Origins = slices.Repeat(a.rows[:1], rows.Rows)
	}
	a.given += rows.Rows
	if a.size += rows.Size(); a.job.lookup != nil && a.size <= remember.LargestCall {
		a.parts = append(a.parts, r)
	}
	return r
}

// advance ends the runs that lie before a row, with those of some outcomes that are theirs, and returns the other outcomes.
func (a *answer) advance(row int32, r remember.Results) remember.Results {
	for {
		run := a.rows[a.open:][:runLength(a.rows[a.open:])]
		if run[len(run)-1] >= row {
			return r
		}
		own := sort.Search(len(r.Origins), func(i int) bool { return r.Origins[i] > run[len(run)-1] })
		var first remember.Results
		if own > 0 {
			first = remember.Results{Rows: r.Rows.Slice(0, own), Origins: r.Origins[:own]}
			r.Rows, r.Origins = r.Rows.Slice(own, r.Rows.Rows), r.Origins[own:]
		}
		a.job.deliver(a.call.assemble(a.job, first, a.job.span(run).Rest(a.part)))
		a.open, a.part = a.open+len(run), 0
	}
}

// pass delivers outcomes of a call that goes on.
func (a *answer) pass(r remember.Results) {
	if len(r.Origins) > 0 {
		r = a.advance(r.Origins[len(r.Origins)-1], r)
		a.job.deliver(a.call.assemble(a.job, r, a.job.span(a.rows[a.open:][:1]).Part(a.part, false)))
		a.part++
	}
}

// end delivers the last outcomes of a call that has got through so many rows.
func (a *answer) end(consumed int, r remember.Results) {
	r = a.advance(a.rows[consumed-1], r)
	a.job.deliver(a.call.assemble(a.job, r, a.job.span(a.rows[a.open:consumed]).Rest(a.part)))
}

// miss delivers a fault in place of all results that the rows from an index on still lack, and returns where that begins.
func (a *answer) miss(from int, cause error) vec.Position {
	a.advance(a.rows[from], remember.Results{})
	first := a.job.span(a.rows[a.open:][:1]).Rest(a.part).From
	for run := range runs(a.rows[a.open:]) {
		a.job.deliver(result{out: ops.Missing(a.call.output, a.env.Wanted[0], a.job.span(run).Rest(a.part), cause)})
		a.part = 0
	}
	return first
}
