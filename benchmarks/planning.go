package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// planningFactor is how many times as long planning may take for 1,000 operators as for 100.
const planningFactor = 15

// measurePlanning times `reprise plan` for chains of diamonds that have never run.
func (b bench) measurePlanning(ctx context.Context) ([]figure, error) {
	log.Print("planning diamonds")
	var trials []trial
	for _, operators := range []int{10, 100, 1000} {
		folder, err := b.warehouse()
		if err != nil {
			return nil, err
		}
		path := filepath.Join(folder, "diamonds.yaml")
		if err := os.WriteFile(path, []byte(diamonds(operators/3)), 0o600); err != nil {
			return nil, err
		}
		w := b.Workflow(path, filepath.Join(folder, "warehouse"))
		trials = append(trials, func() (engine.Cost, error) { return w.Plan(ctx, operators) })
	}
	costs, err := inTurns(b.runs, trials...)
	if err != nil {
		return nil, err
	}
	return []figure{
		compare("planning 100 operators (against 10)", costs[1], costs[0]),
		compare("planning 1,000 operators", costs[2], costs[1]).atMost(planningFactor, "100 operators"),
	}, nil
}

// diamonds gives a workflow of a source and a chain of diamonds, each of three operators. Two in three are closed by a
// join, whose sides would wait for each other unless the schedule's search materializes a link. The rest end in a union.
func diamonds(count int) string {
	var text strings.Builder
	text.WriteString("operators:\n  d0: {type: range, count: 1000}\n")
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&text, "  left%d: {type: derive, input: d%d, columns: {i: i + %[1]d}}\n", n, n-1)
		fmt.Fprintf(&text, "  right%d: {type: filter, input: d%d, where: i <> %[1]d}\n", n, n-1)
		if n%3 == 0 {
			fmt.Fprintf(&text, "  d%d: {type: union, inputs: [left%[1]d, right%[1]d]}\n", n)
		} else {
			fmt.Fprintf(&text, "  d%d: {type: join, left: left%[1]d, right: right%[1]d, keys: [i]}\n", n)
		}
	}
	return text.String()
}
