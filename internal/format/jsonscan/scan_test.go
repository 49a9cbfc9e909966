package jsonscan

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func checkAgainstLibrary(t *testing.T, text []byte) (valid bool) {
	for _, halves := range []bool{false, true} {
		end := Syntax{HalfPairs: halves}.Value(text, Space(text, 0), 0)
		valid = end != Malformed && Space(text, end) == len(text)
		if want := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(halves)); valid != want {
			t.Fatalf("%.200q with half pairs %t: valid is %t", text, halves, valid)
		}
	}
	if want := jsontext.Value(bytes.Clone(text)); valid {
		if err := want.Compact(); err != nil || !bytes.Equal(AppendCompact(nil, text), want) {
			t.Fatalf("%q is compacted to %q, want %q, %v", text, AppendCompact(nil, text), want, err)
		}
	}
	return valid
}

var samples = []string{
	`{"a": [1, -0.25e+10, 0, 12345678901234567890.5, true, false, null], "": {}, "b c":[[]]}`,
	`"a long string, with é and \"quotes\" \\ \/ \b\f\n\r\t \u00e9 \ud83d\ude00 ! # [] and more"`, "\t-1E5\r\n", `["\ud83d", "\ude00x"]`,
}

func TestScanningAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const likely = "\"\\{}[],:.-+eEu0019dD \n\x00\x1f\x7f!#/NI"
	valid := 0
	for range 50_000 {
		text := []byte(samples[r.IntN(len(samples))])
		switch at := r.IntN(len(text)); r.IntN(4) {
		case 0:
			text = text[:at]
		case 1:
			text = append(text[:at], text[at+1:]...)
		default:
			text[at] = likely[r.IntN(len(likely))]
		}
		if utf8.Valid(text) && checkAgainstLibrary(t, text) {
			valid++
		}
	}
	if valid < 5000 {
		t.Errorf("only %d were valid", valid)
	}
	for _, depth := range []int{MaxDepth, MaxDepth + 1} {
		checkAgainstLibrary(t, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)))
	}
}

func TestVerbatimFindsEveryStop(t *testing.T) {
	for c := range 256 {
		for place := range 40 {
			text := bytes.Repeat([]byte("#\xa2]!"), 10)
			text[place] = byte(c)
			want := len(text)
			if c < ' ' || c == '"' || c == '\\' {
				want = place
			}
			if from := place % 3; Verbatim(text, from) != want || verbatimWords(text, from) != want {
				t.Fatalf("%q stops at %d and %d, want %d", text, Verbatim(text, from), verbatimWords(text, from), want)
			}
		}
	}
}

func FuzzScanningAgreesWithTheLibrary(f *testing.F) {
	for _, text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if utf8.Valid(text) {
			checkAgainstLibrary(t, text)
		}
	})
}
