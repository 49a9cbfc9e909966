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
