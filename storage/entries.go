package storage

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
)

// Entry is a row of operator_port_cache: a saved result that a later run may reuse.
type Entry struct {
	Key, Port, Canonical, Location string
	Rows, Bytes                    int64
	// Compute is how long the port and all of its ancestors took.
	Compute       time.Duration
	Run           string
	Written, Used time.Time
	// Draws are the executions of users' code that the rows come from.
	Draws []*pb.Draw
}

const selectEntries = `SELECT port_key, port_name, canonical, location, row_count, byte_count, compute_nanos, run_id,
	written_at, used_at, draws FROM operator_port_cache WHERE ` + inLedger

func scanEntry(rows *sql.Rows, e *Entry) error {
	var written, used int64
	var draws []byte
	err := rows.Scan(&e.Key, &e.Port, &e.Canonical, &e.Location, &e.Rows, &e.Bytes, &e.Compute, &e.Run, &written, &used, &draws)
	e.Written, e.Used = time.Unix(0, written), time.Unix(0, used)
	// A result whose draws cannot be read has none, and so matches no port that needs any.
	if list := (&pb.DrawList{}); proto.Unmarshal(draws, list) == nil {
		e.Draws = list.Draws
	}
	return err
}

// listedKeys is a query for each of the keys that are passed as the one argument $3.
func (l Ledger) listedKeys() string { return l.catalog.dialect.listedKeys() }

// Entries returns all of the workflow's saved results, by port and then newest first.
func (l Ledger) Entries(ctx context.Context) ([]Entry, error) {
	return query(ctx, l.catalog, scanEntry, selectEntries+" ORDER BY port_name, used_at DESC, port_key", l.args())
}

// Lookup returns the saved results that have the given keys.
func (l Ledger) Lookup(ctx context.Context, keys []string) ([]Entry, error) {
	return query(ctx, l.catalog, scanEntry, selectEntries+" AND port_key IN ("+l.listedKeys()+")", l.args(keys))
}

// AtOrBelow returns the saved results that have the given keys or were made from them, by any version of the workflow.
func (l Ledger) AtOrBelow(ctx context.Context, keys []string) ([]Entry, error) {
	return query(ctx, l.catalog, scanEntry, `WITH RECURSIVE below (key) AS (`+l.listedKeys()+`
		UNION SELECT port_key FROM port_lineage JOIN below ON input_key = below.key WHERE `+inLedger+`)
		`+selectEntries+" AND port_key IN (SELECT key FROM below) ORDER BY port_key", l.args(keys))
}

// Save enters a result whose manifest has been written. It replaces any other with the same key.
func Save(e Entry) Change {
	draws, _ := proto.MarshalOptions{}.MarshalAppend([]byte{}, &pb.DrawList{Draws: e.Draws}) // its strings are our own, and so valid
	return Change{`INSERT INTO operator_port_cache VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12)
		ON CONFLICT (warehouse_id, workflow, port_key) DO UPDATE SET
		port_name = $4, canonical = $5, location = $6, row_count = $7, byte_count = $8, compute_nanos = $9, run_id = $10,
		written_at = $11, used_at = $11, draws = $12`,
		[]any{e.Key, e.Port, e.Canonical, e.Location, e.Rows, e.Bytes, int64(e.Compute), e.Run, e.Written.UnixNano(), draws}}
}

// Touch records that a result was matched, and its port's name at that time.
func Touch(key, port string, at time.Time) Change {
	return Change{"UPDATE operator_port_cache SET port_name = $4, used_at = $5 WHERE " + inLedger + " AND port_key = $3",
		[]any{key, port, at.UnixNano()}}
}

// Forget removes a key's row, unless a newer copy has taken the place of the one at location.
func Forget(key, location string) Change {
	return Change{"DELETE FROM operator_port_cache WHERE " + inLedger + " AND port_key = $3 AND location = $4", []any{key, location}}
}
