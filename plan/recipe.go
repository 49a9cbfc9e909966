package plan

import (
	"crypto/sha256"
	"fmt"
	"strconv"
)

// Recipe is all that a port's rows depend on.
type Recipe []Ingredient

// Ingredient is one field of a recipe.
type Ingredient struct {
	Kind  IngredientKind `json:"kind"`
	Name  string         `json:"name"`
	Value string         `json:"value"`
	// Note is for explanations and is not in the key: a file's name, an input's name, a source's columns, or where a parameter is used.
	Note string `json:"note,omitempty"`
}

// IngredientKind keeps the names of different kinds of ingredient apart.
type IngredientKind string

// The kinds. Their texts are part of the key format.
const (
	KindVersion IngredientKind = "version"
	KindSetting IngredientKind = "setting"
	KindParam   IngredientKind = "param"
	KindFile    IngredientKind = "file"
	KindInput   IngredientKind = "input"
	KindTwin    IngredientKind = "twin"
	KindPort    IngredientKind = "port"
	// KindFolders is what ops.Binder.DependOnFolders adds.
	KindFolders IngredientKind = "folders"
	// KindRewrite marks a port that a rewrite has added or changed.
	KindRewrite IngredientKind = "rewrite"
	// KindRevision is what ops.Binder.Revise adds.
	KindRevision IngredientKind = "revision"
)

// Canonical returns the text that the key is the hash of. Each part has its length in front, so no two recipes share one.
func (r Recipe) Canonical() string { return string(r.canonical()) }

func (r Recipe) canonical() []byte {
	text := make([]byte, 0, r.size())
	for _, i := range r {
		text = append(text, i.Kind...)
		for _, part := range [...]string{i.Name, i.Value} {
			text = strconv.AppendInt(append(text, ' '), int64(len(part)), 10)
			text = append(append(text, ':'), part...)
		}
		text = append(text, '\n')
	}
	return text
}

// size is about the length of the recipe as text.
func (r Recipe) size() (size int) {
	for _, i := range r {
		size += len(i.Kind) + len(i.Name) + len(i.Value) + len(i.Note)
	}
	return size + 8*len(r)
}

// Key returns the SHA-256 of the canonical text, in hexadecimal.
func (r Recipe) Key() string { return fmt.Sprintf("%x", sha256.Sum256(r.canonical())) }
