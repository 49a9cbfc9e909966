//go:build unix

package clustertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
)

// shuffleWorkflow has three regions: a join's build, a slow stream, and a sort. The stream lasts three seconds, and
// feeds a file and a hash shuffle. Its distinct values fill the partial tables, so that they flush a third of the way in.
const shuffleWorkflow = `
name: shuffle
operators:
  digits:  {type: range, count: 100}
  squares: {type: derive, input: digits, columns: {square: i * i}}
  numbers: {type: range, count: 360000}
  paced:   {type: throttle, input: numbers, rows_per_second: 120000, workers: 1}
  keyed:   {type: derive, input: paced, columns: {k: i % 120000, digit: i % 100}}
  file:    {type: write_csv, input: keyed, path: out/keyed.csv}
  joined:  {type: join, left: keyed, right: renamed, keys: [digit]}
  renamed: {type: select, input: squares, rename: {i: digit}}
  grouped:
    type: aggregate
    input: joined
    group_by: [k]
    columns: {n: count(*), different: count(distinct i), total: sum(distinct i), squares: sum(square)}
  result:  {type: sort, input: grouped, by: [k]}
`

const (
	shuffleRows   = 360_000
	shuffleGroups = 120_000
	// recoveryLimit is how soon after a fault a region must restart.
	recoveryLimit = 10 * time.Second
)

// shuffle is a run of shuffleWorkflow.
type shuffle struct {
	// controller is the node that controls the run.
	controller *node
	client     *process
	file, run  string
	// built is the saved result of the first region.
	built *pb.SavedResult
}

// startShuffle returns once the first region has finished and the second is shuffling rows between the nodes.
func startShuffle(controller *node, flags ...string) *shuffle {
	controller.t.Helper()
	s := &shuffle{controller: controller, file: controller.user.file("shuffle.yaml", shuffleWorkflow)}
	s.client = controller.command(append([]string{"run", s.file, "--json"}, flags...)...)
	s.run = controller.awaitRun("shuffle")
	controller.awaitRows(s.run, "grouped/partial", 0)
	s.built = s.savedBuild()
	return s
}

// savedBuild returns the catalog's entry for the first region's result, less the time of its last use.
func (s *shuffle) savedBuild() *pb.SavedResult {
	n := s.controller
	n.t.Helper()
	saved, err := n.observer().service.Saved(n.context(), &pb.RunRequest{Document: &pb.Document{Text: []byte(shuffleWorkflow)}})
	must(n.t, err)
	i := slices.IndexFunc(saved.Results, func(r *pb.SavedResult) bool { return r.Port == "joined/build.out" })
	if i < 0 {
		n.t.Fatalf("the build is not among %v", saved)
	}
	saved.Results[i].UsedUnixNanos = 0
	return saved.Results[i]
}

// suffer causes a fault, and waits until recovery begins.
func (s *shuffle) suffer(fault func()) {
	t := s.controller.t
	t.Helper()
	before, began := len(s.controller.events("region restarts")), time.Now()
	fault()
	eventually(t, func() error {
		ended := s.client.hasEnded()
		if len(s.controller.events("region restarts")) > before {
			return nil
		} else if ended {
			t.Fatalf("the run ended without a restart:\n%.1000s", &s.client.stdout)
		}
		return fmt.Errorf("node %s has not logged a restart", s.controller.name)
	})
	if took := time.Since(began); took > recoveryLimit {
		t.Errorf("recovery began after %v, want at most %v", took, recoveryLimit)
	}
}

// wantRecovered waits for the run's end, and checks that the stream alone was repeated and that all rows are right.
func (s *shuffle) wantRecovered() report {
	t := s.controller.t
	t.Helper()
	r := completed(s.client)
	restarts := s.controller.events("region restarts")
	if counted := s.controller.metric("reprise_region_restarts_total"); r.Restarts == 0 || r.Restarts != len(restarts) || counted != float64(r.Restarts) {
		t.Errorf("the report has %d restarts, the log %d and the metrics %.0f", r.Restarts, len(restarts), counted)
	}
	for _, e := range restarts {
		if e.Run != s.run || e.Region == r.regionOf(t, "joined/build") {
			t.Errorf("a finished region, or another run's, restarted: %+v", e)
		}
	}
	if want := r.regionOf(t, "paced"); len(restarts) > 0 && restarts[0].Region != want {
		t.Errorf("region %d restarted, want %d", restarts[0].Region, want)
	}
	r.wantNodes(t, "squares", "a", "b", "c")
	s.wantBuildKept()
	s.wantRows()
	return r
}

func (s *shuffle) wantBuildKept() {
	s.controller.t.Helper()
	if now := s.savedBuild(); !proto.Equal(now, s.built) {
		s.controller.t.Errorf("the finished region's result was written again: %v, and was %v", now, s.built)
	}
}

// wantRows checks every row of the latest result and of the output file.
func (s *shuffle) wantRows() {
	t := s.controller.t
	t.Helper()
	var result, file strings.Builder
	result.WriteString("k,n,different,total,squares\n")
	for k := range shuffleGroups {
		fmt.Fprintf(&result, "%d,3,3,%d,%d\n", k, 3*(k+shuffleGroups), 3*(k%100)*(k%100))
	}
	wantText(t, "the result", s.controller.result(s.file), result.String())

	file.WriteString("i,k,digit\n")
	for i := range shuffleRows {
		fmt.Fprintf(&file, "%d,%d,%d\n", i, i%shuffleGroups, i%100)
	}
	written, err := os.ReadFile(s.output())
	must(t, err)
	wantText(t, "the output file", string(written), file.String())
}

func (s *shuffle) output() string { return filepath.Join(filepath.Dir(s.file), "out", "keyed.csv") }
