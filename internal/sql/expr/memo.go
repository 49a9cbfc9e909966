package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Memo holds the values of common sub-expressions for one batch. It serves the expressions from one call of Together, on
// one goroutine, and forgets all when it meets another batch. The zero value is empty.
type Memo struct {
	batch *vec.Batch
	known map[int]recalled
}

// recalled is a part's values for some rows of the batch, or with nil for all.
type recalled struct {
	rows   []int32
	values *vec.Vector
}

// frame returns that of all rows of a batch.
func (m *Memo) frame(batch *vec.Batch) frame {
	if m.batch != batch {
		*m = Memo{batch: batch}
	}
	return frame{batch: batch, memo: m}
}

// recall gives the value of its argument, which it computes only if the memo lacks some of the frame's rows. It is no
// kernel, so its readers never recycle what the memo holds.
type recall struct {
	number int
	// everyRow says that the value will be wanted for all rows of the batch, so it may as well be computed for those now.
	everyRow bool
}

func (r recall) eval(t *term, f frame) (*vec.Vector, error) {
	m := f.memo
	if m == nil {
		return t.args[0].eval(f)
	}
	if values := m.known[r.number].of(f); values != nil {
		return values, nil
	}
	if r.everyRow && f.rows != nil {
		// A failure may lie in another row, so it is left to the expression that wants that one.
		if values, err := r.eval(t, m.frame(f.batch)); err == nil {
			return f.take(values), nil
		}
	}
	values, err := t.args[0].eval(f)
	if err != nil {
		return nil, err
	}
	if m.known == nil {
		m.known = map[int]recalled{}
	}
	m.known[r.number] = recalled{slices.Clone(f.rows), values}
	return values, nil
}

// of returns the values for the rows of a frame, or nil if some are missing.
func (r recalled) of(f frame) *vec.Vector {
	switch {
	case r.values == nil || f.len() > r.values.Len:
		return nil
	case r.rows == nil:
		return f.take(r.values)
	}
	places := f.positions()
	at := 0
	for i, row := range places {
		for at < len(r.rows) && r.rows[at] < row {
			at++
		}
		if at == len(r.rows) || r.rows[at] != row {
			return nil
		}
		places[i] = int32(at)
	}
	return r.values.Gather(places)
}
