package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// This file holds the measures of calls to a service, and of remembered calls.

const (
	serviceTime = 200 * time.Millisecond
	// concurrentRate is the calls a second that `concurrency: 64` must reach. The service allows 320.
	concurrentRate = 250
	limitedRate    = 100
	rateTolerance  = 0.05
	// mostRecallTime is how much longer new calls may take beside the fewer remembered rows than alone.
	mostRecallTime = 2 * time.Second
	recallGrowth   = 12
)

// callsSize is how many rows the measures take.
type callsSize struct{ concurrent, limited, remembered, added int64 }

var fullCallsSize = callsSize{concurrent: 5000, limited: 1000, remembered: 1_000_000, added: 1000}

// slowService answers GET /N with N after serviceTime.
type slowService struct {
	*httptest.Server
	mutex       sync.Mutex
	calls       int64
	first, last time.Time
}

func newSlowService() *slowService {
	s := &slowService{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		if s.last = time.Now(); s.calls == 0 {
			s.first = s.last
		}
		s.calls++
		s.mutex.Unlock()
		time.Sleep(serviceTime)
		fmt.Fprint(w, path.Base(r.URL.Path))
	}))
	return s
}

// askService runs calls/service.yaml in some way, on an empty warehouse. It also returns the time from the first request to the last.
func (b bench) askService(rows int64, run func(engine.Workflow, answer.Table) (engine.Cost, error)) (engine.Cost, time.Duration, error) {
	defer os.RemoveAll(b.pythonWarehouse())
	service := newSlowService()
	w := b.Workflow("calls/service.yaml", b.pythonWarehouse()).Set("python", engine.Interpreter()).Set("url", service.URL).Set("rows", fmt.Sprint(rows))
	cost, err := run(w, numbersBelow(rows))
	service.Close()
	if err == nil && service.calls != rows {
		err = fmt.Errorf("%d rows took %d calls", rows, service.calls)
	}
	return cost, service.last.Sub(service.first), err
}

// measureService finds the rate that concurrent calls reach, and how well three nodes keep to a set one.
func (b bench) measureService(ctx context.Context, size callsSize) ([]figure, error) {
	log.Print("running calls/service.yaml")
	cost, _, err := b.askService(size.concurrent, func(w engine.Workflow, want answer.Table) (engine.Cost, error) { return w.Run(ctx, want) })
	if err != nil {
		return nil, err
	}
	_, calling, err := b.askService(size.limited, func(w engine.Workflow, want answer.Table) (engine.Cost, error) {
		return w.Set("rate", fmt.Sprint(limitedRate)).RunOnCluster(ctx, want, 1, 1, 1)
	})
	if err != nil {
		return nil, err
	}
	atRate := func(calls int64, rate time.Duration) engine.Cost {
		return engine.Cost{Wall: time.Duration(calls) * time.Second / rate}
	}
	concurrent := compare(fmt.Sprintf("%d calls of 200 ms, 64 at once", size.concurrent), cost, atRate(size.concurrent, concurrentRate))
	limited := compare(fmt.Sprintf("%d calls at a set rate on three nodes", size.limited), engine.Cost{Wall: calling}, atRate(size.limited-1, limitedRate))
	limited.target, limited.met = "within 5% of that rate", math.Abs(limited.ratio-1) <= rateTolerance
	return []figure{concurrent.atMost(1, "250 a second"), limited}, nil
}

// measureRemembered times some new calls alone, beside many remembered rows, and beside ten times as many.
func (b bench) measureRemembered(ctx context.Context, size callsSize) ([]figure, error) {
	var costs []engine.Cost
	for _, remembered := range []int64{0, size.remembered, 10 * size.remembered} {
		cost, err := b.addCalls(ctx, remembered, size.added)
		if err != nil {
			return nil, err
		}
		costs = append(costs, cost)
	}
	beside := compare(fmt.Sprintf("%d new calls beside %d remembered", size.added, size.remembered), costs[1], costs[0])
	beside.target, beside.met = "≤ 2 s more than alone", costs[1].Wall-costs[0].Wall <= mostRecallTime
	return []figure{
		beside,
		compare("The same beside ten times as many", costs[2], costs[1]).atMost(recallGrowth, "those"),
		{name: "Peak memory beside the fewer", reprise: held(costs[1].PeakBytes)},
		{name: "Peak memory beside ten times as many", reprise: held(costs[2].PeakBytes)},
	}, nil
}

// addCalls has some rows remembered, and times runs that each add more. A run fails if it would call for any other row.
func (b bench) addCalls(ctx context.Context, rows, added int64) (engine.Cost, error) {
	log.Printf("running calls/remembered.yaml with %d rows", rows)
	defer os.RemoveAll(b.pythonWarehouse())
	w := b.Workflow("calls/remembered.yaml", b.pythonWarehouse()).Set("python", engine.Interpreter()).Within("512MB")
	if _, err := w.Set("rows", fmt.Sprint(rows)).RunUnchecked(ctx); err != nil {
		return engine.Cost{}, err
	}
	var costs []engine.Cost
	for range min(b.runs, 3) {
		rows += added
		cost, err := w.Set("rows", fmt.Sprint(rows)).Flags("--max-calls", fmt.Sprint(added)).Run(ctx, numbersBelow(rows))
		if err != nil {
			return cost, err
		}
		costs = append(costs, cost)
	}
	return medianCost(costs), nil
}
