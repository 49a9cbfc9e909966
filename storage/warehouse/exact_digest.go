package warehouse

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the digest by which early cut-off tells that two results give a step the same input. Unlike the Digest
// of --verify it has 128 bits, and covers every bit of a value and all the order that a step could see.

// The bytes that begin a row of an ordered stretch, and the sum of an unordered section.
const (
	markRow byte = iota
	markSection
)

// ErrOtherColumns says that a result lacks a column, or has it with another type.
var ErrOtherColumns = errors.New("it has other columns")

// ExactDigest returns the digest of some of the result's columns. It does not depend on files or batches, or on
// the order within an unordered section.
func (r *Result) ExactDigest(ctx context.Context, of vec.Schema) (string, error) {
	columns, err := r.columnsOf(of)
	if err != nil {
		return "", err
	}
	d := digester{stream: xxh3.New()}
	r.ReadRangeAhead(0, len(r.Batches), nil)
	for i, block := range r.Batches {
		batch, err := r.Batch(i, r.Schema.Marked(columns))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return "", err
		}
		if block.Ordered || i > 0 && block.Position != r.Batches[i-1].Position {
			d.endSection()
		}
		d.add(batch.Pick(columns), batch.Rows, block.Ordered)
	}
	d.endSection()
	sum := d.stream.Sum128().Bytes()
	return hex.EncodeToString(sum[:]), nil
}

// columnsOf returns the places of some columns in the result.
func (r *Result) columnsOf(of vec.Schema) ([]int, error) {
	byName := r.Schema.Finder()
	columns := make([]int, len(of))
	for i, f := range of {
		if columns[i] = byName.Index(f.Name); columns[i] < 0 || !r.Schema[columns[i]].Equal(f) {
			return nil, ErrOtherColumns
		}
	}
	return columns, nil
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
		buffer = rowcodec.Append(append(buffer, markRow), cols, row)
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
