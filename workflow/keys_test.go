package workflow_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/reprise-flow/reprise/internal/format/arrow"
	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/workflow"
)

// edits gives, for each operator type, valid settings and other values for each one. An empty one is left out. A change may bring
// others along, after a semicolon, where the setting is not valid alone; all variants of a type must then still differ.
var edits = map[string]struct{ base, changes string }{
	"read_csv": {"path: a.csv", `path: b.csv | path: [a.csv, b.csv] | path: [b.csv, a.csv] | columns: [a, b] | columns: [b, a] |
		types: {a: text} | types: {a: double} | types: {b: text} | formats: {a: "%Y"} | delimiter: ";" | header: false | skip: 0 | skip: 1 |
		nulls: [] | nulls: [x] | nulls: [null] | nulls: [NULL] | decimal: "." | encoding: latin1 | quotes: false | null_padding: true | keep_empty_rows: true |
		escape: "!" | row_names: true | trim: false | all_text: true | duckdb_names: true | partitions: false | filename: f | filename: g | time_types: true`},
	"read_json": {"path: a.jsonl", `path: b.jsonl | columns: a | types: {a: text} | encoding: latin1 | rows: data | raw: true | duplicate_keys: last |
		replace_surrogates: true | skip_cut_off: true | partitions: false | filename: f | filename: g | time_types: true`},
	"read_parquet": {"path: a.parquet", "path: b.parquet | columns: [A] | types: {A: text} | partitions: false | filename: f | filename: g | time_types: true"},
	"read_arrow":   {"path: a.arrow", "path: b.arrow | columns: [A] | types: {A: text} | partitions: false | filename: f | filename: g | time_types: true"},
	"read_excel": {"path: a.xlsx", `path: b.xlsx | sheet: Data | range: A1:A9 | skip: 0 | header: false | columns: [A] | types: {A: text} |
		all_text: true | partitions: false | filename: f | filename: g`},
	"read_database": {"url: sqlite:a.db; query: select 1 as a, 2 as b", `url: sqlite:b.db | table: sqlite_schema; query: | query: select 2 as a, 2 as b |
		columns: a | types: {a: text}`},
	"values": {"columns: {a: text}; rows: [[x], [y]]", `columns: {b: text} | columns: {a: bytes} | rows: [[y], [x]] | rows: ["x], [y"] |
		rows: [[null]] | rows: [["null"]] | rows: [["(null)"]] | rows: [[""]]`},
	"sql":      {`query: from "in" where a > 7`, `file: a.sql; query: | file: b.sql; query: | query: from "in" where a > 8 | query: from other where a > 7`},
	"range":    {"count: 1", "count: 2"},
	"filter":   {"input: in; where: a > 1", "where: a >= 1 | where: a > 1.0 | where: (a + 1) * 2 > 1 | where: a + 1 * 2 > 1 | input: other"},
	"derive":   {"input: in; columns: {x: a, y: b}", `columns: {y: b, x: a} | columns: {x: b, y: a} | columns: {x: "'a'", y: b}`},
	"select":   {"input: in; rename: {a: x}", "rename: {a: y} | columns: [a, b] | columns: [b, a] | drop: b"},
	"split":    {"input: in", "where: a > 1 | where: a > 2 | fraction: 0.5 | fraction: 0.50001 | seed: 1; fraction: 0.5"},
	"throttle": {"input: in; rows_per_second: 1", "rows_per_second: 2"},
	"union":    {"inputs: [in, other]", "inputs: [other, in] | inputs: [in, other, other]"},
	"join": {"left: in; right: other; keys: a; suffix: _r",
		"keys: b | keys: {a: b} | keys: {b: a} | keys: [a, b] | kind: left | where: b > 1 | suffix: _s | left: other; right: in | kind: asof; where: b > b_r | kind: asof_left; where: b > b_r"},
	"aggregate": {"input: in; columns: {n: sum(a)}", `group_by: a | group_by: [a, b] | group_by: [b, a] | columns: {n: sum(distinct a)} | columns: {m: sum(a)} |
		group_by: a + 1 | group_by: a + 2 | group_by: {k: a} | group_by: {k: a + 1} | group_by: {j: a + 1}`},
	"pivot":     {"input: in; on: a; columns: {n: count(*)}", "on: b | on: [a, b] | columns: {n: sum(a)} | group_by: [] | group_by: a"},
	"unpivot":   {"input: in; columns: a", "columns: [a, b] | columns: [b, a] | name: k | value: k | keep_nulls: true"},
	"distinct":  {"input: in", "columns: a | columns: [b, a]"},
	"intersect": {"left: in; right: other", "left: other; right: in"},
	"except":    {"left: in; right: other", "left: other; right: in"},
	"sample":    {"input: in", "count: 1 | count: 2 | fraction: 0.5 | seed: 1; count: 1"},
	"assert":    {"input: in; where: a > 0", "where: a > 1 | unique: a | unique: [a, b]"},
	"explode":   {"input: lists; column: x", "column: y"},
	"window": {"input: in; columns: {n: sum(a)}", `partition_by: b | order_by: a | order_by: a desc | columns: {n: sum(a) over (rows 1 preceding)} |
		columns: {n: sum(a) over (rows 2 preceding)} | columns: {n: lag(a)} | columns: {n: lag(a ignore nulls)}`},
	"python": {"input: in; code: pass", `file: a.py; code: | file: b.py; code: | code: x | function: f | on_error: set_aside | uses: a; adds: {z: int} | uses: b; adds: {z: int} | mode: batch | mode: table | args: {a: 1} | args: {a: 1.0} |
		args: {a: "1"} | args: {a: true} | args: {a: null} | args: {a: "null"} | args: {a: [1]} | args: {a: []} | args: {a: {}} | args: {a: {b: 1}} | args: {b: 1} |
		args: {a: 2024-01-01} | args: {a: "2024-01-01"} | args: {a: 2024-01-01 00:00:00} | args: {a: 2024-01-01T00:00:00Z} |
		adds: {x: int} | adds: {x: text} | returns: {x: int} | reads: a.csv | adds: auto | returns: auto | adds: {auto: int} | inputs: {a: in} | inputs: {a: other} | inputs: {b: in}`},
	"sort":  {"input: in; by: a", "by: a desc | by: a nulls first | by: [a, b] | by: [b, a]"},
	"limit": {"input: in; count: 1", "count: 2 | offset: 1"},
}

func settingsOf(list string) map[string]string {
	settings := map[string]string{}
	for setting := range strings.SplitSeq(list, "; ") {
		name, value, _ := strings.Cut(setting, ":")
		settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return settings
}

func TestEverySettingIsInTheKey(t *testing.T) {
	dir := folder(t)
	for i, name := range []string{"a.parquet", "b.parquet"} {
		must(t, parquet.WriteFile(filepath.Join(dir, name), []struct{ A, B int64 }{{1, int64(i)}}))
		must(t, os.WriteFile(filepath.Join(dir, name[:1]+".jsonl"), fmt.Appendf(nil, `{"a": %d, "data": [{"a": 2}]}`, i), 0o666))
		var file bytes.Buffer
		w, err := arrow.NewWriter(&file, vec.Schema{{Name: "A", Type: vec.Int}, {Name: name, Type: vec.Int}})
		must(t, errors.Join(err, w.Close(), os.WriteFile(filepath.Join(dir, name[:1]+".arrow"), file.Bytes(), 0o666)))
		file.Reset()
		w, err = xlsx.NewWriter(&file, vec.Schema{{Name: "A", Type: vec.Int}, {Name: name, Type: vec.Int}}, "Data")
		must(t, errors.Join(err, w.Close(), os.WriteFile(filepath.Join(dir, name[:1]+".xlsx"), file.Bytes(), 0o666)))
	}
	for _, name := range []string{"a.py", "b.py", "a.db", "b.db"} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	for _, name := range []string{"a.sql", "b.sql"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("select '"+name+"'"), 0o666))
	}
	seen := map[string]string{}
	for _, kind := range registry.Types() {
		definition, err := registry.Lookup(kind)
		if must(t, err); len(definition.Outputs) == 0 {
			continue // a writer has no key, and always runs
		} else if strings.HasPrefix(kind, "loop_") {
			continue // nothing at or below a loop has one, as the loops' own tests show
		}
		edited := map[string]string{}
		for _, change := range append(strings.Split(edits[kind].changes, "|"), edits[kind].base) {
			settings := settingsOf(edits[kind].base)
			maps.Copy(settings, settingsOf(change))
			text := "operators:\n  in: {type: read_csv, path: a.csv}\n  other: {type: read_csv, path: b.csv}\n" +
				"  lists: {type: values, columns: {x: list<int>, y: list<int>}}\n  x:\n    type: " + kind
			for name, value := range settings {
				if value != "" {
					text += "\n    " + name + ": " + value
				}
			}
			plan, err := compileWithCode(t, dir, text, nil)
			if change != edits[kind].base {
				maps.Copy(edited, settingsOf(change))
			} else if kind == "split" || kind == "sample" {
				continue // it has no one required setting
			}
			if err != nil {
				t.Fatalf("%s with %s: %v", kind, change, err)
			}
			for _, port := range plan.Steps[len(plan.Steps)-1].Ports {
				if other, same := seen[port.Key]; same {
					t.Errorf("%s with %s has the key of %s", kind, change, other)
				}
				seen[port.Key] = kind + " with " + change
			}
		}
		for field := range reflect.TypeOf(definition.New()).Elem().Fields() {
			if name, option, _ := strings.Cut(field.Tag.Get("setting"), ","); name != "-" && option != "unkeyed" && edited[name] == "" {
				t.Errorf("no edit changes %s of %s", field.Name, kind)
			}
		}
	}
}

func keysOf(plan *plan.Plan) (keys []string) {
	for _, step := range plan.Steps {
		for _, port := range step.Ports {
			keys = append(keys, port.Key)
		}
	}
	return keys
}

// If this changes, every saved result stops matching. That is safe, but must be meant.
func TestCanonicalTextIsPinned(t *testing.T) {
	plan, err := compile(t, folder(t), "params: {n: 2}\noperators:\n  in: {type: read_csv, path: a.csv}\n  f: {type: filter, input: in, where: a>$n}")
	must(t, err)
	const source = "d9d69cbbaa9f074ad4d79282511c2ed5db7ec41ab67a9fa2836a1f348ed250bd"
	want := "version 10:key format 1:1\nsetting 4:type 6:filter\nversion 9:behaviour 1:1\nsetting 5:where 6:a > $n\nparam 1:n 1:2\n" +
		"input 1:0 64:" + source + "\nport 0: 3:out\n"
	if got := plan.Steps[1].Ports[0].Recipe.Canonical(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestZoneRulesAreInTheKey(t *testing.T) {
	const text = "operators:\n  a: {type: values, columns: {t: timestamp}}\n  b: {type: derive, input: a, columns: {u: t at time zone 'Asia/Tokyo'}}"
	before, err := compile(t, "", text)
	must(t, err)
	rules := t.TempDir()
	must(t, os.WriteFile(filepath.Join(rules, "+VERSION"), []byte("2999a"), 0o666))
	t.Setenv("ZONEINFO", rules)
	after, err := compile(t, "", text)
	if must(t, err); keysOf(before)[0] != keysOf(after)[0] || keysOf(before)[1] == keysOf(after)[1] {
		t.Errorf("the keys went from %v to %v", keysOf(before), keysOf(after))
	}
}

// A window was released as two or three steps, and its key is still that of the last.
func TestWindowsKeepTheirReleasedKeys(t *testing.T) {
	plan, err := compile(t, "", `operators:
  e: {type: range, count: 100}
  w: {type: window, input: e, order_by: i, columns: {n: rank()}}
  g: {type: aggregate, input: w, group_by: n}
  x: {type: window, input: g, columns: {m: sum(n)}}`)
	must(t, err)
	const released = "5356016c0122353a5968318baa5366943af4c16065751a9f33ca8e4f8bc98e95"
	if keys := keysOf(plan); keys[len(keys)-1] != released {
		t.Errorf("the keys are %v", keys)
	}
}

func TestAColumnInGroupByIsNeverAnExpression(t *testing.T) {
	plan, err := compile(t, "", `params: {n: 1, by: a + $n}
operators:
  v: {type: values, columns: {a: int, a + $n: int, now(): int, two words: int}}
  g: {type: aggregate, input: v, group_by: [A, $by, now(), two words]}
  h: {type: aggregate, input: v, group_by: [a+$n, {k: "( a )"}]}`)
	must(t, err)
	for step, want := range map[int]string{1: `:[A, "a + $n", "now()", "two words"]` + "\ninput", 3: ":[(a + $n), {k: a}]\nparam 1:n"} {
		if port := plan.Steps[step].Ports[0]; port.Key == "" || !strings.Contains(port.Recipe.Canonical(), want) {
			t.Errorf("the key %q is made of\n%s", port.Key, port.Recipe.Canonical())
		}
	}
}

func TestEditingTheLeftSideKeepsTheBuild(t *testing.T) {
	const text = "operators:\n  l: {type: range, count: 1}\n  r: {type: range, count: 5}\n  j: {type: join, left: l, right: r, keys: i}"
	before, err := compile(t, "", text)
	must(t, err)
	after, err := compile(t, "", strings.Replace(text, "count: 1", "count: 2", 1))
	if must(t, err); keysOf(before)[2] != keysOf(after)[2] || keysOf(before)[3] == keysOf(after)[3] {
		t.Errorf("the keys went from %v to %v", keysOf(before), keysOf(after))
	}
}

func TestBuiltWorkflowHasTheKeysOfTheFile(t *testing.T) {
	dir := folder(t)
	file, err := compile(t, dir, `
params: {ratio: 1.0, day: 2024-01-02, code: "007", file: a}
operators:
  in: {type: read_csv, path: "${file}.csv", types: {b: text, a: int}}
  d: {type: derive, input: in, columns: {z: a * $ratio, y: $day + 1, x: $code, w: "'a: #b'"}}
  v: {type: values, columns: {t: text}, rows: [[null], ["null"], ["1.50"]]}`)
	must(t, err)
	w, err := workflow.New("built").Param("ratio", 1.0).Param("day", time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)).Param("code", "007").
		Add("in", "read_csv", workflow.Settings{"path": "a.csv", "types": workflow.Mapping{{Name: "b", Value: "text"}, {Name: "a", Value: "int"}}}).
		Add("d", "derive", workflow.Settings{"input": "in", "columns": workflow.Mapping{{Name: "z", Value: "a * $ratio"}, {Name: "y", Value: "$day + 1"}, {Name: "x", Value: "$code"}, {Name: "w", Value: "'a: #b'"}}}).
		Add("v", "values", workflow.Settings{"columns": map[string]string{"t": "text"}, "rows": [][]any{{nil}, {"null"}, {"1.50"}}}).
		Build(dir)
	must(t, err)
	built, err := workflow.Compile(t.Context(), w.Document(), workflow.Options{Registry: registry, Memory: testkit.Memory{}})
	if must(t, err); !slices.Equal(keysOf(built), keysOf(file)) {
		t.Errorf("the keys differ for\n%s", w.Document().Text)
	}
}
