package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/klauspost/compress/s2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Decode returns the batches that were appended to some bytes. They share no memory with those.
func Decode(encoded []byte) (batches []*vec.Batch, err error) {
	d := &decoder{rest: encoded}
	for len(d.rest) > 0 && d.err == nil {
		b := &vec.Batch{Rows: d.count()}
		b.Cols = make([]*vec.Vector, d.count())
		b.Span.From = d.position()
		b.Span.To = d.position()
		for c := range b.Cols {
			if mark := d.count(); mark == present {
				b.Cols[c] = d.vector(d.valueType(), b.Rows)
			} else if mark >= sameAs {
				b.Cols[c] = b.Cols[mark-sameAs]
			}
		}
		batches = append(batches, b)
	}
	return batches, d.err
}

type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) take(n int) (taken []byte) {
	taken, d.rest = d.rest[:n:len(d.rest)], d.rest[n:]
	return taken
}

func (d *decoder) flag() bool { return d.take(1)[0] == present }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	d.take(size)
	return n
}

func (d *decoder) count() int { return int(d.number()) }

func (d *decoder) position() (p vec.Position) {
	for range d.count() {
		p = append(p, d.number())
	}
	return p
}

func (d *decoder) valueType() vec.Type {
	head := d.take(3)
	t := vec.Type{Kind: vec.Kind(head[0]), Precision: head[1], Scale: head[2]}
	fields := make(vec.Schema, d.count())
	for i := range fields {
		fields[i].Name = string(d.take(d.count()))
		fields[i].Type = d.valueType()
	}
	if t.Nested() {
		return t.WithFields(fields)
	}
	return t
}

func (d *decoder) vector(t vec.Type, n int) *vec.Vector {
	v := &vec.Vector{Type: t, Len: n}
	if d.flag() {
		v.Nulls = d.bits(n)
	}
	switch t.Layout() {
	case vec.LayoutBools:
		v.Bools = d.bits(n)
	case vec.LayoutInts:
		v.Ints = widen(d, make([]int64, n))
	case vec.LayoutFloats:
		v.Floats = make([]float64, n)
		plain, _ := d.bytes()
		for i := range v.Floats {
			v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(plain[8*i:]))
		}
	case vec.LayoutWides:
		lows := widen(d, make([]int64, n))
		v.Wides = make([]vec.Wide, n)
		for i, high := range widen(d, make([]int64, n)) {
			v.Wides[i] = decimal128.New(high, uint64(lows[i]))
		}
	case vec.LayoutBytes:
		d.text(v)
	case vec.LayoutList:
		v.Offsets = d.offsets(n)
		v.Children = []*vec.Vector{d.vector(t.Element(), v.Offsets[n])}
	default:
		for _, f := range t.Fields() {
			v.Children = append(v.Children, d.vector(f.Type, n))
		}
	}
	return v
}

func (d *decoder) text(v *vec.Vector) {
	entries := d.count()
	if entries > 0 {
		v.Codes = widen(d, make([]int32, v.Len))
	} else {
		entries = v.Len
	}
	v.Offsets = d.offsets(entries)
	var own bool
	if v.Bytes, own = d.bytes(); !own {
		v.Bytes = slices.Clone(v.Bytes)
	}
}

func (d *decoder) offsets(n int) []int {
	offsets := make([]int, n+1)
	widen(d, offsets[1:])
	for i := range n {
		offsets[i+1] += offsets[i]
	}
	return offsets
}

// bytes also reports whether they have memory of their own.
func (d *decoder) bytes() (plain []byte, own bool) {
	packed := d.flag()
	if plain = d.take(d.count()); packed && d.err == nil {
		plain, d.err = s2.Decode(nil, plain)
	}
	return plain, packed
}

func (d *decoder) bits(n int) []bool {
	packed, bits := d.take((n+7)/8), make([]bool, n)
	for i := range bits {
		bits[i] = packed[i/8]>>(i%8)&1 != 0
	}
	return bits
}

// widen fills a slice with the numbers of appendNarrowed.
func widen[T int | int32 | int64](d *decoder, values []T) []T {
	if len(values) == 0 {
		return values
	}
	least, size := binary.Varint(d.rest)
	width := int(d.take(size + 1)[size])
	words := make([]byte, 8)
	if width > 0 {
		words = d.take(width*len(values) + 8 - width)
	}
	mask := uint64(1)<<(8*width) - 1
	for i := range values {
		values[i] = T(least + int64(binary.LittleEndian.Uint64(words[i*width:])&mask))
	}
	return values
}
