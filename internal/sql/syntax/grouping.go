package syntax

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// sets are grouping sets.
type sets = [][]*expr.Node

// groupBy reads the elements of GROUP BY, and returns every combination of one set from each.
func (p *parser) groupBy() sets {
	all := sets{nil}
	for _, element := range listOf(p, p.groupingElement) {
		all = p.product(all, element)
	}
	return all
}

func (p *parser) product(a, b sets) (product sets) {
	if !p.fewEnough(len(a) * len(b)) {
		return a
	}
	for _, first := range a {
		for _, second := range b {
			product = append(product, slices.Concat(first, second))
		}
	}
	return product
}

func (p *parser) fewEnough(count int) bool {
	if count > maxGroupingSets {
		p.Failf("a query may have at most %d grouping sets", maxGroupingSets)
	}
	return count <= maxGroupingSets
}

func (p *parser) groupingElement() sets {
	defer p.descend()()
	switch {
	case p.Accept("grouping", "sets"):
		return slices.Concat(bracketedList(p, p.groupingElement)...)
	case p.Key(1) == "(" && p.Accept("rollup"):
		parts := bracketedList(p, p.groupingSet)
		var all sets
		for n := len(parts); n >= 0 && p.fewEnough(len(parts)+1); n-- {
			all = append(all, slices.Concat(parts[:n]...))
		}
		return all
	case p.Key(1) == "(" && p.Accept("cube"):
		all := sets{nil}
		for _, part := range bracketedList(p, p.groupingSet) {
			all = p.product(all, sets{part, nil})
		}
		return all
	}
	return sets{p.groupingSet()}
}

func (p *parser) groupingSet() []*expr.Node {
	if p.Accept("(", ")") {
		return nil
	}
	n := p.Expression()
	if n.Function() == "row" {
		return n.Args()
	}
	return []*expr.Node{n}
}
