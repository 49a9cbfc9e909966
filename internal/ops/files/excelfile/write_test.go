package excelfile

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// tableOf parses the values of each column, with NULL for null.
func tableOf(t *testing.T, schema vec.Schema, columns ...[]string) texttest.Table {
	table := texttest.Table{Schema: schema, Batch: vec.Empty(schema, schema.All())}
	table.Rows = len(columns[0])
	for i, values := range columns {
		for _, value := range values {
			if value == "NULL" {
				table.Cols[i].AppendNull()
			} else {
				must(t, table.Cols[i].AppendParsed([]byte(value)))
			}
		}
	}
	return table
}

func written(t *testing.T, table texttest.Table) string {
	path := filepath.Join(t.TempDir(), "out.xlsx")
	texttest.Write(t, &writeSettings{Path: ops.Target{Path: path, Name: "out.xlsx"}, Sheet: "R&D"}, table)
	return path
}

var everyType = vec.Schema{
	{Name: "s", Type: vec.Text}, {Name: "n", Type: vec.Int}, {Name: "x", Type: vec.Double}, {Name: "b", Type: vec.Boolean},
	{Name: "d", Type: vec.Date}, {Name: "at", Type: vec.Timestamp}, {Name: "t", Type: vec.Time},
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	table := tableOf(t, everyType,
		[]string{" <a&b>\r\n\x01_x0041_😀 ", "", "NULL", "00501"},
		[]string{"1", "-9223372036854775808", "NULL", "999999999999999"},
		[]string{"0.30000000000000004", "nan", "-inf", "1e300"},
		[]string{"true", "false", "NULL", "true"},
		[]string{"2024-02-29", "1900-02-28", "1900-03-01", "0001-01-01"},
		[]string{"2024-01-01 23:59:59.999", "1850-01-01 01:02:03.5", "NULL", "9999-12-31 00:00:01"},
		[]string{"00:00:00", "23:59:59.5", "NULL", "24:00:00"})
	wantTable(t, readSettings{Sheet: "R&D"}, []string{written(t, table)}, table.String())

	exact := tableOf(t, vec.Schema{{Name: "a", Type: vec.Decimal(30, 2)}}, []string{"0.10", "1234567890123456789.01", "-5"})
	wantTable(t, typed(vec.Decimal(30, 2)), []string{written(t, exact)}, exact.String())
}

func TestWhatASheetCannotHold(t *testing.T) {
	schema := everyType[:1]
	w, err := xlsx.NewWriter(io.Discard, schema, "a")
	must(t, err)
	must(t, w.Write(&vec.Batch{Cols: []*vec.Vector{vec.AllNull(vec.Text, 1<<20-1)}, Rows: 1<<20 - 1}))
	texttest.WantError(t, w.Write(tableOf(t, schema, []string{"x"}).Batch), "more than the 1048575 rows")

	w, err = xlsx.NewWriter(io.Discard, schema, "a")
	must(t, err)
	texttest.WantError(t, w.Write(tableOf(t, schema, []string{strings.Repeat("é", 32767), strings.Repeat("😀", 16384)}).Batch), "cell A3")

	_, err = texttest.StartWriter(t, &writeSettings{Path: ops.Target{Path: filepath.Join(t.TempDir(), "a.xls")}, Sheet: "a/b"}, schema)
	texttest.WantError(t, err, "sheet must have", "change the name")
}

// openpyxlScript prints the first row of data in a workbook, and saves that again with a title, in the other date system.
const openpyxlScript = `
import sys, openpyxl
from openpyxl.utils.datetime import CALENDAR_MAC_1904
book = openpyxl.load_workbook(sys.argv[1])
sheet = book["R&D"]
print(*(f"{c.data_type}:{c.value}" for c in sheet[2]))
sheet.insert_rows(1, 2)
sheet["A1"] = "Report"
sheet.merge_cells("A1:G1")
book.epoch = CALENDAR_MAC_1904
book.create_sheet("Notes")
book.save(sys.argv[1])
`

func TestThroughOpenpyxl(t *testing.T) {
	python := withOpenpyxl(t)
	table := tableOf(t, everyType, []string{"=1+1", "00501"}, []string{"1", "NULL"}, []string{"2.5", "3"}, []string{"true", "false"},
		[]string{"2024-02-29", "1999-12-31"}, []string{"2024-01-01 08:00:01", "2024-01-02 00:00:00"}, []string{"10:30:00", "NULL"})
	path := written(t, table)
	out, err := exec.CommandContext(t.Context(), python, "-W", "error::UserWarning", "-c", openpyxlScript, path).CombinedOutput()
	const want = "s:=1+1 n:1 n:2.5 b:True d:2024-02-29 00:00:00 d:2024-01-01 08:00:01 d:10:30:00"
	if err != nil || strings.TrimSpace(string(out)) != want {
		t.Fatalf("%v: %s", err, out)
	}
	wantTable(t, readSettings{}, []string{path}, table.String(), "and not Notes", "`skip: 2`")
}
