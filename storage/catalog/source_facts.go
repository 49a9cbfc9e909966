package catalog

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// keptFacts is how many facts about sources outlast a pruning.
const keptFacts = 200_000

// factsAtOnce is how many facts one statement reads or writes. Binding more takes longer for each.
const factsAtOnce = 64

// factName hashes a fact's key, so that it fits an index however long the key is.
func factName(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

// Recall returns a remembered fact about a source file, such as its fingerprint or what a reader inferred from it.
func (c *Catalog) Recall(ctx context.Context, key string) (value []byte, ok bool) {
	value, ok = c.RecallAll(ctx, []string{key})[key]
	return value, ok
}

// RecallAll returns the remembered ones among some facts.
func (c *Catalog) RecallAll(ctx context.Context, keys []string) map[string][]byte {
	type fact struct{ name, value []byte }
	scan := func(rows *sql.Rows, f *fact) error { return rows.Scan(&f.name, &f.value) }
	values := map[string][]byte{}
	for some := range slices.Chunk(keys, factsAtOnce) {
		keyOf := map[string]string{}
		var names []any
		var marks []string
		for _, key := range some {
			name := factName(key)
			keyOf[string(name)] = key
			names = append(names, name)
			marks = append(marks, fmt.Sprintf("$%d", len(names)))
		}
		facts, _ := query(ctx, c, scan, "SELECT name, value FROM source_facts WHERE name IN ("+strings.Join(marks, ", ")+")", names)
		for _, f := range facts {
			values[keyOf[string(f.name)]] = f.value
		}
	}
	return values
}

// Remember keeps a fact about a source. If that fails, the fact is only worked out again next time.
func (c *Catalog) Remember(ctx context.Context, key string, value []byte) {
	c.RememberAll(ctx, map[string][]byte{key: value})
}

// RememberAll is Remember for several facts.
func (c *Catalog) RememberAll(ctx context.Context, values map[string][]byte) {
	prune := false
	// In one order, two runs that remember the same facts cannot each wait for a row that the other has.
	for some := range slices.Chunk(slices.Sorted(maps.Keys(values)), factsAtOnce) {
		args := []any{time.Now().UnixNano()}
		var rows []string
		for _, key := range some {
			name := factName(key)
			prune = prune || name[0] == 0 && name[1] < 64 // one fact in 1,024
			args = append(args, name, values[key])
			rows = append(rows, fmt.Sprintf("($%d, $%d, $1)", len(args)-1, len(args)))
		}
		_ = c.exec(ctx, "INSERT INTO source_facts VALUES "+strings.Join(rows, ", ")+
			" ON CONFLICT (name) DO UPDATE SET value = excluded.value, noted_at = $1", args...)
	}
	if prune {
		_ = c.pruneFacts(ctx, keptFacts)
	}
}

func (c *Catalog) pruneFacts(ctx context.Context, kept int64) error {
	return c.exec(ctx, "DELETE FROM source_facts WHERE noted_at <= (SELECT noted_at FROM source_facts ORDER BY noted_at DESC LIMIT 1 OFFSET $1)", kept)
}
