package excelfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/csvfile"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// asShown is LibreOffice's name for CSV in UTF-8, with each cell as the sheet shows it.
const asShown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true"

func withOpenpyxl(t *testing.T) (python string) {
	python = testkit.Python(t)
	if exec.CommandContext(t.Context(), python, "-c", "import importlib.util as u; assert u.find_spec('openpyxl')").Run() != nil {
		testkit.Lacks(t, "openpyxl")
	}
	return python
}

func readCSV(t *testing.T, path string) string {
	t.Helper()
	settings := csvfile.Read.New()
	fields := reflect.ValueOf(ops.StructOf(settings)).Elem()
	fields.FieldByName("Path").Set(reflect.ValueOf(texttest.Files(t, path)))
	fields.FieldByName("TimeTypes").Set(reflect.ValueOf(new(true)))
	b, problems := texttest.Binder(t.Context(), testkit.Memory{})
	steps := settings.Bind(b)
	must(t, *problems)
	table, err := texttest.Read(t, steps[0], 1, 100)
	must(t, err)
	return table.String()
}

func TestWorkbooksReadEqualToTheirCSV(t *testing.T) {
	t.Parallel()
	convert := testkit.LibreOffice(t)
	script, err := filepath.Abs("testdata/layouts.py")
	must(t, err)
	python := exec.CommandContext(t.Context(), withOpenpyxl(t), script)
	python.Dir = t.TempDir()
	if out, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cases := map[string]struct {
		calculated bool
		warnings   []string
		// want is given where a sheet says more than its CSV does.
		want    string
		refusal string
	}{
		"plain": {}, "hidden": {}, "from1900": {}, "from1904": {},
		"codes":    {},
		"cover":    {refusal: "set `sheet` to one of [\"Data\"]"},
		"title":    {warnings: []string{"`skip: 2`"}},
		"years":    {warnings: []string{"`skip: 2`"}},
		"merged":   {warnings: []string{"merged (A2:A3)"}},
		"sheets":   {warnings: []string{"and not Notes"}},
		"note":     {warnings: []string{"row 5 looks like a note"}},
		"total":    {warnings: []string{"row 5, the last, looks like a total"}},
		"duration": {want: `k text, took interval / "a" 36:00:00`},
		"formulas": {calculated: true},
		"early":    {calculated: true},
		"sums":     {calculated: true, warnings: []string{"sums up the cells above it (4 and 6)"}},
		"errors":   {calculated: true, warnings: []string{"#DIV/0! in B2"}, want: "a int, b double / 0 NULL / 2 0.5"},
		"gaps": {
			warnings: []string{"blank rows (3)"},
			want:     `Region text, Zip text, Day date, Amount double / "North" "00501" 2024-01-31 1.5 / "Søndre, \"S\"" "10001" 2024-02-29 2.0`,
		},
	}
	books, err := filepath.Glob(filepath.Join(python.Dir, "*.xlsx"))
	if must(t, err); len(books) != len(cases) {
		t.Fatalf("there are %d workbooks for %d cases", len(books), len(cases))
	}
	resaved, asCSV := convert("xlsx", books...), convert(asShown, books...)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			original := filepath.Join(python.Dir, name+".xlsx")
			if c.refusal != "" {
				_, _, err := read(t, readSettings{}, original)
				texttest.WantError(t, err, c.refusal)
				return
			}
			if c.want == "" {
				c.want = readCSV(t, filepath.Join(asCSV, name+".csv"))
			}
			wantTable(t, readSettings{}, []string{filepath.Join(resaved, name+".xlsx")}, c.want, c.warnings...)
			if !c.calculated {
				wantTable(t, readSettings{}, []string{original}, c.want, c.warnings...)
				return
			}
			_, _, err := read(t, readSettings{}, original)
			texttest.WantError(t, err, "has no saved value")
		})
	}
}

func TestLibreOfficeOpensOurs(t *testing.T) {
	t.Parallel()
	convert := testkit.LibreOffice(t)
	table := tableOf(t, everyType, []string{"=1+1", "00501", " <é&😀>\n_x0041_"}, []string{"1", "NULL", "1234567890123456789"},
		[]string{"2.5", "3", "-0.125"}, []string{"true", "false", "NULL"}, []string{"2024-02-29", "1900-03-01", "1900-01-01"},
		[]string{"2024-01-01 08:00:01", "2024-01-02 00:00:00", "NULL"}, []string{"10:30:00", "NULL", "23:59:59"})
	path := written(t, table)
	// Quotes around all texts tell them from values.
	shown, err := os.ReadFile(filepath.Join(convert(strings.Replace(asShown, "0,false", "0,true", 1), path), "out.csv"))
	must(t, err)
	const want = `"s","n","x","b","d","at","t"
"=1+1",1,2.5,TRUE,2024-02-29,2024-01-01 08:00:01,10:30:00
"00501",,3,FALSE,1900-03-01,2024-01-02 00:00:00,
" <é&😀>
_x0041_","1234567890123456789",-0.125,,"1900-01-01",,23:59:59
`
	if string(shown) != want {
		t.Errorf("LibreOffice shows\n%s", shown)
	}
}
