package excelfile

import (
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/vec"
)

const unsavedFormula = "<c><f>1+1</f><v/></c>"

type readCase struct {
	book
	settings      readSettings
	want, warning string
}

func check(t *testing.T, cases map[string]readCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			warnings := strings.FieldsFunc(c.warning, func(r rune) bool { return r == '|' })
			wantTable(t, c.settings, texttest.Save(t, ".xlsx", c.bytes(t)), c.want, warnings...)
		})
	}
}

func sheet(rows ...string) book { return book{rows: grid(rows...)} }

func formatted(format string, cells ...string) book {
	return book{format: format, rows: grid(append([]string{"a"}, cells...)...)}
}

func TestLayouts(t *testing.T) {
	const want = `k text, n int / "x" 1 / "y" 2`
	merged := sheet("Sales", "", "k|n", "x|1", "|2")
	merged.after = `<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="A4:A5"/></mergeCells>`
	check(t, map[string]readCase{
		"plain":             {book: sheet("k|n", "x|1", "y|2", "|"), want: want},
		"indented":          {book: sheet("", "", "||k|n", "||x|1", "||y|2"), want: want},
		"title":             {book: sheet("Sales", "", "k|n", "x|1", "y|2"), want: want, warning: "`skip: 2`"},
		"title with no gap": {book: sheet("", "Sales", "k|n", "x|1", "y|2"), want: want, warning: "`skip: 2`"},
		"skip":              {book: sheet("a|b", "k|n", "x|1", "y|2"), settings: readSettings{Skip: new(int64(1))}, want: want},
		"range":             {book: sheet("a|b|c", "z|k|n|z", "z|x|1|z", "z|y|2", "z|Total|3"), settings: readSettings{Range: new("b2:$C$4")}, want: want},
		"blank rows":        {book: sheet("k|n", "x|1", "", "", "y|2"), want: want, warning: "blank rows (3 and 4)"},
		"total":             {book: sheet("k|n", "x|1", "y|2", "Total|3"), want: want + ` / "Total" 3`, warning: "row 4, the last"},
		"sum":               {book: sheet("k|n", "x|1", "y|2", "|<c><f>SUM($B$2:B3)</f><v>3</v></c>"), want: want + " / NULL 3", warning: "above it (4)"},
		"table's total":     {book: sheet("k|n", "x|1", "y|2", "|<c><f>SUBTOTAL(109,T[n])</f><v>3</v></c>"), want: want + " / NULL 3", warning: "above it (4)"},
		"running sum":       {book: sheet("k|n", "x|1", "y|<c><f>SUM(A$1:A2)</f><v>2</v></c>"), want: want},
		"a firm's name":     {book: sheet("k|n", "Total Oil|1", "Totalis|2"), want: `k text, n int / "Total Oil" 1 / "Totalis" 2`},
		"side by side":      {book: sheet("k|n||r", "x|1||5", "y|2"), want: `k text, n int, r int / "x" 1 5 / "y" 2 NULL`, warning: "column C is empty"},
		"merged":            {book: merged, want: `k text, n int / "x" 1 / NULL 2`, warning: "title|merged (A4:A5)"},
		"one column":        {book: sheet("n", "", "", "", "1", "", "2"), want: "n int / NULL / NULL / NULL / 1 / NULL / 2"},
		"names":             {book: sheet("a|a||a_2| b ", "1|2|3|4|5"), want: "a int, a_3 int, column3 int, a_2 int, b int / 1 2 3 4 5"},
		"no header":         {book: sheet("", "x|1"), settings: readSettings{Header: new(false)}, want: `column1 text, column2 int / "x" 1`},
		"header like data":  {book: sheet("x|1", "y|2"), want: `x text, 1 int / "y" 2`, warning: "looks like a row of data"},
		"hidden sheet":      {book: sheet("k"), settings: readSettings{Sheet: "OLD"}, want: "old int / 1"},
	})
}

func TestValues(t *testing.T) {
	from1904 := formatted("d-mmm-yy", "@0", "@43830")
	from1904.settings = `<workbookPr date1904="1"/>`
	zeros := sheet("a", "<c><f>1+1</f><v>0</v></c>")
	zeros.settings = `<calcPr fullCalcOnLoad="1"/>`
	long := strings.Repeat("é", 100_000)
	check(t, map[string]readCase{
		"1900":          {book: formatted("yyyy-mm-dd", "@1", "@59", "@61", `<c s="2"><v>45292</v></c>`), want: "a date / 1900-01-01 / 1900-02-28 / 1900-03-01 / 2024-01-01"},
		"1904":          {book: from1904, want: "a date / 1904-01-01 / 2024-01-01"},
		"hidden time":   {book: formatted("yyyy-mm-dd", "@45292", "@45292.3333333333"), want: "a timestamp / 2024-01-01 00:00:00 / 2024-01-01 08:00:00"},
		"time":          {book: formatted("h:mm AM/PM", "@0.4375"), want: "a time / 10:30:00"},
		"duration":      {book: formatted("[h]:mm", "@1.5"), want: "a interval / 36:00:00"},
		"ISO":           {book: sheet("a", `<c t="d"><v>2024-01-01T08:00:00.5Z</v></c>`), want: "a timestamp / 2024-01-01 08:00:00.5"},
		"units":         {book: formatted(`[Red]0.0" days"\h`, "@1.5"), want: "a double / 1.5"},
		"zeros":         {book: formatted("00000", "@501", "@12345"), want: `a text / "00501" / "12345"`},
		"dashes":        {book: formatted(`000\-00`, "@501"), want: `a text / "005-01"`},
		"zero and more": {book: formatted("0####", "@501", "@54321"), want: `a text / "0501" / "54321"`},
		"padded amount": {book: formatted(`00" kg"`, "@5"), want: "a int / 5"},
		"accounting":    {book: formatted(`0_);\(0\)`, "@5", "@-5"), want: "a int / 5 / -5"},
		"zeros as int":  {book: formatted("00000", "@501"), settings: typed(vec.Int), want: "a int / 501"},
		"text":          {book: sheet("a|b", "'1|'007", "'2|NA"), want: `a text, b text / "1" "007" / "2" "NA"`, warning: `"a" looks like numbers`},
		"dates as text": {book: sheet("a|b", "03/04/2026|A1", "1 Jul 2024|B2"), want: `a text, b text / "03/04/2026" "A1" / "1 Jul 2024" "B2"`, warning: `"a" looks like`},
		"all text":      {book: formatted("d", "@45292"), settings: readSettings{AllText: true}, want: `a text / "2024-01-01"`},
		"text as int":   {book: sheet("a", "'007"), settings: typed(vec.Int), want: "a int / 7"},
		"some text":     {book: sheet("a", "1", "'2.50", "N/A"), want: "a double / 1.0 / 2.5 / NULL"},
		"mixed":         {book: sheet("a", "0.30000000000000004", "'007"), want: `a text / "0.3" / "007"`, warning: `"007" in A3`},
		"decimal":       {book: sheet("a", "0.30000000000000004"), settings: typed(vec.Decimal(5, 2)), want: "a decimal(5,2) / 0.30"},
		"formulas": {
			book: sheet("a|b", `<c><f>1+1</f><v>2</v></c>|<c t="str"><f>x</f><v>y</v></c>`, `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>|<c t="str"><f>x</f><v></v></c>`),
			want: `a int, b text / 2 "y" / NULL NULL`, warning: "#DIV/0! in A3",
		},
		"uncalculated": {book: zeros, want: "a int / 0", warning: "never have been calculated"},
		"unsaved":      {book: sheet("a|b", "1|"+unsavedFormula), settings: readSettings{Columns: []ops.Column{{Name: "a"}}}, want: "a int / 1"},
		"shared": {
			book: book{
				shared: "<si/><x:si><r><t>a&amp;&#233;</t></r><!-- <t>no</t> --><r><t>_x000D_<![CDATA[<b>]]></t></r><rPh><t>no</t></rPh></x:si><si><t>" + long + "</t></si>",
				rows:   grid("a", `<x:c t = 's'><x:v>1</x:v></x:c>`, `<c t="s"><v>2</v></c>`),
			},
			want: `a text / "a&é\r<b>" / "` + long + `"`,
		},
	})
}

func TestSeveralFiles(t *testing.T) {
	paths := texttest.Save(t, ".xlsx", sheet("a|b", "1|x").bytes(t), sheet("c|a", "2|1.5").bytes(t))
	wantTable(t, readSettings{}, paths, `a double, b text, c int / 1.0 "x" NULL / 1.5 NULL 2`)
}

func TestRefusals(t *testing.T) {
	plain := sheet("a", "1.5", "777").bytes(t)
	for _, c := range []struct {
		content  string
		settings readSettings
		want     string
	}{
		{plain, readSettings{Sheet: "x"}, `no sheet "x"; set ` + "`sheet`" + ` to one of ["Old" "Data"]`},
		{plain, readSettings{Range: new("C3:A1")}, "range must be like"},
		{plain, readSettings{Skip: new(int64(-1))}, "skip must be 0 or more"},
		{plain, readSettings{Skip: new(int64(9))}, "there are no columns"},
		{plain, typed(vec.Int), `cell A2: column "a" is int, which "1.5" does not fit`},
		{plain, typed(vec.Decimal(5, 0)), "cell A2"},
		{formatted("d", "@45292.5").bytes(t), typed(vec.Date), "cell A2"},
		{sheet("a", "03/04/2026").bytes(t), typed(vec.Date), "cell A2"},
		{sheet("a", unsavedFormula).bytes(t), readSettings{}, "the formula in A2 has no saved value"},
		{sheet("a", `<c t="s"><v>5</v></c>`).bytes(t), readSettings{}, "damaged"},
		{book{rows: `<row r="2"/><row r="1"/>`}.bytes(t), readSettings{}, "out of order"},
		{sheet("a|b", "x|y", "", "k|n", "x|1", "y|2").bytes(t), readSettings{}, "could be this row or row 4; set `skip: 3`"},
		{strings.Replace(plain, ">777<", ">778<", 1), readSettings{}, "checksum"},
		{plain[:len(plain)/2], readSettings{}, "damaged or cut short"},
		{"a,b\n", readSettings{}, "not an .xlsx workbook"},
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", readSettings{}, "has a password"},
	} {
		_, _, err := read(t, c.settings, texttest.Save(t, ".xlsx", c.content)...)
		texttest.WantError(t, err, c.want)
	}
}
