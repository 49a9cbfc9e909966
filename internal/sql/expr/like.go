package expr

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/vec"
)

// like takes the text, the pattern and perhaps the escape character.
func like(args []*term, fold bool) (_ *term, err error) {
	for i, arg := range args {
		if args[i], err = require(arg, vec.Text, "an operand of LIKE"); err != nil {
			return nil, err
		}
	}
	escape := noEscape
	if len(args) == 3 && !args[2].isNull() {
		if args[2].value == nil || utf8.RuneCount(args[2].value.At(0)) > 1 {
			return nil, errors.New("ESCAPE takes one constant character")
		}
		for _, r := range args[2].value.String(0) {
			escape = r
		}
	}
	k := &kernel{explain: func(args []*vec.Vector, row int) error { return danglingEscape(args[1], row) }}
	var fixed pattern
	if args[1].isValue() {
		fixed = compilePattern(args[1].value.At(0), escape, fold)
		if fixed == nil {
			return nil, danglingEscape(args[1].value, 0)
		}
	}
	k.total = fixed != nil
	k.loop = func(out *vec.Vector, args []*vec.Vector, from int) int {
		var source, lowered []byte
		p := fixed
		texts := args[0]
		patterns := args[1]
		for i := from; i < out.Len; i++ {
			if fixed == nil && (p == nil || !bytes.Equal(source, patterns.At(i))) {
				source = patterns.At(i)
				p = compilePattern(source, escape, fold)
				if p == nil {
					return i
				}
			}
			text := texts.At(i & mask(texts))
			if fold {
				lowered = appendLower(lowered[:0], text)
				text = lowered
			}
			out.Bools[i] = p.matches(text)
		}
		return out.Len
	}
	return apply(vec.Boolean, k, args...), nil
}

func danglingEscape(patterns *vec.Vector, row int) error {
	return fmt.Errorf("the pattern %s ends with its escape character", show(patterns, row))
}
