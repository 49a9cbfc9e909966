package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const leftUntouched = "left untouched, since it already holds these bytes"

func (s shell) stat(name string) os.FileInfo {
	s.Helper()
	info, err := os.Stat(name)
	if err != nil {
		s.Fatal(err)
	}
	return info
}

func (s shell) lines(name string) []string {
	s.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		s.Fatal(err)
	}
	return strings.Fields(string(text))
}

func TestAFileThatIsRightIsLeftUntouched(t *testing.T) {
	workflow := `
params: {last: 1}
operators:
  numbers: {type: range, count: 40_000}
  keyed: {type: derive, input: numbers, columns: {k: "'key ' || i * 7919 % 20011", x: "nullif(i % 3, 0) / 7"}}
  groups: {type: aggregate, input: keyed, group_by: k, columns: {n: count(*) + $last, x: sum(x), every: list(i order by i)}}
  flat: {type: select, input: groups, columns: [k, n, x]}
`
	writers := map[string]string{
		"a.csv": "write_csv, input: flat", "a.csv.gz": "write_csv, input: flat", "a.jsonl.zst": "write_json, input: groups",
		"a.json": "write_json, input: groups", "a.arrow": "write_arrow, input: groups",
		"a.parquet": "write_parquet, input: groups", "b.parquet": "write_parquet, input: groups, compression: zstd",
	}
	for name, settings := range writers {
		workflow += fmt.Sprintf("  %s: {type: %s, path: %s}\n", strings.ReplaceAll(name, ".", "_"), settings, name)
	}
	s := newShell(t, workflow)
	s.run("run f.yaml --workers 1", 0)
	for _, c := range []struct {
		flags     string
		untouched bool
	}{{"", true}, {"--no-cache --workers 5", true}, {"--no-cache --memory 2MB", true}, {"--set last=2", false}} {
		before := map[string]os.FileInfo{}
		for name := range writers {
			before[name] = s.stat(name)
		}
		out := s.run("run f.yaml "+c.flags, 0)
		if said := strings.Count(out, leftUntouched); c.untouched && said != len(writers) || !c.untouched && said > 0 {
			t.Errorf("%q printed\n%s", c.flags, out)
		}
		for name, was := range before {
			if is := s.stat(name); (os.SameFile(was, is) && was.ModTime().Equal(is.ModTime())) != c.untouched {
				t.Errorf("%q: want %s untouched: %v", c.flags, name, c.untouched)
			}
		}
	}
}

func TestAFileThatWasEditedIsWrittenAgain(t *testing.T) {
	s := newShell(t, "operators:\n  n: {type: range, count: 100_000}\n  out: {type: write_csv, input: n, path: out.csv}")
	s.run("run f.yaml", 0)
	right := strings.Join(s.lines("out.csv"), "\n") + "\n"
	s.run("run f.yaml --json", 0, `"untouched": true`)
	for _, edited := range []string{strings.Replace(right, "99999", "99990", 1), right + "1\n", right[:len(right)-1], ""} {
		s.write("out.csv", edited)
		out := s.run("run f.yaml", 0)
		if text, _ := os.ReadFile("out.csv"); string(text) != right || strings.Contains(out, leftUntouched) {
			t.Errorf("a file of %d bytes was kept after\n%s", len(edited), out)
		}
	}
}

func TestAWriterSortsOnlySmallSectionsOfUnorderedRows(t *testing.T) {
	s := newShell(t, `
params: {count: 3}
operators:
  numbers: {type: range, count: $count}
  unordered: {type: distinct, input: numbers}
  three: {type: range, count: 3}
  falling: {type: sort, input: three, by: i desc}
  few: {type: distinct, input: falling}
  all: {type: union, inputs: [falling, unordered, few, falling]}
  out: {type: write_csv, input: all, path: out.csv}`)
	s.run("run f.yaml", 0)
	if got, want := strings.Join(s.lines("out.csv"), ""), "i210012012210"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	const count = 300_000
	s.run(fmt.Sprint("run f.yaml --memory 2MB --set count=", count), 0)
	lines := s.lines("out.csv")
	large := map[string]bool{}
	for _, line := range lines[4 : len(lines)-6] {
		large[line] = true
	}
	if ends := strings.Join(lines[:4], "") + strings.Join(lines[len(lines)-6:], ""); ends != "i210012210" || len(large) != count || len(lines) != count+10 {
		t.Errorf("got %d lines, %d distinct ones, and around them %s", len(lines), len(large), ends)
	}
}
