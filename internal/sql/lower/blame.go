package lower

import (
	"cmp"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// blame fails at the smallest expression that keeps an operator from being bound, or else at the operator's own place.
func (l *Lowerer) blame(o *algebra.Operator, problem error) {
	scope := l.host.Scope()
	for _, in := range o.Inputs {
		scope.Schema = slices.Concat(scope.Schema, in.Schema)
	}
	trees, at := expressionsIn(o.Settings), o.At
	for _, tree := range trees {
		if fault := faultIn(tree, scope); fault != nil {
			algebra.Failf(cmp.Or(fault.At(), at), "%s", fault.Cause(problem))
		}
	}
	if len(trees) == 1 {
		algebra.Failf(cmp.Or(trees[0].At(), at), "%s", trees[0].Cause(problem))
	}
	algebra.Failf(at, "%w", problem)
}

func expressionsIn(value any) (trees []*expr.Node) {
	switch value := value.(type) {
	case *expr.Node:
		trees = append(trees, value)
	case []expr.Order:
		for _, key := range value {
			trees = append(trees, key.Tree)
		}
	case settings:
		for _, e := range value {
			trees = append(trees, expressionsIn(e.Value)...)
		}
	}
	return trees
}

func faultIn(n *expr.Node, scope expr.Scope) *expr.Node {
	if _, body := n.Lambda(); body != nil {
		return nil
	}
	// A window takes aggregates as well as all else.
	if _, _, err := expr.BindWindow(n, scope, nil); err == nil {
		return nil
	}
	for _, child := range n.Children() {
		if fault := faultIn(child, scope); fault != nil {
			return fault
		}
	}
	return n
}
