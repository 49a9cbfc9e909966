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
