package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// PeerReport is what a script in peers/ tells of its one process.
type PeerReport struct {
	Version string
	// StartUp is the time from starting Python until the engine could take a query.
	StartUp time.Duration
	// Runs holds each query's runs, in order.
	Runs map[string][]PeerRun
}

// PeerRun is the time of a query, from opening the files to having the rows, and those rows.
type PeerRun struct {
	Seconds float64
	CSV     string
}

// Peer has a Python interpreter run a script in peers/, which runs each query so many times.
func (e *Engines) Peer(ctx context.Context, python, script string, runs int, queries ...string) (PeerReport, error) {
	began := time.Now()
	args := append([]string{"-B", script, e.data, fmt.Sprint(e.threads), fmt.Sprint(runs)}, queries...)
	out, _, err := Execute(ctx, "", e.peerEnv(), python, args...)
	if err != nil {
		return PeerReport{}, err
	}
	var report struct {
		PeerReport
		Ready int64 `json:"ready_unix_nanos"`
	}
	if err := json.Unmarshal(out, &report); err != nil {
		return PeerReport{}, fmt.Errorf("%s printed %.200q: %w", script, out, err)
	}
	report.StartUp = time.Unix(0, report.Ready).Sub(began)
	for _, q := range queries {
		if len(report.Runs[q]) != runs {
			return PeerReport{}, fmt.Errorf("%s ran %s %d times in place of %d", script, q, len(report.Runs[q]), runs)
		}
	}
	return report.PeerReport, nil
}

// PeerJob has a Python interpreter run a script in peers/ that writes the rows of a query to a file, so many times.
func (e *Engines) PeerJob(ctx context.Context, python, script, query, file string, runs int) (times []time.Duration, err error) {
	out, _, err := Execute(ctx, "", e.peerEnv(), python, "-B", script, e.data, query, file, fmt.Sprint(runs))
	if err != nil {
		return nil, err
	}
	var seconds []float64
	if err := json.Unmarshal(out, &seconds); err != nil || len(seconds) != runs {
		return nil, fmt.Errorf("%s printed %.200q in place of %d times", script, out, runs)
	}
	for _, s := range seconds {
		times = append(times, time.Duration(s*float64(time.Second)))
	}
	return times, nil
}

// peerEnv sets the threads of Polars and pyarrow, which size their pools when they are imported.
func (e *Engines) peerEnv() []string {
	return []string{fmt.Sprint("POLARS_MAX_THREADS=", e.threads), fmt.Sprint("OMP_NUM_THREADS=", e.threads)}
}
