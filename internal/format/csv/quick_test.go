package csv

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// gridOf returns a column of the cells between bars. The quick loops pass by a cell that has padding on both sides.
func gridOf(cells, padding string) *grid {
	keep := true
	g := newGrid(Shape{Delimiter: '|', Width: 1, Least: 1, Most: 1}, &Options{KeepEmptyRows: &keep})
	for cell := range strings.SplitSeq(cells, "|") {
		from := len(g.Data)
		g.Data = append(g.Data, padding+cell+padding+"\n"...)
		g.spans, g.rows = append(g.spans, span{int32(from), int32(len(g.Data) - 1)}), g.rows+1
	}
	return g
}

func checkQuickLoops(t *testing.T, cells string, nulls []string) {
	set := (&Options{Nulls: nulls}).nullSet()
	read := func(g *grid) []byte {
		var p Profile
		p.observe(g, 0, set, false)
		out := fmt.Appendln(nil, p)
		for _, typ := range []vec.Type{
			vec.Int, vec.Double, vec.Boolean, vec.Date, vec.Timestamp, vec.Decimal(18, 8), vec.Decimal(5, 2), vec.Decimal(18, 17),
		} {
			for _, mark := range []byte(".,") {
				o := Output{Reading: Reading{Field: vec.Field{Type: typ}, mark: mark}}
				if v, _, err := o.convert(g, set); err != nil {
					out = fmt.Appendln(out, err)
				} else {
					out = fmt.Appendln(out, v.Nulls, v.Bools, v.Ints, v.Floats)
				}
			}
		}
		return out
	}
	if got, want := read(gridOf(cells, "")), read(gridOf(cells, " ")); !bytes.Equal(got, want) {
		t.Fatalf("%q with nulls %q:\n got %s\nwant %s", cells, nulls, got, want)
	}
}

func TestQuickLoopsAgreeWithGeneralCode(t *testing.T) {
	for seed := range uint64(9000) {
		r := rand.New(rand.NewPCG(seed, 2))
		digits := func(most int) string { return fmt.Sprint(r.Uint64() | 1<<63)[5:][:1+r.IntN(most)] }
		sign, mark, most := pick(r, "", "-"), pick(r, ".", ","), pick(r, 1, 3, 9)
		layout := pick(r, time.DateTime, time.RFC3339, time.RFC3339Nano, "2/1/2006", "01/02/2006 15:04")
		whole := func() string {
			return pick(r, "", sign) + fmt.Sprint(r.IntN(1+r.IntN(10)*pick(r, 1, 99, 1111, 22222222)))
		}
		usual := pick(r, whole,
			func() string {
				return pick(r, "", "NA", whole(), whole(), whole(), whole(), whole(), whole()) + pick(r, "", "", "", "", "0")
			},
			func() string { return fmt.Sprint(r.Int64() >> r.IntN(20)) },
			func() string { return strings.Replace(fmt.Sprint(r.NormFloat64()*pick(r, 1e-6, 1, 1e4)), ".", mark, 1) },
			func() string { return pick(r, "true", "false", "TRUE", "False", "") },
			func() string { return time.UnixMilli(r.Int64N(1 << 41)).UTC().Format(layout) },
			func() string { return whole() + mark + digits(most) },
			func() string { return fmt.Sprintf("%04d-%02d-%02d", r.IntN(2100), 1+r.IntN(12), 1+r.IntN(28)) })
		cells := make([]string, 1+r.IntN(50))
		for i := range cells {
			cells[i] = usual()
		}
		odd := []byte(usual())
		if len(odd) == 0 {
			odd = []byte{0}
		}
		odd[r.IntN(len(odd))] = pick(r, []byte("0123-+.,:/e \xb0")...)
		cells[r.IntN(len(cells))] = pick(r, string(odd), string(odd), "", "-", "-0", "00", "0"+mark+"123", "1"+mark+"234", mark+"5",
			"5"+mark, whole(), "NA", "0000-01-01", "2023-02-29", "2024-02-29", "2024-04-31", "2024-13-01", "2024-01-00")
		checkQuickLoops(t, strings.Join(cells, "|"), pick(r, nil, nil, cells[len(cells)-1:]))
	}
}

func TestQuickDatesKnowEveryDay(t *testing.T) {
	for year := 1; year <= 9999; year += 1 + year/2500*36 {
		var cells []string
		first := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		for day := first; day.Year() == year; day = day.AddDate(0, 0, 1) {
			cells = append(cells, day.Format(time.DateOnly))
		}
		o := Output{Reading: Reading{Field: vec.Field{Type: vec.Date}}}
		v, _, err := o.convert(gridOf(strings.Join(cells, "|"), ""), new(Options).nullSet())
		if err != nil {
			t.Fatal(err)
		}
		for i, days := range v.Ints {
			if want := first.Unix()/(24*60*60) + int64(i); days != want {
				t.Fatalf("%s is day %d, want %d", cells[i], days, want)
			}
		}
	}
}

func FuzzQuickLoopsAgreeWithGeneralCode(f *testing.F) {
	f.Add("100000|1|-2|0.5|1.234|12345678|-1234.567|7|8|9|10|11|12", "7")
	f.Add("2024-01-31|2024-02-29||1999-12-01|1999-12-02|1999-12-03|1999-12-04", "")
	f.Fuzz(func(t *testing.T, cells, null string) {
		if strings.ContainsAny(cells, "\"\r\n") {
			t.Skip("the cells are not split")
		}
		checkQuickLoops(t, cells, strings.Fields(null))
	})
}

func TestCodedTextEqualsPlainText(t *testing.T) {
	coded := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		cells, variety := make([]string, 1+r.IntN(3000)), pick(r, 2, 20, 60, 300)
		size := 1 + r.IntN(32)
		for i := range cells {
			n := fmt.Sprint(r.IntN(variety))
			long := bytes.Repeat([]byte{'a'}, size)
			long[r.IntN(size)] = 'b'
			cells[i] = pick(r, "", `""`, `"a""b"`, " 1", "\x00", n, "12345678"+n, string(long))
		}
		g, nulls := gridOf(strings.Join(cells, "|"), ""), (&Options{Nulls: pick(r, nil, []string{"1"})}).nullSet()
		got, want := codeText(g, 0, nulls), vec.New(vec.Text, g.rows)
		if got == nil {
			continue
		}
		coded++
		new(Output).convertText(want, g, nulls)
		for row := range g.rows {
			if got.IsNull(row) != want.IsNull(row) || !bytes.Equal(got.At(row), want.At(row)) {
				t.Fatalf("seed %d: %q is read as %q, want %q", seed, cells[row], got.At(row), want.At(row))
			}
		}
	}
	if coded < 100 {
		t.Errorf("only %d columns were coded", coded)
	}
}
