package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Changes says in plain words how an operator's own settings and files differ from those of an earlier recipe.
func (r Recipe) Changes(earlier Recipe, operator string) []string {
	var changes []string
	for _, now := range r {
		before, existed := earlier.find(now)
		switch {
		case existed && before.Value == now.Value:
		case now.Kind == KindVersion && strings.HasPrefix(now.Value, "build "):
			return []string{"the program was built again, and the type of " + operator + " declares no version"}
		case now.Kind == KindVersion && existed:
			return computedDifferently(operator)
		case now.Kind == KindParam && existed:
			changes = append(changes, fmt.Sprintf("%s changed from %s to %s (in %s of %s)", now.Name, brief(before.Value), brief(now.Value), now.Note, operator))
		case now.Kind == KindSetting && existed:
			was, is := contrast(before.Value, now.Value)
			change := fmt.Sprintf("%s of %s changed from `%s` to `%s`", now.Name, operator, was, is)
			if now.Name == "type" {
				return []string{change}
			}
			changes = append(changes, change)
		case now.Kind == KindSetting && !earlier.hasParent(now):
			changes = append(changes, fmt.Sprintf("%s of %s is now `%s`", now.Name, operator, brief(now.Value)))
		}
	}
	for _, before := range earlier.only(KindSetting) {
		if _, exists := r.find(before); !exists && !strings.Contains(before.Name, ".") {
			changes = append(changes, fmt.Sprintf("%s of %s was removed", before.Name, operator))
		}
	}
	changes = append(changes, fileChanges(earlier.only(KindFile), r.only(KindFile))...)
	if len(changes) == 0 && !slices.Equal(earlier.only(KindFolders), r.only(KindFolders)) {
		if _, named := r.find(Ingredient{Kind: KindSetting, Name: "filename"}); named {
			return []string{"the files' paths, which give columns, have changed"}
		}
		return []string{"the columns that key=value folders give have changed"}
	}
	if len(changes) == 0 && !slices.Equal(earlier.only(KindRevision), r.only(KindRevision)) {
		return computedDifferently(operator)
	}
	return changes
}

// DiffersOnlyInFiles reports whether a source has the settings of an earlier recipe, and other files.
func (r Recipe) DiffersOnlyInFiles(earlier Recipe) bool {
	return slices.Equal(r.only(KindSetting), earlier.only(KindSetting)) && slices.Equal(r.only(KindParam), earlier.only(KindParam)) &&
		fileChanges(earlier.only(KindFile), r.only(KindFile)) != nil
}

// ColumnChange says how the first of some columns of a source differs from those that it had with this recipe, or returns "".
func (r Recipe) ColumnChange(columns vec.Schema) string {
	var before vec.Schema
	if ports := r.only(KindPort); len(ports) != 1 || json.Unmarshal([]byte(ports[0].Note), &before) != nil {
		return ""
	}
	byName := before.Finder()
	for _, f := range columns {
		if i := byName.Index(f.Name); i < 0 {
			return fmt.Sprintf("column %q is new", f.Name)
		} else if before[i].Type != f.Type {
			return fmt.Sprintf("the type of column %q changed from %s to %s", f.Name, before[i].Type, f.Type)
		}
	}
	return ""
}

// Replanned reports whether a rewrite has given a port another job than in an earlier recipe, although its name is the same.
func (r Recipe) Replanned(earlier Recipe) bool {
	return !slices.Equal(r.only(KindRewrite), earlier.only(KindRewrite))
}

// IsPart reports whether a move has given the port other rows than the workflow states.
func (r Recipe) IsPart() bool { return slices.Contains(r, movedPart) }

// Rebuilt reports whether a rewrite has replaced the settings in just one of two recipes, or in different ways. Their settings
// cannot be compared then.
func (r Recipe) Rebuilt(earlier Recipe) bool {
	now, _ := r.find(Ingredient{Kind: KindRewrite, Name: rebuilt})
	before, _ := earlier.find(Ingredient{Kind: KindRewrite, Name: rebuilt})
	return now != before
}

func computedDifferently(operator string) []string {
	return []string{"this version of the program computes " + operator + " differently"}
}

// InputChange returns the index of the first input whose key differs from an earlier recipe's, or -1. If the step read
// another port there before, or had other inputs, rewired says so.
func (r Recipe) InputChange(earlier Recipe) (input int, rewired string) {
	before, now := earlier.only(KindInput), r.only(KindInput)
	if len(before) != len(now) {
		return 0, fmt.Sprintf("it has %d inputs in place of %d", len(now), len(before))
	}
	for i := range now {
		if now[i].Value == before[i].Value {
			continue
		}
		if now[i].Note != before[i].Note {
			rewired = fmt.Sprintf("it reads %s in place of %s", now[i].Note, before[i].Note)
		}
		return i, rewired
	}
	return -1, ""
}

func fileChanges(before, now Recipe) []string {
	if slices.EqualFunc(before, now, func(a, b Ingredient) bool { return a.Value == b.Value }) {
		return nil
	}
	accountedFor := map[string]bool{}
	for _, f := range now {
		accountedFor[f.Note] = true
	}
	hashes := map[string]string{}
	gone := map[string][]string{} // the names that no file has now, by hash
	for _, f := range before {
		hashes[f.Note] = f.Value
		if !accountedFor[f.Note] {
			gone[f.Value] = append(gone[f.Value], f.Note)
		}
	}
	var changes []string
	for _, f := range now {
		switch hash, known := hashes[f.Note]; {
		case !known && len(gone[f.Value]) > 0:
			oldName := gone[f.Value][0]
			gone[f.Value] = gone[f.Value][1:]
			accountedFor[oldName] = true
			changes = append(changes, "file "+oldName+" was renamed to "+f.Note)
		case !known:
			changes = append(changes, "file "+f.Note+" was added")
		case hash != f.Value:
			changes = append(changes, "the content of "+f.Note+" changed")
		}
	}
	for _, f := range before {
		if !accountedFor[f.Note] {
			changes = append(changes, "file "+f.Note+" was removed")
		}
	}
	if changes == nil {
		return []string{"the order or number of its files changed"}
	}
	return changes
}

func (r Recipe) only(kind IngredientKind) Recipe {
	return slices.DeleteFunc(slices.Clone(r), func(i Ingredient) bool { return i.Kind != kind })
}

func (r Recipe) find(like Ingredient) (Ingredient, bool) {
	if like.Kind != KindFile && like.Kind != KindInput {
		for _, i := range r {
			if i.Kind == like.Kind && i.Name == like.Name {
				return i, true
			}
		}
	}
	return Ingredient{}, false
}

// hasParent reports whether the ingredient is an entry of a mapping that the recipe has. The mapping's own change
// then tells that the entry is new.
func (r Recipe) hasParent(entry Ingredient) bool {
	name, _, isEntry := strings.Cut(entry.Name, ".")
	_, found := r.find(Ingredient{Kind: KindSetting, Name: name})
	return isEntry && found
}

// shown is how many characters of a value a reason quotes.
const shown = 80

func brief(value string) string {
	if runes := []rune(value); len(runes) > shown {
		return string(runes[:shown]) + "…"
	}
	return value
}

// contrast shortens two values so that the place where they differ still shows.
func contrast(a, b string) (string, string) {
	x := []rune(a)
	y := []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if cut := same - shown/2; cut > 0 && max(len(x), len(y)) > shown {
		a, b = "…"+string(x[cut:]), "…"+string(y[cut:])
	}
	return brief(a), brief(b)
}
