//go:build unix

package pythontest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// The service never gives one answer twice. Each text is in many rows, and reaches the run's results by three ways.
func TestNoRunShowsTwoOutcomesForOneRow(t *testing.T) {
	for seed := range testkit.Fewer(uint64(4)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			texts := func() (some []string) {
				for range 2 + r.IntN(10) {
					some = append(some, fmt.Sprint("t", r.IntN(25)))
				}
				return some
			}
			least := 0
			flow := func() string {
				return flowWith("uses: text, "+modes[[]string{"row", "batch"}[seed%2]]+[]string{"", ", concurrency: 4"}[r.IntN(2)],
					"pairs: {type: distinct, input: p, columns: [text, n]}",
					fmt.Sprintf("late: {type: filter, input: p, where: n > %d}", least),
					"ends: {type: aggregate, input: p, group_by: text, columns: {n: max(n)}}")
			}
			p := newPaying(t, flow(), texts()...)
			known := map[string]string{}
			for round := range 8 {
				p.day(1+r.IntN(5), texts()...)
				switch r.IntN(6) {
				case 0:
					least = r.IntN(3)
					p.edit(flow())
				case 1:
					p.evict("p")
					clear(known)
				case 2:
					p.evict([]string{"days", "pairs", "ends"}[r.IntN(3)])
				case 3:
					p.killAfter(r.IntN(4))
				}
				p.options.BatchRows = 1 + r.IntN(6)
				p.run()
				// An outcome also stays from run to run, until it is evicted.
				for _, port := range []string{"pairs", "late", "ends"} {
					for _, row := range strings.Fields(p.rows(port))[1:] {
						text, n, _ := strings.Cut(row, ",")
						if before, seen := known[text]; seen && before != n {
							t.Fatalf("in round %d, %s shows %s for %s, which had %s", round, port, n, text, before)
						}
						known[text] = n
					}
				}
			}
			if answers := slices.Sorted(maps.Values(known)); len(answers) == 0 || len(slices.Compact(answers)) != len(known) {
				t.Errorf("texts share answers: %v", known)
			}
		})
	}
}

func (p paying) evict(operator string) {
	p.Helper()
	_, err := p.node.Client().Evict(p.Context(), p.flow, operator)
	p.must(err)
}

// killAfter runs the workflow in a process that is killed at the request after so many, if that comes.
func (p paying) killAfter(requests int) {
	program, started := p.program(), make(chan struct{})
	p.service.Take()
	p.service.Before(func(_ string, answered int) bool {
		if <-started; answered >= requests {
			_ = program.Process.Kill()
		}
		return true
	})
	p.must(program.Start())
	close(started)
	_ = program.Wait() // it may have been killed
	p.service.Before(nil)
}
