package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	packageFactor = 2
	// packageRows is the size from which the call alone has a target. Below it, starting the program is most of the call.
	packageRows = 10_000_000
)

var packageSizes = []int64{100_000, packageRows}

// measurePackage compares the Python package, on a result that is saved, with pyarrow reading the same rows from one Arrow
// file. It times whole scripts, and within them the calls alone, each with one touch of every page of the table.
func (b bench) measurePackage(ctx context.Context, sizes []int64) (figures []figure, err error) {
	for _, rows := range sizes {
		more, err := b.measurePackageAt(ctx, rows)
		if err != nil {
			return nil, err
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

func (b bench) measurePackageAt(ctx context.Context, rows int64) ([]figure, error) {
	folder, err := b.warehouse()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	log.Printf("running python/table.py on %d rows", rows)
	if _, _, err := b.getTable(ctx, "prepare", rows, folder); err != nil {
		return nil, err
	}
	ways := []string{"package", "read", "map"}
	calls := map[string][]engine.Cost{}
	var trials []trial
	for _, way := range ways {
		trials = append(trials, func() (engine.Cost, error) {
			script, call, err := b.getTable(ctx, way, rows, folder)
			calls[way] = append(calls[way], call)
			return script, err
		})
	}
	scripts, err := inTurns(b.runs, trials...)
	if err != nil {
		return nil, err
	}
	call := func(way string) engine.Cost { return medianCost(calls[way][1:]) } // the first round only warms up
	name := fmt.Sprintf("%d rows to a pyarrow table", rows)
	alone := compare(name+", the call (against reading a file)", call("package"), call("read"))
	if rows >= packageRows {
		alone = alone.atMost(packageFactor, "pyarrow")
	}
	return []figure{
		compare(name+", the script (against reading a file)", scripts[0], scripts[1]).atMost(packageFactor, "pyarrow"),
		alone,
		compare(name+", the call (against mapping a file)", call("package"), call("map")),
	}, nil
}

// getTable runs python/table.py in one of its ways, and checks its answer.
func (b bench) getTable(ctx context.Context, way string, rows int64, folder string) (script, call engine.Cost, err error) {
	out, script, err := b.WithPackage(ctx, "python/table.py", way, fmt.Sprint(rows), filepath.Join(folder, "warehouse"), filepath.Join(folder, "rows.arrow"))
	if err != nil {
		return script, call, err
	}
	var seconds float64
	var count, sum int64
	if _, err := fmt.Sscan(string(out), &seconds, &count, &sum); err != nil || count != rows || sum != rows*(rows-1)/2 {
		return script, call, fmt.Errorf("python/table.py %s printed %q for %d rows", way, out, rows)
	}
	return script, engine.Cost{Wall: time.Duration(seconds * float64(time.Second))}, nil
}
