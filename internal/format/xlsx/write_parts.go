package xlsx

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode/utf16"
)

const (
	mainSpace    = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	linkTypes    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	linksStart   = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	contentTypes = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	writtenSheet = "xl/worksheets/sheet1.xml"
)

// The attributes that choose one of the cellXfs in writtenStyles.
const (
	headerStyle    = ` s="1"`
	dateStyle      = ` s="2"`
	timestampStyle = ` s="3"`
	clockStyle     = ` s="4"`
	wholeStyle     = ` s="5"`
	textStyle      = ` s="6"`
)

const writtenStyles = `<styleSheet ` + mainSpace + `><numFmts count="3"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
	`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/><numFmt numFmtId="166" formatCode="hh:mm:ss"/></numFmts>` +
	`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="7">` +
	`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
	`<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>` +
	`<xf numFmtId="164"` + plainStyle + `<xf numFmtId="165"` + plainStyle + `<xf numFmtId="166"` + plainStyle +
	`<xf numFmtId="1"` + plainStyle + `<xf numFmtId="49"` + plainStyle +
	`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

const plainStyle = ` fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`

// fixedParts returns the name and content of each part of a workbook but its one sheet.
func fixedParts(sheet string) [][2]string {
	var name strings.Builder
	_ = xml.EscapeText(&name, []byte(sheet)) // A Builder does not fail.
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
			`<Override PartName="/` + writtenSheet + `" ContentType="` + contentTypes + `worksheet+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/></Types>`},
		{"_rels/.rels", linksStart + `<Relationship Id="rId1" Type="` + linkTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + mainSpace + ` xmlns:r="` + linkTypes + `"><bookViews><workbookView/></bookViews>` +
			`<sheets><sheet name="` + name.String() + `" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linksStart + `<Relationship Id="rId1" Type="` + linkTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + linkTypes + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", writtenStyles},
	}
}

// CheckSheetName refuses a name that Excel does not allow.
func CheckSheetName(name string) error {
	forbidden := func(r rune) bool { return r < ' ' || strings.ContainsRune(`:\/?*[]`, r) }
	if size := len(utf16.Encode([]rune(name))); size == 0 || size > 31 || strings.ContainsFunc(name, forbidden) || strings.Trim(name, "'") != name {
		return fmt.Errorf(`sheet must have 1 to 31 characters, none of : \ / ? * [ ], and no ' at either end, not %q`, name)
	}
	return nil
}

// CheckWidth refuses more columns than a sheet has.
func CheckWidth(columns int) error {
	if columns > maxColumns {
		return fmt.Errorf("there are %d columns, and a sheet holds %d; use write_csv or write_parquet", columns, maxColumns)
	}
	return nil
}
