package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestQueriesGiveTheirAnswersFromSQL(t *testing.T) {
	b := bench{Engines: enginesOn(t, smallData(t)), scratch: t.TempDir()}
	queries, err := findQueries("*")
	must(t, err)
	for _, q := range queries {
		t.Run(string(q), func(t *testing.T) {
			_, err := b.timeQueryFile(t.Context(), smallSQL(t, q), 1, b.DuckDB)
			must(t, err)
		})
	}
}

func TestFolderGoesOnPastAFailure(t *testing.T) {
	b := smallBench(t)
	b.folder, b.queryGlob, b.patience = b.Data(), "*", time.Minute
	for name, sql := range map[string]string{
		"1": "select r_name, count(*) from nation, region where n_regionkey = r_regionkey group by all",
		"2": "select absent from nation",
		"3": "select n_name from nation where n_nationkey < 0 order by 1",
	} {
		must(t, os.WriteFile(filepath.Join(b.folder, name+".sql"), []byte(sql), 0o600))
	}
	figures, err := b.measureFolder(t.Context())
	if table, missed := tabulate(figures); err != nil || strings.Count(missed, "failed") != 1 || !strings.Contains(table, "mean of 2") {
		t.Errorf("got %v and %q after\n%s", err, missed, table)
	}
}

func TestEditsOfSQLGiveRightAnswers(t *testing.T) {
	b := bench{Engines: enginesOn(t, smallData(t)), options: options{runs: 1}, scratch: t.TempDir()}
	figures, err := b.measureSQLEditing(t.Context())
	if err != nil || len(figures) != 13 {
		t.Errorf("got %v and %v", figures, err)
	}
}
