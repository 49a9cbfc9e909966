package parquetfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/source"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize covers the footer's length and the magic, which end a file.
	trailerSize = 8
	// readBufferSize serves page headers and small pages. Larger pages are read past the buffer, without a copy.
	readBufferSize = 16 << 10
	// tailSize is how much of an object's end is fetched at once, in the hope that it holds the footer.
	tailSize = 64 << 10
)

// footer is a file's parsed metadata. It holds no open file, and workers share it.
type footer struct {
	outline
	file *parquet.File
	// leaves has an element for each of Fields.
	leaves []leaf
}

// leaf says where a supported field's chunk is in each row group, and how to decode it.
type leaf struct {
	element *format.SchemaElement
	index   int
	decode  decoder
}

func readFooter(ctx context.Context, from source.File) (_ *footer, err error) {
	defer catch(&err)
	handle, err := from.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	tail := handle.Stretch(max(0, from.Size-tailSize), tailSize)
	if err := checkFrame(tail, from.Size); err != nil {
		return nil, err
	}
	f := &footer{}
	f.file, err = parse(tail, from.Size)
	if system, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, system.Err
	} else if err != nil {
		return nil, damaged("%w", err)
	}
	if err := f.listFields(); err != nil {
		return nil, err
	}
	return f, f.countRows()
}

func parse(r io.ReaderAt, size int64) (*parquet.File, error) {
	return parquet.OpenFile(r, size, parquet.SkipMagicBytes(true),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBufferSize))
}

// checkFrame checks both ends of a file, and walks its footer without decoding it. parquet-go allocates whatever
// length a list claims, and running out of memory cannot be caught.
func checkFrame(r io.ReaderAt, size int64) error {
	var head [len(magic)]byte
	var trailer [trailerSize]byte
	if _, err := r.ReadAt(head[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(head[:]) == encryptedMagic {
		return errors.New("encrypted Parquet is not supported")
	}
	if string(head[:]) != magic {
		return errors.New("it is not a Parquet file")
	}
	if _, err := r.ReadAt(trailer[:], max(0, size-trailerSize)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) != magic || length > size-trailerSize {
		return errors.New("it has no Parquet footer, so it is cut short or still being written")
	}
	encoded := make([]byte, length)
	if _, err := r.ReadAt(encoded, size-trailerSize-length); err != nil {
		return err
	}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(encoded)).Decode(&struct{}{}); err != nil {
		return damaged("footer: %w", err)
	}
	return nil
}

func (f *footer) listFields() error {
	elements := f.file.Metadata().Schema[1:]
	for _, c := range f.file.Root().Columns() {
		if !utf8.ValidString(c.Name()) {
			return damaged("column name %q is not UTF-8", c.Name())
		}
		typ, decode, err := interpret(&elements[0])
		described := field{Name: c.Name(), Type: typ}
		if err != nil {
			described.Unsupported = err.Error()
		}
		f.Fields = append(f.Fields, described)
		f.leaves = append(f.leaves, leaf{element: &elements[0], index: c.Index(), decode: decode})
		elements = elements[treeSize(c):]
	}
	return nil
}

func treeSize(c *parquet.Column) int {
	size := 1
	for _, child := range c.Columns() {
		size += treeSize(child)
	}
	return size
}

// countRows checks the footer's counts against each other, since a run that wants no column reads nothing else.
func (f *footer) countRows() error {
	metadata := f.file.Metadata()
	var total int64
	for g, group := range metadata.RowGroups {
		if group.NumRows < 0 {
			return damaged("row group %d has %d rows", g, group.NumRows)
		}
		for i, l := range f.leaves {
			if l.decode == nil {
				continue
			}
			chunk := &group.Columns[l.index]
			if chunk.FilePath != "" {
				return fmt.Errorf("it only describes other files, such as %q", chunk.FilePath)
			}
			if values := chunk.MetaData.NumValues; values != group.NumRows {
				return damaged("row group %d has %d rows, but column %q has %d", g, group.NumRows, f.Fields[i].Name, values)
			}
		}
		f.Rows = append(f.Rows, group.NumRows)
		total += group.NumRows
	}
	if total != metadata.NumRows {
		return damaged("it claims %d rows, but its row groups have %d", metadata.NumRows, total)
	}
	return nil
}
