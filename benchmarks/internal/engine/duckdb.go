package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// DuckDB runs the query in a file. A vacant answer is an error.
func (e *Engines) DuckDB(ctx context.Context, path string) (answer.Table, Cost, error) {
	var table answer.Table
	out, cost, err := e.run(ctx, e.duckdb, "-threads", fmt.Sprint(e.threads), "-data", e.data, path)
	if err == nil {
		err = json.Unmarshal(out, &table)
	}
	if err == nil && table.Vacant() {
		err = fmt.Errorf("%s has no answer but null or no rows, and so cannot check a workflow", path)
	}
	return table, cost, err
}
