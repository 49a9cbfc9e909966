package columnmatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Numbered returns a schema with _1, _2 and so on added to each name that an earlier column has in any case, as DuckDB does.
func Numbered(schema vec.Schema) vec.Schema {
	schema = slices.Clone(schema)
	// next has, for each name that is taken, the first number that may be free.
	next := map[string]int{}
	for i, f := range schema {
		folded := foldASCII(f.Name)
		suffix := ""
		for next[folded+suffix] > 0 {
			suffix = "_" + strconv.Itoa(next[folded])
			next[folded]++
		}
		next[folded+suffix] = 1
		schema[i].Name += suffix
	}
	return schema
}

func foldASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}
