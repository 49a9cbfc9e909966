package csvfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,name,price\n1,Zoë,2.5\n2,Bob Lee,1234.75\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, c := range map[string]struct {
		content string
		setting setting
	}{
		"clean":                {content: clean},
		"byte-order mark":      {content: "\uFEFF" + clean},
		"mark beats setting":   {"\uFEFF" + clean, encoded("latin1")},
		"UTF-16LE":             {content: inUTF16(binary.LittleEndian, "\uFEFF"+swap(",", "\t", "\n", "\r\n"))},
		"UTF-16BE":             {content: inUTF16(binary.BigEndian, "\uFEFF"+clean)},
		"UTF-16 without mark":  {inUTF16(binary.LittleEndian, clean), encoded("utf-16le")},
		"Latin-1":              {swap("ë", "\xeb"), encoded("latin-1")},
		"gzip":                 {content: packed("\uFEFFTitle\n\n" + clean)},
		"gzip of two members":  {content: packed(clean[:20]) + packed(clean[20:])},
		"CRLF":                 {content: swap("\n", "\r\n")},
		"CR":                   {content: swap("\n", "\r")},
		"CR CR LF":             {content: swap("\n", "\r\r\n")},
		"no last line end":     {content: strings.TrimSpace(clean)},
		"blank rows":           {content: "\n" + swap("\n", "\n \n,,\n\n") + ",,,,"},
		"title":                {content: "Prices\n" + clean},
		"title with comma":     {content: "Prices, 2026\n\n" + swap(",", ";")},
		"padded title":         {content: "Prices,,\n,,\n" + clean},
		"comments":             {content: "# a\n# b\n" + clean},
		"skip":                 {"\"x\r\nBy,Bob\r" + clean, skip(2)},
		"sep line":             {content: "sep=:\r\n" + swap(",", ":")},
		"semicolons":           {content: swap(",", ";")},
		"decimal commas":       {content: "Prices, net\n" + swap(",", ";", ".", ",")},
		"thousands points":     {content: swap(",", ";", "2.5", "2,5", "1234.75", "1.234,75")},
		"thousands spaces":     {content: swap(",", ";", "2.5", "2,5", "1234.75", "1\u00a0234,75")},
		"thousands commas":     {content: swap("1234.75", `"1,234.75"`)},
		"quoted decimal comma": {swap("2.5", `"2,5"`, "1234.75", `"1234,75"`), decimal(",")},
		"pipes":                {content: swap(",", "|")},
		"long delimiter":       {swap(",", "é"), delimiter("é")},
		"padding":              {content: swap(",", " , ", "\n", " \n", "Zoë", `"Zoë"`)},
		"all quoted":           {content: `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`)},
		"trailing delimiter":   {content: swap("\n", ",\n")},
		"on the header alone":  {content: swap("price", "price,")},
		"on the rows alone":    {content: swap("5\n", "5,\n")},
	} {
		t.Run(name, func(t *testing.T) {
			wantTable(t, with(holding(t, c.content), c.setting), `id int, name text, price double / 1 "Zoë" 2.5 / 2 "Bob Lee" 1234.75`)
		})
	}
}

func TestRowsAndHeaders(t *testing.T) {
	keepEmpty := func(keep bool) setting { return func(s *readSettings) { s.KeepEmptyRows = &keep } }
	for _, c := range []struct {
		content, want string
		setting       setting
	}{
		{content: "a,b\n", want: "a text, b text"},
		{content: "a", want: "a text"},
		{content: "a,a,,a_2,a\n1,2,3,4,5\n", want: "a int, a_3 int, column3 int, a_2 int, a_4 int / 1 2 3 4 5"},
		{content: ",a,b\r\r\n0,x,y\r\r\n1,z,w\r\r\n", want: `column1 int, a text, b text / 0 "x" "y" / 1 "z" "w"`},
		{content: ",code\nA,x\nB,12\n", want: `column1 text, code text / "A" "x" / "B" "12"`},
		{content: "Sales, net\n\na,b,c,d\nw,x,y,z\n", want: `a text, b text, c text, d text / "w" "x" "y" "z"`},
		{content: "# x\na,b\nc,d\n", want: `a text, b text / "c" "d"`},
		{content: "GDP\n\nland,2020\nx,1\n", want: `land text, 2020 int / "x" 1`},
		{content: "a,b\n\"x\r\n\"\"y\"\"\",5\" disk\n", want: `a text, b text / "x\r\n\"y\"" "5\" disk"`},
		{content: "a,b\nx;y;z,1\nu;v;w,2\n", want: `a text, b int / "x;y;z" 1 / "u;v;w" 2`},
		{content: "a\tb\tc\n\t x \t\n", want: `a text, b text, c text / NULL "x" NULL`},
		{content: "a\n\n1\n\n", want: "a int / NULL / 1 / NULL"},
		{"a\n\n1\n\n", "a int / 1", keepEmpty(false)},
		{"a,b\n,\n\n1,2\n", "a int, b int / NULL NULL / 1 2", keepEmpty(true)},
		{"\n1\n", "column1 int / NULL / 1", noHeader},
		{"1,x,\n2,y,\n", `column1 int, column2 text, column3 text / 1 "x" NULL / 2 "y" NULL`, noHeader},
		{"a\n1,5\n2,25\n", "a double / 1.5 / 2.25", decimal(",")},
		{"a\nx;y\nz;w\n", `a text / "x;y" / "z;w"`, delimiter(",")},
		{"a,b\n1\n2,3\n", "a int, b int / 1 NULL / 2 3", func(s *readSettings) { s.NullPadding = true }},
		{"a\tb\n\"Al\" Y\t\"\n", `a text, b text / "\"Al\" Y" "\""`, func(s *readSettings) { s.Quotes = false }},
		{"T,,\na,b,c\n", `T text, column2 text, column3 text / "a" "b" "c"`, skip(0)},
	} {
		t.Run(c.content, func(t *testing.T) { wantTable(t, with(holding(t, c.content), c.setting), c.want) })
	}
}

func TestMalformedAndAmbiguousFiles(t *testing.T) {
	long := "a,b\n" + strings.Repeat("\"x\r\ny\",1\r\n", 200)
	for name, c := range map[string]struct{ content, where, mend string }{
		"too many cells":      {long + "1,2,3\n1\n", "line 402: the row has 3 cells", "`delimiter`"},
		"slipped by a column": {"a,b\n1,2\n1,2,\n", "line 3: the row has 3 cells", "quotes"},
		"header too short":    {"a,b\n1,2,3\n4,5,6\n", "line 2: the row has 3 cells", "`skip`"},
		"too few cells":       {long + "1", "line 402: the row has only 1 of 2", "`null_padding"},
		"unclosed quote":      {long + "1,\"2\n3,4\n", "line 402: a quote is never closed", "`quotes"},
		"text after a quote":  {"a,b\n\"x\"y,1\n", "line 2: text follows", "`quotes"},
		"zip":                 {"PK\x03\x04\x14\x00\xe3\x91", "the zip data is damaged or cut short", "not a valid zip file"},
		"Latin-1":             {long + "K\xf6ln,1\n", "line 402: some bytes are not UTF-8", "`encoding`"},
		"lone surrogate":      {inUTF16(binary.LittleEndian, "\uFEFFa\nb\n") + "\x00\xd8x\x00", "line 3: some bytes", "`encoding`"},
		"UTF-16 without mark": {inUTF16(binary.LittleEndian, "a,b\n1,2\n"), "line 1", "`encoding`"},
		"cut gzip":            {packed(long)[:30], "the gzip data", "cut short"},
		"two delimiters fit":  {"a,b;c\n1,2;3\n", "line 1: both", "`delimiter`"},
		"details above":       {"By,Bob,\nOn,Monday,\n\na,b,c\n1,2,3\n", "line 1", "`skip: 3`"},
		"two header rows":     {"X,,Y,\na,b,c,d\n1,2,3,4\n", "line 1", "`skip: 1`"},
		"title or a column":   {"T\na;b\nc;d\n", "line 1", "`skip: 1`"},
		"title as wide":       {"Sales, net\n\na,b\n1,2\n", "line 1", "`skip: 2`"},
		"day or month":        {"n,d\n1,01/01/2026\n2,03/04/2026\n", `line 3: column "d"`, "`formats: {\"d\": \"%d/%m/%Y\"}`"},
		"comma or thousands":  {"n;x\n1;7\n2;1,234\n", `line 3: column "x"`, "`decimal`"},
		"point or thousands":  {"n;x\n1,5;1.234\n", `line 2: column "x"`, "`decimal`"},
		"commas between tabs": {"n\tx\n1\t1,2\n", `line 2: column "x"`, "`decimal`"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, holding(t, c.content), "@10 1.csv, "+c.where, c.mend) })
	}
	wantRefusal(t, holding(t, ""), "1.csv is empty")
}
