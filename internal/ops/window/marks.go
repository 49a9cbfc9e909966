package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Between stages a batch has the output's columns, nil until they are computed, and then these.
const (
	partitionColumn = iota // true for the first row of a partition
	peersColumn            // true for the first of the rows that tie in order_by, if a function needs to know
	placeColumn            // the row's place in the input, if the input's order is restored
	keyColumn              // the first key of order_by, if a frame measures by it
	extraColumns
)

// keys returns the columns of partition_by, and then the keys of order_by.
func (p *plan) keys(b *vec.Batch) (keys []rowsort.Key, err error) {
	for _, values := range b.Pick(p.partitionBy) {
		keys = append(keys, rowsort.Key{Values: values})
	}
	order, err := rowsort.Keys(p.orderBy, b)
	return append(keys, order...), err
}

// sortOutput asks the sort for some of the input's columns, and for the extra ones before keyColumn.
func (p *plan) sortOutput(columns vec.Columns, batchRows int) rowsort.Output {
	marks := []int{len(p.partitionBy)}
	if p.anyCall(needsPeers) {
		marks = append(marks, len(p.partitionBy)+len(p.orderBy))
	}
	return rowsort.Output{BatchRows: batchRows, Columns: columns, Marks: marks, Places: p.restores}
}

// widen turns sorted rows into the batches that stages take.
func (p *plan) widen(sorted rowsort.Stream) rowsort.Stream {
	measured, peers := p.anyCall(measuresByKey), p.anyCall(needsPeers)
	return func() (*vec.Batch, error) {
		b, err := sorted()
		if b == nil {
			return nil, err
		}
		cols := make([]*vec.Vector, len(p.out)+extraColumns)
		copy(cols, b.Cols[:len(p.in.Schema)])
		given, extra := b.Cols[len(p.in.Schema):], cols[len(p.out):]
		extra[partitionColumn] = given[0]
		if peers {
			extra[peersColumn] = given[1]
		}
		if p.restores {
			extra[placeColumn] = given[len(given)-1]
		}
		if measured {
			if extra[keyColumn], err = p.orderBy[0].Value.Eval(b); err != nil {
				return nil, err
			}
		}
		return &vec.Batch{Cols: cols, Rows: b.Rows}, nil
	}
}

func (p *plan) anyCall(is func(expr.WindowCall) bool) bool {
	return slices.ContainsFunc(p.assignments, func(a assignment) bool { return slices.ContainsFunc(a.calls, is) })
}

func measuresByKey(c expr.WindowCall) bool { return c.Frame.Start.Key != nil || c.Frame.End.Key != nil }

func needsPeers(c expr.WindowCall) bool {
	switch c.Func {
	case expr.RowNumber, expr.Ntile:
		return false
	case expr.Rank, expr.DenseRank, expr.PercentRank, expr.CumeDist:
		return true
	}
	return c.Frame.Start.Kind == expr.EdgePeers || c.Frame.End.Kind == expr.EdgePeers || measuresByKey(c)
}
