package expr

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/vec"
)

func format(out *vec.Vector, args []*vec.Vector) {
	for i := range out.Len {
		if !out.IsNull(i) {
			out.Bytes = args[0].Format(out.Bytes, i)
		}
		out.Offsets[i+1] = len(out.Bytes)
	}
}

// parseLoop reads text as a type of fixed size. Unlike a file's reader, it rounds what the type cannot hold.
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
			case vec.KindInt:
				if out.Ints[i], ok = vec.ParseInt(text); ok {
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

// parseBytes casts text to bytes. It is no kernel, since it both makes bytes and can fail.
type parseBytes struct{}

func (parseBytes) eval(t *term, f frame) (*vec.Vector, error) {
	v, err := t.args[0].eval(f)
	if err != nil {
		return nil, err
	}
	out := vec.New(vec.Bytes, 0)
	for i := range v.Len {
		if v.IsNull(i) {
			out.AppendNull()
		} else if err := out.AppendParsed(v.At(i)); err != nil {
			return nil, err
		}
	}
	return out, nil
}
