package xlsx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// The size of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// Area is a rectangle of cells, with its edges. Rows and columns count from 1.
type Area struct{ Top, Left, Bottom, Right int }

var wholeSheet = Area{1, 1, maxRows, maxColumns}

// ParseArea reads a range such as B3:F100. B3:F and B:F have every row to the end, and B3 every column too.
func ParseArea(text string) (Area, error) {
	from, to, closed := strings.Cut(strings.ToUpper(strings.ReplaceAll(text, "$", "")), ":")
	left, top, ok := parseReference([]byte(from))
	right, bottom, endOK := parseReference([]byte(to))
	a := Area{max(top, 1), max(left, 1), cmp.Or(bottom, maxRows), cmp.Or(right, maxColumns)}
	if !ok || closed && !endOK || !closed && (left == 0 || top == 0) || a.Top > a.Bottom || a.Left > a.Right {
		return a, fmt.Errorf("range must be like B3:F100, B3:F, B:F or B3, not %q", text)
	}
	return a, nil
}

func (a Area) overlaps(b Area) bool {
	return a.Top <= b.Bottom && b.Top <= a.Bottom && a.Left <= b.Right && b.Left <= a.Right
}

// parseReference reads a name such as B3. The column or the row is 0 if it is left out.
func parseReference(text []byte) (column, row int, ok bool) {
	for _, c := range text {
		switch {
		case c >= 'A' && c <= 'Z' && row == 0:
			column = column*26 + int(c-'A') + 1
		case c >= '1' && c <= '9', c == '0' && row > 0:
			row = row*10 + int(c-'0')
		default:
			return 0, 0, false
		}
		if column > maxColumns || row > maxRows {
			return 0, 0, false
		}
	}
	return column, row, len(text) > 0
}

func columnLetters(column int) string {
	if column == 0 {
		return ""
	}
	return columnLetters((column-1)/26) + string(rune('A'+(column-1)%26))
}

func reference(column, row int) string { return columnLetters(column) + strconv.Itoa(row) }
