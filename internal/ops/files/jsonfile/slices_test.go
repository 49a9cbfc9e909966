package jsonfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
)

func history(t *testing.T, partSize int, changes ...setting) *texttest.History {
	return texttest.NewHistory(t, func(b *ops.Binder, path ops.Files) []ops.Step {
		s := Read.New().(*readSettings)
		s.Path = path
		s.PartSize = partSize
		for _, change := range changes {
			change(s)
		}
		return s.Bind(b)
	})
}

func only(name string) setting {
	return func(s *readSettings) { s.Columns = append(s.Columns, ops.Column{Name: name}) }
}

func TestGrownFileKeepsItsSlices(t *testing.T) {
	for _, partSize := range []int{0, 8} {
		h := history(t, partSize, skipCutOff)
		h.Put("a", "{\"n\":1}\n").Want("1")
		h.Append("a", "{\"n\":2}\n{\"n\":3").Want("2 | ")
		h.Append("a", "0}\n{\"n\":\n").Want("30")
		h.Append("a", "4}\n").Want("30 / 4")
		h.Append("a", "[{\"n\":5},\n{\"n\":6}]\n").Want("5 / 6")
		if got := h.Append("a", "{\"n\":7}\n{\"n\":x}\n").Run(); !strings.Contains(got, "a, line 9") {
			t.Errorf("got %s", got)
		}
	}
}

func TestValueThatIsContinued(t *testing.T) {
	h := history(t, 0, raw)
	h.Put("a", "1\n").Want(`"1"`)
	h.Append("a", "2").Want(`"2"`)
	h.Append("a", "3\n").Want(`"23"`)
}

func TestArrayThatGrowsIsReadWhole(t *testing.T) {
	h := history(t, 0, skipCutOff)
	h.Put("a", "[{\"n\":1}\n").Want("1")
	h.Append("a", ",{\"n\":2}\n").Want("1 / 2")
	h.Append("a", "]\n").Want("1 / 2")
	if got := h.Append("a", ",{\"n\":3}]\n").Run(); !strings.Contains(got, "a, line 4") {
		t.Errorf("got %s", got)
	}
}

func TestKeysOfOtherRowsChangeNoSliceKey(t *testing.T) {
	h := history(t, 0, only("n"), only("s"))
	h.Put("a", "{\"n\":1}\n").Put("b", "{\"s\":\"x\"}\n").Want(`1 NULL | NULL "x"`)
	h.Append("a", "{\"other\":0,\"s\":\"y\",\"n\":2}\n").Want(`2 "y"`)
	h.Rename("a", "c").Want("")
	// The column stays text, but its strings now keep their quotes.
	h.Put("d", "{\"s\":3}\n").Want(`NULL "\"x\"" | 2 "\"y\"" | NULL "3"`)
}

func TestKeyHoldsWhereNestedStringsKeepTheirQuotes(t *testing.T) {
	h := history(t, 0)
	key := func(other string) ops.SliceKey {
		h.Put("a", `{"o":{"l":["x"]}}`).Put("b", other).Run()
		return h.Step.Slices[0].Key
	}
	if first := key(`{}`); key(`{"o":{"more":1}}`) != first || key(`{"o":{"l":[1]}}`) == first {
		t.Error("the key does not follow how its own strings are read")
	}
}

func TestRandomHistories(t *testing.T) {
	values := []string{`1.5`, `"x"`, `null`, `true`, `[1]`, `[]`, `{"p":1}`, `{"q":"x"}`, `{}`, `"2026-01-02"`, "{\n\"p\":\n2}"}
	settings := [][]setting{{}, {skipCutOff}, {skipCutOff, only("a")}, {raw, skipCutOff}, {typed("a", "double"), skipCutOff}, {skipCutOff, func(s *readSettings) { s.Encoding = "latin1" }}}
	seeds, stretched := testkit.Fewer[uint64](20), 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		row := func() string {
			members := []string{`"a":1`, `"b":"1"`}
			if random.IntN(6) == 0 {
				members[random.IntN(2)] = fmt.Sprintf("%q:%s", []string{"a", "c", "d"}[random.IntN(3)], values[random.IntN(len(values))])
			}
			return "{" + strings.Join(members, ",") + "}" + []string{"\n", "\n", "\n", "\r\n", " "}[random.IntN(5)]
		}
		h := history(t, []int{0, 9, 40}[random.IntN(3)], settings[random.IntN(len(settings))]...)
		stretched += h.Wander(random, 40, "", row)
	}
	if stretched < 5*int(seeds) {
		t.Errorf("only %d runs had a file of several stretches", stretched)
	}
}
