package csv

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestPlainNumbersAgreeWithTheSlowPath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		text := make([]byte, 1+random.IntN(21))
		for i := range text {
			text[i] = byte('0' + random.IntN(10))
		}
		text[random.IntN(len(text))] = ".,-0"[random.IntN(4)]
		text = append(text, pick(random, "", "", "", "e5", "E-07", "e+300", "e")...)
		for _, mark := range []byte(".,") {
			if fast, slow := classifyQuickly(text, len(text), mark, 0), classifyNumber(text); fast != 0 && fast != slow {
				t.Fatalf("%s has the traits %b, want %b", text, fast, slow)
			}
			want, err := strconv.ParseFloat(strings.ReplaceAll(string(text), ",", "."), 64)
			if n, ok := scanDouble(text, len(text), mark); ok && (err != nil || n.Double() != want) {
				t.Fatalf("%s is %v, want %v", text, n.Double(), want)
			}
		}
	}
}

func TestYearLastAgreesWithTheSlowPath(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	scanned := 0
	for range 50_000 {
		layout := pick(r, "02/01/2006", "1/2/2006", "2.1.2006", "01-02-2006") + pick(r, "", "", " 15:04", " 3:04:05", " 15:04:05", " 3:04 PM")
		text := []byte(time.Unix(r.Int64N(1<<33), 0).UTC().Format(layout))
		if r.IntN(2) == 0 {
			text[r.IntN(len(text))] = pick(r, []byte("00123459/.-: T+Z")...)
		}
		dayComesFirst := r.IntN(2) == 0
		micros, got := scanYearLast(text, dayComesFirst)
		if got == 0 {
			continue
		}
		scanned++
		want, ok := parseYearLast(text, got.has(dayFirst) || dayComesFirst && !got.has(monthFirst))
		if slow := classify(text); got != slow || !ok || micros != want.Micros {
			t.Fatalf("%s is %d with the traits %b, want %d with %b", text, micros, got, want.Micros, slow)
		}
	}
	if scanned < 20_000 {
		t.Errorf("only %d were scanned", scanned)
	}
}
