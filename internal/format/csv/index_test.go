package csv

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomRows returns rows of three cells, of which one in so many has a flaw.
func randomRows(r *rand.Rand, flawsApart int) []byte {
	var text []byte
	ending := pick(r, "\n", "\r\n", ",\n")
	for range r.IntN(60) {
		for _, stop := range []string{",", ",", ending} {
			cell := pick(r, "", "1", "é", " a b\t", `""`, `"x"`, `" x"`, `"x "`, `"x""y"`, "\"a,\r\n\"\"b\"\"\"", strings.Repeat("z", r.IntN(70)))
			if r.IntN(flawsApart) == 0 {
				cell, stop = pick(r, cell, `"`, `a"b`, ` "a"`, `"a" `, `"a"b`, " "), pick(r, stop, ",", "\n", "\r", "\n\n", ",,")
			}
			text = append(append(text, cell...), stop...)
		}
	}
	return text
}

func checkScansAgree(t *testing.T, text []byte, quotes uint64) {
	a := index{delimiter: ',', quotes: quotes, few: len(text) % 2 * fewStops}
	b := a
	got, want := make([]span, len(text)+blockSize), make([]span, len(text)+blockSize)
	a.scan(text, 7, got)
	b.scanWords(text, 7, want)
	got[a.stops].to, want[b.stops].to = 0, 0
	if a != b || !slices.Equal(got[:a.stops+1], want[:b.stops+1]) {
		t.Fatalf("%q: got %+v %v, want %+v %v", text, a, got[:a.stops+1], b, want[:b.stops+1])
	}
}

// checkIndex holds the index to the splitter, and reports whether it took the first rows.
func checkIndex(t *testing.T, text []byte, flags uint8) (indexed bool) {
	checkScansAgree(t, text, 0)
	checkScansAgree(t, text, math.MaxUint64)
	keepEmpty, width := flags&1 != 0, 3-int(flags&2)
	shape := Shape{Delimiter: ',', Width: width, Least: width - int(flags>>2&1), Most: width + int(flags>>3&1)}
	g := newGrid(shape, &Options{Literal: flags&16 != 0, KeepEmptyRows: &keepEmpty})
	g.Data = text
	indexed = g.indexRows(min(len(text), 1000), 1)
	read := func(oddUntil int) (out []byte) {
		defer g.end()
		g.begin(textfile.Chunk{Data: text})
		for g.oddUntil = oddUntil; !g.done(); {
			if err := g.fill(1+int(flags>>5)*9, 1000); err != nil {
				return fmt.Append(out, err)
			}
			if oddUntil == 0 {
				g.unquote(0)
			}
			for i := range g.rows * width {
				c := g.cellIn(g.span(i/width, i%width))
				out = fmt.Appendf(out, "%q %t ", g.appendText(nil, text, c), c.absent())
			}
			out = fmt.Appendln(out, g.at)
		}
		return out
	}
	if got, want := read(0), read(math.MaxInt); string(got) != string(want) {
		t.Fatalf("%q with flags %b:\n got %s\nwant %s", text, flags, got, want)
	}
	return indexed
}

func TestIndexAgreesWithSplitter(t *testing.T) {
	indexed := 0
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 1))
		if checkIndex(t, randomRows(r, pick(r, 10, 100, 1000)), uint8(r.Uint32())&pick[uint8](r, 0xff, 0xe9)) {
			indexed++
		}
	}
	if indexed < 500 {
		t.Errorf("only %d texts were indexed", indexed)
	}
}

func FuzzIndexAgreesWithSplitter(f *testing.F) {
	f.Add([]byte(strings.Repeat("1,\"a,\"\"\n\", b\r\n", 12)), uint8(0xe0))
	f.Add([]byte(strings.Repeat(",", 200)), uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, flags uint8) { checkIndex(t, text, flags) })
}
