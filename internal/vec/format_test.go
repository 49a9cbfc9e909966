package vec

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestFormatAgreesWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		unit := int64(math.Pow10(r.IntN(8)))
		micros := int64(r.Uint64()) >> r.IntN(20) / unit * unit
		for typ, layout := range map[Type]string{Timestamp: "2006-01-02 15:04:05.999999", TimestampTZ: "2006-01-02 15:04:05.999999-07"} {
			v := &Vector{Type: typ, Len: 1, Ints: []int64{micros}}
			if want := time.UnixMicro(micros).UTC().Format(layout); v.String(0) != want {
				t.Fatalf("%d is %s, want %s", micros, v.String(0), want)
			}
		}
		f := math.Copysign(float64(r.Int64()>>(10+r.IntN(54)))/float64(unit), r.NormFloat64())
		want := strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if got := string(formatDouble(nil, f)); got != want && (f == 0 || math.Abs(f) >= 1e-4) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
