package window

import (
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Between stages a batch has the output's columns, nil until they are computed, and then these.
const (
	partitionColumn = iota // true for the first row of a partition
	peersColumn            // true for the first of the rows that tie in order_by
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
	marks := []int{len(p.partitionBy), len(p.partitionBy) + len(p.orderBy)}
	return rowsort.Output{BatchRows: batchRows, Columns: columns, Marks: marks, Places: p.restores}
}

// widen turns sorted rows into the batches that stages take.
func (p *plan) widen(sorted rowsort.Stream) rowsort.Stream {
	measured := p.measuresByKey()
	return func() (*vec.Batch, error) {
		b, err := sorted()
		if b == nil {
			return nil, err
		}
		cols := make([]*vec.Vector, len(p.out)+extraColumns)
		copy(cols, b.Cols[:len(p.in.Schema)])
		copy(cols[len(p.out):], b.Cols[len(p.in.Schema):])
		if measured {
			if cols[len(p.out)+keyColumn], err = p.orderBy[0].Value.Eval(b); err != nil {
				return nil, err
			}
		}
		return &vec.Batch{Cols: cols, Rows: b.Rows}, nil
	}
}

func (p *plan) measuresByKey() bool {
	for _, a := range p.assignments {
		for _, c := range a.calls {
			if c.Frame.Start.Key != nil || c.Frame.End.Key != nil {
				return true
			}
		}
	}
	return false
}
