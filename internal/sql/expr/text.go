package expr

import (
	"bytes"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

var textFunctions = withAliases(map[string]function{
	"lower":         gives(vec.Text, totalRowwise(lower), textArg("s")),
	"upper":         gives(vec.Text, totalRowwise(upper), textArg("s")),
	"strip_accents": gives(vec.Text, totalRowwise(stripAccents), textArg("s")),
	"reverse":       gives(vec.Text, totalRowwise(reverse), textArg("s")),
	"trim":          trimming(bytes.TrimFunc),
	"ltrim":         trimming(bytes.TrimLeftFunc),
	"rtrim":         trimming(bytes.TrimRightFunc),
	"lpad":          padding(true),
	"rpad":          padding(false),
	"repeat":        swelling(gives(vec.Text, rowwise(repeat), textArg("s"), intArg("count"))),
	"replace":       gives(vec.Text, rowwise(replace), textArg("s"), textArg("old"), textArg("new")),
	"translate":     gives(vec.Text, rowwise(translate), textArg("s"), textArg("from"), textArg("to")),
	"substring":     gives(vec.Text, totalRowwise(substring), textArg("s"), intArg("start"), intArg("length").or(integer(vec.Int, lastPlace))),
	"left":          gives(vec.Text, totalRowwise(left), textArg("s"), intArg("count")),
	"right":         gives(vec.Text, totalRowwise(right), textArg("s"), intArg("count")),
	"split_part":    gives(vec.Text, totalRowwise(splitPart), textArg("s"), textArg("separator"), intArg("index")),
	"string_split":  gives(vec.List(vec.Text), totalRowwise(split).withNulls(), textArg("s"), textArg("separator")),
	"concat":        define(concatValues, anyArg("x").repeated()),
	"concat_ws":     gives(vec.Text, rowwise(concatWith).withNulls(), textArg("separator"), anyArg("x").as(vec.Text).repeated()),
	"printf":        define(printf, textArg("format").constant(), anyArg("x").or(nil).repeated()),
	"format":        define(formatValues, textArg("format").constant(), anyArg("x").or(nil).repeated()),
	"length":        define(length, anyArg("x")),
	"strlen":        gives(vec.Int, totalRowwise(countBytes), textArg("s")),
	"octet_length":  gives(vec.Int, totalRowwise(countBytes), bytesArg("s")),
	"strpos":        gives(vec.Int, totalRowwise(position), textArg("s"), textArg("part")),
	"starts_with":   gives(vec.Boolean, comparing(bytes.HasPrefix), textArg("s"), textArg("prefix")),
	"ends_with":     gives(vec.Boolean, comparing(bytes.HasSuffix), textArg("s"), textArg("suffix")),
	"ascii":         gives(vec.Int, totalRowwise(firstCharacter(0)), textArg("s")),
	"unicode":       gives(vec.Int, totalRowwise(firstCharacter(-1)), textArg("s")),
	"chr":           gives(vec.Text, rowwise(character), intArg("code")),
}, map[string]string{
	"lcase": "lower", "ucase": "upper", "substr": "substring", "str_split": "string_split", "split": "string_split",
	"string_to_array": "string_split", "len": "length", "char_length": "length", "instr": "strpos", "prefix": "starts_with",
	"suffix": "ends_with", "character_length": "length", "ord": "unicode",
})

//go:noinline
func comparing(test func(s, part []byte) bool) *kernel {
	return total(func(out *vec.Vector, args []*vec.Vector) {
		a, b := args[0], args[1]
		ma, mb := mask(args[0]), mask(args[1])
		for i := range out.Bools {
			out.Bools[i] = test(a.At(i&ma), b.At(i&mb))
		}
	})
}

func length(args []*term) (*term, error) {
	if isList(args[0]) {
		return apply(vec.Int, totalRowwise(countElements), args[0]), nil
	}
	s, err := require(args[0], vec.Text, "x, if it is no list,")
	if err != nil {
		return nil, err
	}
	return apply(vec.Int, totalRowwise(func(r *row) error { return r.setInt(countCharacters(r.text(0))) }), s), nil
}

func countElements(r *row) error { return r.setInt(int64(r.args[0].Length(r.i))) }

func countBytes(r *row) error { return r.setInt(int64(len(r.text(0)))) }

func position(r *row) error {
	s := r.text(0)
	if at := bytes.Index(s, r.text(1)); at >= 0 {
		return r.setInt(countCharacters(s[:at]) + 1)
	}
	return r.setInt(0)
}

func substring(r *row) error {
	s := r.text(0)
	from := r.place(1) - 1
	count := r.place(2)
	if from < -1 {
		from += countCharacters(s) + 1
	}
	return r.write(characters(s, from+min(count, 0), from+max(count, 0)))
}

func left(r *row) error {
	s := r.text(0)
	count := r.place(1)
	if count < 0 {
		count += countCharacters(s)
	}
	return r.write(s[:skipCharacters(s, count)])
}

func right(r *row) error {
	s := r.text(0)
	skipped := -r.place(1)
	if skipped <= 0 {
		skipped += countCharacters(s)
	}
	return r.write(s[skipCharacters(s, skipped):])
}

func split(r *row) error {
	switch parts := r.out.Children[0]; {
	case r.isNull(0):
		return r.setNull()
	case r.isNull(1) || len(r.text(0)) == 0:
		parts.AppendBytes(r.text(0))
	default:
		for part := range bytes.SplitSeq(r.text(0), r.text(1)) {
			parts.AppendBytes(part)
		}
	}
	return nil
}

func splitPart(r *row) error {
	s := r.text(0)
	separator := r.text(1)
	index := r.place(2)
	if len(separator) == 0 {
		index = fromEnd(index, countCharacters(s))
		return r.write(characters(s, index-1, index))
	}
	if index < 0 {
		index += int64(bytes.Count(s, separator)) + 2
	}
	for more := true; more && index > 0; index-- {
		var part []byte
		part, s, more = bytes.Cut(s, separator)
		if index == 1 {
			return r.write(part)
		}
	}
	return nil
}

// concatValues is concat, which unlike || passes over nulls.
func concatValues(args []*term) (*term, error) {
	if slices.ContainsFunc(args, isList) {
		return joinLists(args, true)
	}
	texts := []*term{textLiteral("")}
	for _, arg := range args {
		texts = append(texts, convert(arg, vec.Text))
	}
	return apply(vec.Text, rowwise(concatWith).withNulls(), texts...), nil
}

func concatWith(r *row) error {
	if r.isNull(0) {
		return r.setNull()
	}
	var separator []byte
	for arg := 1; arg < len(r.args) && !r.tooLong(); arg++ {
		if !r.isNull(arg) {
			r.out.Bytes = append(append(r.out.Bytes, separator...), r.text(arg)...)
			separator = r.text(0)
		}
	}
	return nil
}
