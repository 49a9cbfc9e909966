package csv

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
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
