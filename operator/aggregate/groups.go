package aggregate

import (
	"github.com/reprise-flow/reprise/internal/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
)

// grouped is a worker's groups and, for each call, what it has gathered for them.
type grouped struct {
	*hashtable.Groups
	accumulators []accumulator
	// distinct holds the (group, value) pairs that a DISTINCT call has seen, and nil for other calls.
	distinct []*hashtable.Groups
}

func (a *aggregate) newGrouped() *grouped {
	g := &grouped{Groups: hashtable.NewGroups(a.keyTypes), distinct: make([]*hashtable.Groups, len(a.calls))}
	for i, c := range a.calls {
		g.accumulators = append(g.accumulators, newAccumulator(c.Call))
		if c.Distinct {
			g.distinct[i] = hashtable.NewGroups([]vec.Type{vec.Int, c.Arg.Type()})
		}
	}
	return g
}

// assign returns each row's group, and makes room for the new ones.
func (g *grouped) assign(keys []*vec.Vector, rows int) ([]int32, error) {
	ids, err := g.Assign(keys, rows)
	for _, acc := range g.accumulators {
		acc.grow(g.Len)
	}
	return ids, err
}

// note adds values to those that a DISTINCT call has seen.
func (g *grouped) note(call int, ids []int32, values *vec.Vector) error {
	groups := vec.New(vec.Int, len(ids))
	for i, id := range ids {
		groups.Ints[i] = int64(id)
	}
	_, err := g.distinct[call].Assign([]*vec.Vector{groups, values}, len(ids))
	return err
}

// noted returns pairs [from, to) of a DISTINCT call.
func (g *grouped) noted(call, from, to int) (ids []int32, values *vec.Vector) {
	keys := g.distinct[call].Keys
	ids = make([]int32, to-from)
	for i := range ids {
		ids[i] = int32(keys[0].Ints[from+i])
	}
	return ids, keys[1].Slice(from, to)
}

// keys returns the keys of groups [from, to).
func (g *grouped) keys(from, to int) []*vec.Vector {
	return (&vec.Batch{Cols: g.Keys}).Slice(from, to).Cols
}

// withoutNulls drops the rows in which the first column is null, since aggregates ignore those.
func withoutNulls(ids []int32, cols ...*vec.Vector) ([]int32, []*vec.Vector) {
	if cols[0].Nulls == nil {
		return ids, cols
	}
	rows := vec.Where(nil, cols[0].Nulls, false)
	kept := (&vec.Batch{Cols: cols}).Gather(rows).Cols
	kept[0].Nulls = nil
	for i, row := range rows {
		rows[i] = ids[row]
	}
	return rows, kept
}
