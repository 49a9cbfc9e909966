package reorder

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/reprise-flow/reprise/internal/vec"
)

// spillFile holds batches, each as an Arrow stream of the columns that it has.
type spillFile struct {
	dir      string
	file     *os.File
	unlinked bool
	size     int64
	scratch  bytes.Buffer
}

// extent is where one batch lies in the file, and which columns it has.
type extent struct {
	offset, length int64
	present        vec.Columns
}

func (s *spillFile) write(batch *vec.Batch, at *extent) error {
	if s.file == nil {
		file, err := os.CreateTemp(s.dir, "spill-")
		if err != nil {
			return fmt.Errorf("spilling rows that came early: %w", err)
		}
		// Where an open file can lose its name, not even a crash leaves it behind.
		s.file, s.unlinked = file, os.Remove(file.Name()) == nil
	}
	s.scratch.Reset()
	var err error
	if at.present, err = batch.Encode(&s.scratch); err == nil {
		_, err = s.file.Write(s.scratch.Bytes())
	}
	if err != nil {
		return fmt.Errorf("spilling rows that came early: %w", err)
	}
	at.offset, at.length = s.size, int64(s.scratch.Len())
	s.size += at.length
	return nil
}

func (s *spillFile) read(at extent, span vec.Span) (*vec.Batch, error) {
	batch, err := vec.Decode(io.NewSectionReader(s.file, at.offset, at.length), at.present, span)
	if err != nil {
		return nil, fmt.Errorf("reading spilled rows: %w", err)
	}
	return batch, nil
}

func (s *spillFile) close() {
	if s.file == nil {
		return
	}
	_ = s.file.Close()
	if !s.unlinked {
		_ = os.Remove(s.file.Name())
	}
	s.file = nil
}
