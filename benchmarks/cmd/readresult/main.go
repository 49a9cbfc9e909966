// Command readresult reads all of a workflow's stored result with the Go library, and prints the count of its rows and the sum
// of its first column. It takes the arguments of `reprise show`:
//
//	readresult FILE NAME (--warehouse FOLDER | --cluster HOST:PORT)
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, file, port, flag, value string) error {
	w, err := workflow.Load(file)
	if err != nil {
		return err
	}
	if flag == "--cluster" {
		c, err := client.Dial(ctx, value, client.DialOptions{})
		if err != nil {
			return err
		}
		defer c.Close()
		return read(ctx, c, w, port)
	}
	n, err := node.Start(ctx, node.Config{Warehouse: value})
	if err != nil {
		return err
	}
	defer n.Close()
	return read(ctx, n.Client(), w, port)
}

func read(ctx context.Context, c *client.Client, w *workflow.Workflow, port string) error {
	result, err := c.Result(ctx, w, "", port)
	if err != nil {
		return err
	}
	defer result.Release()
	var rows, total int64
	for result.Next() {
		rows += result.Record().NumRows()
		for _, value := range result.Record().Column(0).(*array.Int64).Int64Values() {
			total += value
		}
	}
	if err := result.Err(); err != nil {
		return err
	}
	_, err = fmt.Printf("rows,total\n%d,%d\n", rows, total)
	return err
}
