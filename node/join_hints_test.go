package node_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/plan"
)

// newHintedProject returns a project whose joins are mirrored, and use ranges, wherever they can and the flags say so.
func newHintedProject(t *testing.T, mirror, ranges bool) *project {
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "project"), hooks: &hooks{}}
	p.config.Rewrites = []plan.Rewrite{func(before plan.Logical) plan.Logical {
		after := before.Clone()
		for i, n := range before.Nodes {
			after.Nodes[i].Hints.Mirror = mirror && n.CanMirror
			after.Nodes[i].Hints.UseRanges = ranges && n.CanUseRanges
		}
		return after
	}}
	p.start()
	return p
}

func TestMirroredJoinsAgreeWithNestedLoops(t *testing.T) {
	t.Parallel()
	for seed, o := range []client.Options{{Workers: 3, BatchRows: 64}, {Workers: 3, BatchRows: 33, Memory: 20_000}, {Workers: 2, Memory: 1}} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		p := newHintedProject(t, true, false)
		want := nestedLoops(drawSide(p, random, "l", 900, 5+seed%2), drawSide(p, random, "r", 500, 5))
		operators := "l: {type: read_csv, path: l.csv}\nr: {type: read_csv, path: r.csv}"
		for kind := range want {
			// Unlike (l + r) % 7 = 0, this cannot fail.
			operators += fmt.Sprintf("\n%s: {type: join, kind: %[1]s, left: l, right: r, keys: k, where: (l::double + r) %% 7 = 0}", kind)
		}
		p.edit(operators)
		o.Explain = true
		p.wantIn(strings.Join(p.plan(o).Explanation, "\n"), "left input as the table\n  anti/build")
		p.wantSpilled(p.runWith(o), o.Memory > 0, "semi/probe", "anti/probe")
		for kind, rows := range want {
			p.wantLines(kind, false, rows)
		}
	}
}

// Trying every pair would take minutes.
func TestMirroredSemiAndAntiJoinsWithOneHeavyKey(t *testing.T) {
	p := newHintedProject(t, true, false)
	operators := `
		ids: {type: range, count: 200000}
		l: {type: derive, input: ids, columns: {k: i // 199998, t: k::text}}
		renamed: {type: select, input: ids, rename: {i: r}}
		r: {type: derive, input: renamed, columns: {k: "0", t: "'0'"}}`
	joins := map[string][2]string{
		"dense":  {"kind: semi, keys: k", "n 199998"},
		"hashed": {"kind: anti, keys: t", "n 2"},
		"tested": {"kind: semi, keys: k, where: i <> r and i > 0", "n 199997"},
		"both":   {"kind: anti, keys: [k, t], where: i <> r and i > 0", "n 3"},
	}
	for name, join := range joins {
		operators += fmt.Sprintf("\n\t\t%s_rows: {type: join, left: l, right: r, %s}", name, join[0])
		operators += fmt.Sprintf("\n\t\t%s: {type: aggregate, input: %[1]s_rows, columns: {n: count(*)}}", name)
	}
	p.edit(operators)
	p.run()
	for name, join := range joins {
		p.wantRows(name, join[1])
	}
}

func TestWhetherAJoinFailsDependsOnItsPairsAlone(t *testing.T) {
	t.Parallel()
	// Each side has rows that pair up harmlessly, and a last row that is the largest int, or has a null.
	const sides = `
		l_ids: {type: range, count: 60}
		l: {type: derive, input: l_ids, columns: {k: i % 2, x: i, big: "case when i = 59 then 9223372036854775807 else i end", gap: "nullif(i, 59)"}}
		r_ids: {type: range, count: 40}
		r_all: {type: derive, input: r_ids, columns: {k: i % 2, far: i + 100, lo: i, top: "case when i = 20 then 9223372036854775807 else i end", hole: "nullif(i, 39)"}}
		r: {type: select, input: r_all, drop: i}
		n: {type: aggregate, input: j, columns: {n: count(*)}}
		j: {type: join, left: l, right: r, suffix: _r, `
	cases := []struct {
		settings string
		// want is empty if the join must fail.
		want string
	}{
		{"where: x between lo and lo + 10", "n 440"},
		{"where: x >= top and x <= top + 10", "n 429"},
		{"where: x <= top + 10 and x >= top", ""},
		{"where: top < 100 and x <= top + 10 and x >= top", "n 429"},
		{"where: big between top and top + 10", ""},
		{"where: big + 1 > 0 and x between far and far + 1", ""},
		{"where: x between far and far + 1 and big + 1 > 0", "n 0"},
		{"where: big + lo > 0 and x > far", ""},
		{"where: x > far and big + lo > 0", "n 0"},
		{"where: top + 1 > 0 and gap > far", ""},
		{"where: (hole is not null or big + 1 > 0) and x < hole", ""},
		{"where: (gap is not null or top + 1 > 0) and gap > far", ""},
		{"kind: semi, where: x <= top + 100", ""},
		{"kind: semi, keys: k, where: x <= top + 100", ""},
		{"kind: anti, keys: k, where: x + top >= 0", ""},
		{"kind: semi, keys: k, where: lo <> 21 or big + 1 > 0", ""},
		{"kind: semi, keys: k, where: lo <> 20 or big + 1 > 0", "n 60"},
		{"kind: anti, keys: k, where: top < 100 and x <= top + 1", "n 20"},
	}
	for hints := range 4 {
		p := newHintedProject(t, hints&1 != 0, hints&2 != 0)
		for _, c := range cases {
			p.edit(sides + c.settings + "}")
			for _, o := range []client.Options{{Workers: 1, NoCache: true}, {Workers: 2, BatchRows: 7, Memory: 1, NoCache: true}} {
				_, err := p.try(o)
				switch {
				case c.want != "" && err == nil:
					p.wantRows("n", c.want)
				case c.want != "" || err == nil || !strings.Contains(err.Error(), "9223372036854775807"):
					t.Errorf("%s, with hints %d and %+v: the error is %v", c.settings, hints, o, err)
				}
			}
		}
	}
}

// Trying every pair would take minutes.
func TestJoinsWhoseConditionCouldFailLeavePairsOut(t *testing.T) {
	t.Parallel()
	for _, mirror := range []bool{false, true} {
		p := newHintedProject(t, mirror, true)
		p.edit(`
			ids: {type: range, count: 200000}
			l: {type: derive, input: ids, columns: {k: "0"}}
			r_all: {type: derive, input: l, columns: {lo: i, top: "case when i = 7 then 9223372036854775807 else i end"}}
			r: {type: select, input: r_all, drop: i}
			ranged: {type: join, left: l, right: r, suffix: _r, where: i between top and top + 1}
			keyed: {type: join, kind: semi, left: l, right: r, keys: k, where: i + 1 <> lo + 1}
			pairs: {type: aggregate, input: ranged, columns: {n: count(*)}}
			rows: {type: aggregate, input: keyed, columns: {n: count(*)}}`)
		p.run()
		p.wantRows("pairs", "n 399997")
		p.wantRows("rows", "n 200000")
	}
}
