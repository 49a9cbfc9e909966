package jsonfile

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func written(t *testing.T, name string, array *bool, table texttest.Table) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	texttest.Write(t, &writeSettings{Path: ops.Target{Name: name, Path: path}, Array: array}, table)
	return path
}

func TestWrittenText(t *testing.T) {
	const one = `{"n":9007199254740993,"big":"12345678901234567890.5","x":"-inf","a \"b\"":"<é\n","at":"2026-01-02T03:04:05.6Z","s":{"d":["2026-01-02",null]}}`
	const two = `{"n":null,"big":-1.0,"x":1e+16,"a \"b\"":"","at":null,"s":null}`
	table, err := read(t, holding(t, nil, one+two), 1, 8)
	texttest.Must(t, err)
	lines, array := one+"\n"+two+"\n", "[\n"+one+",\n"+two+"\n]\n"
	texttest.WantContent(t, written(t, "out.jsonl", nil, table), lines)
	texttest.WantContent(t, written(t, "out.JSON", nil, table), array)
	texttest.WantContent(t, written(t, "out.json", new(false), table), lines)
	texttest.WantContent(t, written(t, "out.txt", new(true), table), array)
	table.Batch = table.Slice(0, 0)
	texttest.WantContent(t, written(t, "out.json", nil, table), "[\n]\n")
}

func TestEveryTypeReadsBackEqual(t *testing.T) {
	table := texttest.Table{Schema: testkit.AwkwardSchema(), Batch: testkit.AwkwardBatch(rand.New(rand.NewPCG(1, 2)), 200)}
	// These cannot be told from doubles and text.
	declare := func(s *readSettings) {
		typed("decimal(5,2)", "decimal(5,2)")(s)
		typed("bytes", vec.Bytes.String())(s)
		typed("interval", vec.Interval.String())(s)
		s.TimeTypes = new(true)
	}
	for _, name := range []string{"out.jsonl", "out.jsonl.gz", "out.json.gz"} {
		wantTable(t, reading(t, declare, written(t, name, nil, table)), table.String())
	}
	if content, err := os.ReadFile(written(t, "out.json", nil, table)); err != nil || !json.Valid(content) {
		t.Errorf("got %.200s and %v", content, err)
	}
}

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "data"), "*", "*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		texttest.Must(t, err)
		var want []map[string]string
		texttest.Must(t, json.Unmarshal(content, &want))
		got, err := read(t, reading(t, nil, path), 1, 8)
		if texttest.Must(t, err); got.Rows != len(want) || len(got.Cols) != len(want[0]) {
			t.Fatalf("%s: got %s", path, got)
		}
		for row, values := range want {
			for i, f := range got.Schema {
				if value := got.Cols[i].String(row); value != values[f.Name] {
					t.Errorf("%s, row %d: got %q, want %q", path, row, value, values[f.Name])
				}
			}
		}
	}
}
