package node_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/operator"
)

// ticket is an operator type whose every call gives a number that no other has given. It fails for a negative value, and gives no row for 0.
type ticket struct {
	calls *atomic.Int64 `setting:"-"`
}

func (s *ticket) Bind(b *operator.Binder) []operator.Step {
	return operator.RememberedMap(b, intRecord("n").Schema(), func(_ context.Context, row arrow.Record) (arrow.Record, error) {
		switch value := row.Column(0).(*array.Int64).Value(0); {
		case value < 0:
			return nil, errors.New("it is negative")
		case value == 0:
			s.calls.Add(1)
			return nil, nil
		}
		return intRecord("n", s.calls.Add(1)), nil
	})
}

const ticketFlow = `
	days: {type: read_csv, path: "*.csv"}
	tickets: {type: ticket, input: days, view: true}
	total: {type: aggregate, input: tickets, columns: {n: sum(n)}}`

func newTicketProject(t *testing.T, operators string) (*project, *atomic.Int64) {
	p, calls := &project{T: t, dir: t.TempDir(), hooks: &hooks{}}, &atomic.Int64{}
	p.config.Operators = []operator.Definition{{
		Type: "ticket", Version: 1, Arity: operator.OneInput, Outputs: operator.Out, New: func() operator.Settings { return &ticket{calls} },
	}}
	p.edit(operators)
	p.start()
	return p, calls
}

func TestARememberedMapKeepsItsCallsThroughAFailureAndALimit(t *testing.T) {
	p, calls := newTicketProject(t, ticketFlow)
	p.write("1.csv", "v\n5\n0\n7\n-1\n")
	p.wantFailure(client.Options{Workers: 1}, "it is negative")

	p.edit("days: {type: read_csv, path: 1.csv}\ntickets: {type: ticket, input: days}\nfirst: {type: limit, input: tickets, count: 2}")
	p.run()
	p.wantRows("first", "n 1 3")

	p.edit(ticketFlow)
	p.write("1.csv", "v\n7\n8\n9\n0\n5\n")
	p.wantFailure(client.Options{Workers: 1, MaxCalls: new(int64(1))}, "--max-calls 1")
	report := p.run()
	p.wantRows("tickets", "n 3 4 5 1")
	if step := p.step(report, "tickets"); *step.Calls != 1 || step.CallsRemembered != 4 || calls.Load() != 5 {
		t.Errorf("after %d calls in all, the step is %+v", calls.Load(), step)
	}
}

// Each row must have its own call, once, whether or not the run takes all slices.
func TestRememberedCallsInSlicesUnderRandomHistories(t *testing.T) {
	sliced := 0
	for seed := range testkit.Fewer(uint64(6)) {
		r := rand.New(rand.NewPCG(seed, 0))
		p, calls := newTicketProject(t, ticketFlow)
		// called has the most rows with each value that a run has had since the last eviction.
		files, called := map[string][]int{}, map[int]int{}
		for round := range 12 {
			name := fmt.Sprintf("%02d.csv", round)
			if round > 1 && r.IntN(4) == 0 {
				name = fmt.Sprintf("%02d.csv", 1+r.IntN(round))
			}
			files[name] = nil
			text := "v\n"
			for range 1 + r.IntN(4) {
				files[name] = append(files[name], 1+r.IntN(80))
				text += fmt.Sprintln(files[name][len(files[name])-1])
			}
			p.write(name, text)
			switch other := fmt.Sprintf("%02d.csv", 1+r.IntN(12)); r.IntN(8) {
			case 0:
				_ = os.Remove(p.path(other)) // it may not be there yet
				delete(files, other)
			case 1:
				p.evict("tickets", "total")
				clear(called)
			}
			rows, want, counts := 0, calls.Load(), map[int]int{}
			for _, values := range files {
				for _, value := range values {
					rows++
					if counts[value]++; counts[value] > called[value] {
						called[value]++
						want++
					}
				}
			}

			report := p.runWith(client.Options{Workers: 1 + r.IntN(3), BatchRows: 1 + r.IntN(3)})
			sliced += min(p.step(report, "tickets").SlicesReused, 1)
			sum, numbers := 0, map[string]bool{}
			for _, text := range strings.Fields(p.csv("tickets"))[1:] {
				n, _ := strconv.Atoi(text)
				sum += n
				numbers[text] = true
			}
			if calls.Load() != want || len(numbers) != rows {
				t.Fatalf("seed %d, round %d: %d calls, want %d; %d different outcomes for %d rows", seed, round, calls.Load(), want, len(numbers), rows)
			}
			p.wantRows("total", fmt.Sprint("n ", sum))
		}
	}
	if sliced == 0 {
		t.Error("no run reused a slice")
	}
}
