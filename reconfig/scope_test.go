package reconfig

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/region"
)

// A step is a letter, and a link two of them. One in brackets is not the region's own.
func TestScope(t *testing.T) {
	for _, c := range []struct{ links, changed, multiply, want string }{
		{"ab bc cd", "c", "", "c"},
		{"ab bc cd de", "bd", "", "bcd from b by bc cd past c"},
		{"ab bc cd de", "d", "be", "bcd from b by bc cd past c"},
		{"ab ac bd cd de", "e", "", "abcde from a by ab ac bd cd de past bcd"},
		{"ab ac bd", "d", "", "abd from a by ab bd"},
		{"ab ac", "bc", "", "abc from a by ab ac"},
		{"ac bd ce de", "cd", "", "c; d"},
		{"ac bc cd", "ad", "", "acd from a by ac cd past c"},
		{"[ab] [ac] bd cd", "bc", "a", "b; c"},
		{"ab [ac] bc cd", "d", "", "d"},
	} {
		plan, r := &region.Plan{Steps: make([]region.Step, 5)}, region.Region{Steps: []int{0, 1, 2, 3, 4}}
		names := strings.Fields(c.links)
		for i, name := range names {
			ends := strings.Trim(name, "[]")
			if plan.Links = append(plan.Links, region.Link{From: region.Port{Step: int(ends[0] - 'a')}, To: int(ends[1] - 'a')}); ends == name {
				r.Links = append(r.Links, i)
			}
		}
		among := func(letters string) func(int) bool {
			return func(step int) bool { return strings.ContainsRune(letters, rune('a'+step)) }
		}
		spell := func(steps []int) (letters string) {
			for _, step := range steps {
				letters += string(rune('a' + step))
			}
			return letters
		}
		var parts []string
		for _, part := range Scope(plan, r, slices.DeleteFunc(slices.Clone(r.Steps), func(s int) bool { return !among(c.changed)(s) }), among(c.multiply)) {
			text := spell(part.Steps)
			if part.Links != nil {
				text += fmt.Sprintf(" from %s by", spell(part.Heads))
			}
			for _, link := range part.Links {
				text += " " + names[link]
			}
			if part.Between != nil {
				text += " past " + spell(part.Between)
			}
			parts = append(parts, text)
		}
		if slices.Sort(parts); strings.Join(parts, "; ") != c.want {
			t.Errorf("%+v gives %q", c, parts)
		}
	}
}
