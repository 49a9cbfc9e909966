package cli

import (
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestGCSaysWhyItEvictsUnderTheLimit(t *testing.T) {
	const why = "made from source files that have changed since"
	evicted := []client.Evicted{{Port: "rows.out", Bytes: 5}}
	if said := trimSummary(&client.Trimmed{Evicted: evicted, Bytes: 5, MaxBytes: 10}); !strings.Contains(said, why) {
		t.Errorf("under the limit, the summary is %q", said)
	}
	if said := trimSummary(&client.Trimmed{Evicted: evicted, Bytes: 5, MaxBytes: 9}); strings.Contains(said, why) {
		t.Errorf("over the limit, the summary is %q", said)
	}
}

func TestTrimSummaryNamesResultsOfUsersCode(t *testing.T) {
	lines := strings.Split(trimSummary(&client.Trimmed{Evicted: []client.Evicted{{Port: "rows.out"}, {Port: "asked.out", UsersCode: true}}}), "\n")
	var said []string
	for _, line := range lines {
		if strings.Contains(line, "your own code") {
			said = append(said, line)
		}
	}
	if len(said) != 2 || !strings.Contains(said[0], "asked.out") || !strings.Contains(said[1], "includes 1 result") {
		t.Errorf("the summary is %q", lines)
	}
}
