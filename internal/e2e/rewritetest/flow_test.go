package rewritetest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Every table has the ints a, b and c, with nulls and ties, and the text t. So any piece can read any other.

// piece is a few operators that turn such tables into another. In its text, @ stands for its own name.
type piece struct {
	text    string
	ordered bool
}

// flow is a workflow of pieces, each of which reads earlier ones. The first two are sources.
type flow struct {
	random *rand.Rand
	pieces []piece
	// inputs has the pieces that each reads, and kinds what each does, so that an edit can keep the shape.
	inputs [][2]int
	kinds  []int
	// ending is the operator that reads the last piece.
	ending piece
}

func (f *flow) pick(choices ...string) string { return choices[f.random.IntN(len(choices))] }

func (f *flow) number() string { return f.pick("a", "b", "c") }

func (f *flow) sortKey() string {
	return f.pick("a", "b", "c", "t", "a + b") + f.pick("", " desc", " desc nulls first")
}

func (f *flow) source(rows int) piece {
	return piece{fmt.Sprintf(`@_ids: {type: range, count: %d}
@_all: {type: derive, input: @_ids, columns: {a: "nullif(i * %d %% 7, 3)", b: "nullif(i * 11 %% 23, 5)", c: i * i %% 41, t: "'t' || i %% 5"}}
@: {type: select, input: @_all, drop: i}`, rows, 1+f.random.IntN(5)), true}
}

// The kinds of piece: those for the rules that set hints, and those for the rules that change the graph.
var (
	hintKinds  = []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	graphKinds = []int{9, 10, chainKind, chainKind, chainKind}
)

const (
	chainKind = 11 + iota
	blockingKind
	outerKind
)

// draw returns a piece of a kind, with random settings.
func (f *flow) draw(kind int, inputs [2]int) piece {
	in, other, ordered := fmt.Sprint("p", inputs[0]), fmt.Sprint("p", inputs[1]), f.pieces[inputs[0]].ordered
	switch kind {
	case 0:
		return piece{fmt.Sprintf("@: {type: sort, input: %s, by: %s}", in, f.sortKey()), true}
	case 1:
		return piece{fmt.Sprintf(`@_sorted: {type: sort, input: %s, by: %s}
@_moved: {type: %s}
@: {type: limit, input: @_moved, count: %d, offset: %d}`, in, f.sortKey(),
			f.pick("derive, input: @_sorted, columns: {a: b + 1}", "select, input: @_sorted, columns: [a, b, c, t]", "filter, input: @_sorted, where: b > 6"),
			f.random.IntN(30), f.random.IntN(4)), true}
	case 2:
		return piece{fmt.Sprintf(`@_ranked: {type: window, input: %s, partition_by: %s, order_by: [%s, %s], columns: {c: %s}}
@: {type: filter, input: @_ranked, where: %s}`, in, f.pick("a", "t", "[a, t]", "[]"), f.sortKey(), f.sortKey(), f.pick("row_number()", "rank()"),
			f.pick("c = 1", "c <= 2", "c < 5 and b > 2", "c between 2 and 3", "c <= 2 or b = 1")), ordered}
	case 3:
		return piece{fmt.Sprintf("@: {type: window, input: %s, partition_by: t, order_by: %s, columns: {%s: %s(%s)}}",
			in, f.sortKey(), f.number(), f.pick("lag", "max", "count"), f.number()), ordered}
	case 4:
		return piece{fmt.Sprintf("@: {type: filter, input: %s, where: %s > %d}", in, f.number(), f.random.IntN(4)), ordered}
	case 5:
		return piece{fmt.Sprintf("@: {type: aggregate, input: %s, group_by: [a, t], columns: {b: %s(%s), c: count(*)}}",
			in, f.pick("max", "min", "first"), f.number()), false}.inUsualOrder("a, b, c, t")
	case 6:
		return piece{fmt.Sprintf("@: {type: distinct, input: %s, columns: [%s, t]}", in, f.number()), false}
	}
	if kind > 8 {
		return f.drawGraph(kind, inputs)
	}
	// The right side is cut to a few rows at times, so that either may be the smaller and joins of joins stay small.
	join := fmt.Sprintf("@_some: {type: filter, input: %s, where: c %% %s = 0}\n@: {type: join, left: %s, right: @_some, suffix: _r, kind: %s, ",
		other, f.pick("3", "9"), in, f.pick("inner", "left", "right", "full"))
	if kind == 7 {
		join += "keys: " + f.pick("[a, b]", "[b, t]", "{b: c, t: t}") + "}"
	} else {
		join += "where: " + f.pick("c between b_r and b_r + 1 and t = t_r", "c = c_r + 1 and a < a_r", "c > c_r + 35", "b_r >= c and b_r < c + 2 and a = 1") + "}"
	}
	if oneIn(f.random, 4) {
		before, after, _ := strings.Cut(join, "suffix: _r, kind: ")
		_, condition, _ := strings.Cut(after, ", ")
		if kind == 8 {
			// A semi join needs other names for the columns that its condition reads.
			before = strings.Replace(before, "right: @_some", "right: @_renamed", 1)
			before = strings.Replace(before, "\n", "\n@_renamed: {type: select, input: @_some, rename: {a: a_r, b: b_r, c: c_r, t: t_r}}\n", 1)
		}
		return piece{before + "kind: " + f.pick("semi", "anti") + ", " + condition, false}
	}
	joined := piece{join, false}.inUsualOrder("a, b, c_r, t")
	joined.text = strings.TrimSuffix(joined.text, "}") + ", rename: {c_r: c}}"
	return joined
}

// inUsualOrder adds a select of some columns to a piece.
func (p piece) inUsualOrder(columns string) piece {
	p.text = strings.Replace(p.text, "@: {", "@_wide: {", 1) + "\n@: {type: select, input: @_wide, columns: [" + columns + "]}"
	return p
}

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

// newFlow draws up to so many pieces of some kinds.
func newFlow(random *rand.Rand, kinds []int, most int) *flow {
	f := &flow{random: random, inputs: make([][2]int, 2), kinds: make([]int, 2)}
	f.pieces = []piece{f.source(random.IntN(20)), f.source(100 + random.IntN(100))}
	for range 1 + random.IntN(most) {
		n := len(f.pieces)
		inputs := [2]int{n - 1, random.IntN(n)}
		if oneIn(random, 3) {
			inputs[0], inputs[1] = inputs[1], inputs[0]
		}
		f.inputs, f.kinds = append(f.inputs, inputs), append(f.kinds, kinds[random.IntN(len(kinds))])
		f.pieces = append(f.pieces, f.draw(f.kinds[n], inputs))
	}
	f.end()
	return f
}

// end picks what the result shows of the last piece: some columns, or totals that do or do not depend on the order.
func (f *flow) end() {
	last := len(f.pieces) - 1
	if oneIn(f.random, 2) {
		columns := f.pick("a", "b", "[t, c]", "[a, b, c, t]")
		f.ending = piece{fmt.Sprintf("result: {type: select, input: p%d, columns: %s}", last, columns), f.pieces[last].ordered}
		return
	}
	total := f.pick("sum", "max", "first", "list")
	f.ending = piece{fmt.Sprintf("result: {type: aggregate, input: p%d, columns: {n: count(*), x: %s(%s)}}", last, total, f.number()), true}
}

// edit changes the ending, or the settings of one piece.
func (f *flow) edit() {
	if i := 2 + f.random.IntN(len(f.pieces)-2); oneIn(f.random, 3) {
		f.pieces[i] = f.draw(f.kinds[i], f.inputs[i])
	} else {
		f.end()
	}
}

func (f *flow) String() string {
	text := "name: flow\noperators:"
	for i, p := range append(f.pieces[:len(f.pieces):len(f.pieces)], f.ending) {
		text += "\n  " + strings.ReplaceAll(strings.ReplaceAll(p.text, "@", fmt.Sprint("p", i)), "\n", "\n  ")
	}
	return text + "\n"
}
