package ops

import (
	"slices"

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
	return ScanSlices(env, schema, []int{units}, open)
}

// ScanSlices is Scan for a source with Slices, given how many of the units each has. It opens only those of Env.Slices.
func ScanSlices(env Env, schema vec.Schema, units []int, open func(unit int) (Unit, error)) Factory {
	return ScanAhead(env, schema, units, 0, open)
}

// ScanAhead is ScanSlices for units that begin to fetch their bytes when they are opened. Each worker keeps up to so many open
// beyond the one that it reads, but fewer if units are so few that other workers would be left without.
func ScanAhead(env Env, schema vec.Schema, units []int, ahead int, open func(unit int) (Unit, error)) Factory {
	var runs []unitRun
	first, turns := 0, 0
	for slice, count := range units {
		if env.Slices == nil || env.Slices[slice] {
			turns += max(count, 1) // a slice without units still has a span to cover
			runs = append(runs, unitRun{slice: slice, first: first, count: count, endTurn: turns})
		}
		first += count
	}
	ahead = min(ahead, turns/(2*max(env.Share.Of, env.Workers, 1)))
	take := env.Share.Turns()
	return func(host Host) Processor {
		return &scan{host: host, env: env, empty: vec.Empty(schema, env.Wanted[0]), slices: len(units), runs: runs, open: open, take: take, ahead: ahead}
	}
}

// SliceSpan returns the span of one of a source's slices.
func SliceSpan(slice, slices int) vec.Span { return vec.Whole().Part(slice, slice == slices-1) }

// unitRun is the units of one slice. Workers take them in the turns just before endTurn.
type unitRun struct{ slice, first, count, endTurn int }

type scan struct {
	Base
	host   Host
	env    Env
	empty  *vec.Batch
	slices int
	// runs begins with the one that the worker has reached.
	runs []unitRun
	open func(unit int) (Unit, error)
	take func() int

	// taken holds the turns that the worker has yet to begin. Beside the current one there are at most ahead.
	taken []takenTurn
	ahead int

	current Unit
	slice   int
	span    vec.Span
	part    int
}

// takenTurn is an open unit, or the failure to open it. It has neither for a slice without units.
type takenTurn struct {
	unit  Unit
	err   error
	slice int
	span  vec.Span
}

// takeTurn adds the next turn to those taken, and reports whether there was one.
func (s *scan) takeTurn() bool {
	turn := s.take()
	for len(s.runs) > 0 && turn >= s.runs[0].endTurn {
		s.runs = s.runs[1:]
	}
	if len(s.runs) == 0 {
		return false
	}
	run := s.runs[0]
	t := takenTurn{slice: run.slice, span: SliceSpan(run.slice, s.slices)}
	if run.count > 0 {
		unit := run.count - (run.endTurn - turn)
		t.span = t.span.Part(unit, unit == run.count-1)
		if t.unit, t.err = s.open(run.first + unit); t.err != nil {
			t.unit = nil
		}
	}
	s.taken = append(s.taken, t)
	return true
}

func (s *scan) Resume() (State, error) {
	if s.current == nil {
		for len(s.taken) <= s.ahead {
			if !s.takeTurn() {
				break
			}
		}
		if len(s.taken) == 0 {
			return Ready, nil
		}
		next := s.taken[0]
		s.taken = slices.Delete(s.taken, 0, 1)
		s.current = next.unit
		s.slice = next.slice
		s.span = next.span
		s.part = 0
		if next.err != nil {
			return s.fail(next.err)
		}
		if s.current == nil {
			s.emit(s.empty, s.span)
			return More, nil
		}
	}
	b, err := s.current.Next()
	switch {
	case err != nil:
		return s.fail(err)
	case b == nil:
		s.closeCurrent()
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
	s.closeCurrent()
	s.emit(s.empty.Slice(0, 0).FailRows(cause), s.span.Rest(s.part))
	return More, nil
}

func (s *scan) emit(b *vec.Batch, span vec.Span) {
	s.host.Emit(0, &vec.Batch{Cols: b.Cols, Rows: b.Rows, Span: span, Slices: vec.OneSlice(s.slice), Faults: b.Faults})
}

func (s *scan) Close() {
	s.closeCurrent()
	for _, t := range s.taken {
		if t.unit != nil {
			t.unit.Close()
		}
	}
	s.taken = nil
}

func (s *scan) closeCurrent() {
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
