package answer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// cell matches a quoted or bare cell and the separator after it.
var cell = regexp.MustCompile(`^(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n)`)

// parseCSV returns at least one line, and all of one length. encoding/csv would not tell null from empty text, and
// would drop a row whose only cell is null.
func parseCSV(text string) ([][]Cell, error) {
	var lines [][]Cell
	var line []Cell
	for text != "" || line != nil {
		m := cell.FindStringSubmatch(text)
		if m == nil {
			return nil, fmt.Errorf("line %d of the CSV is malformed or cut short", len(lines)+1)
		}
		text = text[len(m[0]):]
		line = append(line, Cell{Text: strings.ReplaceAll(m[1], `""`, `"`) + m[2], Null: m[0] == m[3]})
		if m[3] == "," {
			continue
		}
		if len(lines) > 0 && len(line) != len(lines[0]) {
			return nil, fmt.Errorf("line %d of the CSV has %d cells, and its header %d", len(lines)+1, len(line), len(lines[0]))
		}
		lines, line = append(lines, line), nil
	}
	if lines == nil {
		return nil, errors.New("the CSV has no header")
	}
	return lines, nil
}
