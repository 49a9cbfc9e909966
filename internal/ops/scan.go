package ops

import (
	"github.com/reprise-flow/reprise/internal/vec"
)

// Unit reads a part of a source that one worker handles alone, such as a row group.
type Unit interface {
	// Next returns the next rows, with at least the wanted columns, or nil after the last. The caller sets the span.
	// A value that does not fit its column is a fault of the batch, and not an error.
	Next() (*vec.Batch, error)
	Close()
}

// Scan runs an ordered source that consists of units 0 to units-1. Workers take them in turn, so open is called from
// several goroutines.
func Scan(env Env, schema vec.Schema, units int, open func(unit int) (Unit, error)) Factory {
	take := env.Share.Turns()
	return func(host Host) Processor {
		return &scan{host: host, env: env, empty: vec.Empty(schema, env.Wanted[0]), units: units, open: open, take: take}
	}
}

type scan struct {
	Base
	host  Host
	env   Env
	empty *vec.Batch
	units int
	open  func(unit int) (Unit, error)
	take  func() int

	current Unit
	span    vec.Span
	part    int
}

func (s *scan) Resume() (State, error) {
	if s.current == nil {
		unit := s.take()
		if unit >= s.units {
			if unit == 0 {
				s.emit(s.empty, vec.Whole())
			}
			return Ready, nil
		}
		s.span = vec.Whole().Part(unit, unit == s.units-1)
		s.part = 0
		opened, err := s.open(unit)
		if err != nil {
			return s.fail(err)
		}
		s.current = opened
	}
	b, err := s.current.Next()
	switch {
	case err != nil:
		return s.fail(err)
	case b == nil:
		s.Close()
		s.emit(s.empty, s.span.Part(s.part, true))
	default:
		for _, fault := range b.Faults {
			if !s.env.Defers(fault.Column) {
				return Ready, fault.Err
			}
		}
		s.emit(b, s.span.Part(s.part, false))
		s.part++
	}
	return More, nil
}

// fail gives up the rest of the current unit.
func (s *scan) fail(cause error) (State, error) {
	if !s.env.Defers(vec.MissingRows) {
		return Ready, cause
	}
	s.Close()
	s.emit(s.empty.Slice(0, 0).FailRows(cause), s.span.Rest(s.part))
	return More, nil
}

func (s *scan) emit(b *vec.Batch, span vec.Span) {
	s.host.Emit(0, &vec.Batch{Cols: b.Cols, Rows: b.Rows, Span: span, Faults: b.Faults})
}

func (s *scan) Close() {
	if s.current != nil {
		s.current.Close()
		s.current = nil
	}
}

// Stretch is the Unit that makes rows [from, to) of some table, a batch at a time.
func Stretch(from, to int64, batchRows int, rows func(from, to int64) *vec.Batch) Unit {
	return &stretch{from, to, int64(batchRows), rows}
}

type stretch struct {
	from, to, batchRows int64
	rows                func(from, to int64) *vec.Batch
}

func (s *stretch) Next() (*vec.Batch, error) {
	if s.from == s.to {
		return nil, nil
	}
	from := s.from
	s.from += min(s.batchRows, s.to-from)
	return s.rows(from, s.from), nil
}

func (s *stretch) Close() {}
