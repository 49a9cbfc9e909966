package csv

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLastRowEndIsFoundBeforeALongRow(t *testing.T) {
	const rows = "\"a\"\n\"b\"\n"
	d := newDialect(',', &Options{})
	for _, size := range []int{1, usualRow} {
		for _, rest := range []string{`"` + strings.Repeat("x\n", size), strings.Repeat("\"\n\",", size), strings.Repeat("xy", size)} {
			if got := d.lastRowEnd([]byte(rows + rest)); got != len(rows) {
				t.Errorf("before %.10q of %d bytes, the end is %d, want %d", rest, len(rest), got, len(rows))
			}
		}
	}
}

func TestRowEndsDoNotDependOnWhereTrackingStarts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 7))
	for range 20_000 {
		d := newDialect(',', &Options{Escape: pick[byte](r, 0, '\\')})
		data := make([]byte, 2+r.IntN(30))
		for i := range data {
			data[i] = pick(r, []byte("\"\"\",,\n ab\\")...)
		}
		offset := r.IntN(len(data))
		if got, want := d.lastRowEndAfter(data, offset), d.lastRowEndAfter(data, 0); got != want && (got > 0 || want > offset) {
			t.Fatalf("%q from %d on ends at %d, want %d", data, offset, got, want)
		}
	}
}
