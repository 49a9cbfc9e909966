package columnarreader

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// partScan is the ops.Unit of one part of a file, and the columnar.Scan of the format's reader that it wraps.
type partScan struct {
	columnar.Part
	reader columnar.Reader

	table *table
	file  *file
	at    place
	env   ops.Env
	// given counts the rows that Next has returned.
	given  int64
	shared *sharedFooter
	handle source.Handle
	ahead  fetchedAhead
	// unconverted lists the table's columns that the format gives in the file's own type.
	unconverted []int
	filtering
}

// open begins to read the wanted columns of one part.
func (t *table) open(at place, env ops.Env, shared *sharedFooter) (_ ops.Unit, err error) {
	p := &partScan{table: t, file: t.files[at.file], at: at, env: env, shared: shared}
	p.Part = columnar.Part{Index: at.part, Size: p.file.Parts[at.part], BatchRows: env.BatchRows, Scan: p}
	numbered := false
	for i, c := range t.columns {
		switch field := c.fields[at.file]; {
		case !env.Wanted[0][i] || field == absent:
		case p.file.isIndex(field):
			numbered = true
		default:
			p.Uses = append(p.Uses, columnar.Use{Column: p.asRead(i, field), Field: field})
		}
	}
	if !numbered { // an index is found by counting rows, so none may be left out
		p.findRuntimeFilters()
	}
	defer func() {
		if err = p.blame(err); err != nil {
			p.Close()
		}
	}()
	defer columnar.Catch(&err)
	p.reader, err = t.format.Open(&p.Part)
	return p, err
}

// Open implements columnar.Scan.
func (p *partScan) Open() (columnar.Footer, source.Handle, error) {
	parsed, err := p.shared.take(p.env.Context, p.table.format, p.file)
	if err != nil {
		return nil, nil, err
	}
	handle, err := p.file.Open(p.env.Context)
	if err == nil {
		p.handle = handle
	}
	return parsed, handle, err
}

// Matters implements columnar.Scan with the step's statistics predicate.
func (p *partScan) Matters(extent func(columnar.Use) vec.Extent) bool {
	if p.env.StatsPredicates == nil || p.env.StatsPredicates[0] == nil {
		return true
	}
	extents := p.table.absentExtents(p.at.file)
	for i, c := range p.table.columns {
		if field := c.fields[p.at.file]; field != absent && p.env.Wanted[0][i] && !p.file.isIndex(field) {
			extents[i] = extent(columnar.Use{Column: &c.Column, Field: field})
		}
	}
	return p.env.StatsPredicates[0](extents)
}

// Next puts the format's columns in their places, with nulls for those that the file lacks.
func (p *partScan) Next() (_ *vec.Batch, err error) {
	defer func() { err = p.blame(err) }()
	defer columnar.Catch(&err)
	read, err := p.reader.Next()
	if read == nil || err != nil {
		return nil, err
	}
	b := &vec.Batch{Cols: make([]*vec.Vector, len(p.table.columns)), Rows: read.Rows}
	used := read.Cols
	for i, c := range p.table.columns {
		switch {
		case !p.env.Wanted[0][i]:
		case c.fields[p.at.file] == absent:
			b.Cols[i] = vec.AllNull(c.Goal.Type, b.Rows)
		case p.file.isIndex(c.fields[p.at.file]):
			index := indexValues(p.file.Index, p.file.firstRows[p.Index]+p.given, b.Rows)
			if b.Cols[i], err = c.Convert(index, c.Goal.Type); err != nil {
				return nil, fmt.Errorf("column %q: %w", c.Name, err)
			}
		default:
			b.Cols[i] = used[0]
			used = used[1:]
		}
	}
	p.convert(b)
	p.given += int64(b.Rows)
	return b, nil
}

func (p *partScan) blame(err error) error {
	if err == nil {
		return nil
	}
	return p.file.Blame(p.env.Context, source.CannotRead, err)
}

// Close ends the format's reader, and closes the file.
func (p *partScan) Close() {
	if p.reader != nil {
		p.reader.Close()
	}
	if p.handle != nil {
		p.handle.Close()
	}
	p.ahead.release()
}
