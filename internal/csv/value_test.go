package csv

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestFastDatesAgreeWithTime(t *testing.T) {
	for days := int64(-719_162); days < 2_932_897; days += 13 {
		text := time.Unix(days*vec.SecondsPerDay, 0).UTC().Format(time.DateOnly)
		if got, ok := parseISODate([]byte(text)); ok == strings.HasSuffix(text, "02-29") || ok && got != days {
			t.Fatalf("%s is %d, %v; want %d", text, got, ok, days)
		}
	}
}

func TestShortNumbersAgreeWithTheSlowPath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		text := make([]byte, 1+random.IntN(16))
		for i := range text {
			text[i] = byte('0' + random.IntN(10))
		}
		text[random.IntN(len(text))] = ".,-0"[random.IntN(4)]
		n, ok := scanShortNumber(text)
		if !ok {
			continue
		}
		want, err := strconv.ParseFloat(strings.ReplaceAll(string(text), ",", "."), 64)
		if fast, slow := classifyShortNumber(text), classifyNumber(text); err != nil || n.double() != want || fast != slow {
			t.Fatalf("%s is %v with traits %b; want %v with %b", text, n.double(), fast, want, slow)
		}
	}
}
