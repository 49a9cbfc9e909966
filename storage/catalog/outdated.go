package catalog

import "database/sql"

// This file holds how a thorough trim drops the results of earlier data, whatever the size limit. A workflow whose files
// change every day would otherwise keep each day's results, which no run will match again.

// NoteSeries puts a saved result into a series, whose results differ only in what their source files held.
func NoteSeries(key, series string) Change {
	return statement("UPDATE operator_port_cache SET series = $4 WHERE "+atKey, key, series)
}

// evictOutdated evicts and returns the results of each series but the one that was used last. Those that are spared or
// pinned stay.
func (t *transaction) evictOutdated() (outdated []Held) {
	scan := func(rows *sql.Rows, h *Held) error {
		return rows.Scan(&h.Workflow, &h.Key, &h.Port, &h.Location, &h.Space, &h.spared, &h.pinned)
	}
	const withLastUse = `SELECT warehouse_id, workflow, port_key, port_name, location, space, used_at,
		max(used_at) OVER (PARTITION BY workflow, series) AS last_use FROM operator_port_cache WHERE warehouse_id = $1 AND series IS NOT NULL`
	for _, h := range queryIn(t, scan, "SELECT workflow, port_key, port_name, location, space, "+sparedAndPinned+
		" FROM ("+withLastUse+") r WHERE used_at < last_use ORDER BY workflow, port_name, used_at", t.warehouse) {
		if !h.spared && !h.pinned {
			outdated = append(outdated, h)
		}
	}
	t.makeLoose(outdated)
	t.expireLineage(outdated)
	return outdated
}

// expireLineage lets PruneHistory drop what is known of the keys at and above some evicted results, as if the runs that
// computed them were no longer on record. It does nothing for a workflow with a live run, which may yet save a result
// below those keys.
func (t *transaction) expireLineage(evicted []Held) {
	t.execFor(evicted, Held.key, `WITH RECURSIVE above (key) AS (`+t.dialect.listedKeys()+`
		UNION SELECT input_key FROM above CROSS JOIN port_lineage WHERE port_key = above.key AND `+inLedger+`)
		UPDATE port_lineage SET noted_at = 0 WHERE `+inLedger+` AND port_key IN (SELECT key FROM above)
		AND NOT EXISTS (SELECT 1 FROM leases WHERE `+inLedger+`)`)
}
