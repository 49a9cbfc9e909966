package xlsx

import (
	"cmp"
	"strings"
)

// numberFormat is what a cell's format says its number is. A workbook stores dates and times as numbers of days.
type numberFormat struct {
	// kind is date, timestamp, clock, duration or code, or else 0.
	kind Kinds
	// mask is that of a code, such as 00000 or 000-00-0000.
	mask string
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
	symbols, shown, elapsed := splitFormat(strings.ToLower(format))
	hasClock := strings.ContainsAny(symbols, "hs")
	hasDay := strings.ContainsAny(symbols, "dy")
	switch {
	case elapsed:
		return numberFormat{kind: duration}
	case hasDay && hasClock:
		return numberFormat{kind: timestamp}
	case hasClock:
		return numberFormat{kind: clock}
	case hasDay || strings.Contains(symbols, "m") && !strings.ContainsAny(symbols, "0#"):
		return numberFormat{kind: date}
	}
	if mask := strings.TrimSpace(shown); strings.HasPrefix(mask, "00") && strings.Trim(mask, "0- ") == "" {
		return numberFormat{kind: code, mask: mask}
	}
	return numberFormat{}
}

// splitFormat takes a format's first section, which is for positive numbers. It returns the characters that have a meaning,
// those together with the literal ones, and whether it counts elapsed time, as [h] does.
func splitFormat(format string) (symbols, shown string, elapsed bool) {
	for format != "" && format[0] != ';' {
		first, rest := format[:1], format[1:]
		var inner string
		switch first {
		case `"`:
			inner, rest, _ = strings.Cut(rest, `"`)
			shown += inner
		case "[":
			inner, rest, _ = strings.Cut(rest, "]")
			elapsed = elapsed || inner != "" && strings.Trim(inner, "hms") == ""
		case `\`, "_", "*":
			size := min(1, len(rest))
			if first == `\` {
				shown += rest[:size]
			}
			rest = rest[size:]
		default:
			symbols += first
			shown += first
		}
		format = rest
	}
	return symbols, shown, elapsed
}

// appendMasked puts digits in the places of a mask's zeros, from the right.
func appendMasked(dst []byte, mask, digits string) []byte {
	places := strings.Count(mask, "0")
	digits = strings.Repeat("0", max(0, places-len(digits))) + digits
	at := len(digits) - places
	dst = append(dst, digits[:at]...)
	for _, c := range []byte(mask) {
		if c == '0' {
			c = digits[at]
			at++
		}
		dst = append(dst, c)
	}
	return dst
}
