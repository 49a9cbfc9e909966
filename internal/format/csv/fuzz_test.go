package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/format/textfile/textfiletest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// inferAll returns an output for each column. An ambiguous one is text.
func inferAll(s *Survey, o *Options) []*Output {
	outputs := make([]*Output, s.Width)
	for i := range outputs {
		outputs[i] = &Output{Reading: Reading{Field: vec.Field{Type: vec.Text}}, Column: i}
		if readings, err := Infer(Reading{}, []Sighting{{Survey: s, Column: i}}, o); err == nil {
			outputs[i].Reading = readings[0]
		}
	}
	return outputs
}

// eachBatch fails the test on any error, since a file that was examined must be readable with its inferred types.
func eachBatch(t testing.TB, data []byte, s *Survey, o *Options, use func(*vec.Batch)) {
	outputs := inferAll(s, o)
	for _, text := range textfiletest.Parts(t, data, s.Division) {
		r := NewReader(text, s, o, outputs, 8192)
		var err error
		for err == nil {
			var b *vec.Batch
			if b, err = r.Next(); b == nil {
				break
			}
			use(b)
		}
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
	}
}

func FuzzPartsNeverChangeTheRows(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\n2,\"\"y\"\n3,4\" z\r\n", "T\n\na;b\r1,5; \"x\" \r;\r1.234,5;\r", "sep=§\na§b\n¢§\"\n\"\n",
		"a\n\n1e5\n-0.5\nNA\n", "d\tt\n31/12/2026\t2026-1-1 1:00Z\n1 Jan 2026\t\n", "\xff\xfea\x00\n\x001\x00", "a,b\n\"1",
		"a|b\n1,234.5|+1\n1 234|-9007199254740993\n",
	} {
		f.Add([]byte(seed), uint8(3), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, partSize, flags uint8) {
		read := func(partSize int) (text []byte, err error) {
			o := &Options{PartSize: partSize, NoHeader: flags&1 != 0, Literal: flags&2 != 0, NullPadding: flags&4 != 0}
			o.Decimal = "\x00\x00.,"[flags>>6]
			s, err := Examine(textfile.Source{Reader: bytes.NewReader(data)}, o)
			if err != nil {
				return nil, err
			}
			text = fmt.Append(nil, s.Layout, s.Profiles)
			eachBatch(t, data, s, o, func(b *vec.Batch) { text = newEncoder(Style{Delimiter: ','}, false).appendRows(text, b) })
			return text, nil
		}
		whole, wholeErr := read(len(data)*3 + 1)
		cut, cutErr := read(int(partSize) + 1)
		if fmt.Sprint(wholeErr) != fmt.Sprint(cutErr) && utf8.Valid(data) || !bytes.Equal(whole, cut) {
			t.Fatalf("whole: %q, %v\n  cut: %q, %v", whole, wholeErr, cut, cutErr)
		}
	})
}

func FuzzSplitterAgreesWithEncodingCSV(f *testing.F) {
	f.Add("a,\"b\"\"\n,\",\n\"\",0123456789abcdef")
	f.Fuzz(func(t *testing.T, text string) {
		reference := stdcsv.NewReader(strings.NewReader(text))
		reference.FieldsPerRecord = -1
		want, err := reference.ReadAll()
		if err != nil || strings.ContainsAny(text, " \t\r") {
			t.Skip("the two differ on purpose")
		}
		var got [][]string
		for s := (splitter{dialect: newDialect(',', &Options{}), Chunk: textfile.Chunk{Data: []byte(text)}}); !s.done(); {
			cells, err := s.appendRow(nil)
			if err != nil {
				t.Fatal(err)
			}
			var row []string
			for _, c := range cells {
				row = append(row, string(s.appendText(nil, s.Data, c)))
			}
			if len(cells) > 1 || !cells[0].absent() {
				got = append(got, row)
			}
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
