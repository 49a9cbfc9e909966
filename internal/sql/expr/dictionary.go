package expr

import (
	"slices"
	"sync"
	"weak"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a kernel runs once for each entry of a dictionary, instead of for each row.

const (
	// entriesPerRow is how much larger than its batch a dictionary may be. A file's batches share one, so that pays over several.
	entriesPerRow = 6
	// mostDictionaries is how many a term remembers. Each worker is at one of its own.
	mostDictionaries = 64
)

// entryResults are a term's values for the entries of a dictionary. They are nil if it failed for one.
type entryResults struct {
	of     vec.Dictionary
	values *vec.Vector
}

// dictionaryCache remembers a term's entryResults until the next garbage collection.
type dictionaryCache struct {
	mutex  sync.Mutex
	latest []weak.Pointer[entryResults]
}

func (c *dictionaryCache) find(of vec.Dictionary) *entryResults {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, known := range slices.Backward(c.latest) {
		if results := known.Value(); results != nil && results.of == of {
			return results
		}
	}
	return nil
}

func (c *dictionaryCache) add(results *entryResults) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.latest = append(c.latest[vec.Bit(len(c.latest) == mostDictionaries):], weak.Make(results))
}

// runOnEntries needs all arguments but one to be constants. It returns nil if that one has no small dictionary, and also if an
// entry fails, since that may be one that no row uses.
func (k *kernel) runOnEntries(t *term, args []*vec.Vector) *vec.Vector {
	at := slices.IndexFunc(args, func(v *vec.Vector) bool { return v.Codes != nil && v.Len > 1 })
	if at < 0 || t.dictionaries == nil {
		return nil
	}
	coded := args[at]
	results := t.dictionaries.find(coded.Dictionary())
	if results == nil {
		entries := slices.Clone(args)
		if entries[at] = coded.Entries(); entries[at].Len > entriesPerRow*coded.Len {
			return nil
		}
		results = &entryResults{of: coded.Dictionary()}
		if values, err := k.run(t.typ, entries, entries[at].Len); err == nil {
			results.values = values
		}
		t.dictionaries.add(results)
	}
	if results.values == nil {
		return nil
	}
	var out *vec.Vector
	if t.typ.Layout() == vec.LayoutBytes && results.values.Codes == nil {
		out = results.values.Refer(coded.Codes)
	} else {
		out = results.values.Gather(coded.Codes)
	}
	out.Nulls = eitherNull(coded.Nulls, out.Nulls)
	return out
}
