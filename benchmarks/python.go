package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	pythonRows   = 10_000_000
	pythonFactor = 3
)

// measurePython compares a batch function that does nothing with pyarrow alone, on rows from one Arrow file. Columns that
// a function leaves alone do not travel back, so one that copies them all is measured too.
func (b bench) measurePython(ctx context.Context) ([]figure, error) {
	rows := filepath.Join(b.scratch, "rows.arrow")
	if _, err := b.runOnRows(ctx, b.Workflow("python/rows.yaml", b.pythonWarehouse()), rows); err != nil {
		return nil, err
	}
	defer os.Remove(rows)
	time.Sleep(settleTime)

	log.Print("running python/pass.yaml")
	var alone []engine.Cost
	passed := map[string][]engine.Cost{}
	for range b.runs {
		cost, err := b.streamAlone(ctx, rows)
		if alone = append(alone, cost); err != nil {
			return nil, err
		}
		for _, function := range []string{"same", "copy"} {
			w := b.Workflow("python/pass.yaml", b.pythonWarehouse()).Set("python", engine.Interpreter()).Set("function", function)
			cost, err := b.runOnRows(ctx, w, rows)
			if passed[function] = append(passed[function], cost); err != nil {
				return nil, err
			}
		}
	}
	base, same := medianCost(alone), medianCost(passed["same"])
	return []figure{
		compare("Python passes 10M rows (against pyarrow)", same, base).atMost(pythonFactor, "pyarrow"),
		compare("Python copies 10M rows (against pyarrow)", medianCost(passed["copy"]), base),
	}, nil
}

func (b bench) pythonWarehouse() string { return filepath.Join(b.scratch, "python-warehouse") }

// runOnRows runs a workflow, and leaves its warehouse empty for the next.
func (b bench) runOnRows(ctx context.Context, w engine.Workflow, rows string) (engine.Cost, error) {
	defer os.RemoveAll(b.pythonWarehouse())
	return w.Set("rows", rows).Run(ctx, numbersBelow(pythonRows))
}

func (b bench) streamAlone(ctx context.Context, rows string) (engine.Cost, error) {
	stream := filepath.Join(b.scratch, "rows.arrows")
	defer os.Remove(stream)
	out, cost, err := b.Python(ctx, "python/stream.py", rows, stream)
	if err == nil && strings.TrimSpace(string(out)) != fmt.Sprint(pythonRows) {
		err = fmt.Errorf("python/stream.py counted %s rows", out)
	}
	return cost, err
}
