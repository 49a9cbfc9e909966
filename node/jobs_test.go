package node_test

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/workflow"
)

func publicJob(t *testing.T, name string) *project {
	t.Helper()
	file := testkit.Shared(t, "workflows/"+name+".yaml")
	p := newProject(t, "")
	var err error
	p.flow, err = workflow.Load(file)
	p.must(err)
	return p
}

// cells reads CSV, and spells each number in one way.
func (p *project) cells(text string) [][]string {
	p.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	p.must(err)
	for _, row := range rows {
		for i, cell := range row {
			if number, ok := new(big.Rat).SetString(cell); ok {
				row[i] = number.String()
			}
		}
	}
	return rows
}

func TestJobsOnPublicData(t *testing.T) {
	for _, name := range []string{"busiest-states", "customers", "warm-hours"} {
		for _, workers := range []int{1, 2, 5} {
			t.Run(fmt.Sprint(name, " on ", workers), func(t *testing.T) {
				p := publicJob(t, name)
				expected, err := os.ReadFile(testkit.Shared(t, "workflows/"+name+".expected.csv"))
				p.must(err)
				for _, again := range []bool{false, true} {
					report := p.runWith(client.Options{Workers: workers})
					if again {
						p.wantRan(report, "")
					} else if got := p.step(report, "result").Workers; got != workers {
						t.Errorf("the sort had %d workers", got)
					}
					if got := p.csv("result"); !slices.EqualFunc(p.cells(got), p.cells(string(expected)), slices.Equal) {
						t.Errorf("got\n%s\nwant\n%s", got, expected)
					}
				}
			})
		}
	}
}

func TestParameterRunsOnlyWhatUsesIt(t *testing.T) {
	p := publicJob(t, "busiest-states")
	p.run()
	p.wantRan(p.runWith(client.Options{Set: map[string]string{"min_flights": "300000"}}), "busy result")
	p.wantRows("result", "state,flights,airports CA,824597,26 TX,747650,24 FL,466998,16 IL,461237,8 GA,435781,8 NY,331333,12")
}
