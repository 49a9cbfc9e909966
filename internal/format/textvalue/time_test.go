package textvalue

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestFastDatesAgreeWithTime(t *testing.T) {
	for days := int64(-719_162); days < 2_932_897; days += 13 {
		text := time.Unix(days*vec.SecondsPerDay, 0).UTC().Format(time.DateOnly)
		if got, ok := ParseISODate([]byte(text)); ok == strings.HasSuffix(text, "02-29") || ok && got != days {
			t.Fatalf("%s is %d, %v; want %d", text, got, ok, days)
		}
	}
}

func TestFastTimesAgreeWithTheGeneralParser(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	ends := []string{"", ".5", ".123456", ".1234567", ".", "Z", "+01", "-03:30", ".25-11:00", "+0530", " UTC"}
	parsed := 0
	for range 100_000 {
		text := []byte(time.Unix(r.Int64N(1<<37)-1<<35, 0).UTC().Format(time.DateTime) + ends[r.IntN(len(ends))])
		if r.IntN(2) == 0 {
			text[r.IntN(len(text))] = "0123456789:-+TZ .\xb0"[r.IntN(18)]
		}
		micros, kind := ParseISOTime(text)
		if kind == 0 {
			continue
		}
		parsed++
		if want, ok := vec.ParseTimestamp(text); !ok || micros != want.Micros || kind != KindOfTime(want, true) {
			t.Fatalf("%s is %d of kind %d; want %+v, %t", text, micros, kind, want, ok)
		}
	}
	if parsed < 30_000 {
		t.Errorf("only %d were parsed", parsed)
	}
}
