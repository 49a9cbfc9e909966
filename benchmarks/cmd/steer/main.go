// Command steer times requests to a run of steer/load.yaml on a cluster, and prints the times as JSON:
//
//	steer HOST:PORT FILE
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

const (
	pauses, updates = 300, 7
	// runFor is how long the run works between two requests.
	runFor = 50 * time.Millisecond
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, file string) error {
	w, err := workflow.Load(file)
	if err != nil {
		return err
	}
	c, err := client.Dial(ctx, address, client.DialOptions{})
	if err != nil {
		return err
	}
	defer c.Close()
	run, err := c.Submit(ctx, w, client.Options{})
	if err != nil {
		return err
	}
	times, err := steer(ctx, run, w)
	return errors.Join(err, run.Cancel(ctx), json.NewEncoder(os.Stdout).Encode(times))
}

func steer(ctx context.Context, run *client.Run, w *workflow.Workflow) (times engine.Steering, err error) {
	timed := func(into *[]time.Duration, request func() error) {
		if err == nil {
			time.Sleep(runFor)
			began := time.Now()
			err = request()
			*into = append(*into, time.Since(began))
		}
	}
	update := func(version int, params ...string) func() error {
		return func() error {
			set := map[string]string{}
			for _, name := range params {
				set[name] = strconv.Itoa(version)
			}
			taken, _, err := run.Update(ctx, w, set)
			if err == nil && len(taken.Steps) != len(params) {
				err = fmt.Errorf("the update changed %v", taken.Steps)
			}
			return err
		}
	}
	for i := 0; i < updates && err == nil; i++ {
		err = awaitFullQueues(ctx, run)
		timed(&times.Direct, update(2*i+1, "late"))
		timed(&times.Marked, update(2*i+2, "early", "late"))
	}
	for i := 0; i < pauses && err == nil; i++ {
		timed(&times.Pauses, func() error {
			_, err := run.Pause(ctx)
			return err
		})
		if err == nil {
			_, err = run.Resume(ctx)
		}
	}
	return times, err
}

// awaitFullQueues returns once the source above the slow step is being held back on three nodes.
func awaitFullQueues(ctx context.Context, run *client.Run) error {
	before := client.Seconds(-1)
	for report, err := range run.Follow(ctx) {
		if err != nil {
			return err
		}
		source := report.Steps[slices.IndexFunc(report.Steps, func(s client.Step) bool { return s.ID == "rows" })]
		if before < 0 {
			before = source.Held
		} else if len(source.Nodes) == 3 && source.Held > before+0.2 {
			return nil
		}
	}
	return errors.New("the run has ended")
}
