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
		for i, n := range before {
			after[i].Hints.Mirror = mirror && n.CanMirror
			after[i].Hints.UseRanges = ranges && n.CanUseRanges
		}
		return after
	}}
	p.start()
	return p
}

func TestMirroredJoinsAgreeWithNestedLoops(t *testing.T) {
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
