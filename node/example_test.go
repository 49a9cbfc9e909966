package node_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

func Example() {
	dir, err := os.MkdirTemp("", "warehouse")
	check(err)
	defer os.RemoveAll(dir)

	ctx := context.Background()
	n, err := node.Start(ctx, node.Config{Warehouse: dir})
	check(err)
	defer n.Close()

	w, err := workflow.New("squares").
		Param("top", 2).
		Add("numbers", "range", workflow.Settings{"count": 1000}).
		Add("squared", "derive", workflow.Settings{"input": "numbers", "columns": workflow.Mapping{{Name: "square", Value: "i * i"}}}).
		Add("ranked", "sort", workflow.Settings{"input": "squared", "by": []string{"square desc"}}).
		Add("result", "limit", workflow.Settings{"input": "ranked", "count": "$top"}).
		Build(".")
	check(err)

	for _, top := range []string{"2", "3"} {
		run, err := n.Client().Submit(ctx, w, client.Options{Set: map[string]string{"top": top}})
		check(err)
		report, err := run.Wait(ctx)
		check(err)
		fmt.Printf("ranked is %s; result: %s\n", report.Steps[2].Status, report.Steps[3].Reason)

		result, err := run.Result(ctx, "result")
		check(err)
		for result.Next() {
			fmt.Println(result.Record().Column(1))
		}
		check(result.Err())
		result.Release()
	}
	// Output:
	// ranked is retained; result: it has not run before
	// [998001 996004]
	// ranked is skipped; result: count of result changed from `2` to `3`
	// [998001 996004 994009]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
