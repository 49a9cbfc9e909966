package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// The totals are DuckDB's.
func TestTheDailyExampleReadsOnlyTheNewFile(t *testing.T) {
	example := os.DirFS(filepath.Join(testkit.Root(t), "examples", "daily"))
	s := newShell(t, "")
	// Whoever has tried the example has left a warehouse and a new file in it, which must not count.
	for _, pattern := range []string{"daily.yaml", "products.csv", "sales/2026-03-0[1-7].csv"} {
		names, _ := fs.Glob(example, pattern)
		for _, name := range names {
			_ = os.MkdirAll(filepath.Dir(name), 0o777) // or else writing fails
			s.write(name, projectFile(t, "examples/daily/"+name))
		}
	}
	wantReport := func(want string) {
		t.Helper()
		if got := strings.Join(s.lines("report.csv")[1:], " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	s.run("run daily.yaml", 0)
	wantReport("bakery,11,105.30,2026-03-06 tea,10,74.00,2026-03-07 coffee,11,68.40,2026-03-07")
	s.run("run daily.yaml", 0, leftUntouched)

	s.write("sales/2026-03-08.csv", projectFile(t, "examples/daily/incoming/2026-03-08.csv"))
	s.shows(s.run("run daily.yaml", 0, "1 of 8 files is new"), "ran sales 6 rows")
	wantReport("bakery,13,120.60,2026-03-08 tea,14,108.00,2026-03-08 coffee,11,68.40,2026-03-07")

	if err := os.Remove("sales/2026-03-03.csv"); err != nil {
		t.Fatal(err)
	}
	s.run("run daily.yaml", 0, "no file is read")
	wantReport("bakery,12,112.20,2026-03-08 tea,12,94.00,2026-03-08 coffee,10,54.00,2026-03-07")
}
