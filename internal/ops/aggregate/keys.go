package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// groupKeys is a bound `group_by`.
type groupKeys struct {
	// fields has the keys under their names in the output.
	fields vec.Schema
	// scope has the input's columns, and then a hidden one for each computed key. columns has each key's place there.
	scope   vec.Schema
	columns []int
	// computed has the expression of each key, or nil for a column of the input. texts has the key of each by its canonical text.
	computed []*expr.Bound
	texts    map[string]int
}

// bindKeys returns nil after a problem.
func bindKeys(b *ops.Binder, in vec.Schema, keys []ops.GroupKey) *groupKeys {
	var names []ops.Column
	finder := in.Finder()
	for i, key := range keys {
		if !keys[i].Resolve(finder) {
			continue
		}
		if key.Unparsed != nil && strings.ContainsAny(key.Name, "(+*=") && len(finder.Alike(key.Name)) == 0 {
			b.Errorf(key.Line, "group_by: %w (inside […], an expression with a comma needs quotes)", key.Unparsed)
			return nil
		}
		names = append(names, ops.Column{Name: key.Name, Line: key.Line})
	}
	plain, ok := b.Columns(in, names)
	if !ok {
		return nil
	}
	k := &groupKeys{scope: slices.Clone(in), texts: map[string]int{}}
	taken := map[string]bool{}
	for i, key := range keys {
		if key.Tree == nil {
			k.add(in[plain[0]], plain[0], nil)
			plain = plain[1:]
		} else if !k.compute(b, in, key) {
			return nil
		}
		if taken[k.fields[i].Name] {
			b.Errorf(key.Line, "column %q is named twice", k.fields[i].Name)
			return nil
		}
		taken[k.fields[i].Name] = true
	}
	return k
}

func (k *groupKeys) add(f vec.Field, column int, value *expr.Bound) {
	k.fields = append(k.fields, f)
	k.columns = append(k.columns, column)
	k.computed = append(k.computed, value)
}

// compute adds a key that is an expression. It is not ok after a problem.
func (k *groupKeys) compute(b *ops.Binder, in vec.Schema, key ops.GroupKey) (ok bool) {
	value := b.Expr(in, ops.Expr{Tree: key.Tree, Line: key.Line})
	if value == nil {
		return false
	}
	if value.Constant() && !key.Named {
		b.Errorf(key.Line, "%s is the same for every row, so it groups nothing; name a column", key.Tree)
		return false
	}
	name := key.Name
	if !key.Named {
		name = cmp.Or(key.Tree.Column(), key.Tree.String())
	}
	hidden := "group_by " + name
	for k.scope.Index(hidden) >= 0 {
		hidden += "'"
	}
	k.texts[key.Tree.String()] = len(k.fields)
	k.add(value.Field(name), len(k.scope), value)
	k.scope = append(k.scope, value.Field(hidden))
	return true
}

// referring returns an expression over groups in which each computed key is read from its hidden column, be it named or written out
// again. Inside an aggregate function, names remain those of the input.
func (k *groupKeys) referring(e ops.Expr) ops.Expr {
	if len(k.texts) > 0 {
		e.Tree = k.refer(e.Tree, nil)
	}
	return e
}

// refer is referring for a part of an expression, given the parameters of the lambdas around it.
func (k *groupKeys) refer(n *expr.Node, params []string) *expr.Node {
	key, found := k.texts[n.String()]
	if n.Column() != "" {
		if named, err := k.fields.Find(n.Column()); err == nil {
			key, found = named, true
		}
	}
	isParam := func(n *expr.Node) bool {
		return slices.ContainsFunc(params, func(param string) bool { return strings.EqualFold(param, n.Column()) })
	}
	switch {
	case found && n.Find(isParam) == nil:
		return expr.ColumnNamed(k.scope[k.columns[key]].Name, n.At())
	case n.IsAggregate():
		return n
	}
	own, _ := n.Lambda()
	return n.Map(func(child *expr.Node) *expr.Node { return k.refer(child, slices.Concat(params, own)) })
}

// declare adds what rewrites may know of the keys to the properties of an aggregate with so many further columns.
func (k *groupKeys) declare(p *ops.Properties, results int) {
	copies := slices.Repeat([]int{ops.Made}, len(k.fields)+results)
	for i, value := range k.computed {
		if value == nil {
			copies[i] = k.columns[i]
			p.Keys = append(p.Keys, k.columns[i])
		} else {
			p.MayFail("key "+k.fields[i].Name, value.CanFailWithin)
		}
	}
	p.Copies = [][]int{copies}
	p.Groups = true
	p.ComputesKeys = len(k.texts) > 0
}

func (k *groupKeys) of(batch *vec.Batch) (keys []*vec.Vector, err error) {
	keys = make([]*vec.Vector, len(k.fields))
	for i, value := range k.computed {
		if value == nil {
			keys[i] = batch.Cols[k.columns[i]]
		} else if keys[i], err = value.Eval(batch); err != nil {
			return nil, fmt.Errorf("key %s: %w", k.fields[i].Name, err)
		}
	}
	return keys, nil
}

func (k *groupKeys) mark(used vec.Columns) {
	for i, value := range k.computed {
		if value == nil {
			used[k.columns[i]] = true
		} else {
			value.Mark(used)
		}
	}
}

// plainKeys returns keys that are some columns of the input.
func plainKeys(in vec.Schema, columns []int) *groupKeys {
	return &groupKeys{fields: in.Pick(columns), scope: in, columns: columns, computed: make([]*expr.Bound, len(columns))}
}
