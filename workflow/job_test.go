package workflow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

func TestANodeThatOnlyRunsWorkersDoesNotLookAtAWritersPath(t *testing.T) {
	for _, writer := range []string{"write_csv", "write_json", "write_parquet", "write_arrow"} {
		dir := folder(t)
		text := "operators:\n  in: {type: read_csv, path: a.csv}\n  out: {type: " + writer + ", input: in, path: reports/out}"
		plan, err := compile(t, dir, text)
		must(t, err)

		// This is what the other node finds at that path.
		must(t, os.WriteFile(filepath.Join(dir, "reports"), nil, 0o666))
		if _, err := workflow.CompileJob(t.Context(), plan.Job, registry); err != nil {
			t.Errorf("%s: %v", writer, err)
		}
		if _, err := compile(t, dir, text); err == nil || !strings.Contains(err.Error(), "cannot write reports/out") {
			t.Errorf("%s on the controller's node: got %v", writer, err)
		}
	}
}

func TestANodeThatOnlyRunsWorkersGetsTheSameSlices(t *testing.T) {
	const files = 20
	dir, options := t.TempDir(), workflow.Options{Registry: registry, Memory: &source.Recent{}}
	document := &pb.Document{File: []byte("flow.yaml"), Dir: []byte(dir), Text: []byte("operators: {in: {type: read_csv, path: '*.csv'}}")}
	var jobs []*pb.Job
	var want [][]ops.Slice
	for day := range 3 {
		for i := range files {
			rows := fmt.Sprintln(i)
			if i%10 == 0 {
				rows = strings.Repeat(rows, 1+day)
			}
			must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte("n\n"+rows), 0o666))
		}
		plan, err := workflow.Compile(t.Context(), document, options)
		if must(t, err); len(plan.Steps[0].Slices) != files+2*day {
			t.Fatalf("day %d has %d slices", day, len(plan.Steps[0].Slices))
		}
		jobs = append(jobs, plan.Job)
		want = append(want, plan.Steps[0].Slices)
	}
	must(t, os.RemoveAll(dir))
	for day, job := range jobs {
		plan, err := workflow.CompileJob(t.Context(), job, registry)
		if must(t, err); !slices.Equal(plan.Steps[0].Slices, want[day]) {
			t.Errorf("day %d has other slices on the other node", day)
		}
	}
}
