package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
)

func TestSummaryGivesTheTimeSinceTheUserAsked(t *testing.T) {
	var out strings.Builder
	s := &session{app: &app{stdout: &out, asked: time.Now().Add(-time.Hour)}}
	report := &client.Report{Progress: &client.Progress{Elapsed: 0.3}}
	if err := s.printSummary(report); err != nil || !strings.Contains(out.String(), " in 1h0m") || report.Elapsed != 0.3 {
		t.Errorf("got %q and %v, and the report now has %v", out.String(), err, report.Elapsed)
	}
}

func TestSummarySaysThatAReaderSkippedRows(t *testing.T) {
	reader := client.Step{ID: "orders", Status: client.Retained, State: client.Completed}
	reader.Outputs = []client.Output{{Rows: new(int64(1200)), SourceRows: 50_000, Thinned: true}}
	got := summary(&client.Report{Progress: &client.Progress{}, Steps: []client.Step{reader}})
	if !strings.Contains(got, "1,200 of 50,000 rows") || !strings.Contains(got, "without rows that later steps would drop") {
		t.Error(got)
	}
}

func TestSummarySaysWhatCutOffMaySpareAndHasSpared(t *testing.T) {
	above := client.Step{ID: "in", Status: client.Retained, Reason: "changed"}
	plan := &client.Report{Steps: []client.Step{above, {ID: "sums", Status: client.Retained, Reason: "below", MayBeSpared: true}}}
	above.State, above.Outputs = client.Completed, []client.Output{{SameRows: true}}
	run := &client.Report{Progress: &client.Progress{}, Steps: []client.Step{above}, CutOff: "in gave the same rows as before, so 1 step was reused"}
	for report, parts := range map[*client.Report][]string{
		plan: {"below; spared if what it reads is as before", "1 step may yet be spared."},
		run:  {"changed; same rows as before", "so 1 step was reused.\nRan 1 of"},
	} {
		for _, part := range parts {
			if got := summary(report); !strings.Contains(got, part) {
				t.Errorf("the summary lacks %q:\n%s", part, got)
			}
		}
	}
}
