package expr

import (
	"math/rand/v2"

	"github.com/reprise-flow/reprise/internal/vec"
)

var generalFunctions = map[string]function{
	"coalesce": define(coalesce, anyArg("x").repeated()),
	"ifnull":   define(coalesce, anyArg("x"), anyArg("otherwise")),
	"if":       define(choose, anyArg("condition"), anyArg("x"), anyArg("otherwise")),
	"nullif":   define(nullIf, anyArg("x"), anyArg("y")),
	"greatest": define(extreme(1), anyArg("x").repeated()),
	"least":    define(extreme(-1), anyArg("x").repeated()),
	"error":    define(raise, textArg("message")),
	"date":     define(func(args []*term) (*term, error) { return caster{}.cast(args[0], vec.Date) }, anyArg("x")),

	"random":            {volatile: true, bind: bindRandom},
	"now":               {volatile: true, clock: vec.TimestampTZ},
	"current_timestamp": {volatile: true, clock: vec.TimestampTZ},
	"current_date":      {volatile: true, clock: vec.Date},
	"today":             {volatile: true, clock: vec.Date},

	"get_current_timestamp": {volatile: true, clock: vec.TimestampTZ},
	"transaction_timestamp": {volatile: true, clock: vec.TimestampTZ},
}

func nullIf(args []*term) (*term, error) {
	return sharing(args[0], func(x *term) (*term, error) {
		same, err := compare("=", x, args[1])
		if err != nil {
			return nil, err
		}
		return choose([]*term{same, nullLiteral(), x})
	})
}

// differs is IS DISTINCT FROM.
func differs(args []*term) (*term, error) {
	return computedOnce(args, func(args []*term) (*term, error) {
		unequal, err := compare("<>", args[0], args[1])
		if err != nil {
			return nil, err
		}
		oneNull, err := compare("<>", isNull(args[0]), isNull(args[1]))
		if err != nil {
			return nil, err
		}
		return coalesce([]*term{unequal, oneNull})
	})
}

// extreme binds greatest, whose order is 1, or least. Both pass over nulls.
//
//go:noinline
func extreme(order int) func([]*term) (*term, error) {
	k := &kernel{total: true, takesNulls: true, compute: func(out *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		best := make([]vec.Ref, out.Len)
		for part, v := range args {
			for i, ref := range best {
				at := i & mask(v)
				sofar := args[ref.Part]
				if part == 0 || !v.IsNull(at) && (sofar.IsNull(int(ref.Row)) || vec.CompareKeys(v, at, sofar, int(ref.Row)) == order) {
					best[i] = vec.Ref{Part: int32(part), Row: int32(at)}
				}
			}
		}
		return vec.Interleave(out.Type, args, best), nil
	}}
	return func(args []*term) (*term, error) {
		typ, _, err := unify(args)
		if err != nil {
			return nil, err
		}
		return apply(typ, k, args...), nil
	}
}

// random draws a double from [0, 1) for each row.
type random struct{}

func bindRandom([]*term) (*term, error) { return &term{typ: vec.Double, op: random{}}, nil }

func (random) eval(_ *term, f frame) (*vec.Vector, error) {
	out := vec.New(vec.Double, f.len())
	for i := range out.Floats {
		out.Floats[i] = rand.Float64() //nolint:gosec // no secret depends on it
	}
	return out, nil
}
