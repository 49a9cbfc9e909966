package columnar

import (
	"io"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Format is how the files of one format are read.
type Format struct {
	// Key starts the key of a remembered outline. It must change whenever a file could get another outline.
	Key string
	// Footer parses a file's metadata.
	Footer func(handle source.Handle, size int64) (Footer, error)
	// CountRows returns the rows of each of a file's parts. It is nil if the outline measures them in rows.
	CountRows func(handle source.Handle, size int64) ([]int64, error)
	// Open begins to read a part. A Reader that it returns beside an error must be closed too.
	Open func(p *Part) (Reader, error)
	// FetchesAhead says that Open reads nothing but the footer, and calls Scan.FetchAhead. Parts on S3 are then opened early.
	FetchesAhead bool
}

// Footer is a file's parsed metadata. It holds no open file, and workers share it.
type Footer interface{ Outline() Outline }

// Reader decodes one part.
type Reader interface {
	// Next returns the next rows, with a column for each of the part's Uses, or nil after the last.
	Next() (*vec.Batch, error)
	Close()
}

// Part is what one worker reads of a file, such as a row group.
type Part struct {
	// Index is the part's place in its file's Outline.Parts, and Size its value there.
	Index int
	Size  int64
	// BatchRows is the most rows that a batch may have.
	BatchRows int
	// Uses lists the wanted columns that the file has.
	Uses []Use
	Scan
}

// Use is a column to read.
type Use struct {
	*Column
	// Field is its place in the file's Outline.Fields.
	Field int
}

// Scan is what the operator that reads a part does for the format's Reader.
type Scan interface {
	// Open returns the file's footer, and a handle that lasts as long as the part. It may be called once.
	Open() (Footer, source.Handle, error)
	// Matters reports whether the steps below could want any of the part's rows, given the statistics of each use.
	Matters(extent func(Use) vec.Extent) bool
	// DropsAll reports whether a runtime filter would reject all of the part's rows, given the same. The Reader must then
	// give none.
	DropsAll(extent func(Use) vec.Extent) bool
	// FetchAhead may begin to fetch a stretch of the handle that has not been read yet. See Format.FetchesAhead.
	FetchAhead(stretch io.ReaderAt)
	// Tests reports whether Filter may read one of the part's Uses.
	Tests(use int) bool
	// Filter applies the runtime filters to the next n rows. It calls read at most once for each use, with the rows that
	// are left by then, or nil for all. It returns the rows that are left in the end: as a batch with just the columns that
	// it has read, and as a list, which is nil for all.
	Filter(n int, read func(use int, rows []int32) (*vec.Vector, error)) (left *vec.Batch, rows []int32, err error)
}
