package window

import (
	"errors"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/redistribute"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the two ways in which a window gives its rows in the order of its input.

var errNoRoom = errors.New("the rows do not fit in memory")

// results holds the computed columns in the sorted order, and where each of the input's rows is in those.
type results struct {
	input []*vec.Batch
	// found has an element for each batch of the input. The sort has claimed room for it.
	found [][]vec.Ref

	mutex sync.Mutex
	stack vec.Stack
	claim *spill.Claim
	full  bool
}

// restoreInMemory adds the computed columns to the input's own batches, so no other column is ever moved. If they do not fit,
// it returns errNoRoom to every worker, and has emitted nothing.
func (j *job) restoreInMemory(t *ops.Task) error {
	if err := t.Meet(func() {
		input := j.team.Input()
		j.results = &results{input: input, found: make([][]vec.Ref, len(input)), claim: t.Space.Claim()}
	}); err != nil {
		return err
	}
	r := j.results
	for part := t.Index(); part < len(r.input); part += t.Workers {
		r.found[part] = make([]vec.Ref, r.input[part].Rows)
		if err := t.Pause(); err != nil {
			return err
		}
	}
	err := j.compute(t, func(b *vec.Batch) error {
		computed := &vec.Batch{Cols: b.Cols[:len(j.out)], Rows: b.Rows}
		return r.add(computed.Keep(j.computed), b.Cols[len(j.out)+placeColumn].Ints)
	})
	if err != nil && !errors.Is(err, errNoRoom) {
		return err
	}
	if err := t.Meet(func() {
		j.division.claim.Release()
		j.division, j.results = nil, nil
		if r.full {
			r.claim.Release()
		}
	}); err != nil {
		return err
	}
	if r.full {
		return errNoRoom
	}
	return t.SendParts(j.out, max(len(r.input), 1), j.nextPart, func(part int) rowsort.Stream { return j.restored(r, part) })
}

// add takes computed rows, and their places in the input.
func (r *results) add(b *vec.Batch, places []int64) error {
	r.mutex.Lock()
	part := r.stack.Add(b)
	r.full = r.full || !r.claim.Fit(r.stack.Size)
	full := r.full
	r.mutex.Unlock()
	if full {
		return errNoRoom
	}
	for row, place := range places {
		origin := rowsort.Origin(place)
		r.found[origin.Part][origin.Row] = vec.Ref{Part: part, Row: int32(row)}
	}
	return nil
}

// restored returns a batch of the input with its computed columns, in pieces if those are large.
func (j *job) restored(r *results, part int) rowsort.Stream {
	var pieces []span
	if part < len(r.input) {
		for from, to := range vec.Cuts(r.stack.Weights(r.found[part], nil), r.input[part].Rows) {
			pieces = append(pieces, span{int64(from), int64(to)})
		}
	}
	return func() (*vec.Batch, error) {
		if len(pieces) == 0 {
			return nil, nil
		}
		from, to := int(pieces[0].from), int(pieces[0].to)
		pieces = pieces[1:]
		out := r.stack.Gather(r.found[part][from:to])
		for c, col := range r.input[part].Slice(from, to).Cols {
			if !j.computed[c] {
				out.Cols[c] = col
			}
		}
		return j.finish(out), nil
	}
}

// restoreBySorting sorts the computed rows again, by their places. first is the worker's part of the first sort.
func (j *job) restoreBySorting(t *ops.Task, first *rowsort.Sorter) error {
	sorter := rowsort.New(t.Space, t.Pause)
	kept := slices.Clone(j.wanted)
	kept.Add(j.computed)
	fill := func(add redistribute.Take) error {
		err := j.compute(t, func(b *vec.Batch) error {
			rows := &vec.Batch{Cols: b.Cols[:len(j.out)], Rows: b.Rows}
			return add(rows.Keep(kept), []rowsort.Key{{Values: b.Cols[len(j.out)+placeColumn]}})
		})
		if err == nil {
			err = t.Meet(func() {
				j.division.claim.Release()
				j.team, j.division = nil, nil
			})
		}
		if err == nil {
			first.Close()
		}
		return err
	}
	var err error
	if j.ranges == nil {
		err = fill(sorter.Add)
	} else {
		err = j.ranges.Deal(t, make([]rowsort.Key, 1), fill, sorter.Add)
	}
	if err != nil {
		return err
	}
	if err := j.restorer.Finish(t.Index(), sorter, t.Meet); err != nil {
		return err
	}
	return t.SendParts(j.out, j.restorer.Ranges(), j.nextPart, func(r int) rowsort.Stream {
		next := j.restorer.Range(r)
		return func() (*vec.Batch, error) {
			b, err := next()
			if b == nil {
				return nil, err
			}
			return j.finish(b), nil
		}
	})
}
