package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
)

// This file holds a tree of joins as a join graph: the tables and the conditions between them, in no order.

// mostTables is the most tables whose order is searched together. The search grows threefold with each.
const mostTables = 10

// tableSet has a bit for each of some of a block's tables.
type tableSet uint

// block is a tree of inner, semi and anti joins that can run in any order. All of its tables' columns are known by their
// places in the root's output. A key that the workflow merges is one column, which several tables have.
type block struct {
	root   int
	schema vec.Schema
	tables []table
	// written has its joins as the workflow has them, each after those that it reads.
	written []writtenJoin
	// idle has the nodes between those that only pass rows on.
	idle []int
	// having has the tables that have each column.
	having []tableSet
	// classes are the sets of columns that the inner joins' keys make equal.
	classes    [][]int
	conditions []joinCondition
}

// table is an input of a block.
type table struct {
	at plan.Edge
	// columns has the block's column for each of its own. It is nil for the right side of a semi or anti join.
	columns []int
	// For such a side, join is that join's node, left has the block's column for each of its left input's, and needs
	// those that it reads.
	join        int
	left, needs []int
}

// split is the tables of a join's two sides.
type split [2]tableSet

func (s split) both() tableSet { return s[ops.Left] | s[ops.Right] }

type writtenJoin struct {
	split
	node int
	// keys has the block's columns that its keys equate, if it is an inner join.
	keys [][2]int
}

// joinCondition is a conjunct of an inner join's condition, over the block's columns.
type joinCondition struct {
	tree    *expr.Node
	columns []int
	kept    float64
}

// findBlocks returns the blocks that have at least two joins.
func findBlocks(l plan.Logical) (blocks []*block) {
	readers := l.Readers()
	taken := make([]bool, len(l.Nodes))
	for i, n := range slices.Backward(l.Nodes) {
		if taken[i] || !reorderable(l, n) {
			continue
		}
		g := gatherer{Logical: l, readers: readers, taken: taken, room: mostTables - 1, block: &block{root: i, schema: n.Outputs[0].Schema}}
		g.having = make([]tableSet, len(g.schema))
		g.addJoin(i, ops.Unmoved(g.schema))
		if len(g.written) > 1 && !g.ambiguous {
			blocks = append(blocks, g.block)
		}
	}
	return blocks
}

// reorderable reports whether a node is a join that can be part of a block. One with a condition and no keys is left in
// place, since its cost is hard to tell.
func reorderable(l plan.Logical, n plan.Node) bool {
	p := n.Pairing
	if p == nil || !p.IsInner() && p.GivesPairs() || n.CanFail() || n.IsVolatile() || p.Keys == nil && n.Conjuncts != nil {
		return false
	}
	left, right := l.Table(n.Inputs[ops.Left]).Schema, l.Table(n.Inputs[ops.Right]).Schema
	return !slices.ContainsFunc(p.Keys, func(k [2]int) bool { return !ops.Interchangeable(left[k[ops.Left]], right[k[ops.Right]]) }) &&
		!slices.ContainsFunc(n.Conjuncts, func(c ops.Conjunct) bool { return !c.Movable })
}

// gatherer fills in a block, from its root up.
type gatherer struct {
	plan.Logical
	*block
	readers [][]int
	taken   []bool
	// room is how many more joins the block can take.
	room int
	// ambiguous says that two columns of one table are merged into one key.
	ambiguous bool
}

// add takes in an output, whose columns are given, as a join if it can and else as a table.
func (g *gatherer) add(at plan.Edge, columns []int) tableSet {
	var idle []int
	for node := at.Node; g.room > 0 && !g.Nodes[node].Visible && len(g.readers[node]) == 1; node = g.Nodes[node].Inputs[0].Node {
		if reorderable(g.Logical, g.Nodes[node]) {
			g.idle = append(g.idle, idle...)
			return g.addJoin(node, columns)
		}
		if !isIdle(g.Nodes[node]) {
			break
		}
		idle = append(idle, node)
	}
	set := g.addTable(table{at: at, columns: columns})
	for _, column := range columns {
		g.ambiguous = g.ambiguous || g.having[column]&set != 0
		g.having[column] |= set
	}
	return set
}

func (g *gatherer) addTable(t table) tableSet {
	g.tables = append(g.tables, t)
	return 1 << (len(g.tables) - 1)
}

func (g *gatherer) addJoin(node int, columns []int) tableSet {
	g.taken[node] = true
	g.room--
	n := g.Nodes[node]
	j := writtenJoin{node: node}
	if !n.Pairing.GivesPairs() {
		j.split[ops.Left] = g.add(n.Inputs[ops.Left], columns)
		j.split[ops.Right] = g.addTable(table{at: n.Inputs[ops.Right], join: node, left: columns, needs: leftNeeds(n, columns)})
		g.written = append(g.written, j)
		return j.both()
	}
	sides := g.columnsOfSides(n, columns)
	for _, k := range n.Pairing.Keys {
		j.keys = append(j.keys, [2]int{sides[ops.Left][k[ops.Left]], sides[ops.Right][k[ops.Right]]})
		g.equate(j.keys[len(j.keys)-1])
	}
	for _, c := range n.Conjuncts {
		tree := c.Tree.Renamed(n.Pairing.Pair, func(column int) string { return g.schema[columns[column]].Name })
		g.conditions = append(g.conditions, joinCondition{tree, tree.Columns(g.schema), plan.Selectivity(c)})
	}
	for side, in := range n.Inputs {
		j.split[side] = g.add(in, sides[side])
	}
	g.written = append(g.written, j)
	return j.both()
}

// columnsOfSides returns the block's column for each column of an inner join's inputs.
func (g *gatherer) columnsOfSides(n plan.Node, columns []int) (sides [2][]int) {
	for side, in := range n.Inputs {
		sides[side] = slices.Repeat([]int{ops.Made}, len(g.Table(in).Schema))
		for c, origin := range n.Pairing.Origins {
			if origin[side] != ops.Made {
				sides[side][origin[side]] = columns[c]
			}
		}
	}
	for _, k := range n.Pairing.Keys {
		for side, column := range k {
			if sides[side][column] == ops.Made { // it is merged with the other
				sides[side][column] = sides[1-side][k[1-side]]
			}
		}
	}
	return sides
}

// leftNeeds returns the block's columns that a semi or anti join reads from its left input.
func leftNeeds(n plan.Node, columns []int) (needs []int) {
	for _, k := range n.Pairing.Keys {
		needs = append(needs, columns[k[ops.Left]])
	}
	for _, c := range n.Conjuncts {
		for _, column := range c.Columns {
			if left := n.Pairing.Origins[column][ops.Left]; left != ops.Made {
				needs = append(needs, columns[left])
			}
		}
	}
	return needs
}

// equate puts two columns into one class, with all that were in a class with either.
func (b *block) equate(pair [2]int) {
	class := []int{pair[0], pair[1]}
	b.classes = slices.DeleteFunc(b.classes, func(other []int) bool {
		meets := slices.Contains(other, pair[0]) || slices.Contains(other, pair[1])
		if meets {
			class = append(class, other...)
		}
		return meets
	})
	slices.Sort(class)
	b.classes = append(b.classes, slices.Compact(class))
}

// has reports whether some tables have all of some columns.
func (b *block) has(set tableSet, columns ...int) bool {
	return !slices.ContainsFunc(columns, func(column int) bool { return b.having[column]&set == 0 })
}
