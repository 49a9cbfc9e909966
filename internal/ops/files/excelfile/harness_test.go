package excelfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

var must = texttest.Must

// book describes a workbook whose sheets are Old, which is hidden, and Data.
type book struct {
	// rows is what sheetData holds, and after what follows it.
	rows, after string
	// settings is in workbook.xml, and shared in sharedStrings.xml.
	settings, shared string
	// format is the number format of the cells with s="1".
	format string
}

func (b book) bytes(t testing.TB) string {
	t.Helper()
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="http://example.com/%s" Target=%q/>`, id, kind, target)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"_rels/.rels", "<Relationships>" + link("a", "officeDocument", "xl/workbook.xml") + "</Relationships>"},
		{"xl/workbook.xml", `<workbook xmlns:r="r">` + b.settings +
			`<sheets><sheet name="Old" state="hidden" r:id="old"/><sheet name="Data" r:id="data"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", "<Relationships>" + link("old", "worksheet", "old.xml") + link("data", "worksheet", "/xl/data.xml") +
			link("c", "styles", "styles.xml") + link("d", "sharedStrings", "sharedStrings.xml") + "</Relationships>"},
		{"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + b.format + `'/></numFmts>` +
			`<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`},
		{"xl/sharedStrings.xml", "<sst>" + b.shared + "</sst>"},
		{"xl/old.xml", "<worksheet><sheetData>" + grid("old", "1") + "</sheetData></worksheet>"},
		{"xl/data.xml", "<worksheet><sheetData>" + b.rows + "</sheetData>" + b.after + "</worksheet>"},
	} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: part[0]})
		must(t, err)
		_, err = io.WriteString(w, part[1])
		must(t, err)
	}
	must(t, archive.Close())
	return file.String()
}

// grid spells rows whose cells are divided by bars. A cell is XML, a number, a number in the book's format after @, or
// else text, which may begin with an apostrophe.
func grid(rows ...string) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString("<row>")
		for c := range strings.SplitSeq(row, "|") {
			_, err := strconv.ParseFloat(c, 64)
			switch {
			case c == "":
				c = "<c/>"
			case c[0] == '<':
			case c[0] == '@':
				c = `<c s="1"><v>` + c[1:] + "</v></c>"
			case err == nil:
				c = "<c><v>" + c + "</v></c>"
			default:
				c = `<c t="inlineStr"><is><t>` + strings.TrimPrefix(c, "'") + "</t></is></c>"
			}
			out.WriteString(c)
		}
		out.WriteString("</row>")
	}
	return out.String()
}

// typed declares the type of the column a.
func typed(t vec.Type) readSettings {
	return readSettings{Types: []ops.Entry[vec.Type]{{Name: "a", Value: t}}}
}

// read gives batches of two rows.
func read(t testing.TB, s readSettings, paths ...string) (_ texttest.Table, warnings []string, _ error) {
	t.Helper()
	s.Path = texttest.Files(t, paths...)
	b, problems := texttest.Binder(t.Context(), testkit.Memory{})
	heard := texttest.Warnings(b)
	steps := s.Bind(b)
	if *problems != nil {
		return texttest.Table{}, nil, *problems
	}
	table, err := texttest.Read(t, steps[0], 1, 2)
	return table, *heard, err
}

func wantTable(t *testing.T, s readSettings, paths []string, want string, warnings ...string) {
	t.Helper()
	got, heard, err := read(t, s, paths...)
	must(t, err)
	if got.String() != want {
		t.Errorf("\n got %.2000s\nwant %.2000s", got, want)
	}
	texttest.WantWarnings(t, heard, warnings...)
}
