package arrow

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/arrow/ipcmeta"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/filetype"
)

const (
	magic, oldFeatherMagic = "ARROW1", "FEA1"
	// trailerSize covers the footer's length and the magic, which end a file.
	trailerSize = 4 + len(magic)
	// runBytes is the least size of a run: the consecutive record batches that one worker reads. Runs are large because
	// the dictionaries are read again for each.
	runBytes = 8 << 20
	// slack is the gap allowed between two messages. It is more than padding and an end mark take, and less than any
	// record batch.
	slack = 72
	// longestOldSchema bounds the schema of a stream from before Arrow 0.15, which has no magic number. The first four
	// bytes of any text, read as a length, exceed it.
	longestOldSchema = 64 << 20
)

// layout is the columnar.Footer of Arrow. A file's parts are runs of record batches, and a stream is one part.
type layout struct {
	*schema
	size    int64
	outline columnar.Outline
	// stream is where the messages after a stream's schema begin, or 0 for a file.
	stream       int64
	dictionaries []block
	runs         [][]block
}

// block is where a file's footer says that a message lies.
type block struct{ offset, end int64 }

func (l *layout) Outline() columnar.Outline { return l.outline }

func readLayout(handle source.Handle, size int64) (columnar.Footer, error) {
	in := input{handle.Stretch(0, 0), size}
	l := &layout{size: size}
	head, err := in.read(0, min(size, int64(len(magic))))
	switch {
	case err != nil:
	case string(head) == magic:
		err = l.readFooter(in)
	case bytes.HasPrefix(head, binary.LittleEndian.AppendUint32(nil, continuation)):
		err = l.readStream(in)
	case bytes.HasPrefix(head, []byte(oldFeatherMagic)):
		err = errors.New("it has the first Feather format, which is not supported; write it again with pyarrow")
	case len(head) < 4 || binary.LittleEndian.Uint32(head) > longestOldSchema || l.readStream(in) != nil:
		// Before Arrow 0.15, a stream began with nothing but the length of its schema.
		err = filetype.Mismatch(in.r, "an Arrow file or stream")
	}
	if err != nil {
		return nil, err
	}
	l.outline.Fields = l.schema.outline()
	l.outline.Ours = l.ours
	l.outline.Index = columnar.PandasRangeIndex(l.pandas)
	return l, nil
}

func (l *layout) readStream(in input) (err error) {
	defer columnar.Catch(&err)
	l.outline.Parts = []int64{1}
	l.schema, l.stream, err = in.streamSchema()
	return err
}

func (l *layout) readFooter(in input) error {
	const schema, dictionaries, batches = 1, 2, 3
	end := in.size - int64(trailerSize)
	trailer, err := in.read(end, int64(trailerSize))
	if err != nil || string(trailer[4:]) != magic {
		return cmp.Or(err, errCut)
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	encoded, err := in.read(end-length, length)
	if err != nil {
		return err
	}
	footer := ipcmeta.Root(encoded)
	if l.schema, err = readSchema(footer.Child(schema)); err != nil {
		return err
	}
	l.dictionaries = blocks(footer, dictionaries)
	records := blocks(footer, batches)
	l.divide(records)
	// Before the first block lies the schema, which is no longer than the footer that repeats it.
	return checkTiling(slices.Concat(l.dictionaries, records), length+2*slack, end-length)
}

func blocks(footer ipcmeta.Table, field int) (out []block) {
	for b := range slices.Chunk(footer.Longs(field, 3), 3) {
		out = append(out, block{b[0], b[0] + int64(int32(b[1])) + b[2]})
	}
	return out
}

// checkTiling checks that blocks cover the file from at most `first` up to the footer, so that none has been lost.
func checkTiling(all []block, first, footer int64) error {
	slices.SortFunc(all, func(a, b block) int { return cmp.Compare(a.offset, b.offset) })
	least, most := int64(len(magic)), first
	for _, b := range append(all, block{footer, footer}) {
		if b.offset < least || b.offset > most || b.end < b.offset {
			return columnar.Damaged("its footer does not list the record batches that it has")
		}
		least, most = b.end, b.end+slack
	}
	return nil
}

// divide groups a file's record batches into runs, which become the outline's parts.
func (l *layout) divide(records []block) {
	least := int64(runBytes)
	for _, b := range l.dictionaries {
		least += 4 * (b.end - b.offset)
	}
	for len(records) > 0 {
		n := 1
		for n < len(records) && records[n-1].end-records[0].offset < least {
			n++
		}
		l.runs = append(l.runs, records[:n])
		l.outline.Parts = append(l.outline.Parts, int64(n))
		records = records[n:]
	}
}
