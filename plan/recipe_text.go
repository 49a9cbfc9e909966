package plan

import (
	"encoding/json"
	"strings"
)

// This file holds the form in which a port's last recipe is kept, to explain later changes. A reader's has an ingredient for
// each file, so it is short and quick to read: a line of tab-separated fields for each ingredient. The kind and the name are
// left out where they repeat.

var (
	escaper   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\x00", `\0`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\0`, "\x00")
)

// Text returns what ParseRecipe reads. It is valid UTF-8, as a database's text must be.
func (r Recipe) Text() string {
	var text strings.Builder
	text.Grow(r.size())
	var before Ingredient
	for _, i := range r {
		fields := []string{i.Value, i.Note, string(i.Kind), i.Name}
		if i.Kind == before.Kind && i.Name == before.Name {
			fields = fields[:2]
		}
		for _, field := range fields {
			text.WriteByte('\t')
			text.WriteString(escaper.Replace(field))
		}
		text.WriteByte('\n')
		before = i
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD")
}

// ParseRecipe reads what Text returned, or the JSON that earlier versions kept.
func ParseRecipe(text string) (r Recipe, ok bool) {
	if !strings.HasPrefix(text, "\t") {
		err := json.Unmarshal([]byte(text), &r)
		return r, err == nil
	}
	r = make(Recipe, 0, strings.Count(text, "\n"))
	var i Ingredient
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		rest := strings.TrimPrefix(line, "\t")
		for _, field := range []*string{&i.Value, &i.Note, (*string)(&i.Kind), &i.Name} {
			var more bool
			if *field, rest, more = strings.Cut(rest, "\t"); strings.Contains(*field, `\`) {
				*field = unescaper.Replace(*field)
			}
			if !more {
				break
			}
		}
		r = append(r, i)
	}
	return r, true
}
