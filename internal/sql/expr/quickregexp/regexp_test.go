package quickregexp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range random.IntN(4) {
		if depth > 0 && random.IntN(3) == 0 {
			inner := randomPattern(random, depth-1)
			if random.IntN(2) == 0 {
				inner += "|" + randomPattern(random, depth-1)
			}
			pattern.WriteString(pick(random, "(", "(", "(?:", "(?i:", "(?s:", "(?m:", "(?U:") + inner + ")")
		} else {
			pattern.WriteString(pick(random, "a", "b", "k", "é", "ab", ".", "[^a]", "[aé]", `\w`, `\s`, `\pL`, "^", "$", `\b`, `\B`))
		}
		pattern.WriteString(pick(random, "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{0}"))
	}
	return pattern.String()
}

func TestMatchesAreThoseOfPackageRegexp(t *testing.T) {
	quick, all := 0, 0
	for seed := range uint64(4000) {
		random := rand.New(rand.NewPCG(seed, 0))
		pattern := randomPattern(random, 2)
		re, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			var text []byte
			for range random.IntN(12) {
				text = append(text, pick(random, "a", "a", "b", "A", "é", "É", "\u212a", " ", "\n", "😀")...)
			}
			most := []int{1, -1}[random.IntN(2)]
			if got, want := re.Find(text, most, nil), slices.Concat(re.sure.FindAllSubmatchIndex(text, most)...); !slices.Equal(got, want) {
				t.Fatalf("%s in %q gives %v, want %v", pattern, text, got, want)
			}
			m := matcher{program: re.quick(), text: text, steps: stepsPerByte * len(text)}
			if all++; m.program != nil {
				if m.findAll(most, re.Width(), nil); m.steps >= 0 {
					quick++
				}
			}
		}
	}
	if quick < all*3/4 {
		t.Errorf("only %d of %d texts were matched by backtracking", quick, all)
	}
}

func TestHardCasesAreLeftToPackageRegexp(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	for pattern, want := range map[string][]int{`(a*)*b`: nil, `a+b`: nil, `(?:a|aa)+$`: {0, len(long)}, `(?:aa)*`: {0, len(long)}, `a{1000}`: {0, 1000}} {
		re, _ := Compile(pattern)
		if got := re.Find([]byte(long), 1, nil); !slices.Equal(got, want) {
			t.Errorf("%s gives %v", pattern, got)
		}
	}
}
