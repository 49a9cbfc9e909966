package catalog

import (
	"slices"
	"strconv"
	"time"

	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how results from several environments stand side by side. The newest has the port's key. Each other has
// a variant of that, KEY+N, and stays where it is.

// mostVariants is how many results a key keeps beside its newest.
const mostVariants = 7

// WithVariants returns a key and then all of its variants.
func WithVariants(key string) []string {
	keys := []string{key}
	for n := range mostVariants {
		keys = append(keys, key+warehouse.VariantMark+strconv.Itoa(n+1))
	}
	return keys
}

// MakeWay precedes Save. Of the results and aliases that a key has, it keeps as variants those for which keep holds, and
// drops the others. If there are too many, the one that was used longest ago goes.
func MakeWay(key string, keep func(Entry) bool) Change {
	return together(makeWay(key, false, keep), makeWay(key, true, keep))
}

// MakeWayForAlias is MakeWay for SaveAlias, and leaves the key's own results alone.
func MakeWayForAlias(key string, keep func(Entry) bool) Change { return makeWay(key, true, keep) }

func makeWay(key string, aliases bool, keep func(Entry) bool) Change {
	return func(t *transaction, l Ledger) {
		free := WithVariants(key)
		found := queryIn(t, scanEntry, selectServing(l.listedKeys()), l.args(free)...)
		found = slices.DeleteFunc(found, func(e Entry) bool { return (e.Alias != "") != aliases })
		slices.SortFunc(found, func(a, b Entry) int { return b.Used.Compare(a.Used) })
		drop, move := replace, moveResult
		if aliases {
			drop, move = dropAlias, moveAlias
		}
		kept := 0
		for _, e := range found {
			if kept == mostVariants || !keep(e) {
				drop(e.foundBy())(t, l)
				continue
			}
			kept++
			free = slices.DeleteFunc(free, func(k string) bool { return k == e.foundBy() })
		}
		if len(free) > 0 && free[0] != key {
			// The lineage lets --force find the variant.
			together(move(key, free[0]), NoteLineage(key, free[0], time.Now()))(t, l)
		}
	}
}

func moveAlias(from, to string) Change {
	return together(dropAlias(to), rekey("result_aliases", "alias_key", from, to)) // one whose result has gone may be left
}

func moveResult(from, to string) Change {
	changes := []Change{rekey("operator_port_cache", "port_key", from, to), rekey("result_aliases", "saved_key", from, to)}
	for _, table := range [...]string{"result_projects", "result_bases"} {
		changes = append(changes, statement("DELETE FROM "+table+" WHERE "+atKey, to), rekey(table, "port_key", from, to))
	}
	return together(changes...)
}

func rekey(table, column, from, to string) Change {
	return statement("UPDATE "+table+" SET "+column+" = $4 WHERE "+inLedger+" AND "+column+" = $3", from, to)
}
