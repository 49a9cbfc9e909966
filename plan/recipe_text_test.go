package plan

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestRecipeComesBackFromItsText(t *testing.T) {
	recipe := Recipe{
		{Kind: KindSetting, Name: "a\tb", Value: "one\ntwo \\n \\\t\x00"},
		{Kind: KindFile, Name: "path", Value: "1", Note: `días\a.csv`},
		{Kind: KindFile, Name: "path", Value: "2"},
		{Kind: KindFile},
		{Kind: KindPort, Value: "out"},
	}
	released, _ := json.Marshal(recipe)
	for _, text := range []string{recipe.Text(), string(released)} {
		if got, ok := ParseRecipe(text); !ok || !slices.Equal(got, recipe) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
