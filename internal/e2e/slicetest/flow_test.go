package slicetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// stage is a few operators that give the columns k, g, id and v, and perhaps others. In its text, @ stands for its name.
type stage struct {
	text string
	// port is the name of its output after @.
	port    string
	ordered bool
}

// drawing is what a stage is drawn from: randomness, and two of the stages before it.
type drawing struct {
	*rand.Rand
	in, other       string
	ordered, orders bool
}

func (d drawing) unary(kind, settings string, args ...any) stage {
	return stage{text: fmt.Sprintf("@: {type: %s, input: %s, %s}", kind, d.in, fmt.Sprintf(settings, args...)), ordered: d.ordered}
}

func (s stage) inOrder(ordered bool) stage {
	s.ordered = ordered
	return s
}

func (d drawing) condition() string {
	return pick(d.Rand, "v > 4", "k <> 2", "g <> 'a'", "v < 15 or k = 0", "id > 'r3'", "k > 9")
}

func (d drawing) sortKeys() string {
	return pick(d.Rand, "[k]", "[v desc]", "[g desc, k]", "[k % 2]", "[v nulls first, g]")
}

const (
	usual = "columns: [k, g, id, v]"
	table = "@_table: {type: values, columns: {k: int, w: int}, rows: [[0, 1], [1, 2], [1, 3], [3, 4], [9, 5]]}\n"
)

// joined joins with @_table, which has the columns k and w.
func (d drawing) joined(kind string) string {
	text := fmt.Sprintf("@_pairs: {type: join, left: %s, right: @_table, keys: k, kind: %s}\n", d.in, kind)
	if kind == "semi" || kind == "anti" {
		return text + "@: {type: select, input: @_pairs, " + usual + "}"
	}
	return text + "@_sums: {type: derive, input: @_pairs, columns: {v: v + w}}\n@: {type: select, input: @_sums, drop: w}"
}

// passing draws the stages that slices carry through.
var passing = []func(d drawing) stage{
	func(d drawing) stage { return d.unary("filter", "where: %q", d.condition()) },
	func(d drawing) stage {
		return d.unary("derive", "columns: {%s}", pick(d.Rand, "v: v * 3 + k", "k: k % 3", "v: v / 7", `g: "upper(g)"`))
	},
	func(d drawing) stage { return d.unary("select", usual) },
	func(d drawing) stage { return d.unary("throttle", "rows_per_second: 1e9") },
	func(d drawing) stage { return d.unary("assert", "where: id is null or id <> ''") },
	func(d drawing) stage {
		s := d.unary("split", "where: %q", d.condition())
		s.port = pick(d.Rand, ".match", ".rest")
		return s
	},
	func(d drawing) stage {
		return stage{ordered: d.ordered, text: "@_lists: {type: derive, input: " + d.in + `, columns: {k: "[k, k + 1]"}}
@: {type: explode, input: @_lists, column: k}`}
	},
	func(d drawing) stage {
		return stage{text: table + d.joined(pick(d.Rand, "inner", "inner", "left", "semi", "anti"))}
	},
	func(d drawing) stage {
		return stage{text: fmt.Sprintf("@: {type: union, inputs: [%s, %s]}", d.in, d.other), ordered: d.ordered && d.orders}
	},
}

// condensing draws the stages whose first phase is done in slices.
var condensing = []func(d drawing) stage{
	func(d drawing) stage {
		texts := []string{"min(id)", "first(id)", "last(id)", "string_agg(id, '+')", "first(id order by v desc)", "string_agg(distinct id, '')", "mode(id)"}
		numbers := []string{"sum(v)", "avg(v)", "count(*)", "count(distinct v)", "median(v)", "last(v)", "stddev_samp(v)", "mode(v)", "sem(v)"}
		groups := pick(d.Rand, "group_by: [k, g], columns: {", "group_by: k, columns: {g: max(g), ", "columns: {k: min(k), g: first(g), ")
		return d.unary("aggregate", "%sid: %q, v: %q}", groups, pick(d.Rand, texts...), pick(d.Rand, numbers...)).inOrder(false)
	},
	func(d drawing) stage {
		return d.unary("distinct", "columns: %s", pick(d.Rand, "[k]", "[g, k]", "[k, g, id, v]")).inOrder(false)
	},
	func(d drawing) stage {
		return stage{ordered: true, text: fmt.Sprintf("@_all: {type: sort, input: %s, by: %s}\n@: {type: limit, input: @_all, count: %d}",
			d.in, d.sortKeys(), pick(d.Rand, 1, 4, 25))}
	},
}

// whole draws the stages that need all of their input.
var whole = []func(d drawing) stage{
	func(d drawing) stage { return d.unary("sort", "by: %s", d.sortKeys()).inOrder(true) },
	func(d drawing) stage {
		return d.unary("limit", "offset: 2, count: %d", pick(d.Rand, 3, 30)).inOrder(true)
	},
	func(d drawing) stage { return d.unary("sample", "%s", pick(d.Rand, "fraction: 0.6", "count: 20")) },
	func(d drawing) stage {
		return d.unary("window", "partition_by: g, order_by: k, columns: {v: %s}", pick(d.Rand, "row_number()", "sum(v)", "lag(v)"))
	},
	func(d drawing) stage {
		return stage{text: table + d.joined(pick(d.Rand, "right", "full"))}
	},
	func(d drawing) stage {
		return stage{text: "@_table: {type: aggregate, input: " + d.other + ", group_by: k, columns: {w: count(*)}}\n" + d.joined("inner")}
	},
	func(d drawing) stage {
		return stage{text: "@_kept: {type: filter, input: " + d.other + ", where: v > 17}\n@_table: {type: select, input: @_kept, columns: [k, v], rename: {v: w}}\n" +
			d.joined(pick(d.Rand, "semi", "anti"))}
	},
	func(d drawing) stage {
		return stage{text: fmt.Sprintf("@_a: {type: select, input: %s, %s}\n@_b: {type: select, input: %s, %[2]s}\n@: {type: %[4]s, left: @_a, right: @_b}",
			d.in, usual, d.other, pick(d.Rand, "intersect", "except"))}
	},
	func(d drawing) stage {
		return stage{ordered: d.ordered, text: fmt.Sprintf(`@_numbers: {type: range, count: 3}
@_rows: {type: derive, input: @_numbers, columns: {k: i, g: "'z'", id: "'n'", v: i}}
@_more: {type: select, input: @_rows, %s}
@: {type: union, inputs: [@_more, %s]}`, usual, d.in)}
	},
}

// flow is a workflow. Each stage is drawn from a seed, which an edit replaces.
type flow struct {
	formats []string
	stages  []uint64
	// sliceable says that all rows go through passing stages alone, until a condensing one takes them.
	sliceable bool
}

// solved is the text of a flow, and what a run of it gives.
type solved struct {
	text string
	// ordered tells, for each operator and writer that may be a result, whether its rows have an order.
	ordered map[string]bool
	// written names the file that it writes, if any.
	written string
}

func (f flow) solve() solved {
	var stages []stage
	for _, format := range f.formats {
		stages = append(stages, stage{text: fmt.Sprintf("@: {type: read_%s, path: %[1]s/*.%[1]s}", format), ordered: true})
	}
	read := map[int]bool{}
	add := func(r *rand.Rand, first int, kinds []func(drawing) stage) {
		second := r.IntN(len(stages))
		name := func(i int) string { return fmt.Sprint("s", i, stages[i].port) }
		s := pick(r, kinds...)(drawing{r, name(first), name(second), stages[first].ordered, stages[second].ordered})
		// Sections of ordered and unordered rows cannot be condensed in slices, if their order counts.
		if f.sliceable && strings.Contains(s.text, "union") && stages[first].ordered != stages[second].ordered {
			s = drawing{r, name(first), "", stages[first].ordered, false}.unary("select", usual)
		}
		if flag := pick(r, ", save: true}", ", view: true}", ", workers: 1}", "}", "}", "}", "}", "}"); !f.sliceable {
			s.text = strings.TrimSuffix(s.text, "}") + flag
		}
		read[first] = true
		stages = append(stages, s)
	}
	kinds := slices.Concat(passing, passing, condensing, condensing, whole)
	if f.sliceable {
		kinds = passing
	}
	for _, seed := range f.stages {
		r := rand.New(rand.NewPCG(seed, 0))
		add(r, max(r.IntN(len(stages)), r.IntN(len(stages))), kinds)
	}
	r := rand.New(rand.NewPCG(f.stages[0], 1))
	if f.sliceable {
		for i, s := range slices.Clone(stages) {
			if !read[i] {
				stages = append(stages, pick(r, condensing...)(drawing{Rand: r, in: fmt.Sprint("s", i, s.port)}))
			}
		}
	}

	out := solved{ordered: map[string]bool{}}
	var lines []string
	for i, s := range stages {
		out.ordered[fmt.Sprint("s", i)] = s.ordered
		lines = append(lines, strings.Split(strings.ReplaceAll(s.text, "@", fmt.Sprint("s", i)), "\n")...)
	}
	if i := r.IntN(len(stages)); !f.sliceable && stages[i].ordered {
		format := pick(r, formats...)
		out.written = "out." + format
		lines = append(lines, fmt.Sprintf("w: {type: write_%s, input: s%d%s, path: %s}", format, i, stages[i].port, out.written))
	}
	out.text = "operators:\n  " + strings.Join(lines, "\n  ") + "\n"
	return out
}
