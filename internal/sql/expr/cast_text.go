package expr

import (
	"bytes"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

func format(r *row) error {
	r.out.Bytes = r.args[0].Format(r.out.Bytes, r.i)
	return nil
}

// parseLoop reads text as a type of fixed size. Unlike a file's reader, it rounds what the type cannot hold.
//
//go:noinline
func parseLoop(to vec.Type) loop {
	return func(out *vec.Vector, args []*vec.Vector, from int) int {
		for i := from; i < out.Len; i++ {
			if out.IsNull(i) {
				return i
			}
			var ok bool
			switch text := bytes.TrimSpace(args[0].At(i)); to.Kind {
			case vec.KindBoolean:
				out.Bools[i], ok = vec.ParseBoolean(text)
			case vec.KindDouble:
				out.Floats[i], ok = vec.ParseDouble(text)
			case vec.KindDate:
				out.Ints[i], ok = parseDay(text)
			case vec.KindTimestamp, vec.KindTimestampTZ:
				var t vec.ParsedTime
				t, ok = vec.ParseTimestamp(text)
				out.Ints[i] = t.Micros
			case vec.KindTime:
				out.Ints[i], ok = parseClock(text)
			case vec.KindInterval:
				p, valid := vec.ParsePeriod(text)
				out.Wides[i], ok = p.Pack()
				ok = ok && valid && !p.Overflows
			case vec.KindInt:
				out.Ints[i], ok = vec.ParseInt(text)
				if ok {
					break
				}
				fallthrough
			default:
				x, _, valid := vec.ParseDecimal(text, asDecimal(to))
				ok = valid && store(out, i, x)
			}
			if !ok {
				return i
			}
		}
		return out.Len
	}
}

// parseDay reads a date, or the date with which a timestamp starts.
func parseDay(text []byte) (int64, bool) {
	if end := bytes.IndexAny(text, " T"); end >= 0 {
		if _, ok := vec.ParseTimestamp(text); !ok {
			return 0, false
		}
		text = text[:end]
	}
	return vec.ParseDate(text)
}

// parseClock reads a time of day, alone or as part of a timestamp. It ignores an offset.
func parseClock(text []byte) (int64, bool) {
	if _, ok := vec.ParseTimestamp(text); ok {
		start := bytes.IndexAny(text, " T")
		if start < 0 {
			return 0, true
		}
		text = text[start+1:]
	}
	t, _, ok := vec.ParseTime(text)
	return t.Micros, ok
}

func (c caster) parseBytes(r *row) error {
	value, ok := vec.ParseBytes(r.text(0))
	switch {
	case ok:
		return r.write(value)
	case c.lenient:
		return r.setNull()
	}
	return fmt.Errorf("%s is not a valid bytes", r.show(0))
}
