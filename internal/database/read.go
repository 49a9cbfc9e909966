package database

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// ErrChanged says that a source no longer has the columns that it was described with.
var ErrChanged = errors.New("its columns have changed since they were looked up; run again")

const batchBytes = 4 << 20

// Reader gives the rows of one statement, and so of one snapshot.
type Reader struct {
	source  *Source
	session session
	rows    cursor
	// as has a type for each of the source's columns, which is unknown for one that is not read.
	as []vec.Type
	// last holds the vectors of the batch before, whose sizes the next is likely to have.
	last  []*vec.Vector
	ended bool
}

// Read begins to read the source's columns as some types. One whose type is unknown is not asked for. The context must last
// until the reader is closed.
func (s *Source) Read(ctx context.Context, columns []Column, as []vec.Type) (*Reader, error) {
	session, err := s.db.connect(ctx, reading)
	if err != nil {
		return nil, err
	}
	rows, err := s.begin(ctx, session, columns, as)
	if err != nil {
		session.close()
		return nil, s.failure(err)
	}
	return &Reader{source: s, session: session, rows: rows, as: as}, nil
}

func (s *Source) begin(ctx context.Context, session session, described []Column, as []vec.Type) (cursor, error) {
	// The transaction keeps the tables as they are from here on.
	columns, err := s.columns(ctx, session)
	if err != nil {
		return nil, err
	} else if !slices.EqualFunc(columns, described, func(a, b Column) bool { return a.Name == b.Name && a.Native == b.Native }) {
		return nil, ErrChanged
	}
	if s.Ordered && s.db.engine.syntax().dropsInnerOrder {
		return session.query(ctx, statement{s.query, s.args}, columns, as)
	}
	var read []Column
	var types []vec.Type
	var expressions []string
	for i, c := range columns {
		if as[i].Known() {
			read = append(read, c)
			types = append(types, as[i])
			expressions = append(expressions, s.db.engine.selected(s.reference(c), c, as[i]))
		}
	}
	if read == nil { // the rows are only counted
		return session.query(ctx, s.selecting([]string{"1"}, ""), make([]Column, 1), make([]vec.Type, 1))
	}
	return session.query(ctx, s.selecting(expressions, ""), read, types)
}

// Next returns up to so many rows, or nil after the last. A column that is not read is nil.
func (r *Reader) Next(most int) (*vec.Batch, error) {
	b := &vec.Batch{Cols: make([]*vec.Vector, len(r.as))}
	var read []*vec.Vector
	for i, t := range r.as {
		if t.Known() {
			b.Cols[i] = vec.New(t, 0)
			read = append(read, b.Cols[i])
		}
	}
	for i, last := range r.last {
		read[i].MakeRoomLike(last)
	}
	r.last = read
	for bytes := 0; !r.ended && b.Rows < most && bytes < batchBytes; b.Rows++ {
		size, err := r.rows.next(read)
		if r.ended = isEnd(err); r.ended {
			break
		} else if err != nil {
			return nil, r.source.failure(err)
		}
		bytes += size
	}
	if b.Rows == 0 {
		return nil, nil
	}
	return b, nil
}

// Close ends the connection.
func (r *Reader) Close() { r.session.close() }

// isEnd tells the end of the rows from an error that wraps io.EOF, as that of a cut connection may.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above
