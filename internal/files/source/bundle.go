package source

import (
	"bytes"
	"context"
	"encoding/gob"
)

// Recalling a fact takes far longer than looking at a file. So the facts about a table's files are also remembered together, in
// one compact value. That bundle is only a copy of the single facts, and is written again once it lacks many. So a run
// that meets one new file usually writes that file's facts alone.

// A bundle may lack up to fewFacts, and one in lackingShare besides.
const fewFacts, lackingShare = 8, 256

// bundle holds facts about the files of one table.
type bundle[T any] struct {
	Keys  []string
	Facts []T
}

func (b *bundle[T]) add(key string, fact T) {
	b.Keys = append(b.Keys, key)
	b.Facts = append(b.Facts, fact)
}

// recallBundle returns the facts of a table with so many files, by their keys. It has none if nothing is remembered.
func recallBundle[T any](ctx context.Context, memory Memory, name string, files int) map[string]*T {
	if files <= fewFacts {
		return nil
	}
	var b bundle[T]
	encoded, ok := memory.Recall(ctx, "bundle "+name)
	if !ok || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&b) != nil || len(b.Keys) != len(b.Facts) {
		return nil
	}
	facts := make(map[string]*T, len(b.Keys))
	for i, key := range b.Keys {
		facts[key] = &b.Facts[i]
	}
	return facts
}

// outgrown reports whether a bundle is worth writing again, given how many of a table's facts it lacked.
func outgrown(lacked, files int) bool { return lacked > fewFacts+files/lackingShare }

func (b *bundle[T]) remember(ctx context.Context, memory Memory, name string) {
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(b) == nil {
		memory.Remember(ctx, "bundle "+name, encoded.Bytes())
	}
}
