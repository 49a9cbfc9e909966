package warehouse

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/format/arrow/ipcmeta"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file reads a stored batch one column at a time. That skips the unwanted columns, and the copy that Arrow's IPC
// reader would make. A batch is an IPC message: a head, whose flatbuffer lists the batch's arrays and buffers, and then a
// body with those buffers in the order of the columns.

const (
	// leastColumnBytes is the mean size from which a batch's columns are worth a read and a checksum each.
	leastColumnBytes = 16 << 10
	// prefixSize is the marker and the length before a message's metadata.
	prefixSize = 8
	// sumSize is the length of one checksum in Block.Columns.
	sumSize = 8
)

// pair is an array's length and its count of nulls, or a buffer's offset in the body and its length.
type pair [2]int64

// layout holds the arrays and buffers that a message's head lists. Its methods consume them from the front.
type layout struct{ arrays, buffers []pair }

// headSize returns the length of the head with which a message begins.
func headSize(message []byte) int64 {
	return prefixSize + int64(binary.LittleEndian.Uint32(message[prefixSize/2:]))
}

// readLayout parses a message's head. It checks nothing, so the head must have passed its checksum or have just been
// made by this process.
func readLayout(head []byte) layout {
	batch := ipcmeta.RecordBatch(ipcmeta.ReadMessage(head[prefixSize:]).Header())
	return layout{arrays: pairs(batch.Nodes()), buffers: pairs(batch.Buffers())}
}

func pairs(numbers []int64) []pair {
	out := make([]pair, len(numbers)/2)
	for i := range out {
		out[i] = pair(numbers[2*i:])
	}
	return out
}

// take consumes the arrays and buffers of the next column, which has type t. It also returns the range of bytes that
// the column has in the message's body, whose length is given.
func (l *layout) take(t arrow.DataType, body int64) (own layout, from, to int64) {
	arrays, buffers := count(t)
	own = layout{l.arrays[:arrays], l.buffers[:buffers]}
	l.arrays = l.arrays[arrays:]
	l.buffers = l.buffers[buffers:]
	if len(l.buffers) > 0 {
		body = l.buffers[0][0]
	}
	return own, own.buffers[0][0], body
}

// count returns how many arrays and buffers a column of a type has, those of its children included.
func count(t arrow.DataType) (arrays, buffers int) {
	arrays, buffers = 1, len(t.Layout().Buffers)
	for _, child := range children(t) {
		a, b := count(child.Type)
		arrays, buffers = arrays+a, buffers+b
	}
	return arrays, buffers
}

func children(t arrow.DataType) []arrow.Field {
	if nested, ok := t.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// assemble consumes the next array and builds it, without a copy, from content: the bytes of the body from offset on.
func (l *layout) assemble(t arrow.DataType, content []byte, offset int64) arrow.ArrayData {
	own := l.arrays[0]
	buffers := make([]*memory.Buffer, len(t.Layout().Buffers))
	for i, b := range l.buffers[:len(buffers)] {
		if b[1] > 0 {
			buffers[i] = memory.NewBufferBytes(slices.Clip(content[b[0]-offset:][:b[1]]))
		}
	}
	l.arrays = l.arrays[1:]
	l.buffers = l.buffers[len(buffers):]
	var members []arrow.ArrayData
	for _, child := range children(t) {
		members = append(members, l.assemble(child.Type, content, offset))
	}
	return array.NewData(t, int(own[0]), buffers, members, int(own[1]), 0)
}

// sumColumns returns the length of a message's head, and the checksums of the head and of each column. It returns none
// for a small message, which is read whole.
func sumColumns(schema *arrow.Schema, message []byte) (head int64, sums []byte) {
	if schema.NumFields() == 0 || len(message) < leastColumnBytes*(schema.NumFields()+1) {
		return 0, nil
	}
	head = headSize(message)
	l, body := readLayout(message[:head]), message[head:]
	sums = binary.LittleEndian.AppendUint64(sums, xxh3.Hash(message[:head]))
	for i := range schema.NumFields() {
		_, from, to := l.take(schema.Field(i).Type, int64(len(body)))
		sums = binary.LittleEndian.AppendUint64(sums, xxh3.Hash(body[from:to]))
	}
	return head, sums
}

// eachColumn passes the wanted columns of batch i to use. Each has memory of its own, unless kept says that use needs it only
// during the call.
func (r *Result) eachColumn(i int, wanted vec.Columns, kept func(column int) bool, use func(column int, values arrow.Array)) error {
	b := r.Batches[i]
	// decode gets each column's bytes, which begin at an offset in the body, from fill.
	decode := func(head []byte, fill func(column int, into []byte, offset int64) error) error {
		l := readLayout(head)
		buffer := scratch.Get().(*[]byte)
		defer scratch.Put(buffer)
		for c := range r.Schema {
			t := r.arrowSchema().Field(c).Type
			own, from, to := l.take(t, b.Length-int64(len(head)))
			if own.arrays[0][0] != b.Rows {
				return damaged("batch %d is not what the manifest says", i)
			}
			if !wanted[c] {
				continue
			}
			var content []byte
			if kept(c) {
				content = make([]byte, to-from)
			} else {
				*buffer = vec.Resize(*buffer, int(to-from))
				content = *buffer
			}
			if err := fill(c, content, from); err != nil {
				return err
			}
			use(c, array.MakeFromData(own.assemble(t, content, from)))
		}
		return nil
	}
	if !r.local || len(b.Columns) != sumSize*(len(r.Schema)+1) {
		return r.withBlock(i, func(message []byte) error {
			head := headSize(message)
			return decode(message[:head], func(_ int, into []byte, offset int64) error {
				copy(into, message[head+offset:])
				return nil
			})
		})
	}
	head := make([]byte, b.Head)
	if err := r.fill(b, head, 0, binary.LittleEndian.Uint64(b.Columns)); err != nil {
		return err
	}
	return decode(head, func(c int, into []byte, offset int64) error {
		return r.fill(b, into, b.Head+offset, binary.LittleEndian.Uint64(b.Columns[sumSize*(c+1):]))
	})
}
