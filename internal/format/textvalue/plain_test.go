package textvalue

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestPlainAgreesWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) string {
		text := make([]byte, 1+r.IntN(most))
		for i := range text {
			text[i] = "00123456789"[r.IntN(11)]
		}
		return string(text)
	}
	texts := []string{
		"0", "-0", "0.0", "9007199254740993", "9007199254740992.5", "4503599627370496.5", "4503599627370497.5", "9223372036854775807",
		"9223372036854775808", "-9223372036854775808", "-9223372036854775809", "9999999999999999999", "18446744073709551616",
		"0.000000000000000000000000001", "0.0000000000000000000000000001", "0.000000000000000000000000", "0e999", "1e22", "1.5e-26",
	}
	const each = 20_000
	for range each {
		double := r.Float64() * math.Pow(10, float64(r.IntN(16)-4))
		texts = append(texts, strconv.FormatFloat(double, 'f', -1, 64), strconv.FormatFloat(-double, 'e', r.IntN(19), 64),
			digits(21), digits(12)+"."+digits(12), "0."+strings.Repeat("0", r.IntN(12))+digits(20))
	}
	scanned, sure := 0, 0
	for _, text := range texts {
		n, size := ScanPlain([]byte(text+",12345678"[:r.IntN(10)]), '.')
		ok := size == len(text)
		if size > 0 && size < len(text) {
			n, ok = n.Times([]byte(text[size:]))
		} else if whole, fits := n.Int(); ok && n.After == 0 {
			if want, err := strconv.ParseInt(text, 10, 64); fits != (err == nil) || fits && whole != want {
				t.Fatalf("%s is the int %d, %t", text, whole, fits)
			}
		}
		if !ok {
			continue
		}
		scanned++
		if want, _ := strconv.ParseFloat(text, 64); math.Float64bits(n.Double()) != math.Float64bits(want) {
			t.Fatalf("%s is %v, want %v", text, n.Double(), want)
		}
		unsigned := bytes.TrimPrefix([]byte(text), []byte{'-'})
		if mantissa, _, _ := bytes.Cut(unsigned, []byte{'e'}); n.SurelyKept() && !DoubleKeeps(unsigned, mantissa) {
			t.Fatalf("no double keeps %s", text)
		} else if n.SurelyKept() {
			sure++
		}
	}
	if scanned < 4*each || sure < 3*each {
		t.Errorf("only %d were scanned, and %d surely kept", scanned, sure)
	}
}

func TestScanPlainStopsAtWhatIsNoNumber(t *testing.T) {
	for text, want := range map[string]int{"": 0, "-": 0, ".5": 0, "+1": 0, "1.": 1, "1.e5": 1, "1,5": 1, "-12.50.1": 6, "1234567\xb0": 7, "1/2345678": 1} {
		if _, size := ScanPlain([]byte(text), '.'); size != want {
			t.Errorf("%q has a number of %d bytes, want %d", text, size, want)
		}
	}
	for _, exponent := range []string{"e", "e-", "e1x", "x1", "e--1"} {
		if _, ok := (Plain{Digits: 1}).Times([]byte(exponent)); ok {
			t.Errorf("%q is taken for an exponent", exponent)
		}
	}
}
