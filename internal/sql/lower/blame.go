package lower

import (
	"cmp"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// blame returns the place of the smallest expression that keeps an operator from being bound, or else the operator's own.
func (l *Lowerer) blame(o *algebra.Operator) expr.Position {
	scope := l.host.Scope()
	for _, in := range o.Inputs {
		scope.Schema = slices.Concat(scope.Schema, in.Schema)
	}
	trees := expressionsIn(o.Settings)
	for _, tree := range trees {
		if at := faultIn(tree, scope); at != 0 {
			return at
		}
	}
	if len(trees) == 1 {
		return cmp.Or(trees[0].At(), o.At)
	}
	return o.At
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

func faultIn(n *expr.Node, scope expr.Scope) expr.Position {
	if _, body := n.Lambda(); body != nil {
		return 0
	}
	// A window takes aggregates as well as all else.
	if _, _, err := expr.BindWindow(n, scope, nil); err == nil {
		return 0
	}
	for _, child := range n.Children() {
		if at := faultIn(child, scope); at != 0 {
			return at
		}
	}
	return n.At()
}
