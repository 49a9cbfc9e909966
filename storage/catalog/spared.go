package catalog

import "fmt"

// This file keeps the table latest_outputs, which lists the spared results: those that neither the size limit nor a full
// disk may evict. A result is spared on behalf of a run, for as long as that is its project's latest run or its latest
// completed one.

// spare returns the statement that spares, for the run $4, the location of each row of a table that meets a condition.
func (l Ledger) spare(table, condition string) string {
	return fmt.Sprintf("INSERT INTO latest_outputs SELECT warehouse_id, workflow, location, $4, %d FROM %s r WHERE %s ON CONFLICT DO NOTHING",
		l.project, table, condition)
}

// SpareCode spares the results of users' code that have or serve some keys.
func (l *Lease) SpareCode(keys []string) Change {
	serving := l.ledger.listedKeys() + " UNION SELECT saved_key FROM result_aliases WHERE " + l.ledger.catalog.inList("alias_key")
	return statement(l.ledger.spare("operator_port_cache", inLedger+" AND users_code = 1 AND port_key IN ("+serving+")"), keys, l.id)
}

// KeepSparingCode is for a run of only a part of a workflow, which has the given ports. The results of users' code in
// the rest of the workflow that were spared for earlier runs are now spared for this one too.
func (l *Lease) KeepSparingCode(ports []string) Change {
	elsewhere := "users_code = 1 AND port_name NOT IN (" + l.ledger.listedKeys() + ")"
	spared := "location IN (SELECT location FROM latest_outputs WHERE " + l.ledger.inProject() + ")"
	return statement(l.ledger.spare("operator_port_cache", inLedger+" AND "+elsewhere+" AND "+spared), ports, l.id)
}

// Show spares the locations of a run's required outputs, unpins all others, and ends the sparing for older runs. It
// must follow the run's last NoteRun.
func (l *Lease) Show(locations []string) Change {
	ledger := l.ledger
	pinned := inLedger + " AND lease_id = $4 AND location "
	return together(
		statement("DELETE FROM pins WHERE "+pinned+"NOT IN ("+ledger.listedKeys()+")", locations, l.id),
		statement(ledger.spare("pins", pinned+"IN ("+ledger.listedKeys()+")"), locations, l.id),
		statement("DELETE FROM latest_outputs WHERE "+ledger.inProject()+
			" AND run_id NOT IN ("+ledger.latestRun("")+") AND run_id NOT IN ("+ledger.latestRun(isCompleted)+")"),
	)
}

// ForgetOutputs stops sparing anything for the project's runs.
func ForgetOutputs() Change {
	return func(t *transaction, l Ledger) { t.exec("DELETE FROM latest_outputs WHERE "+l.inProject(), l.args()...) }
}
