package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	slowestPause = 100 * time.Millisecond
	// directFactor is how many times quicker an update of one step must be than a marker from the source.
	directFactor = 10
	slowestRound = 20 * time.Millisecond
	// A loop of manyRounds may take growthFactor times the memory and disk of one of fewRounds.
	fewRounds, manyRounds = 250, 1000
	growthFactor          = 1.2
)

// measureSteering times requests to a run that loads three nodes fully.
func (b bench) measureSteering(ctx context.Context) ([]figure, error) {
	log.Print("running steer/load.yaml")
	warehouse, err := b.warehouse()
	if err != nil {
		return nil, err
	}
	times, err := b.Workflow("steer/load.yaml", warehouse).Steer(ctx, b.scratch)
	if err != nil {
		return nil, err
	}
	slices.Sort(times.Pauses)
	pause, direct, marked := times.Pauses[len(times.Pauses)*99/100], median(times.Direct), median(times.Marked)
	return []figure{
		{name: "pause, median", reprise: lasted(median(times.Pauses))},
		{name: "pause, 99th percentile", reprise: lasted(pause), target: "≤ " + slowestPause.String(), met: pause <= slowestPause},
		speedup("update below a slow step (against a marker)", engine.Cost{Wall: direct}, engine.Cost{Wall: marked}).atLeast(directFactor),
	}, nil
}

// measureLoops runs a short loop and a long one over a tiny table.
func (b bench) measureLoops(ctx context.Context) ([]figure, error) {
	log.Print("running steer/loop.yaml")
	few, fewDisk, err := b.loop(ctx, fewRounds)
	if err != nil {
		return nil, err
	}
	many, manyDisk, err := b.loop(ctx, manyRounds)
	if err != nil {
		return nil, err
	}
	growth := func(what string, before, after int64) figure {
		return figure{
			name:    fmt.Sprintf("peak %s, %d rounds (against %d)", what, manyRounds, fewRounds),
			reprise: held(after), against: held(before), ratio: float64(after) / float64(before),
			target: fmt.Sprintf("≤ %.1f×", growthFactor), met: float64(after) <= growthFactor*float64(before),
		}
	}
	round := many.Wall / manyRounds
	return []figure{
		{name: "a round of a loop", reprise: lasted(round), target: "< " + slowestRound.String(), met: round < slowestRound},
		growth("memory", few.PeakBytes, many.PeakBytes), growth("disk", fewDisk, manyDisk),
	}, nil
}

// loop also returns the most that it saw the warehouse hold.
func (b bench) loop(ctx context.Context, rounds int64) (cost engine.Cost, disk int64, err error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return cost, 0, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// With the default, a short loop would end before the first collection.
		w := b.Workflow("steer/loop.yaml", warehouse).With("GOGC=50")
		cost, err = w.Set("rounds", fmt.Sprint(rounds)).Run(ctx, totals("rows", 10, 45+10*rounds))
	}()
	for {
		select {
		case <-ended:
			return cost, disk, err
		case <-time.After(50 * time.Millisecond):
			disk = max(disk, folderSize(warehouse))
		}
	}
}

// folderSize passes over what vanishes meanwhile.
func folderSize(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
