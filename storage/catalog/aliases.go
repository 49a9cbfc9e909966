package catalog

import (
	"cmp"
	"slices"

	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how one saved result serves several keys. Early cut-off adds such aliases.

// Serves returns the port's key that the entry was looked up for.
func (e Entry) Serves() string { return warehouse.PlainKey(e.foundBy()) }

// IsVariant reports whether a result from another environment has taken the entry's place under that key.
func (e Entry) IsVariant() bool { return e.Serves() != e.foundBy() }

func (e Entry) foundBy() string { return cmp.Or(e.Alias, e.Key) }

// selectAliased begins a query like selectEntries, for the results that serve the keys in a list which must follow.
const selectAliased = `SELECT port_key, port_name, a.canonical, a.location, row_count, byte_count, compute_nanos, run_id,
	written_at, used_at, a.draws, space, users_code, about, alias_key FROM result_aliases a CROSS JOIN operator_port_cache c
	WHERE a.warehouse_id = $1 AND a.workflow = $2 AND c.warehouse_id = $1 AND c.workflow = $2 AND port_key = saved_key
	AND c.location = a.location AND alias_key IN `

// selectServing returns a query for the results that have or serve the keys which another query gives.
func selectServing(keys string) string {
	return selectEntries + inLedger + " AND port_key IN (" + keys + ") UNION ALL " + selectAliased + "(" + keys + ")"
}

// aliasesLast sorts entries so that, where a key has both a result and an alias, the alias comes last. It is the newer one.
func aliasesLast(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Alias, b.Alias) })
	return entries
}

// SaveAlias has a saved result serve the key e.Alias too, with the entry's canonical text and executions.
func SaveAlias(e Entry) Change {
	return together(
		dropAlias(e.Alias),
		statement("INSERT INTO result_aliases VALUES ($1, $2, $3, $4, $5, $6, $7)", e.Alias, e.Canonical, encodeExecutions(e), e.Key, e.Location),
		statement("DELETE FROM evictions WHERE "+atKey, e.Alias),
	)
}

func dropAlias(key string) Change {
	return statement("DELETE FROM result_aliases WHERE "+inLedger+" AND alias_key = $3", key)
}

// pruneCutOff drops the bases and aliases of results that have gone.
var pruneCutOff = together(
	statement("DELETE FROM result_bases WHERE "+inLedger+" AND location NOT IN (SELECT location FROM operator_port_cache WHERE "+inLedger+")"),
	statement("DELETE FROM result_aliases WHERE "+inLedger+" AND location NOT IN (SELECT location FROM operator_port_cache WHERE "+inLedger+")"),
)
