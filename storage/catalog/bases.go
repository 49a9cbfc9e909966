package catalog

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// keptBases is how many of a port's results keep their basis, and so can be found by early cut-off.
const keptBases = 16

// Basis says what a saved result was computed from: by which steps, and from which rows of the ports above those.
type Basis struct {
	// Key, Location and Port are the result's.
	Key, Location, Port string `json:"-"`
	// Shape stands for the steps.
	Shape  string       `json:"shape"`
	Inputs []BasisInput `json:"inputs"`
	// Took is the time of the steps as a mean over their workers, and Work the sum over those.
	Took time.Duration `json:"took"`
	Work time.Duration `json:"work"`
}

// BasisInput is a port that the steps of a Basis read.
type BasisInput struct {
	// Place tells where the port lies among the ports above the result.
	Place string `json:"place"`
	// Key is the port's, if that alone determines its rows.
	Key string `json:"key,omitempty"`
	// Location is where its rows were saved, or "".
	Location string `json:"location,omitempty"`
	Rows     int64  `json:"rows,omitempty"`
	// Digest is that of the columns which the steps read, or "" if it has not been computed.
	Digest string `json:"digest,omitempty"`
}

// Bases returns the bases of the saved results that were last used for the named ports, the newest first.
func (l Ledger) Bases(ctx context.Context, ports []string) ([]Basis, error) {
	scan := func(rows *sql.Rows, b *Basis) error {
		var text []byte
		err := rows.Scan(&b.Key, &b.Location, &b.Port, &text)
		if json.Unmarshal(text, b) != nil {
			b.Shape = "" // so it matches nothing
		}
		return err
	}
	// CROSS JOIN has SQLite go through the bases, which are few, and not through all results.
	return query(ctx, l.catalog, scan, `SELECT b.port_key, b.location, c.port_name, b.basis FROM result_bases b CROSS JOIN operator_port_cache c
		WHERE b.warehouse_id = $1 AND b.workflow = $2 AND c.warehouse_id = $1 AND c.workflow = $2 AND c.port_key = b.port_key
		AND c.location = b.location AND c.port_name IN (`+l.listedKeys()+`) ORDER BY b.noted_at DESC`, l.args(ports))
}

// NoteBasis records the basis of a saved result, in place of any that it had.
func NoteBasis(b Basis) Change {
	const ofPort = inLedger + " AND port_name = $3"
	text, _ := json.Marshal(b) // cannot fail: it has only text and numbers
	return together(
		statement(`INSERT INTO result_bases SELECT warehouse_id, workflow, port_key, location, $5, $6, $7 FROM operator_port_cache
			WHERE `+atKey+` AND location = $4 ON CONFLICT (warehouse_id, workflow, port_key)
			DO UPDATE SET location = $4, port_name = $5, basis = $6, noted_at = $7`, b.Key, b.Location, b.Port, text, time.Now().UnixNano()),
		statement("DELETE FROM result_bases WHERE "+ofPort+" AND noted_at < (SELECT noted_at FROM result_bases WHERE "+ofPort+
			" ORDER BY noted_at DESC LIMIT 1 OFFSET $4)", b.Port, int64(keptBases-1)),
	)
}
