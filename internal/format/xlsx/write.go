package xlsx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxCellText is how many UTF-16 units a cell holds.
const maxCellText = 32767

type writer struct {
	archive *zip.Writer
	sheet   io.Writer
	schema  vec.Schema
	letters []string
	// row is the number of the last row that was begun.
	row int
	// out has XML that is yet to be compressed.
	out, scratch []byte
}

// NewWriter begins a workbook of one sheet, whose name and width have been checked. The same rows give the same bytes.
func NewWriter(to io.Writer, schema vec.Schema, sheet string) (vec.Writer, error) {
	w := &writer{archive: zip.NewWriter(to), schema: schema}
	for _, part := range append(fixedParts(sheet), [2]string{writtenSheet, `<worksheet ` + mainSpace + `>`}) {
		var err error
		const firstZipDate = 1<<5 | 1 // 1 January 1980
		header := &zip.FileHeader{Name: part[0], Method: zip.Deflate}
		header.ModifiedDate = firstZipDate //nolint:staticcheck // Modified would add a field that some programs refuse.
		if w.sheet, err = w.archive.CreateHeader(header); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w.sheet, xml.Header+part[1]); err != nil {
			return nil, err
		}
	}
	return w, w.writeHeader()
}

// writeHeader freezes the first row, and makes the columns wide enough that dates do not show as ####.
func (w *writer) writeHeader() error {
	w.add(`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for i, f := range w.schema {
		width := 16
		if f.Type == vec.Timestamp || f.Type == vec.TimestampTZ {
			width = 20
		}
		width = min(60, max(width, utf8.RuneCountInString(f.Name)+2))
		w.out = fmt.Appendf(w.out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
		w.letters = append(w.letters, columnLetters(i+1))
	}
	w.add("</cols><sheetData>")
	w.beginRow()
	for i, f := range w.schema {
		if err := w.addText(i, headerStyle, []byte(f.Name)); err != nil {
			return err
		}
	}
	w.add("</row>")
	return nil
}

func (w *writer) add(markup string) { w.out = append(w.out, markup...) }

func (w *writer) beginRow() {
	w.row++
	w.add(`<row r="`)
	w.out = strconv.AppendInt(w.out, int64(w.row), 10)
	w.add(`">`)
}

func (w *writer) beginCell(column int, attributes string) {
	w.add(`<c r="`)
	w.add(w.letters[column])
	w.out = strconv.AppendInt(w.out, int64(w.row), 10)
	w.add(`"`)
	w.add(attributes)
}

func (w *writer) Write(b *vec.Batch) error {
	if w.row+b.Rows > maxRows {
		return fmt.Errorf("there are more than the %d rows that a sheet holds below its header; use write_csv or write_parquet", maxRows-1)
	}
	for row := range b.Rows {
		w.beginRow()
		for column, v := range b.Cols {
			if err := w.addCell(column, v, row); err != nil {
				return err
			}
		}
		w.add("</row>")
		if len(w.out) >= 64<<10 {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) flush() error {
	_, err := w.sheet.Write(w.out)
	w.out = w.out[:0]
	return err
}

func (w *writer) Close() error {
	w.add("</sheetData></worksheet>")
	if err := w.flush(); err != nil {
		return err
	}
	return w.archive.Close()
}

func (w *writer) addCell(column int, v *vec.Vector, row int) error {
	if v.IsNull(row) {
		return nil
	}
	var attributes string
	var ok bool
	if w.scratch, attributes, ok = appendStored(w.scratch[:0], v, row); !ok {
		w.scratch = v.Format(w.scratch[:0], row)
		return w.addText(column, textStyle, w.scratch)
	}
	w.beginCell(column, attributes)
	w.add("><v>")
	w.out = append(w.out, w.scratch...)
	w.add("</v></c>")
	return nil
}

// appendStored appends the number that stands for a value. It is not ok for a value that only text can hold.
func appendStored(dst []byte, v *vec.Vector, row int) (_ []byte, attributes string, ok bool) {
	// Programs disagree on the days up to Excel's 29 February 1900.
	const firstSafeDay = leapDay + 1 - epoch1900
	switch v.Type.Kind {
	case vec.KindBoolean:
		return strconv.AppendInt(dst, int64(vec.Bit(v.Bools[row])), 10), ` t="b"`, true
	case vec.KindInt:
		n := v.Ints[row]
		return strconv.AppendInt(dst, n, 10), wholeStyle, n > -1e15 && n < 1e15
	case vec.KindDouble:
		f := v.Floats[row]
		return strconv.AppendFloat(dst, f, 'g', -1, 64), "", !math.IsNaN(f) && !math.IsInf(f, 0)
	case vec.KindDecimal:
		dst = v.Format(dst, row)
		digits := bytes.Trim(dst, "-0.")
		return dst, "", len(digits)-bytes.Count(digits, []byte(".")) <= shownDigits
	case vec.KindDate:
		day := v.Ints[row]
		return strconv.AppendInt(dst, day+epoch1900, 10), dateStyle, day >= firstSafeDay && day < endDay
	case vec.KindTimestamp, vec.KindTimestampTZ:
		micros := v.Ints[row]
		return appendDays(dst, micros+epoch1900*dayMicros), timestampStyle, micros >= firstSafeDay*dayMicros && micros < endDay*dayMicros-1000
	case vec.KindTime:
		return appendDays(dst, v.Ints[row]), clockStyle, true
	default:
		return dst, "", false
	}
}

func appendDays(dst []byte, micros int64) []byte {
	return strconv.AppendFloat(dst, float64(micros)/dayMicros, 'f', -1, 64)
}

// addText writes a cell that is never taken for a number or a formula.
func (w *writer) addText(column int, style string, content []byte) error {
	if len(content) > maxCellText && len(utf16.Encode(bytes.Runes(content))) > maxCellText {
		return fmt.Errorf("cell %s, in column %.60q, has more than the %d characters that a cell holds",
			reference(column+1, w.row), w.schema[column].Name, maxCellText)
	}
	w.beginCell(column, style)
	w.add(` t="inlineStr"><is><t xml:space="preserve">`)
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		_, likeEscape := unitAt(content)
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\r':
			w.out = fmt.Appendf(w.out, "&#%d;", r)
		case likeEscape, r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF:
			w.out = fmt.Appendf(w.out, "_x%04X_", r)
		default:
			w.out = utf8.AppendRune(w.out, r)
		}
		content = content[size:]
	}
	w.add("</t></is></c>")
	return nil
}
