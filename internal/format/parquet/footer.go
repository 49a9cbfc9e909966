package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/filetype"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize covers the footer's length and the magic, which end a file.
	trailerSize = 8
	// tailSize is how much of an object's end is fetched at once, in the hope that it holds the footer.
	tailSize = 64 << 10
)

// footer is the columnar.Footer of Parquet. Its parts are row groups, measured in rows.
type footer struct {
	metadata
	// size is that of the file.
	size    int64
	writer  writerID
	outline columnar.Outline
	// roots has an element for each of the outline's fields.
	roots []*node
	// leaves has one for each chunk of a row group.
	leaves []*leaf
}

func (f *footer) Outline() columnar.Outline { return f.outline }

func readFooter(handle source.Handle, size int64) (columnar.Footer, error) {
	tail := handle.Stretch(max(0, size-tailSize), tailSize)
	source.FetchAhead(tail, func(int64) bool { return true })
	encoded, err := cutFooter(tail, size)
	if err != nil {
		return nil, err
	}
	f := &footer{size: size}
	if err := decodeThrift(encoded, &f.metadata); err != nil {
		return nil, columnar.Damaged("footer: %w", err)
	}
	f.writer = parseWriter(f.CreatedBy)
	if err := f.listFields(); err != nil {
		return nil, err
	}
	if err := f.countRows(); err != nil {
		return nil, err
	}
	f.outline.Ours = f.writer.name == reprise
	pandas, _ := f.entry(columnar.PandasKey)
	f.outline.Index = columnar.PandasRangeIndex(pandas)
	f.reviseTimes()
	if err := f.dropDoubtfulStatistics(handle); err != nil {
		return nil, err
	}
	for field := range f.outline.Fields {
		f.outline.Fields[field].Spread = f.spread(field)
	}
	return f, nil
}

// cutFooter checks both ends of a file, and returns the bytes of its footer.
func cutFooter(r io.ReaderAt, size int64) ([]byte, error) {
	var head [len(magic)]byte
	var trailer [trailerSize]byte
	if _, err := r.ReadAt(head[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(head[:]) == encryptedMagic {
		return nil, errors.New("encrypted Parquet is not supported")
	}
	if string(head[:]) != magic {
		return nil, filetype.Mismatch(r, "a Parquet file")
	}
	if _, err := r.ReadAt(trailer[:], max(0, size-trailerSize)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) != magic || length > size-trailerSize {
		return nil, errors.New("it has no Parquet footer, so it is cut short or still being written")
	}
	encoded := make([]byte, length)
	_, err := r.ReadAt(encoded, size-trailerSize-length)
	return encoded, err
}

// countRows checks the footer's counts against each other, since a run that wants no column reads nothing else.
func (f *footer) countRows() error {
	var total int64
	for g, group := range f.Groups {
		if group.Rows < 0 || len(group.Columns) != len(f.leaves) {
			return columnar.Damaged("row group %d has %d rows and %d of %d columns", g, group.Rows, len(group.Columns), len(f.leaves))
		}
		for i, l := range f.leaves {
			column := &group.Columns[i]
			if column.Path != "" {
				return fmt.Errorf("it only describes other files, such as %q", column.Path)
			}
			if entries := column.Chunk.Entries; entries < group.Rows || entries > group.Rows && l.repeated == 0 {
				return columnar.Damaged("row group %d has %d rows, but column %q has %d", g, group.Rows, l.element.Name, entries)
			}
		}
		f.outline.Parts = append(f.outline.Parts, group.Rows)
		total += group.Rows
	}
	if total != f.Rows && f.Rows != 0 { // some writers never fill in the total
		return columnar.Damaged("it claims %d rows, but its row groups have %d", f.Rows, total)
	}
	return nil
}
