//go:build unix

package clustertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sides has two tables whose keys have nulls, other types, values that only one side has, and one value in half of the rows.
const sides = `
  numbers: {type: range, count: 60000}
  facts:
    type: derive
    input: numbers
    columns:
      k: case when i % 2 = 0 then 7 when i % 97 = 0 then null else i * 31 % 9000 end
      t: case when i % 11 = 0 then null else 'a text that is longer than a prefix ' || i % 5 end
      x: case when i % 3 = 0 then -0e0 else (i % 3 - 1) * 1e0 end
      l: "[i % 4, null]"
  few: {type: range, count: 9000}
  table:
    type: derive
    input: few
    columns: {d: "case when i % 89 = 0 then null else (i // 2 * 3 + 1)::decimal(20,2) end", name: "'n' || i % 40"}
  dims: {type: select, input: table, rename: {i: j}}
  groups: {type: distinct, input: facts}
`

// wantOneWorkersFiles writes each of some operators to a file, on a cluster and with one worker, and wants the same bytes.
func (n *node) wantOneWorkersFiles(c *cluster, operators []string, flags ...string) report {
	n.t.Helper()
	text := "name: divided\noperators:" + sides
	for i, settings := range operators {
		text += fmt.Sprintf("  o%d: {%s}\n  w%[1]d: {type: write_csv, input: o%[1]d, path: out/%[1]d.csv}\n", i, settings)
	}
	file := c.file("divided.yaml", text)
	written := func() (files []string) {
		for i := range operators {
			content, err := os.ReadFile(filepath.Join(c.dir, "out", fmt.Sprint(i, ".csv")))
			must(n.t, err)
			files = append(files, string(content))
		}
		must(n.t, os.RemoveAll(filepath.Join(c.dir, "out")))
		return files
	}
	c.spawn("run", file, "--workers", "1").wantExit(0)
	want := written()
	r := n.run(file, append(flags, "--no-cache")...)
	for i, got := range written() {
		if wantText(n.t, operators[i], got, want[i]); strings.Count(got, "\n") < 5 {
			n.t.Errorf("%s gives next to no rows", operators[i])
		}
	}
	return r
}

func TestShuffledJoinsOfEveryKind(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	joins := []string{"type: join, kind: asof_left, left: facts, right: dims, keys: {k: d}, where: i >= j"}
	for _, kind := range []string{"inner", "left", "right", "full", "semi", "anti"} {
		joins = append(joins, "type: join, left: facts, right: dims, keys: {k: d}, kind: "+kind,
			"type: join, left: facts, right: dims, keys: {k: d}, where: (i + j) % 3 = 0, kind: "+kind,
			"type: join, left: dims, right: facts, keys: {d: k}, kind: "+kind)
	}
	for _, workers := range []string{"2", "5"} { // fewer than the nodes, and more
		r := a.wantOneWorkersFiles(c, joins, "--workers", workers, "--joins", "shuffle")
		for i := range joins {
			if probe := r.step(t, fmt.Sprintf("o%d/probe", i)); !probe.Shuffled || len(probe.Nodes) < 2 {
				t.Errorf("with %s workers, %s ran on %v", workers, joins[i], probe.Nodes)
			}
		}
	}
	r := a.wantOneWorkersFiles(c, []string{"type: join, left: facts, right: facts, keys: i, suffix: _r, kind: full"}, "--memory", "2MB")
	if probe := r.step(t, "o0/probe"); !probe.Shuffled || probe.Spilled == 0 {
		t.Errorf("the join that does not fit ran as %+v", probe)
	}
}

func TestAShuffleSendsNeitherHeavyKeysNorRowsWithoutAMatch(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, b, third := c.startThree()
	const rows, rowBytes = 4_000_000, 8
	before := 0.0
	// Sent by their hashes, two thirds of the rows would leave their node.
	for _, join := range []struct{ kind, key, want string }{
		{"inner", "case when i % 20 = 0 then i % 1000 else 7 end", "4000000"},
		{"right", "case when i % 20 = 0 then i % 1000 else 7 end", "4000949"},
		{"left", "case when i % 20 = 0 then i % 1000 else -1 end", "4000000"},
		{"inner", "i", "1000"}, {"inner", "i * 1e0", "1000"}, // by a list of integers, and by Bloom filters
	} {
		file := c.file("heavy.yaml", fmt.Sprintf(`name: heavy
operators:
  n: {type: range, count: %d}
  facts: {type: derive, input: n, columns: {k: "%s", load: sin(i)}}
  dims: {type: range, count: 1000}
  joined: {type: join, kind: %s, left: facts, right: dims, keys: {k: i}, suffix: _r}
  sums: {type: aggregate, input: joined, columns: {n: count(*), load: sum(load)}}
  result: {type: select, input: sums, columns: n}
  whole: {type: limit, input: sums, count: 1}`, rows, join.key, join.kind))
		a.run(file, "--joins", "shuffle")
		wantText(t, join.kind+" join", a.result(file), "n\n"+join.want+"\n")
		sent := -before
		for _, n := range []*node{a, b, third} {
			sent += n.metric("reprise_data_sent_bytes_total")
		}
		if before += sent; sent > rows*rowBytes/3 {
			t.Errorf("the %s join on %s sent %.0f bytes", join.kind, join.key, sent)
		}
	}
}

func TestSortsAndWindowsOnAllNodes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	var operators []string
	for _, input := range []string{"facts", "groups"} { // with an order and without
		for _, by := range []string{"i desc", "[k, t desc]", "[t nulls first, x]", "i % 2 = 0", "[l desc, x]"} {
			operators = append(operators, "type: sort, input: "+input+", by: "+by)
		}
		operators = append(operators,
			"type: window, input: "+input+", partition_by: k, order_by: t, columns: {n: row_number(), before: lag(i), r: rank(), s: sum(n)}",
			"type: window, input: "+input+", partition_by: [t, x], columns: {all: count(*)}")
	}
	for _, flags := range [][]string{{"--workers", "3"}, {"--workers", "4", "--memory", "1MB"}} {
		r := a.wantOneWorkersFiles(c, operators, flags...)
		for i := range operators {
			r.wantNodes(t, fmt.Sprint("o", i), "a", "b", "c")
		}
	}
}

func TestTopRowsOnAllNodes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	for _, from := range []string{"numbers", "(select distinct * from numbers)"} {
		file := c.file("top.sql", "-- name: top\nwith numbers as (select i % 1000 as k, 300000 - i as v from range(300000) t(i)) from "+from+" order by k desc limit 700")
		c.spawn("run", file, "--workers", "1").wantExit(0)
		r := a.run(file, "--workers", "4")
		wantText(t, from, a.result(file), c.spawn("show", file, "result", "--format", "csv").wantExit(0))
		if i := slices.IndexFunc(r.Steps, func(s step) bool { return strings.Contains(s.Reason, "first 1,000") }); i < 0 || len(r.Steps[i].Nodes) != 3 {
			t.Errorf("no top-k ran on all nodes: %+v", r.Steps)
		}
	}
}

func TestFourNodesHoldThreeTimesAsMuch(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	c.start("d", "--join", a.address)
	a.awaitMembers("a", "b", "c", "d")
	// Each takes 48 MB: a row has 16 bytes, and 32 more in a sort, or twice as many and 24 more in a join's table.
	for _, large := range []struct{ step, rows, held string }{
		{"held", "1000000", "type: sort, input: rows, by: k"},
		{"held/probe", "857000", "type: join, left: n, right: rows, keys: {i: k}, suffix: _r"},
	} {
		file := c.file("large.yaml", fmt.Sprintf(`name: large
operators:
  n: {type: range, count: %s}
  rows: {type: derive, input: n, columns: {k: i * 7919 %% %[1]s}}
  held: {%s, view: true}
  result: {type: aggregate, input: held, columns: {n: count(distinct i)}}`, large.rows, large.held))
		spilled := func(memory, workers string) int64 {
			r := a.run(file, "--memory", memory, "--workers", workers, "--no-cache", "--until", "held")
			return r.step(t, large.step).Spilled
		}
		if alone, together := spilled("45MB", "1"), spilled("16MB", "4"); alone == 0 || together > 0 {
			t.Errorf("%s spilled %d bytes on one node with nearly three budgets, and %d on four", large.step, alone, together)
		}
		a.run(file, "--memory", "16MB")
		wantText(t, large.step, a.result(file), "n\n"+large.rows+"\n")
	}
}

func TestANodeIsKilledInAShuffledJoin(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	s := startShuffle(a, "--joins", "shuffle")
	s.suffer(b.kill)
	if r := s.wantRecovered(); !r.step(t, "joined/probe").Shuffled {
		t.Error("the join was not shuffled")
	}
}
