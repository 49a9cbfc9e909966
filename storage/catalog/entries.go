package catalog

import (
	"context"
	"database/sql"
	"maps"
	"path"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// Entry is a row of operator_port_cache: a saved result that a later run may reuse.
type Entry struct {
	Key, Port, Canonical, Location string
	// About says in a line what the port's operator does.
	About string
	// Bytes counts the Arrow files, and Space the manifest too.
	Rows, Bytes, Space int64
	// Compute is how long the port and all of its ancestors took.
	Compute       time.Duration
	Run           string
	Written, Used time.Time
	// Executions are those of users' code that the rows come from.
	Executions []*pb.Execution
	// UsersCode says that the port's own step is such code.
	UsersCode bool
	// Alias is set if the result was found by a key that early cut-off has given it. Canonical and Executions are then that key's.
	Alias string
}

const selectEntries = `SELECT port_key, port_name, canonical, location, row_count, byte_count, compute_nanos, run_id,
	written_at, used_at, draws, space, users_code, about, '' FROM operator_port_cache WHERE `

func scanEntry(rows *sql.Rows, e *Entry) error {
	var written, used int64
	var executions []byte
	err := rows.Scan(&e.Key, &e.Port, &e.Canonical, &e.Location, &e.Rows, &e.Bytes, &e.Compute, &e.Run, &written, &used, &executions,
		&e.Space, &e.UsersCode, &e.About, &e.Alias)
	e.Written, e.Used = time.Unix(0, written), time.Unix(0, used)
	// A result whose executions cannot be read has none, and so matches no port that needs any.
	if list := (&pb.ExecutionList{}); proto.Unmarshal(executions, list) == nil {
		e.Executions = list.Executions
	}
	return err
}

// listedKeys is a query for each of the keys that are passed as the one argument $3.
func (l Ledger) listedKeys() string { return l.catalog.dialect.listedKeys() }

// Entries returns all of the workflow's saved results, by port and then newest first.
func (l Ledger) Entries(ctx context.Context) ([]Entry, error) {
	return query(ctx, l.catalog, scanEntry, selectEntries+inLedger+" ORDER BY port_name, used_at DESC, port_key", l.args())
}

// Lookup returns the saved results that have or serve the given keys. Of two for one key, the later one counts.
func (l Ledger) Lookup(ctx context.Context, keys []string) ([]Entry, error) {
	entries, err := query(ctx, l.catalog, scanEntry, selectServing(l.listedKeys()), l.args(keys))
	return aliasesLast(entries), err
}

// AtOrBelow returns the saved results that have the given keys or were made from them, by any version of the workflow.
func (l Ledger) AtOrBelow(ctx context.Context, keys []string) ([]Entry, error) {
	return query(ctx, l.catalog, scanEntry, l.selectAtOrBelow(), l.args(keys))
}

func (l Ledger) selectAtOrBelow() string {
	return `WITH RECURSIVE below (key) AS (` + l.listedKeys() + `
		UNION SELECT port_key FROM below CROSS JOIN port_lineage WHERE input_key = below.key AND ` + inLedger + `)
		` + selectServing("SELECT key FROM below") + " ORDER BY 1"
}

func encodeExecutions(e Entry) []byte {
	encoded, _ := proto.MarshalOptions{}.MarshalAppend([]byte{}, &pb.ExecutionList{Executions: e.Executions}) // cannot fail: this program made its strings, which are valid UTF-8
	return encoded
}

// Save enters a result whose manifest has been written. An earlier result with the same key becomes loose (see Keeper).
func Save(e Entry) Change {
	return together(
		replace(e.Key),
		dropAlias(e.Key),
		statement("DELETE FROM loose_results WHERE "+atLocation, e.Location),
		statement("INSERT INTO operator_port_cache VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12, $13, $14, $15, NULL)",
			e.Key, e.Port, e.Canonical, e.Location, e.Rows, e.Bytes, int64(e.Compute), e.Run, e.Written.UnixNano(), encodeExecutions(e),
			e.Space, int64(vec.Bit(e.UsersCode)), e.About),
		statement("DELETE FROM evictions WHERE "+atKey, e.Key),
		statement("DELETE FROM result_projects WHERE "+atKey, e.Key),
		noteUse(e.Key),
	)
}

// Touch records that a result was matched, and its port's name at that time.
func Touch(key, port string, at time.Time) Change {
	return together(statement("UPDATE operator_port_cache SET port_name = $4, used_at = $5 WHERE "+atKey, key, port, at.UnixNano()), noteUse(key))
}

// Forget removes the rows of some entries, unless a newer copy has taken one's place. Their files are swept once nothing
// pins them.
func Forget(entries ...Entry) Change {
	return func(t *transaction, l Ledger) { t.makeLoose(t.stopSparing(l, entries)) }
}

// stopSparing ends the sparing of some entries, and returns those of them that are still saved at the same location.
func (t *transaction) stopSparing(l Ledger, entries []Entry) []Held {
	at := map[string]string{}
	for _, e := range entries {
		at[e.Key] = e.Location
	}
	t.exec("DELETE FROM latest_outputs WHERE "+t.inList("location"), l.args(slices.Collect(maps.Values(at)))...)
	return slices.DeleteFunc(t.saved(l, slices.Collect(maps.Keys(at))), func(h Held) bool { return h.Location != at[h.Key] })
}

// replace makes a key's saved result loose, if it has one.
func replace(key string) Change {
	return func(t *transaction, l Ledger) { t.makeLoose(t.saved(l, []string{key})) }
}

// saved returns the saved results that have the given keys.
func (t *transaction) saved(l Ledger, keys []string) []Held {
	return queryIn(t, func(rows *sql.Rows, h *Held) error {
		h.Workflow = l.workflow
		return rows.Scan(&h.Key, &h.Location, &h.UsersCode)
	}, "SELECT port_key, location, users_code FROM operator_port_cache WHERE "+t.inList("port_key"), l.args(keys)...)
}

const insertLoose = "INSERT INTO loose_results (warehouse_id, workflow, location, space, doomed) "

// makeLoose moves results from the saved ones to the loose ones, where a sweep finds their files. A row whose location
// is outside its key's home is damaged, and the files there are another result's, so that row is only deleted.
func (t *transaction) makeLoose(results []Held) {
	listed := t.inList("port_key")
	own := slices.DeleteFunc(slices.Clone(results), func(h Held) bool { return path.Dir(h.Location) != warehouse.Home(h.Workflow, h.Key) })
	t.execFor(own, Held.key, insertLoose+"SELECT warehouse_id, workflow, location, space, 0 FROM operator_port_cache WHERE "+listed+" ON CONFLICT DO NOTHING")
	t.execFor(results, Held.key, "DELETE FROM operator_port_cache WHERE "+listed)
}
