package rewrite

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
)

// worthReordering is the most that another order may seem to cost, as a part of what the workflow's does. Estimates are
// rough, and a user may have chosen the order knowing better.
const worthReordering = 0.8

// JoinOrder runs inner, semi and anti joins that read each other in the order that seems cheapest, if they give or read a large table.
func JoinOrder(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		estimates := l.Estimate()
		var choices [][]int
		for _, b := range findBlocks(l) {
			most := 0.0
			for _, j := range b.written {
				n := l.Nodes[j.node]
				most = max(most, estimates.Rows[j.node], estimates.Rows[n.Inputs[ops.Left].Node], estimates.Rows[n.Inputs[ops.Right].Node])
			}
			if math.IsNaN(most) || most < large {
				continue
			}
			s, all := newSearch(newSizes(b, l, estimates)), tableSet(1)<<len(b.tables)-1
			if s.cost[all] < worthReordering*s.writtenCost() {
				choice := []int{b.root}
				for _, way := range s.order(all) {
					choice = append(choice, int(way[ops.Left]), int(way[ops.Right]), int(min(s.rows[way.both()], math.MaxInt32*math.MaxInt32)))
				}
				choices = append(choices, choice)
			}
		}
		return move(l, orderRule, choices)
	}
}

// orderJoins takes choices of a block's root, and then for each of its new joins the two sets of tables and the estimated rows.
func orderJoins(e *plan.Editor, choices [][]int) {
	blocks := map[int]*block{}
	for _, b := range findBlocks(e.Logical) {
		blocks[b.root] = b
	}
	for _, choice := range choices {
		r := &reorderer{Editor: e, block: blocks[choice[0]], made: map[tableSet]joined{}, rows: map[split]int64{}}
		var order []split
		for numbers := range slices.Chunk(choice[1:], 3) {
			way := split{tableSet(numbers[0]), tableSet(numbers[1])}
			order = append(order, way)
			r.rows[way] = int64(numbers[2])
		}
		r.rebuild(order)
	}
}

// joined is some of a block's tables, joined.
type joined struct {
	at plan.Edge
	// columns has the block's column for each of its own.
	columns []int
	// streamed is the table whose rows stream through all of its joins.
	streamed tableSet
	// names are those of the tables, for the user.
	names []string
}

type reorderer struct {
	*plan.Editor
	*block
	made map[tableSet]joined
	rows map[split]int64
}

// rebuild replaces a block's nodes. Each new join is one of the workflow's joins to the user, and the root's port stays last.
func (r *reorderer) rebuild(order []split) {
	for i, t := range r.tables {
		r.made[1<<i] = joined{t.at, t.columns, 1 << i, []string{r.tableName(t.at)}}
	}
	root := r.Nodes[r.root]
	var top plan.Edge
	for i, owner := range r.owners(order) {
		n := r.Nodes[owner]
		n.Inner = owner == r.root && root.Part == ""
		n.Visible = false
		n.Part = "what some of the joins give"
		n.Note = "the joins run in another order"
		r.Drop(owner)
		top = r.join(n, order[i])
	}
	for _, node := range r.idle {
		n := idle(r.Editor, r.Nodes[node], top, r.Nodes[node].Note)
		n.Part = passedOn
		r.Drop(node)
		top = r.Add(n)
	}
	if root.Part == "" {
		top = r.Add(idle(r.Editor, root, top, "the joins run in another order"))
	}
	r.Replace(r.root, top.Node)
}

// tableName returns the operator whose rows an output gives, be they filtered early.
func (r *reorderer) tableName(at plan.Edge) string {
	n := r.Nodes[at.Node]
	for n.Inner && n.RowWise {
		n = r.Nodes[n.Inputs[0].Node]
	}
	return n.Name
}

// owners gives each new join the written one whose keys it tests, where there is one.
func (r *reorderer) owners(order []split) []int {
	owners := make([]int, len(order))
	free := slices.Clone(r.written)
	var unowned []int
	for i, way := range order {
		at := slices.IndexFunc(free, func(j writtenJoin) bool {
			if _, ok := r.filtering(way[ops.Right]); ok {
				return j.split[ops.Right] == way[ops.Right]
			}
			return slices.ContainsFunc(j.keys, func(k [2]int) bool {
				return r.has(way[0], k[0]) && r.has(way[1], k[1]) || r.has(way[0], k[1]) && r.has(way[1], k[0])
			})
		})
		if at < 0 {
			unowned = append(unowned, i)
			continue
		}
		owners[i] = free[at].node
		free = slices.Delete(free, at, at+1)
	}
	for at, i := range unowned {
		owners[i] = free[at].node
	}
	return owners
}

// join adds a node like n that joins two sets.
func (r *reorderer) join(n plan.Node, way split) plan.Edge {
	left, right := r.made[way[ops.Left]], r.made[way[ops.Right]]
	out := joined{columns: left.columns, streamed: left.streamed, names: slices.Concat(left.names, right.names)}
	var work plan.Work
	if t, ok := r.filtering(way[ops.Right]); ok {
		work = r.filteringWork(r.tables[t], left)
	} else {
		out.columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(left.columns, right.columns))))
		work = r.innerWork(way, out.columns)
	}
	n = r.Doing(n, work, left.at, right.at)
	n.Remarks = append(slices.Clip(n.Remarks), "it joins "+strings.Join(left.names, " + ")+" with "+strings.Join(right.names, " + "))
	n.Estimate = ops.Exactly(r.rows[way])
	out.at = r.Add(n)
	r.made[way.both()] = out
	return out.at
}

// innerWork returns the inner join of two sets that gives some columns. It tests all that has become possible to test.
func (r *reorderer) innerWork(way split, columns []int) plan.Work {
	left, right := r.made[way[ops.Left]], r.made[way[ops.Right]]
	p := ops.Pairing{Kind: "inner", Pair: r.schema.Pick(columns)}
	leftPlaces, rightPlaces := placesOf(left.columns, len(r.schema)), placesOf(right.columns, len(r.schema))
	for _, column := range columns {
		if leftPlaces[column] != ops.Made {
			p.Origins = append(p.Origins, [2]int{leftPlaces[column], ops.Made})
		} else {
			p.Origins = append(p.Origins, [2]int{ops.Made, rightPlaces[column]})
		}
	}
	for _, class := range r.classes {
		lefts, rights := r.toCompare(way[ops.Left], class), r.toCompare(way[ops.Right], class)
		if lefts == nil || rights == nil {
			continue
		}
		for _, place := range lefts {
			p.Keys = append(p.Keys, [2]int{place, rights[0]})
		}
		for _, place := range rights[1:] {
			p.Keys = append(p.Keys, [2]int{lefts[0], place})
		}
	}
	var where []*expr.Node
	r.conditions = slices.DeleteFunc(r.conditions, func(c joinCondition) bool {
		due := r.has(way.both(), c.columns...)
		if due {
			where = append(where, c.tree)
		}
		return due
	})
	return joining(p, where)
}

// toCompare returns the places of a set's columns in a class that a join must compare. If they come from several tables,
// an earlier join has found them equal and one will do. That is the streamed table's, whose reader can then skip rows by it.
func (r *reorderer) toCompare(set tableSet, class []int) []int {
	made := r.made[set]
	places := placesIn(made.columns, class)
	var from tableSet
	for _, column := range class {
		from |= r.having[column] & set
	}
	if bits.OnesCount(uint(from)) < 2 {
		return places
	}
	return []int{places[max(0, slices.IndexFunc(places, func(at int) bool { return r.has(made.streamed, made.columns[at]) }))]}
}

// filteringWork returns a semi or anti join for another left input than the written one.
func (r *reorderer) filteringWork(t table, left joined) plan.Work {
	n := r.Nodes[t.join]
	places := placesOf(left.columns, len(r.schema))
	pair := r.schema.Pick(left.columns).Finder()
	p := ops.Pairing{Kind: n.Pairing.Kind}
	for place := range left.columns {
		p.Origins = append(p.Origins, [2]int{place, ops.Made})
	}
	for _, k := range n.Pairing.Keys {
		p.Keys = append(p.Keys, [2]int{places[t.left[k[ops.Left]]], k[ops.Right]})
	}
	// Right columns come after the left ones, under names that none of those has.
	names := make([]string, len(n.Pairing.Pair))
	for column, origin := range n.Pairing.Origins {
		if origin[ops.Left] != ops.Made {
			names[column] = r.schema[t.left[origin[ops.Left]]].Name
			continue
		}
		f := unusedName(n.Pairing.Pair[column], pair)
		names[column] = f.Name
		pair.Add(f)
		p.Origins = append(p.Origins, origin)
	}
	p.Pair = pair.Schema
	var where []*expr.Node
	for _, c := range n.Conjuncts {
		where = append(where, c.Tree.Renamed(n.Pairing.Pair, func(column int) string { return names[column] }))
	}
	return joining(p, where)
}

func unusedName(f vec.Field, taken *vec.Finder) vec.Field {
	for taken.Index(f.Name) >= 0 {
		f.Name += "_"
	}
	return f
}

// placesOf returns where each of a block's columns is among some of them, or ops.Made.
func placesOf(columns []int, all int) []int {
	places := slices.Repeat([]int{ops.Made}, all)
	for place, column := range columns {
		places[column] = place
	}
	return places
}

// placesIn returns where, among some of a block's columns, those of a class are.
func placesIn(columns, class []int) (places []int) {
	for place, column := range columns {
		if slices.Contains(class, column) {
			places = append(places, place)
		}
	}
	return places
}
