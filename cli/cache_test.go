package cli

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestCacheCommands(t *testing.T) {
	s := lateOrders(t)
	s.run("run f.yaml --set days=7", 0)
	s.run("run f.yaml", 0)
	s.run("cache ls f.yaml", 0, "filter days=7", "read_csv orders.csv", "3 saved results")
	var saved []client.SavedResult
	if err := json.Unmarshal([]byte(s.run("cache ls f.yaml --set days=7 --json", 0)), &saved); err != nil || saved[0].Usable || !saved[1].Usable || !saved[2].Usable {
		t.Fatalf("listed %+v: %v", saved, err)
	}
	s.run("cache ls f.yaml --set dayz=7", 0, "warning", "dayz")
	s.run("run f.yaml --verify", 0, "equal to its saved result", "Ran 2 of 2 steps")
	s.run("run f.yaml --verify --force late", 2, "neither")

	s.run("cache verify f.yaml", 0, "Checked 3 saved results")
	if err := os.Truncate(saved[1].Files[0], 9); err != nil {
		t.Fatal(err)
	}
	s.run("cache verify f.yaml --json", 1, "late.out", "damaged", `"usable": false`)
	s.run("cache verify f.yaml", 0, "Checked 2 saved results")

	s.run("cache gc f.yaml --max-size lots", 2, "such as 500MB")
	s.run("cache gc f.yaml --max-size 1,5GB", 2, "1.5GB")
	s.run("cache gc f.yaml --max-size 0 --dry-run", 0, "Would evict 1 saved result", "orders.out", "Spared are")
	s.run("cache gc f.yaml", 0, "Evicted 0 saved results", "the limit is 10 GB")
	s.run("cache evict f.yaml --upstream", 2, "needs the name")
	s.run("cache evict f.yaml orders --upstream", 0, "Evicted 1 saved result,")
	s.run("run f.yaml --set days=1", 0)
	s.run("cache evict f.yaml late --upstream", 0, "Evicted 3 saved results,")
	s.run("cache gc f.yaml --max-size 1", 0)
	s.run("run f.yaml", 0, "2026-01-05")
	s.run("cache ls f.yaml", 0, "1 saved result,")
}
