package vec

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCodedKeepsEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 20, mostEntries, mostEntries + 1} {
		v := New(Text, 0)
		for i := range 3 * leastCoded {
			// Values differ in length alone, in their first word, or only past it.
			n := min(i, random.IntN(count))
			v.AppendBytes([]byte([]string{strings.Repeat("\x00", n/3), fmt.Sprint(n), fmt.Sprint("12345678", n)}[n%3]))
		}
		v = v.Slice(1, v.Len)
		coded := v.Coded()
		if (coded.Codes != nil) != (count <= mostEntries) {
			t.Errorf("%d values gave %d codes", count, len(coded.Codes))
		}
		for i := range v.Len {
			if !bytes.Equal(coded.At(i), v.At(i)) {
				t.Fatalf("row %d is %q, want %q", i, coded.At(i), v.At(i))
			}
		}
	}
}
