package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

var (
	bracedPiece   = lazy.Regexp(`[^{}]+|\{\{|\}\}|\{(\d{0,4})(?::([^{}]*))?(\})|[{}]`)
	specification = lazy.Regexp(`^(?:([ -~])?([<>^])|([-+ ])?(0))?([-+ ])?([1-9]\d{0,2})?(,)?(?:\.(\d{1,3}))?([bdoxXefs])?$`)
)

// formatValues binds format, by joining a term for each piece of its format.
func formatValues(args []*term) (*term, error) {
	pieces := []*term{textLiteral("")}
	values := args[1:]
	unnumbered, numbered := 0, false
	for _, m := range bracedPiece().FindAllStringSubmatch(args[0].value.String(0), -1) {
		switch {
		case m[0] == "{" || m[0] == "}":
			return nil, errors.New("a place is written {}, {0} or {:specification}, and a brace itself {{ or }}")
		case m[0] == "{{" || m[0] == "}}":
			pieces = append(pieces, textLiteral(m[0][:1]))
			continue
		case m[3] == "":
			pieces = append(pieces, textLiteral(m[0]))
			continue
		}
		index, err := strconv.Atoi(m[1])
		if err == nil {
			numbered = true
		} else {
			index = unnumbered
			unnumbered++
		}
		switch {
		case numbered && unnumbered > 0:
			return nil, errors.New("number all of the format's places, or none")
		case index >= len(values):
			return nil, fmt.Errorf("there is no value for %s", m[0])
		}
		piece, err := formatted(m[2], values[index])
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
	}
	// A null makes the result null, even if the format has no place for it.
	for _, value := range values {
		pieces = append(pieces, apply(vec.Text, totalRowwise(func(*row) error { return nil }), value))
	}
	return concat(pieces)
}

// layout is a parsed specification, such as *>+8.2f.
type layout struct {
	fill, align, sign, verb string
	zeros, commas           bool
	// precision is -1 if there is none.
	width, precision int
}

// parseLayout reports whether a specification is a supported one for a type.
func parseLayout(text string, typ vec.Type) (l layout, ok bool) {
	m := specification().FindStringSubmatch(text)
	if m == nil {
		return l, false
	}
	l = layout{fill: cmp.Or(m[1], m[4], " "), align: m[2], sign: m[3] + m[5], verb: m[9], zeros: m[4] != "", commas: m[7] != ""}
	l.width, _ = strconv.Atoi(m[6])
	l.precision, _ = strconv.Atoi(cmp.Or(m[8], "-1"))
	switch {
	case l.zeros && m[5] != "", l.commas && l.width > 0, typ == vec.Boolean && (l.precision >= 0 || l.verb != ""):
		return l, false
	case typ == vec.Int:
		return l, l.precision < 0 && strings.Contains("bdoxX", l.verb) && (!l.commas || l.verb == "" || l.verb == "d")
	case typ == vec.Double:
		return l, l.verb == "f" || !l.commas && (l.verb == "e" || l.verb == "" && l.precision < 0)
	}
	return l, l.sign == "" && !l.zeros && !l.commas && (l.verb == "" || l.verb == "s")
}

func formatted(text string, t *term) (*term, error) {
	if t.isNull() {
		return null(vec.Text), nil
	}
	if t.typ.Kind == vec.KindDecimal {
		t = convert(t, vec.Double)
	}
	l, ok := parseLayout(text, t.typ)
	if !ok {
		return nil, fmt.Errorf("the specification {:%s} is not supported for %s", brief(text), t.typ)
	}
	if !t.typ.Numeric() {
		t = convert(t, vec.Text)
	}
	return apply(vec.Text, rowwise(func(r *row) error {
		switch r.args[0].Type {
		case vec.Int:
			l.writeNumber(r, l.intText(r.int(0)), true)
		case vec.Double:
			l.writeNumber(r, l.doubleText(r), math.Abs(r.float(0)) <= math.MaxFloat64)
		default:
			s := r.text(0)
			if l.precision >= 0 {
				s = characters(s, 0, int64(l.precision))
			}
			l.writePadded(r, "", string(s), "<")
		}
		return nil
	}), t), nil
}

func (l layout) intText(x int64) string {
	switch l.verb {
	case "b":
		return strconv.FormatInt(x, 2)
	case "o":
		return strconv.FormatInt(x, 8)
	case "x":
		return strconv.FormatInt(x, 16)
	case "X":
		return strings.ToUpper(strconv.FormatInt(x, 16))
	}
	return strconv.FormatInt(x, 10)
}

func (l layout) doubleText(r *row) string {
	const usualPrecision = 6
	switch x := r.float(0); {
	case l.verb == "" || !(math.Abs(x) <= math.MaxFloat64):
		return r.args[0].String(r.at(0))
	case l.precision < 0:
		return strconv.FormatFloat(x, l.verb[0], usualPrecision, 64)
	default:
		return strconv.FormatFloat(x, l.verb[0], l.precision, 64)
	}
}

// writeNumber adds the sign, commas and padding. As in DuckDB, infinity and NaN are padded as text is.
func (l layout) writeNumber(r *row, text string, finite bool) {
	digits, negative := strings.CutPrefix(text, "-")
	sign := strings.Trim(l.sign, "-")
	if negative {
		sign = "-"
	}
	if l.commas && finite {
		whole, _, _ := strings.Cut(digits, ".")
		for at := len(whole) - 3; at > 0; at -= 3 {
			digits = digits[:at] + "," + digits[at:]
		}
	}
	switch {
	case !finite:
		l.writePadded(r, "", sign+digits, "<")
	case l.zeros:
		l.writePadded(r, sign, digits, ">")
	default:
		l.writePadded(r, "", sign+digits, ">")
	}
}

// writePadded fills text to the width, after a prefix. The alignment is usual unless the layout has one.
func (l layout) writePadded(r *row, prefix, text, usual string) {
	room := max(l.width-len(prefix)-utf8.RuneCountInString(text), 0)
	before := 0
	switch cmp.Or(l.align, usual) {
	case ">":
		before = room
	case "^":
		before = room / 2
	}
	r.out.Bytes = append(r.out.Bytes, prefix+strings.Repeat(l.fill, before)+text+strings.Repeat(l.fill, room-before)...)
}
