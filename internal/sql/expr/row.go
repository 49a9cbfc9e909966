package expr

import (
	"errors"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxValue is the most bytes in a text or list that a function makes.
const maxValue = 64 << 20

var errTooLong = errors.New("a function would make a text or list of more than 64 MiB")

// row is where a rowwise function reads its arguments and writes its result. A list's elements are appended to the
// child of out. The methods that write return nil, so that a function can end with one.
type row struct {
	args []*vec.Vector
	out  *vec.Vector
	i    int
	// ownsNulls says that out no longer shares its nulls.
	ownsNulls bool
	// memo holds what has been compiled for this batch.
	memo map[string]any
	// positions is scratch space.
	positions []int
}

// rowwise makes a kernel that calls f for each row that is not null. The result may have any type but a struct.
func rowwise(f func(r *row) error) *kernel { return rowwiseWithin(pieceBytes, f) }

// totalRowwise is rowwise for a function that never fails. Its result must be about as small as its arguments, since
// maxValue does not apply to it.
func totalRowwise(f func(r *row) error) *kernel {
	k := rowwise(f)
	k.total = true
	return k
}

// rowwiseWithin is rowwise with a limit: it fails with ErrTooHeavy once its result for several rows exceeds most bytes.
//
//go:noinline
func rowwiseWithin(most int, f func(r *row) error) *kernel {
	k := &kernel{}
	k.compute = func(shape *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		out := vec.New(shape.Type, shape.Len)
		out.Nulls = shape.Nulls
		layout := out.Type.Layout()
		if first := args[0]; layout == vec.LayoutBytes && first.Type.Layout() == layout && first.Codes == nil {
			out.Bytes = make([]byte, 0, min(first.Offsets[first.Len]-first.Offsets[0], usualText*out.Len))
		}
		for r := (&row{args: args, out: out}); r.i < out.Len; r.i++ {
			if !out.IsNull(r.i) {
				if err := f(r); err != nil {
					return nil, err
				}
			}
			made := len(out.Bytes)
			switch layout {
			case vec.LayoutBytes:
				out.Offsets[r.i+1] = len(out.Bytes)
				if r.tooLong() && !k.total {
					return nil, errTooLong
				}
			case vec.LayoutList:
				out.Offsets[r.i+1] = out.Children[0].Len
				made = len(out.Children[0].Bytes) + vec.ValueBytes*out.Children[0].Len
			default:
			}
			if made > most && out.Len > 1 {
				return nil, ErrTooHeavy
			}
		}
		return out, nil
	}
	return k
}

// usualText is the most bytes for each row that are allocated for a text result before its size is known.
const usualText = 32

func (k *kernel) withNulls() *kernel {
	k.takesNulls = true
	return k
}

// at returns the row's place in an argument.
func (r *row) at(arg int) int { return r.i & mask(r.args[arg]) }

func (r *row) isNull(arg int) bool   { return r.args[arg].IsNull(r.at(arg)) }
func (r *row) text(arg int) []byte   { return r.args[arg].At(r.at(arg)) }
func (r *row) int(arg int) int64     { return r.args[arg].Ints[r.at(arg)] }
func (r *row) float(arg int) float64 { return r.args[arg].Floats[r.at(arg)] }
func (r *row) show(arg int) string   { return show(r.args[arg], r.i) }

func (r *row) showAll() string {
	shown := make([]string, len(r.args))
	for arg := range shown {
		shown[arg] = r.show(arg)
	}
	return strings.Join(shown, ", ")
}

// tooLong reports whether the text written for the row is beyond maxValue.
func (r *row) tooLong() bool { return len(r.out.Bytes)-r.out.Offsets[r.i] > maxValue }

func (r *row) write(text []byte) error {
	r.out.Bytes = append(r.out.Bytes, text...)
	return nil
}

func (r *row) setInt(x int64) error {
	r.out.Ints[r.i] = x
	return nil
}

func (r *row) setBool(x bool) error {
	r.out.Bools[r.i] = x
	return nil
}

func (r *row) setNull() error {
	if !r.ownsNulls {
		r.out.Nulls = ownNulls(r.out)
		r.ownsNulls = true
	}
	r.out.Nulls[r.i] = true
	return nil
}

// compiled makes a rowwise term in which args[source] is text that must be compiled, such as a regular expression. A
// constant is compiled now. Otherwise each distinct text is compiled once for each batch.
func compiled[T any](typ vec.Type, args []*term, source int, compile func(string) (T, error), f func(*row, T) error) (*term, error) {
	if args[source].isValue() {
		fixed, err := compile(args[source].value.String(0))
		if err != nil {
			return nil, err
		}
		return apply(typ, rowwise(func(r *row) error { return f(r, fixed) }), args...), nil
	}
	return apply(typ, rowwise(func(r *row) (err error) {
		made, ok := r.memo[string(r.text(source))].(T)
		if !ok {
			if made, err = compile(string(r.text(source))); err != nil {
				return err
			}
			if len(r.memo)%mostMemos == 0 {
				r.memo = map[string]any{}
			}
			r.memo[string(r.text(source))] = made
		}
		return f(r, made)
	}), args...), nil
}

const mostMemos = 1024

// compiledTotal is compiled for an f that suits totalRowwise.
func compiledTotal[T any](typ vec.Type, args []*term, source int, compile func(string) (T, error), f func(*row, T) error) (*term, error) {
	t, err := compiled(typ, args, source, compile, f)
	if err != nil || t.value != nil || !args[source].isValue() {
		return t, err
	}
	t.op.(*kernel).total = true
	return t.failingOnlyIf(false), nil
}
