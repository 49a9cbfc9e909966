package node_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"log/slog"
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

// A node that listens, and a client that reaches it as one on another machine would.
func Example_cluster() {
	dir, err := os.MkdirTemp("", "warehouse")
	check(err)
	defer os.RemoveAll(dir)

	ctx, secret := context.Background(), rand.Text()
	n, err := node.Start(ctx, node.Config{Warehouse: dir, Listen: "127.0.0.1:0", Name: "a", Secret: secret, Log: slog.New(slog.DiscardHandler)})
	check(err)
	defer n.Close()

	w, err := workflow.New("count").
		Add("numbers", "range", workflow.Settings{"count": 1000}).
		Add("total", "aggregate", workflow.Settings{"input": "numbers", "columns": map[string]string{"sum": "sum(i)"}}).
		Build(".")
	check(err)

	first, err := client.Dial(ctx, n.Address(), client.DialOptions{Secret: secret})
	check(err)
	run, err := first.Submit(ctx, w, client.Options{})
	check(err)
	check(first.Close()) // the run goes on

	second, err := client.Dial(ctx, n.Address(), client.DialOptions{Secret: secret})
	check(err)
	defer second.Close()
	report, err := second.Attach(run.ID).Wait(ctx)
	check(err)
	result, err := second.Result(ctx, w, run.ID, "total")
	check(err)
	defer result.Release()
	for result.Next() {
		fmt.Println(report.State, "on", report.Steps[0].Nodes, result.Record().Column(0))
	}
	check(result.Err())
	// Output: completed on [a] [499500]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
