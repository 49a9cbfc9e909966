package vec

// Batch is some rows of a table, with their place in its order.
type Batch struct {
	// Cols has an element for each column of the port's schema. It is nil for a column that nothing below uses.
	Cols []*Vector
	Rows int
	Span Span
	// Slices is set in what a source gives and in what a processor is given. No method of a batch passes it on.
	Slices SliceRange
	// Faults is nil unless a step has failed on a row, and the run may yet do without it.
	Faults []Fault
}

// Size returns about how many bytes the rows take.
func (b *Batch) Size() int {
	size := 0
	for _, col := range b.Cols {
		if col != nil {
			size += col.Size()
		}
	}
	return size
}

// Empty returns a batch without rows that has the wanted columns of a schema.
func Empty(schema Schema, wanted Columns) *Batch {
	b := &Batch{Cols: make([]*Vector, len(schema))}
	for i, f := range schema {
		if wanted[i] {
			b.Cols[i] = New(f.Type, 0)
		}
	}
	return b
}

// Keep returns the batch with only the wanted columns, without a copy.
func (b *Batch) Keep(wanted Columns) *Batch {
	out := &Batch{Cols: make([]*Vector, len(b.Cols)), Rows: b.Rows, Span: b.Span, Faults: b.Faults}
	for i, col := range b.Cols {
		if wanted[i] {
			out.Cols[i] = col
		}
	}
	return out
}

// Pick returns the listed columns.
func (b *Batch) Pick(columns []int) []*Vector {
	picked := make([]*Vector, len(columns))
	for i, c := range columns {
		picked[i] = b.Cols[c]
	}
	return picked
}

// Gather returns the given rows, with the same span.
func (b *Batch) Gather(rows []int32) *Batch {
	return b.each(len(rows), func(v *Vector) *Vector { return v.Gather(rows) })
}

// Slice returns rows [from, to) with the same span, without a copy.
func (b *Batch) Slice(from, to int) *Batch {
	return b.each(to-from, func(v *Vector) *Vector { return v.Slice(from, to) })
}

func (b *Batch) each(rows int, f func(*Vector) *Vector) *Batch {
	out := *b
	out.Cols = make([]*Vector, len(b.Cols))
	out.Rows = rows
	for i, col := range b.Cols {
		if col != nil {
			out.Cols[i] = f(col)
		}
	}
	return &out
}

// Append copies other's rows to the end of a batch that came from Empty.
func (b *Batch) Append(other *Batch) {
	for i, col := range b.Cols {
		if col != nil {
			col.Append(other.Cols[i])
		}
	}
	b.Rows += other.Rows
}
