package node_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestComponentsExampleEqualsUnionFind(t *testing.T) {
	example, err := os.ReadFile(filepath.Join(testkit.Root(t), "examples/components/components.yaml"))
	p := newProject(t, "")
	p.must(err)
	p.write("flow.yaml", string(example))
	p.load()
	for seed := range testkit.Fewer[uint64](6) {
		random, edges, parent := rand.New(rand.NewPCG(seed, 0)), "a,b\n", map[int]int{}
		root := func(node int) int {
			for parent[node] != 0 && parent[node] != node {
				node = parent[node]
			}
			return node
		}
		for range 150 {
			a, b := 1+random.IntN(300), 1+random.IntN(300)
			edges += fmt.Sprintf("%d,%d\n", a, b)
			x, y := root(a), root(b)
			parent[x], parent[y] = min(x, y), min(x, y)
		}
		members := map[int][]int{}
		for node := range parent {
			members[root(node)] = append(members[root(node)], node)
		}
		var want []string
		for component, nodes := range members {
			slices.Sort(nodes)
			list := strings.ReplaceAll(fmt.Sprint(nodes), " ", ", ")
			if len(nodes) > 1 {
				list = `"` + list + `"`
			}
			want = append(want, fmt.Sprintf("%d,%d,%s", component, len(nodes), list))
		}
		p.write("edges.csv", edges)
		report := p.runWith(client.Options{Workers: 1 + int(seed%3)})
		p.wantLines("result", false, want)
		if p.step(report, "offers/build").Iteration != 0 || p.step(report, "offers/probe").Iteration < 3 {
			t.Errorf("the rounds are %+v", report.Steps)
		}
	}
}

func TestLoopsGive(t *testing.T) {
	const start = "v: {type: values, columns: {x: int}, rows: [[3], [1], [2]]}\ns: {type: loop_start, input: v}\n"
	for _, c := range []struct{ name, flow, want string }{
		{"no body", "e: {type: loop_end, input: s, start: s, iterations: 2}", "x 3 1 2"},
		{"order and iteration", `
			d: {type: derive, input: s, columns: {x: x * 10 + $iteration}}
			e: {type: loop_end, input: d, start: s, iterations: 3}`, "x 3123 1123 2123"},
		{"a column that one round alone reads", `
			w: {type: derive, input: s, columns: {y: x * 100}}
			d: {type: derive, input: w, columns: {z: case when $iteration = 2 then y else x end}}
			k: {type: select, input: d, columns: z, rename: {z: x}}
			e: {type: loop_end, input: k, start: s, iterations: 3}`, "x 300 100 200"},
		{"iteration as a setting", `
			l: {type: limit, input: s, offset: $iteration}
			u: {type: union, inputs: [l, v]}
			e: {type: loop_end, input: u, start: s, iterations: 3}`, "x 3 1 2 3 1 2"},
		{"until, and columns in another order", `
			d: {type: derive, input: s, columns: {round: $iteration, x: x * 2}}
			k: {type: select, input: d, columns: [round, x]}
			e: {type: loop_end, input: k, start: s, until: max(x) > 20, max_iterations: 3}`, "round,x 3,24 3,8 3,16"},
		{"all rounds, of which some are empty", `
			d: {type: derive, input: v, columns: {x: x * 10}}
			f: {type: filter, input: s, where: x > $iteration}
			late: {type: join, left: d, right: f, kind: anti, where: "$iteration <> 4"}
			o: {type: sort, input: late, by: x}
			u: {type: union, inputs: [f, o]}
			e: {type: loop_end, input: u, start: s, iterations: 3, keep: all}`, "x 3 2 3 10 20 30"},
		{"all rounds of an inner loop", `
			inner: {type: loop_start, input: s}
			f: {type: filter, input: inner, where: x > $iteration}
			out: {type: loop_end, input: f, start: inner, until: count(*) = 0, max_iterations: 9, keep: all}
			e: {type: loop_end, input: out, start: s, iterations: 2, keep: all}`, "x 3 2 3 3 2 3 3 3"},
		{"no rows", `
			f: {type: filter, input: s, where: x > $iteration}
			e: {type: loop_end, input: f, start: s, until: count(*) = 0 and $iteration > 4, max_iterations: 9}`, "x"},
		{"order that a round loses", `
			l: {type: limit, input: s, count: 2}
			g: {type: distinct, input: l}
			all: {type: loop_end, input: g, start: s, iterations: 2}
			e: {type: sort, input: all, by: x}`, "x 1 2"},
		{"nested", `
			d: {type: derive, input: s, columns: {x: x * 10 + $iteration + 4}}
			inner: {type: loop_start, input: d}
			again: {type: derive, input: inner, columns: {x: x * 10 + $iteration}}
			out: {type: loop_end, input: again, start: inner, iterations: 2}
			e: {type: loop_end, input: out, start: s, iterations: 2}`, "x 3512612 1512612 2512612"},
		{"an inner loop that starts outside", `
			zero: {type: values, columns: {total: int}, rows: [[0]]}
			inner: {type: loop_start, input: zero}
			pairs: {type: join, left: inner, right: s, kind: cross}
			added: {type: aggregate, input: pairs, columns: {total: max(total) + sum(x)}}
			out: {type: loop_end, input: added, start: inner, iterations: 3}
			k: {type: select, input: out, rename: {total: x}}
			e: {type: loop_end, input: k, start: s, iterations: 2}`, "x 54"},
		{"one after another, beside their input", `
			d: {type: derive, input: s, columns: {x: x + 1}}
			first: {type: loop_end, input: d, start: s, iterations: 2}
			s2: {type: loop_start, input: first}
			d2: {type: derive, input: s2, columns: {x: x * 2}}
			second: {type: loop_end, input: d2, start: s2, iterations: 2}
			e: {type: union, inputs: [v, second]}`, "x 3 1 2 20 12 16"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, start+strings.TrimSpace(c.flow))
			p.run()
			p.wantRows("e", c.want)
		})
	}
}

func TestLoopReusesNothingAndFreesItsRounds(t *testing.T) {
	p := newProject(t, `
		v: {type: range, count: 3, save: true}
		s: {type: loop_start, input: v}
		h: {type: hook, input: s}
		d: {type: derive, input: h, columns: {i: i + 1}, view: true}
		e: {type: loop_end, input: d, start: s, iterations: 60}`)
	most, db := 0, p.catalog()
	p.hooks.onBatch = func() error {
		var claims int
		locations, _ := fs.Glob(os.DirFS(p.warehouse()), "*/*/*")
		err := db.QueryRow("SELECT count(*) FROM loose_results").Scan(&claims)
		most = max(most, len(locations), claims)
		return err
	}
	for range 2 {
		report := p.runWith(client.Options{Workers: 1})
		p.wantRan(report, "v s h d e/round e/last")
		p.wantRows("e", "i 60 61 62")
		p.wantRows("d", "i 60 61 62")
		p.wantSaved("v.out")
	}
	if most > 30 {
		t.Errorf("the warehouse held %d locations", most)
	}
	p.wantIn(p.step(p.plan(client.Options{}), "v").Reason, "has a loop")
	p.wantRan(p.runWith(client.Options{Until: []string{"d"}}), "s h d")
	p.wantRows("d", "i 1 2 3")
}

func TestStepInALoopTakesAnUpdate(t *testing.T) {
	p := newProject(t, `
		v: {type: range, count: 1}
		s: {type: loop_start, input: v}
		h: {type: hook, input: s}
		d: {type: derive, input: h, columns: {i: i * 10 + $iteration}}
		e: {type: loop_end, input: d, start: s, iterations: 3}`)
	p.hooks.rows.Store(0)
	p.hooks.gate = make(chan struct{})
	run, err := p.client.Submit(p.Context(), p.flow, client.Options{Workers: 1})
	p.must(err)
	p.awaitIn(run, "h", 1)
	p.update(run, "i * 10", "i * 100")
	close(p.hooks.gate)
	p.wait(run)
	p.wantRows("e", "i 10203")
}

// In the second round, which is the last, `early` has finished and the others wait for the hook.
func TestUpdatesInALaterRound(t *testing.T) {
	const flow = `
		v: {type: range, count: 1}
		s: {type: loop_start, input: v}
		early: {type: filter, input: s, where: i >= 0}
		whole: {type: distinct, input: early}
		h: {type: hook, input: whole}
		x: {type: split, input: h, fraction: 1.0}
		wide: {type: derive, input: x.match, columns: {unused: -i}}
		d: {type: derive, input: wide, columns: {i: i + 1}}
		k: {type: select, input: d, columns: i}
		e: {type: loop_end, input: k, start: s, iterations: 2}`
	p := newProject(t, flow)
	run, release := p.midway(client.Options{})
	for _, c := range [][3]string{
		{"i >= 0", "i >= 1", "early has finished"},
		{"fraction: 1.0", "fraction: $iteration", "operator x: in round 2: fraction must be"},
		{"i + 1", "unused + $iteration", `column "unused" does not reach d`},
	} {
		p.change(c[0], c[1])
		_, _, err := run.Update(p.Context(), p.flow, nil)
		p.wantError(err, client.Invalid, c[2])
		p.edit(flow)
	}
	p.update(run, "i + 1", "i + 10 * $iteration")
	release()
	p.wait(run)
	p.wantRows("e", "i 21")
}

func TestSettingThatIsTheIterationDiffersFromOne(t *testing.T) {
	p := newProject(t, `
		v: {type: range, count: 9}
		s: {type: loop_start, input: v}
		h: {type: hook, input: s}
		x: {type: split, input: h, fraction: 1.0, seed: 1}
		l: {type: limit, input: x.match, offset: 1}
		e: {type: loop_end, input: l, start: s, iterations: 3}`)
	run, release := p.midway(client.Options{})
	p.wantIn(fmt.Sprint(p.update(run, "seed: 1", "seed: $iteration")), "seed of x changed from `1` to `$iteration`")
	p.change("offset: 1", "offset: $iteration")
	_, _, err := run.Update(p.Context(), p.flow, nil)
	p.wantError(err, client.Invalid, "offset of l changed", "only filter")
	release()
	p.wait(run)
	p.wantRows("e", "i 3 4 5 6 7 8")
}

func TestBrokenInnerLoopIsOneProblem(t *testing.T) {
	p := newProject(t, `
		v: {type: range, count: 3}
		s: {type: loop_start, input: v}
		inner: {type: loop_start, input: s}
		out: {type: loop_end, input: inner, start: inner, iterations: many}
		e: {type: loop_end, input: out, start: s, iterations: 2}`)
	_, err := p.try(client.Options{})
	if p.wantError(err, client.Invalid, "operator out"); strings.Contains(err.Error(), "operator e") {
		t.Errorf("the outer loop is blamed too: %v", err)
	}
}

func TestBadLoops(t *testing.T) {
	const start = "v: {type: range, count: 3}\ns: {type: loop_start, input: v}\n"
	const end = "\ne: {type: loop_end, input: d, start: s, iterations: 2}"
	const body = "d: {type: filter, input: s, where: i >= 0}"
	for flow, want := range map[string]string{
		body: "no loop_end has `start: s`",
		body + strings.Replace(end, "start: s", "start: v", 1):                                               "v is not a loop_start",
		body + strings.Replace(end, "start: s", "start: ss", 1):                                              `unknown operator "ss"`,
		body + strings.Replace(end, "input: d", "input: v", 1):                                               "does not come from its start",
		body + strings.Replace(end, "iterations: 2", "iterations: 0", 1):                                     "at least 1",
		body + strings.Replace(end, "iterations: 2", "iterations: $iteration", 1):                            `unknown parameter "iteration"`,
		body + strings.Replace(end, "iterations: 2", "until: count(*) = 0", 1):                               "`until` with `max_iterations`",
		body + strings.Replace(end, "iterations", "until: max(i), max_iterations", 1):                        "must be true or false",
		body + strings.Replace(end, "iterations", "until: i > 1, max_iterations", 1):                         "aggregate",
		body + end + strings.Replace(end, "e: {", "e2: {", 1):                                                "rows leave a loop only by its end",
		body + end + "\nx: {type: union, inputs: [e, d]}":                                                    "d is inside the loop from s to e",
		body + end + "\nx: {type: limit, input: e, count: $iteration}":                                       "only between a loop_start and its loop_end",
		body + end + "\nx: {type: filter, input: e, where: i < $iteration}":                                  "iteration",
		body + end + "\nparams: {iteration: 1}":                                                              "a loop sets $iteration itself",
		"d: {type: derive, input: s, columns: {i: i / 2}}" + end:                                             `"i" is double here and int at s`,
		"d: {type: select, input: s, rename: {i: j}}" + end:                                                  "the next round needs each column of s",
		"d: {type: loop_start, input: s}" + end + "\nx: {type: loop_end, input: e, start: d, iterations: 1}": "must end inside it too",
	} {
		p := newProject(t, start+flow)
		_, err := p.try(client.Options{})
		p.wantError(err, client.Invalid, want)
	}
	p := newProject(t, start+body+strings.Replace(end, "iterations", "until: count(*) = 0, max_iterations", 1))
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, "operator e", "not true after round 2")
	p.wantSaved("v.out")
}
