package warehouse

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the digest by which early cut-off tells that two results give a step the same input. Unlike the Digest
// of --verify it has 128 bits, and covers every bit of a value and all the order that a step could see.

// The bytes that begin a value, a row of an ordered stretch, and the sum of an unordered section.
const (
	markNull byte = iota
	markValue
	markRow
	markSection
)

// ErrOtherColumns says that a result lacks a column, or has it with another type.
var ErrOtherColumns = errors.New("it has other columns")

// ExactDigest returns the digest of some of the result's columns. It does not depend on files or batches, or on
// the order within an unordered section.
func (r *Result) ExactDigest(ctx context.Context, of vec.Schema) (string, error) {
	return r.exactDigest(ctx, of, r.Batches, r.Rows)
}

// LeadingDigest is ExactDigest for the ordered rows with which the result begins, up to a count. Results that differ in
// it differ in the other too, and it is quick to compute.
func (r *Result) LeadingDigest(ctx context.Context, of vec.Schema, rows int64) (string, error) {
	ordered := 0
	for ordered < len(r.Batches) && r.Batches[ordered].Ordered {
		ordered++
	}
	return r.exactDigest(ctx, of, r.Batches[:ordered], rows)
}

func (r *Result) exactDigest(ctx context.Context, of vec.Schema, blocks []Block, rows int64) (string, error) {
	byName := r.Schema.Finder()
	columns := make([]int, len(of))
	for i, f := range of {
		if columns[i] = byName.Index(f.Name); columns[i] < 0 || !r.Schema[columns[i]].Equal(f) {
			return "", ErrOtherColumns
		}
	}
	d := digester{stream: xxh3.New()}
	for i := 0; i < len(blocks) && rows > 0 && ctx.Err() == nil; i++ {
		batch, err := r.Batch(i, r.Schema.Marked(columns))
		if err != nil {
			return "", err
		}
		if i > 0 && blocks[i].Position != blocks[i-1].Position || blocks[i].Ordered {
			d.endSection()
		}
		d.add(batch.Pick(columns), int(min(blocks[i].Rows, rows)), blocks[i].Ordered)
		rows -= blocks[i].Rows
	}
	d.endSection()
	sum := d.stream.Sum128().Bytes()
	return hex.EncodeToString(sum[:]), ctx.Err()
}

// digester hashes ordered rows one after another. The rows of an unordered section enter as the sum of their hashes.
type digester struct {
	stream *xxh3.Hasher
	buffer []byte
	// rows counts those of the present section, and sum adds up their hashes.
	rows uint64
	sum  xxh3.Uint128
}

func (d *digester) add(cols []*vec.Vector, rows int, ordered bool) {
	const flushFrom = 32 << 10
	buffer := d.buffer[:0]
	for row := range rows {
		buffer = append(buffer, markRow)
		for _, col := range cols {
			buffer = appendValue(buffer, col, row)
		}
		if !ordered {
			d.addUnordered(xxh3.Hash128(buffer))
			buffer = buffer[:0]
		} else if len(buffer) >= flushFrom || row == rows-1 {
			_, _ = d.stream.Write(buffer)
			buffer = buffer[:0]
		}
	}
	d.buffer = buffer
}

func (d *digester) addUnordered(hash xxh3.Uint128) {
	var carry uint64
	d.sum.Lo, carry = bits.Add64(d.sum.Lo, hash.Lo, 0)
	d.sum.Hi += hash.Hi + carry
	d.rows++
}

func (d *digester) endSection() {
	if d.rows == 0 {
		return
	}
	sum := d.sum.Bytes()
	_, _ = d.stream.Write(binary.LittleEndian.AppendUint64(append([]byte{markSection}, sum[:]...), d.rows))
	d.rows, d.sum = 0, xxh3.Uint128{}
}

// appendValue appends bytes that no other value of the vector's type has, or begins with.
func appendValue(to []byte, v *vec.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(to, markNull)
	}
	to = append(to, markValue)
	switch v.Type.Layout() {
	case vec.LayoutBools:
		to = append(to, byte(vec.Bit(v.Bools[row])))
	case vec.LayoutInts:
		to = binary.LittleEndian.AppendUint64(to, uint64(v.Ints[row]))
	case vec.LayoutFloats:
		to = binary.LittleEndian.AppendUint64(to, math.Float64bits(v.Floats[row]))
	case vec.LayoutWides:
		to = binary.LittleEndian.AppendUint64(to, v.Wides[row].LowBits())
		to = binary.LittleEndian.AppendUint64(to, uint64(v.Wides[row].HighBits()))
	case vec.LayoutBytes:
		text := v.At(row)
		to = append(binary.AppendUvarint(to, uint64(len(text))), text...)
	case vec.LayoutList:
		to = binary.AppendUvarint(to, uint64(v.Offsets[row+1]-v.Offsets[row]))
		for element := v.Offsets[row]; element < v.Offsets[row+1]; element++ {
			to = appendValue(to, v.Children[0], element)
		}
	case vec.LayoutStruct:
		for _, field := range v.Children {
			to = appendValue(to, field, row)
		}
	}
	return to
}
