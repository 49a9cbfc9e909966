package catalog

import (
	"context"
	"database/sql"
	"time"
)

// keptOfFamily is how many of a family's results stay listed with their slices. Several are of use if runs take turns
// with several sets of files.
const keptOfFamily = 4

// Sliced is a saved result whose batches name their slices.
type Sliced struct {
	Family, Key, Location string
	// Slices has the keys of those, one after another.
	Slices []byte
}

// Families returns the sliced results of some families, the newest first.
func (l Ledger) Families(ctx context.Context, families []string) ([]Sliced, error) {
	scan := func(rows *sql.Rows, s *Sliced) error { return rows.Scan(&s.Family, &s.Key, &s.Location, &s.Slices) }
	return query(ctx, l.catalog, scan, "SELECT family, port_key, location, slices FROM result_slices s WHERE "+l.catalog.inList("family")+
		" AND "+isStillSaved+" ORDER BY noted_at DESC", l.args(families))
}

// isStillSaved is the condition that the row s of result_slices describes a saved result.
const isStillSaved = "EXISTS (SELECT 1 FROM operator_port_cache WHERE " + inLedger + " AND port_key = s.port_key AND location = s.location)"

// NoteSlices lists the slices of a result that is being saved.
func NoteSlices(s Sliced) Change {
	const inFamily = inLedger + " AND family = $3"
	return together(
		statement("DELETE FROM result_slices AS s WHERE "+inFamily+" AND (port_key = $4 OR NOT "+isStillSaved+")", s.Family, s.Key),
		statement("DELETE FROM result_slices WHERE "+inFamily+" AND noted_at < (SELECT noted_at FROM result_slices WHERE "+inFamily+
			" ORDER BY noted_at DESC LIMIT 1 OFFSET $4)", s.Family, int64(keptOfFamily-2)),
		statement("INSERT INTO result_slices VALUES ($1, $2, $3, $4, $5, $6, $7)", s.Family, s.Key, s.Location, s.Slices, time.Now().UnixNano()),
	)
}
