package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// This file keeps the table live_runs, through which the nodes of a cluster share one queue and take over each other's runs.

// silentSeconds is how long a node may fail to renew its runs before others may take them over.
const silentSeconds = 4

// ErrQueueFull says that a run was not entered, since the queue has no room.
var ErrQueueFull = errors.New("the queue is full")

// LiveRun is a run of a cluster that has not ended.
type LiveRun struct {
	ID string
	// Node is the id of the member that controls it, or "" if that has handed it over.
	Node string
	Term int64
	// Silent says that the node has not renewed it in time.
	Silent bool
}

// Inheritance is what a run's earlier controllers leave to the next.
type Inheritance struct {
	// Request is as Enqueue or Tenure.ReplaceRequest was given it.
	Request []byte
	// Losses counts those that were lost, and did not hand the run over.
	Losses    int64
	Cancelled bool
	// Unrepeatable says why the run must not be started again, or is "".
	Unrepeatable string
}

// atLiveRun is the condition for one run, in a statement whose first arguments are the warehouse and the run's id.
const atLiveRun = "warehouse_id = $1 AND id = $2"

func (c *Catalog) isSilent() string {
	return fmt.Sprintf("renewed_at + %d <= %s", silentSeconds, c.dialect.now())
}

// Enqueue puts a run that a node controls at the end of the queue, unless that has most runs already. It also returns how
// many runs are ahead. The request is stored as it is, so the caller must have encrypted it.
func (c *Catalog) Enqueue(ctx context.Context, id, node string, request []byte, most int) (tenure *Tenure, ahead int, err error) {
	err = c.update(ctx, func(t *transaction) {
		ahead = int(t.number("SELECT count(*) FROM live_runs WHERE warehouse_id = $1", c.warehouse))
		if ahead >= most && t.err == nil {
			t.err = ErrQueueFull
		}
		last := t.number("SELECT coalesce(max(place), 0) FROM live_runs WHERE warehouse_id = $1", c.warehouse)
		t.exec("INSERT INTO live_runs VALUES ($2, $1, $3, $4, "+c.dialect.now()+", 0, 0, 0, '', $5)", c.warehouse, id, last+1, node, request)
	})
	if err != nil {
		return nil, 0, err
	}
	return &Tenure{catalog: c, run: id}, ahead, nil
}

// LiveRuns returns the queue, in the order of submission.
func (c *Catalog) LiveRuns(ctx context.Context) ([]LiveRun, error) {
	scan := func(rows *sql.Rows, r *LiveRun) error { return rows.Scan(&r.ID, &r.Node, &r.Term, &r.Silent) }
	return query(ctx, c, scan, "SELECT id, node, term, "+c.isSilent()+" FROM live_runs WHERE warehouse_id = $1 ORDER BY place", []any{c.warehouse})
}

// IsLive reports whether a run is in the queue.
func (c *Catalog) IsLive(ctx context.Context, id string) (bool, error) {
	terms, err := query(ctx, c, scanValue[int64], selectTerm, []any{c.warehouse, id})
	return len(terms) > 0, err
}

// RenewRuns shows that a node is alive, so that no other takes its runs.
func (c *Catalog) RenewRuns(ctx context.Context, node string) error {
	return c.update(ctx, func(t *transaction) {
		t.exec("UPDATE live_runs SET renewed_at = "+c.dialect.now()+" WHERE warehouse_id = $1 AND node = $2", c.warehouse, node)
	})
}

// TakeOver makes a node the controller of a run, and this process the holder of its lease. The run must have been handed
// over, or be silent, or be that node's already. The tenure is nil if it is none of those, or has changed hands since it was
// listed. So of several nodes that try, one succeeds.
func (c *Catalog) TakeOver(ctx context.Context, run LiveRun, node string) (*Tenure, Inheritance, error) {
	scan := func(rows *sql.Rows, i *Inheritance) error {
		return rows.Scan(&i.Request, &i.Losses, &i.Cancelled, &i.Unrepeatable)
	}
	var left []Inheritance
	err := c.update(ctx, func(t *transaction) {
		const nothingLost = "node IN ('', $4)"
		taken := t.exec("UPDATE live_runs SET losses = losses + CASE WHEN "+nothingLost+" THEN 0 ELSE 1 END, node = $4, term = term + 1, renewed_at = "+
			c.dialect.now()+" WHERE "+atLiveRun+" AND term = $3 AND ("+nothingLost+" OR "+c.isSilent()+")", c.warehouse, run.ID, run.Term, node)
		if taken == 0 {
			return
		}
		t.exec("UPDATE leases SET process_space = $3, process_id = $4 WHERE "+atLiveRun, c.warehouse, run.ID, processSpace(), int64(os.Getpid()))
		left = queryIn(t, scan, "SELECT request, losses, cancelled = 1, unrepeatable FROM live_runs WHERE "+atLiveRun, c.warehouse, run.ID)
	})
	if err != nil || len(left) == 0 {
		return nil, Inheritance{}, err
	}
	return &Tenure{catalog: c, run: run.ID, term: run.Term + 1}, left[0], nil
}
