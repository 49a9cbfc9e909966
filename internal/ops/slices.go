package ops

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// This file holds what a step declares so that a run can leave out the slices of a source that saved results cover.

// SliceKey stands for a slice's rows.
type SliceKey [16]byte

// NewSliceKey returns the key of a description.
func NewSliceKey(description []byte) SliceKey { return xxh3.Hash128(description).Bytes() }

// DescribeColumn adds to a slice's description that a column comes from a place in its file. Columns that the file lacks are
// not described, so another file may bring more.
func DescribeColumn(description []byte, name string, place int) []byte {
	description = binary.AppendVarint(append(description, '\n'), int64(len(name)))
	return binary.AppendVarint(append(description, name...), int64(place))
}

// Slice is a stretch of a source's rows: those of a file, or of what was once added at its end.
type Slice struct {
	// Key holds all that the rows depend on, besides the operator's settings and the port's schema. It holds no file's name or place.
	Key SliceKey
	// File is the place of its file among the step's sources.
	File int
}

// Slicing says what becomes of the slices of a step's input.
type Slicing uint8

// The kinds of slicing.
const (
	// Unsliced needs all rows of its inputs.
	Unsliced Slicing = iota
	// RowByRow makes its rows from one batch alone, within that batch's span and before it takes the next. A step with Calls
	// may give them later, and so sets their Slices itself.
	RowByRow
	// Unordering is RowByRow for its first input, but gives rows without a span. If it has spilled, it gives them at the end.
	Unordering
	// Concatenating is RowByRow for each of its inputs, and puts those one after another.
	Concatenating
	// Condensing gives partial results that merge, for a run of slices at a time. It sets their batches' Slices itself.
	Condensing
)
