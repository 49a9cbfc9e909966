package xlsx

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// headRows is how many rows, from the first filled one, decide where the header is.
const headRows = 120

// findHeader has the CSV reader weigh the sheet's first rows, so that a sheet and its CSV have the same header.
func findHeader(b *book) (csv.Layout, error) {
	head, first, err := readHead(b)
	if err != nil || len(head) == 0 {
		return csv.Layout{}, err
	}
	survey, err := examineHead(head, first, true)
	if err == nil {
		return survey.Layout, nil
	}
	// In CSV, delimiters after a lone cell may be a header's blank names. A sheet has no such evidence against a title.
	if survey, again := examineHead(head, first, false); again == nil && survey.TitleLines > 0 {
		return survey.Layout, nil
	}
	return csv.Layout{}, errors.New(strings.NewReplacer("line", "row", " with a `delimiter` that the cells do not hold", "").Replace(err.Error()))
}

// readHead returns the rows from the first filled one as CSV cells, without the empty columns at their left.
func readHead(b *book) (head [][]string, first int, _ error) {
	r := b.rows(wholeSheet)
	left := maxColumns
	for r.next() && (first == 0 || r.number < first+headRows) {
		if first == 0 {
			first = r.number
		}
		left = min(left, r.cells[0].column)
		row := make([]string, r.cells[len(r.cells)-1].column)
		for _, c := range r.cells {
			if c.kind == unsaved {
				c.text = []byte("0")
			}
			// Each row must be one line, and the start of a long text is enough.
			content := c.appendText(nil)
			content = bytes.ToValidUTF8(content[:min(len(content), 100)], nil)
			row[c.column-1] = strings.Join(strings.FieldsFunc(string(content), func(r rune) bool { return r <= ' ' || r == '"' }), " ")
			if row[c.column-1] != "" {
				row[c.column-1] = `"` + row[c.column-1] + `"`
			}
		}
		head = append(append(head, make([][]string, r.number-first-len(head))...), row)
	}
	for i, row := range head {
		head[i] = row[min(left-1, len(row)):]
	}
	return head, first, r.err
}

// examineHead makes all rows equally long. Without padTitles it leaves out the lone cells at the top.
func examineHead(head [][]string, first int, padTitles bool) (*csv.Survey, error) {
	width := len(slices.MaxFunc(head, func(a, b []string) int { return len(a) - len(b) }))
	var lines strings.Builder
	lines.WriteString(strings.Repeat("\n", first-1))
	pad := padTitles
	for _, row := range head {
		lines.WriteString(strings.Join(row, ","))
		if pad = pad || len(row) > 1; pad {
			lines.WriteString(strings.Repeat(",", width-max(1, len(row))))
		}
		lines.WriteByte('\n')
	}
	return csv.Examine(textfile.Source{Reader: strings.NewReader(lines.String())}, &csv.Options{Delimiter: ',', RowNames: new(false)})
}
