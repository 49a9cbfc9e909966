package excelfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestSharedTextsStayWithinTheBudget(t *testing.T) {
	const texts, limit = 5000, 100_000
	textOf := func(i int) string { return strings.Repeat(fmt.Sprint("text ", i), i%20) }
	// The rows refer to the texts out of order, and each has one that is held and one that is not.
	first := func(row int) int { return row * 7919 % texts }
	var shared strings.Builder
	rows := []string{"a|b"}
	for i := range texts {
		shared.WriteString("<si><t>" + textOf(i) + "</t></si>")
		rows = append(rows, fmt.Sprintf(`<c t="s"><v>%d</v></c>|<c t="s"><v>%d</v></c>`, first(i), texts-1-i))
	}
	file := strings.NewReader(book{shared: shared.String(), rows: grid(rows...)}.bytes(t))
	budget := spill.NewBudget(limit)
	space := spill.NewSpace(budget, t.TempDir(), 1)
	defer space.Close()

	survey, err := xlsx.Examine(file, file.Size(), xlsx.Options{}, space)
	if must(t, err); space.NewlyWritten() == 0 || budget.Held() != 0 {
		t.Errorf("examining spilled nothing, or left %d bytes claimed", budget.Held())
	}
	field := vec.Field{Type: vec.Text}
	reader, err := xlsx.NewReader(file, file.Size(), survey, []*xlsx.Output{{Field: field, Number: 1}, {Field: field, Number: 2}}, texts, space)
	must(t, err)
	if held := budget.Held(); held < limit/2 || held > limit || space.NewlyWritten() == 0 {
		t.Errorf("the reader claims %d bytes of %d, or spilled nothing", held, limit)
	}
	b, err := reader.Next()
	must(t, err)
	for row := range texts {
		if a, z := b.Cols[0].String(row), b.Cols[1].String(row); a != textOf(first(row)) || z != textOf(texts-1-row) {
			t.Fatalf("row %d has %q and %q", row, a, z)
		}
	}
	if reader.Close(); budget.Held() != 0 {
		t.Errorf("%d bytes stay claimed", budget.Held())
	}
}
