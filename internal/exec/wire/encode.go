package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A column begins with one of these. The values from sameAs on name an earlier column.
const (
	absent = iota
	present
	sameAs
)

const (
	// leastPacked is the fewest bytes that are worth compressing.
	leastPacked = 1 << 10
	// restAfterMiss is how many pieces of bytes are sent as they are, after one that did not shrink by a third.
	restAfterMiss = 16
)

// Encoder encodes one stream's batches.
type Encoder struct {
	// resting counts down, for each column, to its next try at compressing.
	resting []int
	column  int
	numbers []int64
	bytes   []byte
	packed  []byte
}

// Append adds a batch's rows and span to dst.
func (e *Encoder) Append(dst []byte, b *vec.Batch) []byte {
	dst = appendCount(appendCount(dst, b.Rows), len(b.Cols))
	dst = appendPosition(appendPosition(dst, b.Span.From), b.Span.To)
	e.resting = vec.Grow(e.resting, max(len(e.resting), len(b.Cols)))
	first := map[*vec.Vector]int{}
	for c, v := range b.Cols {
		if earlier, seen := first[v]; v == nil {
			dst = appendCount(dst, absent)
		} else if seen {
			dst = appendCount(dst, sameAs+earlier)
		} else {
			first[v], e.column = c, c
			dst = e.appendVector(appendType(appendCount(dst, present), v.Type), v)
		}
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendPosition(dst []byte, p vec.Position) []byte {
	dst = appendCount(dst, len(p))
	for _, element := range p {
		dst = binary.AppendUvarint(dst, element)
	}
	return dst
}

func appendType(dst []byte, t vec.Type) []byte {
	fields := t.Fields()
	dst = appendCount(append(dst, byte(t.Kind), t.Precision, t.Scale), len(fields))
	for _, f := range fields {
		dst = appendType(append(appendCount(dst, len(f.Name)), f.Name...), f.Type)
	}
	return dst
}

func (e *Encoder) appendVector(dst []byte, v *vec.Vector) []byte {
	if slices.Contains(v.Nulls, true) {
		dst = appendBits(append(dst, present), v.Nulls)
	} else {
		dst = append(dst, absent)
	}
	switch v.Type.Layout() {
	case vec.LayoutBools:
		return appendBits(dst, v.Bools)
	case vec.LayoutInts:
		return appendNarrowed(dst, v.Ints)
	case vec.LayoutFloats:
		e.bytes = vec.Resize(e.bytes, 8*v.Len)
		for i, value := range v.Floats {
			binary.LittleEndian.PutUint64(e.bytes[8*i:], math.Float64bits(value))
		}
		return e.appendBytes(dst, e.bytes)
	case vec.LayoutWides:
		// The high half of a small number is just the sign of its low half, so both narrow well.
		e.numbers = vec.Resize(e.numbers, 2*v.Len)
		for i, value := range v.Wides {
			e.numbers[i], e.numbers[v.Len+i] = int64(value.LowBits()), value.HighBits()
		}
		return appendNarrowed(appendNarrowed(dst, e.numbers[:v.Len]), e.numbers[v.Len:])
	case vec.LayoutBytes:
		return e.appendText(dst, v)
	case vec.LayoutList:
		return e.appendVector(e.appendLengths(dst, v.Offsets[:v.Len+1]), v.Elements())
	}
	for _, field := range v.Children {
		dst = e.appendVector(dst, field)
	}
	return dst
}

// appendText begins with the number of entries in the dictionary, or 0 if there is none.
func (e *Encoder) appendText(dst []byte, v *vec.Vector) []byte {
	if entries := len(v.Offsets) - 1; v.Codes != nil && entries > 0 && 2*entries <= v.Len {
		dst = appendNarrowed(appendCount(dst, entries), v.Codes)
		v = v.Entries()
	} else {
		dst = appendCount(dst, 0)
		v = v.Plain()
	}
	return e.appendBytes(e.appendLengths(dst, v.Offsets[:v.Len+1]), v.Bytes[v.Offsets[0]:v.Offsets[v.Len]])
}

func (e *Encoder) appendLengths(dst []byte, offsets []int) []byte {
	e.numbers = vec.Resize(e.numbers, len(offsets)-1)
	for i := range e.numbers {
		e.numbers[i] = int64(offsets[i+1] - offsets[i])
	}
	return appendNarrowed(dst, e.numbers)
}

// appendBytes begins with whether they are compressed, and their length.
func (e *Encoder) appendBytes(dst, plain []byte) []byte {
	if resting := &e.resting[e.column]; *resting > 0 {
		*resting--
	} else if len(plain) >= leastPacked && s2.MaxEncodedLen(len(plain)) > 0 {
		if e.packed = s2.Encode(e.packed[:cap(e.packed)], plain); 3*len(e.packed) <= 2*len(plain) {
			return append(appendCount(append(dst, present), len(e.packed)), e.packed...)
		}
		*resting = restAfterMiss
	}
	return append(appendCount(append(dst, absent), len(plain)), plain...)
}

func appendBits(dst []byte, bits []bool) []byte {
	for some := range slices.Chunk(bits, 8) {
		var b byte
		for i, bit := range some {
			b |= byte(vec.Bit(bit)) << i
		}
		dst = append(dst, b)
	}
	return dst
}

// appendNarrowed appends the least of some numbers, a width, and each one's distance from the least in so many bytes.
func appendNarrowed[T int32 | int64](dst []byte, values []T) []byte {
	if len(values) == 0 {
		return dst
	}
	least, most := values[0], values[0]
	for _, value := range values {
		least, most = min(least, value), max(most, value)
	}
	width := 0
	for span := uint64(int64(most) - int64(least)); span > 0; span >>= 8 {
		width++
	}
	dst = append(binary.AppendVarint(dst, int64(least)), byte(width))
	if width == 0 {
		return dst
	}
	// Each number is written as a whole word, whose spare bytes the next overwrites. Those of the last are kept, for the
	// decoder reads whole words too.
	at, size := len(dst), width*len(values)+8-width
	dst = slices.Grow(dst, size)[:at+size]
	for _, value := range values {
		binary.LittleEndian.PutUint64(dst[at:], uint64(int64(value)-int64(least)))
		at += width
	}
	return dst
}
