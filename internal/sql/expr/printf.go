package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

var printfPiece = lazy.Regexp(`[^%]+|%%|(%[-+0 ]*\d{0,3})(\.\d{1,3})?([diosxXfe])|%`)

// printf joins a term for each piece of its format.
func printf(args []*term) (*term, error) {
	pieces := []*term{textLiteral("")}
	values := args[1:]
	for _, m := range printfPiece().FindAllStringSubmatch(args[0].value.String(0), -1) {
		switch {
		case m[0] == "%":
			return nil, errors.New("after % come flags, a width and precision of up to three digits, and one of d, i, o, x, X, f, e and s")
		case m[3] == "":
			pieces = append(pieces, textLiteral(strings.Replace(m[0], "%%", "%", 1)))
			continue
		case len(values) == 0:
			return nil, fmt.Errorf("there is no value for %s", m[0])
		}
		piece, err := printed(m[1], m[2], strings.Replace(m[3], "i", "d", 1), values[0])
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
		values = values[1:]
	}
	if len(values) > 0 {
		return nil, errors.New("there are more values than the format has places for")
	}
	return concat(pieces)
}

// printed formats one value. layout is the % with its flags and width.
func printed(layout, precision, verb string, t *term) (*term, error) {
	directive := layout + precision + verb
	wanted := intArg("the value for " + directive)
	value := func(r *row) (string, any) {
		if verb == "d" {
			return directive, r.int(0)
		}
		return directive, uint64(r.int(0))
	}
	switch verb {
	case "s":
		wanted = anyArg("").as(vec.Text)
		value = func(r *row) (string, any) { return directive, r.text(0) }
	case "f", "e":
		wanted = doubleArg("the value for " + directive)
		value = func(r *row) (string, any) {
			if x := r.float(0); math.Abs(x) <= math.MaxFloat64 {
				return directive, x
			}
			return strings.Replace(layout, "%0", "%", 1) + "s", r.args[0].String(r.i)
		}
	}
	t, err := wanted.accept(t)
	if err != nil {
		return nil, err
	}
	return apply(vec.Text, rowwise(func(r *row) error {
		format, x := value(r)
		r.out.Bytes = fmt.Appendf(r.out.Bytes, format, x)
		return nil
	}), t), nil
}
