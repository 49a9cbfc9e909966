package plan

import (
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
)

// groupsPerRow is the most groups that each row of an aggregate's input is taken to add.
const groupsPerRow = 0.1

// Estimates tells about how large the tables of a logical plan are. It goes by the workflow and its sources alone, so that
// equal runs have equal plans.
type Estimates struct {
	// Rows has an element for each node. It is NaN where nothing is known, as below users' code that has no input.
	Rows []float64
	// Most is like Rows, if every filter kept all rows and every aggregate had as many groups as its keys allow.
	Most    []float64
	nodes   []Node
	domains map[[2]int]Domain
}

// Domain is the values that a column had where it was read or computed, before any filter.
type Domain struct {
	// Distinct is never 0, since there are at most as many values as rows.
	ops.Spread
	// Table is the node that it was read or computed in, and Rows are that node's.
	Table int
	Rows  float64
	// counted says that Distinct comes from what a source tells of the values, and not just from its rows.
	counted bool
}

// span counts the values between the bounds.
func (d Domain) span() float64 { return float64(d.Bounds.Ints[1]) - float64(d.Bounds.Ints[0]) + 1 }

// Reconcile lowers the Distinct of columns that are joined as one key, by what they tell of each other. Their values are
// taken to lie as sparsely as in the sparsest or, where some have no bounds, to be those of the one with fewest.
func Reconcile(key []Domain) {
	density, fewest := 1.0, math.Inf(1)
	for _, d := range key {
		fewest = min(fewest, d.Distinct)
		if d.Bounds != nil {
			density = min(density, d.Distinct/d.span())
		}
	}
	bounded := !slices.ContainsFunc(key, func(d Domain) bool { return d.Bounds == nil })
	for i, d := range key {
		key[i].Distinct = fewest
		if bounded {
			key[i].Distinct = max(1, density*d.span())
		}
	}
}

// Estimate returns the estimates for all nodes.
func (l Logical) Estimate() *Estimates {
	e := &Estimates{nodes: l.Nodes, domains: map[[2]int]Domain{}}
	for _, n := range l.Nodes {
		rows := e.rowsOf(n)
		most := max(rows, e.mostOf(n))
		if first := float64(n.Hints.KeepFirst); first > 0 && first < most {
			rows, most = min(rows, first), first
		}
		e.Rows, e.Most = append(e.Rows, rows), append(e.Most, most)
	}
	return e
}

func (e *Estimates) rowsOf(n Node) float64 {
	var inputs []float64
	sum := 0.0
	for _, in := range n.Inputs {
		inputs = append(inputs, e.Rows[in.Node])
		sum += e.Rows[in.Node]
	}
	switch {
	case n.Estimate != nil:
		return n.Estimate(inputs)
	case len(inputs) == 0:
		return n.last().rowsByFileSize()
	case n.Pairing != nil:
		return max(1, e.joined(n, inputs))
	case n.Groups:
		return max(1, min(e.combinations(n), sum*groupsPerRow))
	case n.Conjuncts != nil:
		return max(1, sum*e.Kept(n.Inputs[0], n.Conjuncts))
	}
	return sum
}

func (e *Estimates) mostOf(n Node) float64 {
	var inputs []float64
	sum := 0.0
	for _, in := range n.Inputs {
		inputs = append(inputs, e.Most[in.Node])
		sum += e.Most[in.Node]
	}
	switch {
	case n.Estimate != nil:
		return n.Estimate(inputs)
	case n.Pairing != nil && !n.Pairing.GivesPairs():
		return inputs[ops.Left]
	case n.Pairing != nil:
		return slices.Max(inputs)
	case n.Groups:
		return min(e.combinations(n), sum)
	}
	return sum
}

// combinations returns how many the values of an aggregate's keys have.
func (e *Estimates) combinations(n Node) float64 {
	if n.ComputesKeys {
		return math.Inf(1)
	}
	combinations := 1.0
	for _, column := range n.Keys {
		combinations *= e.Domain(n.Inputs[0], column).Distinct
	}
	return combinations
}

// CountedGroups returns how many combinations the values of a node's Keys have, by those keys alone whose values a source
// has counted or bounded.
func (e *Estimates) CountedGroups(n Node) float64 {
	groups := 1.0
	for _, column := range n.Keys {
		if d := e.Domain(n.Inputs[0], column); d.counted {
			groups *= d.Distinct
		}
	}
	return groups
}

// Counted reports whether a source has counted or bounded the values of all of a node's Keys.
func (e *Estimates) Counted(n Node) bool {
	return !slices.ContainsFunc(n.Keys, func(column int) bool { return !e.Domain(n.Inputs[0], column).counted })
}

// Domain returns that of a column of a node's output.
func (e *Estimates) Domain(at Edge, column int) Domain {
	if known, ok := e.domains[[2]int{at.Node, column}]; ok {
		return known
	}
	n := e.nodes[at.Node]
	rows := max(1, e.Rows[at.Node])
	d := Domain{Table: at.Node, Rows: rows}
	if n.Spread != nil {
		d.Spread = n.Spread(column)
	}
	if d.Bounds != nil {
		d.Distinct = d.span()
	}
	d.counted = d.Distinct > 0
	if d.Distinct == 0 || d.Distinct > rows {
		d.Distinct = rows
	}
	copied := false
	for input, copies := range n.Copies {
		if copies[column] == ops.Made {
			continue
		}
		from := e.Domain(n.Inputs[input], copies[column])
		switch {
		case !copied, n.Concatenates && from.Distinct > d.Distinct:
			d = from
		case !n.Concatenates: // a key of a join, which has the values that both sides have
			if from.Distinct < d.Distinct {
				d.Spread = from.Spread
				d.counted = from.counted
			}
			if from.Rows > d.Rows {
				d.Table = from.Table
				d.Rows = from.Rows
			}
		}
		copied = true
	}
	e.domains[[2]int{at.Node, column}] = d
	return d
}

func (e *Estimates) joined(n Node, inputs []float64) float64 {
	left, right := inputs[ops.Left], inputs[ops.Right]
	var keys [][2]Domain
	for _, k := range n.Pairing.Keys {
		key := [2]Domain{e.Domain(n.Inputs[ops.Left], k[ops.Left]), e.Domain(n.Inputs[ops.Right], k[ops.Right])}
		Reconcile(key[:])
		keys = append(keys, key)
	}
	pairs := left * right / KeyValues(keys)
	for _, c := range n.Conjuncts {
		pairs *= Selectivity(c)
	}
	if keys == nil && n.Conjuncts != nil { // such as a value and the range that it lies in
		pairs = min(pairs, max(left, right))
	}
	switch n.Pairing.Kind {
	case "semi":
		return min(left, pairs)
	case "anti":
		return max(left*unmatched, left-pairs)
	}
	for side, rows := range inputs {
		if n.Pairing.KeepsUnmatched(side) {
			pairs = max(pairs, rows)
		}
	}
	return pairs
}

// Selectivity returns the part of a join's pairs that a conjunct of its condition keeps. It is never very small, since what the
// conjunct implies for each side may have been tested already.
func Selectivity(c ops.Conjunct) float64 {
	const least = 0.1
	return max(least, c.Tree.Selectivity(usualEqual))
}

// KeyValues returns how many different values the keys of a join have together, so that a row matches one in so many of
// the other side's. The keys have been reconciled. Several between two tables are taken to refer to one row together.
func KeyValues(keys [][2]Domain) float64 {
	combinations, most := 1.0, 1.0
	twoTables := len(keys) > 0
	for _, k := range keys {
		distinct := max(k[ops.Left].Distinct, k[ops.Right].Distinct)
		combinations *= distinct
		most = max(most, distinct)
		twoTables = twoTables && k[ops.Left].Table == keys[0][ops.Left].Table && k[ops.Right].Table == keys[0][ops.Right].Table
	}
	if twoTables {
		return max(most, min(combinations, keys[0][ops.Left].Rows, keys[0][ops.Right].Rows))
	}
	return combinations
}

// rowsByFileSize estimates the rows of a source that does not know their number.
func (s *Step) rowsByFileSize() float64 {
	const bytesPerValue = 8
	if len(s.Sources) == 0 || len(s.Outputs) == 0 {
		return math.NaN()
	}
	var size int64
	for _, f := range s.Sources {
		size += f.Size
	}
	return float64(size) / float64(bytesPerValue*max(len(s.Outputs[0].Schema), 1))
}
