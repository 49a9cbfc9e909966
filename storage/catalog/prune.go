package catalog

import (
	"context"
	"database/sql"
	"errors"
)

const (
	// KeptRuns is how many of a project's runs stay on record.
	KeptRuns = 200
	// keptPorts is how many names of a workflow's ports keep their last recipe, and how many of its evictions stay on record.
	keptPorts = 10_000
)

// PruneRuns drops the records of old runs, but none that holds a lease.
func PruneRuns() Change {
	return func(t *transaction, l Ledger) {
		t.exec("DELETE FROM runs WHERE "+l.inProject()+` AND id NOT IN (SELECT id FROM leases)
			AND id NOT IN (SELECT run_id FROM latest_outputs WHERE `+inLedger+`)
			AND started_at < (SELECT started_at FROM runs WHERE `+l.inProject()+" ORDER BY started_at DESC LIMIT 1 OFFSET $3)", l.args(int64(KeptRuns-1))...)
	}
}

// PruneHistory drops the lineage and timings of keys that are no longer needed, and bounds the records of ports and
// evictions. A key is needed if a run on record or a starting one has computed it, or if a saved result was made from
// it. The cost grows with the workflow's saved results.
func PruneHistory() Change {
	// CROSS JOIN fixes the order of the join. Without it SQLite would scan the lineage for each key, and not use its
	// index.
	const wanted = `WITH RECURSIVE wanted (key) AS (
		SELECT port_key FROM operator_port_cache WHERE ` + inLedger + `
		UNION SELECT alias_key FROM result_aliases WHERE ` + inLedger + `
		UNION SELECT port_key FROM port_lineage WHERE ` + inLedger + ` AND (noted_at >= (SELECT min(started_at) FROM runs WHERE ` + inLedger + `)
			OR EXISTS (SELECT 1 FROM leases WHERE ` + inLedger + ` AND id NOT IN (SELECT id FROM runs)))
		UNION SELECT input_key FROM wanted CROSS JOIN port_lineage WHERE port_key = wanted.key AND ` + inLedger + `) `
	const unwanted = " WHERE " + inLedger + " AND port_key IN (SELECT port_key FROM "
	const others = " WHERE " + inLedger + " EXCEPT SELECT key FROM wanted)"
	return together(
		pruneCutOff,
		statement(wanted+"DELETE FROM port_timing"+unwanted+"port_timing"+others),
		statement(wanted+"DELETE FROM port_lineage"+unwanted+"port_lineage"+others),
		statement("DELETE FROM port_history WHERE "+inLedger+" AND noted_at < (SELECT noted_at FROM port_history WHERE "+inLedger+
			" ORDER BY noted_at DESC LIMIT 1 OFFSET $3)", int64(keptPorts-1)),
		statement("DELETE FROM evictions WHERE "+inLedger+" AND evicted_at < (SELECT evicted_at FROM evictions WHERE "+inLedger+
			" ORDER BY evicted_at DESC LIMIT 1 OFFSET $3)", int64(keptPorts-1)),
		statement("DELETE FROM result_slices AS s WHERE "+inLedger+" AND NOT "+isStillSaved),
		statement("DELETE FROM result_projects WHERE "+inLedger+" AND port_key NOT IN (SELECT port_key FROM operator_port_cache WHERE "+inLedger+")"),
	)
}

// prune bounds the history of all of the warehouse's workflows, and frees the room that it took.
func (c *Catalog) prune(ctx context.Context) error {
	scan := func(rows *sql.Rows, l *Ledger) error {
		l.catalog = c
		return rows.Scan(&l.workflow, &l.project)
	}
	ledgers, err := query(ctx, c, scan, "SELECT DISTINCT workflow, project FROM runs WHERE warehouse_id = $1", []any{c.warehouse})
	for _, l := range ledgers {
		err = errors.Join(err, l.Apply(ctx, PruneRuns(), PruneHistory()))
	}
	err = errors.Join(err, c.pruneFacts(ctx, keptFacts))
	c.shrink(ctx)
	return err
}

// shrink gives a SQLite file's free pages back to the disk, if they are a good part of it. That takes room and a turn at
// writing. If it fails for want of either, the pages are simply used again.
func (c *Catalog) shrink(ctx context.Context) {
	const worthwhile = "SELECT 1 FROM pragma_freelist_count, pragma_page_count WHERE 8 * freelist_count > page_count"
	if c.address == "" {
		return
	}
	if rows, _ := query(ctx, c, scanValue[int64], worthwhile, nil); len(rows) > 0 {
		_ = c.exec(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
}
