package xlsx

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// numberFormat is what a cell's format says its number is. A workbook stores dates and times as numbers of days.
type numberFormat struct {
	// kind is date, timestamp, clock, duration or code, or else 0.
	kind Kinds
	code codeFormat
}

func (b *book) readStyles(part string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	codes := map[int]string{}
	for _, f := range styles.Formats {
		codes[f.ID] = f.Code
	}
	for _, style := range styles.Cells {
		b.styles = append(b.styles, parseFormat(cmp.Or(codes[style.ID], builtinFormat(style.ID))))
	}
	return nil
}

// builtinFormat returns a format of the same kind as one that a workbook names only by number.
func builtinFormat(id int) string {
	switch {
	case id == 22 || id == 77:
		return "d h"
	case id == 46 || id == 79:
		return "[h]"
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return "h"
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 81:
		return "d"
	}
	return ""
}

func parseFormat(format string) numberFormat {
	sections := splitFormat(format)
	symbols := sections[0].symbols
	hasClock := strings.ContainsAny(symbols, "hs")
	hasDay := strings.ContainsAny(symbols, "dy")
	switch {
	case sections[0].elapsed:
		return numberFormat{kind: duration}
	case hasDay && hasClock:
		return numberFormat{kind: timestamp}
	case hasClock:
		return numberFormat{kind: clock}
	case hasDay || strings.Contains(symbols, "m") && !strings.ContainsAny(symbols, "0#"):
		return numberFormat{kind: date}
	}
	if f := parseCode(sections); f != nil {
		return numberFormat{kind: code, code: f}
	}
	return numberFormat{}
}

// section is a part of a format between semicolons. Without conditions, the first is for positive numbers.
type section struct {
	// symbols has the characters that have a meaning, in lower case. Mask has the places of digits, and all literal characters.
	symbols, mask string
	// elapsed says that it counts elapsed time, as [h] does.
	elapsed bool
	// A conditional one, such as [<=99999], is for the whole numbers from least to most.
	conditional bool
	least, most float64
}

// splitFormat returns at least one section.
func splitFormat(format string) []section {
	unbounded := section{most: math.Inf(1)}
	sections := []section{unbounded}
	for format != "" {
		s := &sections[len(sections)-1]
		first, rest := format[:1], format[1:]
		var inner string
		switch first {
		case ";":
			sections = append(sections, unbounded)
		case `"`:
			inner, rest, _ = strings.Cut(rest, `"`)
			s.mask += inner
		case "[":
			inner, rest, _ = strings.Cut(rest, "]")
			s.elapsed = s.elapsed || inner != "" && strings.Trim(inner, "hmsHMS") == ""
			s.restrict(inner)
		case `\`, "_", "*":
			size := min(1, len(rest))
			if first == `\` {
				s.mask += rest[:size]
			}
			rest = rest[size:]
		default:
			s.symbols += strings.ToLower(first)
			s.mask += cmp.Or(placeOf[first], first)
		}
		format = rest
	}
	return sections
}

// restrict applies what stands in brackets, if that is a condition.
func (s *section) restrict(condition string) {
	number := strings.TrimLeft(condition, "<=>")
	bound, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return
	}
	s.conditional = true
	switch strings.TrimSuffix(condition, number) {
	case "<":
		s.most = math.Ceil(bound) - 1
	case "<=":
		s.most = bound
	case ">":
		s.least = math.Floor(bound) + 1
	case ">=":
		s.least = bound
	case "=":
		s.least, s.most = bound, bound
	}
}
