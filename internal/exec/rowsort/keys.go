package rowsort

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Key is a sort key's values for one batch, and its direction.
type Key struct {
	Values                 *vec.Vector
	Descending, NullsFirst bool
}

// Keys computes sort keys for a batch.
func Keys(by []expr.SortKey, b *vec.Batch) (keys []Key, err error) {
	keys = Directions(by)
	for i := 0; i < len(by) && err == nil; i++ {
		keys[i].Values, err = by[i].Value.Eval(b)
	}
	return keys, err
}

// Directions returns sort keys without values.
func Directions(by []expr.SortKey) []Key {
	keys := make([]Key, len(by))
	for i, key := range by {
		keys[i] = Key{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return keys
}

// Gather returns some rows of a batch and of its keys. A key that is one of the batch's columns stays so.
func Gather(b *vec.Batch, keys []Key, rows []int32) (*vec.Batch, []Key) {
	out, keys := b.Gather(rows), slices.Clone(keys)
	for i, k := range keys {
		if c := slices.Index(b.Cols, k.Values); c >= 0 {
			keys[i].Values = out.Cols[c]
		} else {
			keys[i].Values = k.Values.Gather(rows)
		}
	}
	return out, keys
}

const signBit = 1 << 63

// Encode returns a normalized key for each row of a batch: bytes that compare as the sort keys do and, where those are
// equal, as the rows' positions in their port do. All rows of one unordered section have the same position. No row's
// key is a proper prefix of another's.
func Encode(keys []Key, b *vec.Batch) *vec.Vector {
	refs := make([]vec.Ref, b.Rows)
	for i := range refs {
		refs[i].Row = int32(i)
	}
	return encodeRows(keys, []origin{originOf(b.Span)}, refs)
}

// origin is the encoded position of a batch, and how many bytes number a row within it.
type origin struct {
	position []byte
	rowBytes int
}

func originOf(span vec.Span) origin {
	if isInSlice(span) {
		return originInSlice(span)
	}
	return origin{encodePosition(span.From), rowBytes * vec.Bit(span.Ordered())}
}

// encodeRows is Encode for rows from several batches. It goes a key at a time.
func encodeRows(keys []Key, origins []origin, refs []vec.Ref) *vec.Vector {
	out := vec.New(vec.Bytes, len(refs))
	sizes := out.Offsets[1:]
	encoders := make([]func([]byte, []int), len(keys))
	for i, k := range keys {
		encoders[i] = k.encoder(sizes)
	}
	for i, ref := range refs {
		sizes[i] += out.Offsets[i] + len(origins[ref.Part].position) + origins[ref.Part].rowBytes
	}
	out.Bytes = make([]byte, out.Offsets[len(refs)])
	ends := slices.Clone(out.Offsets[:len(refs)])
	for _, encode := range encoders {
		encode(out.Bytes, ends)
	}
	for i, ref := range refs {
		from := &origins[ref.Part]
		end := ends[i] + copy(out.Bytes[ends[i]:], from.position)
		if from.rowBytes > 0 {
			binary.BigEndian.PutUint32(out.Bytes[end:], uint32(ref.Row))
		}
	}
	return out
}

// encoder adds each row's encoded size to sizes. What it returns writes each at its end in data, and moves that on.
func (k Key) encoder(sizes []int) func(data []byte, ends []int) {
	v, o := k.Values, k.order()
	if v.Nulls == nil && (o.layout == vec.LayoutInts || o.layout == vec.LayoutFloats) {
		for i := range sizes {
			sizes[i] += 1 + wordBytes
		}
		return func(data []byte, ends []int) {
			flip := o.flip()
			for i, end := range ends {
				data[end] = markValue
				binary.BigEndian.PutUint64(data[end+1:], o.number(v, i)^flip)
				ends[i] += 1 + wordBytes
			}
		}
	}
	for i := range sizes {
		sizes[i] += encodedSize(v, i)
	}
	return func(data []byte, ends []int) {
		for i, end := range ends {
			ends[i] += len(k.encode(data[end:end], i, math.MaxInt))
		}
	}
}

// encodedLength returns how many bytes of a normalized key, or of its beginning, hold some keys of numbers or text.
func encodedLength(key []byte, orders []order) int {
	n := 0
	for _, o := range orders {
		switch {
		case n >= len(key):
		case key[n] != markValue:
			n++
		case o.layout == vec.LayoutBools:
			n += 2
		case o.isNumber():
			n += 1 + wordBytes
		default:
			end := bytes.IndexByte(key[n+1:], byte(o.flip()))
			if end < 0 {
				return len(key)
			}
			n += end + 2
		}
	}
	return min(n, len(key))
}

// encodePosition encodes a position so that byte order is its order. Each element is a length and then its significant
// bytes. Trailing zero elements are dropped, and a 0 byte marks the end.
func encodePosition(p vec.Position) (out []byte) {
	for len(p) > 0 && p[len(p)-1] == 0 {
		p = p[:len(p)-1]
	}
	for _, element := range p {
		size := (bits.Len64(element) + 7) / 8
		out = append(append(out, byte(1+size)), binary.BigEndian.AppendUint64(nil, element)[8-size:]...)
	}
	return append(out, 0)
}

// One of these marks comes before each value. A null is markFirst or markLast alone, and always markLast inside a list
// or struct. A list ends with markFirst, so that it sorts before any longer list that begins with it.
const (
	markFirst = iota
	markValue
	markLast
)

// encode writes row i to dst, which is empty. It cuts a text after so many bytes.
func (k Key) encode(dst []byte, i, most int) []byte {
	if k.NullsFirst && k.Values.IsNull(i) {
		return append(dst, markFirst)
	}
	if k.Values.Type.Layout() == vec.LayoutBytes && !k.Values.IsNull(i) {
		text := k.Values.At(i)
		dst = appendText(append(dst, markValue), text[:min(len(text), most)])
	} else {
		dst = appendValue(dst, k.Values, i)
	}
	if k.Descending {
		for j := 1; j < len(dst); j++ {
			dst[j] = ^dst[j]
		}
	}
	return dst
}

func encodedSize(v *vec.Vector, i int) int {
	size := 1
	if v.IsNull(i) {
		return size
	}
	switch v.Type.Layout() {
	case vec.LayoutBools:
		return size + 1
	case vec.LayoutWides:
		return size + 16
	case vec.LayoutBytes:
		return size + len(v.At(i)) + escapes(v.At(i)) + 1
	case vec.LayoutList:
		for e := v.Offsets[i]; e < v.Offsets[i+1]; e++ {
			size += encodedSize(v.Children[0], e)
		}
		return size + 1
	case vec.LayoutStruct:
		for _, field := range v.Children {
			size += encodedSize(field, i)
		}
		return size
	default:
		return size + 8
	}
}

func appendValue(dst []byte, v *vec.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, markLast)
	}
	dst = append(dst, markValue)
	switch v.Type.Layout() {
	case vec.LayoutBools:
		dst = append(dst, byte(vec.Bit(v.Bools[i])))
	case vec.LayoutInts:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Ints[i])^signBit)
	case vec.LayoutFloats:
		dst = binary.BigEndian.AppendUint64(dst, floatWord(v.Floats[i], false))
	case vec.LayoutWides:
		value := v.Wides[i]
		if v.Type.Kind == vec.KindInterval {
			value = v.Period(i).Key()
		}
		dst = binary.BigEndian.AppendUint64(dst, uint64(value.HighBits())^signBit)
		dst = binary.BigEndian.AppendUint64(dst, value.LowBits())
	case vec.LayoutBytes:
		dst = appendText(dst, v.At(i))
	case vec.LayoutList:
		for e := v.Offsets[i]; e < v.Offsets[i+1]; e++ {
			dst = appendValue(dst, v.Children[0], e)
		}
		dst = append(dst, markFirst)
	case vec.LayoutStruct:
		for _, field := range v.Children {
			dst = appendValue(dst, field, i)
		}
	}
	return dst
}

// appendText ends a text with a zero, so the bytes 0 and 1 in it become 1 1 and 1 2.
func appendText(dst, text []byte) []byte {
	if escapes(text) == 0 {
		return append(append(dst, text...), 0)
	}
	for _, c := range text {
		if c <= 1 {
			dst = append(dst, 1)
			c = c + 1
		}
		dst = append(dst, c)
	}
	return append(dst, 0)
}

// escapes counts the bytes 0 and 1 in a text. It passes over whole words that have none.
func escapes(text []byte) (count int) {
	const ones = math.MaxUint64 / math.MaxUint8
	for ; len(text) >= wordBytes; text = text[wordBytes:] {
		if word := binary.LittleEndian.Uint64(text); (word-2*ones)&^word&(ones<<7) != 0 {
			break
		}
	}
	for _, c := range text {
		count += vec.Bit(c <= 1)
	}
	return count
}
