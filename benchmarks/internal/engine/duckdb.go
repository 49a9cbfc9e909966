package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// DuckDB runs the query in a file.
func (e *Engines) DuckDB(ctx context.Context, path string) (answer.Table, Cost, error) {
	var table answer.Table
	out, cost, err := e.run(ctx, e.duckdb, "-threads", fmt.Sprint(e.threads), "-data", e.data, path)
	if err == nil {
		err = json.Unmarshal(out, &table)
	}
	return table, cost, err
}
