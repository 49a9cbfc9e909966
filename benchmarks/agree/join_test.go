package agree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// mostRows bounds what a join or an explode may give.
const mostRows = 100_000

// pairing is a left column and a right one that can be compared.
type pairing struct{ left, right vec.Field }

// pairings returns from one to most pairs, as far as there are any, with no column twice on one side.
func (f *flow) pairings(left, right vec.Schema, most int) (pairs []pairing) {
	most = 1 + f.IntN(most)
	for _, i := range f.Perm(len(left)) {
		if other, ok := f.partner(right, left[i].Type); ok && len(pairs) < most {
			pairs = append(pairs, pairing{left[i], other})
			right = only(right, func(c vec.Field) bool { return c != other })
		}
	}
	return pairs
}

// join returns the operator for a kind of join.
func join(kind string) func(f *flow, left, right relation) relation {
	return func(f *flow, left, right relation) relation {
		var keys []pairing
		if kind != "cross" {
			if keys = f.pairings(left.schema, right.schema, pick(f.Rand, 1, 1, 3)); keys == nil {
				return left
			}
		}
		j := joining{kind: kind, left: left, right: right, keys: keys, suffix: f.fresh("_r")}
		if f.count(fmt.Sprintf("(select 1 from %s limit %d)", j.from("inner"), mostRows)) == mostRows {
			return left
		}
		settings := fmt.Sprintf("left: %s, right: %s, kind: %s, suffix: %s", left.name, right.name, kind, j.suffix)
		if keys != nil {
			settings += ", keys: {" + commas(keys, func(k pairing) string { return k.left.Name + ": " + k.right.Name }) + "}"
		}
		if oneIn(f.Rand, 2) {
			j.where = f.joinCondition(j)
			settings += ", where: " + yaml(j.where)
		}
		return f.add("join", settings, j.query(), false)
	}
}

// joinCondition returns a condition over both sides, or over one. It leaves out the keys that the two sides share.
func (f *flow) joinCondition(j joining) string {
	left, right := only(j.left.schema, j.apart), each(only(j.right.schema, j.apart), j.renamed)
	if pairs := f.pairings(left, right, 1); pairs != nil && !oneIn(f.Rand, 3) {
		return pairs[0].left.Name + f.comparison() + pairs[0].right.Name
	}
	if both := slices.Concat(left, right); both != nil {
		return f.condition(both)
	}
	return "true"
}

// joining spells a join in SQL.
type joining struct {
	kind, suffix, where string
	left, right         relation
	keys                []pairing
}

// apart reports whether a column is not a key with one name on both sides.
func (j joining) apart(c vec.Field) bool {
	return !slices.ContainsFunc(j.keys, func(k pairing) bool { return k.left.Name == c.Name && k.right.Name == c.Name })
}

func (j joining) renamed(right vec.Field) vec.Field {
	if j.left.schema.Index(right.Name) >= 0 {
		right.Name += j.suffix
	}
	return right
}

func (j joining) from(kind string) string {
	on := append(each(j.keys, func(k pairing) string { return k.left.Name + " = " + j.renamed(k.right).Name }), "true")
	if j.where != "" {
		on = append(on, "("+j.where+")")
	}
	right := commas(j.right.schema, func(c vec.Field) string { return c.Name + " as " + j.renamed(c).Name })
	return fmt.Sprintf("%s %s join (select %s from %s) on %s", j.left.name, kind, right, j.right.name, strings.Join(on, " and "))
}

func (j joining) query() string {
	columns := each(j.left.schema, func(c vec.Field) string {
		if !j.apart(c) && (j.kind == "right" || j.kind == "full") {
			return fmt.Sprintf("coalesce(%[1]s, %s) as %[1]s", c.Name, j.renamed(c).Name)
		}
		return c.Name
	})
	if j.kind != "semi" && j.kind != "anti" {
		columns = append(columns, each(each(only(j.right.schema, j.apart), j.renamed), nameOf)...)
	}
	return fmt.Sprintf("select %s, %s from %s", strings.Join(columns, ", "), unordered, j.from(strings.Replace(j.kind, "cross", "inner", 1)))
}

// setOperator returns intersect or except.
func setOperator(name string) func(f *flow, left, right relation) relation {
	return func(f *flow, left, right relation) relation {
		pairs := f.pairings(left.schema, right.schema, 3)
		if pairs == nil {
			return left
		}
		left = f.keep(left, each(pairs, func(p pairing) vec.Field { return p.left }))
		right = f.keep(right, each(pairs, func(p pairing) vec.Field { return p.right }))
		return f.add(name, fmt.Sprintf("left: %s, right: %s", left.name, right.name), fmt.Sprintf(
			"select *, %s from (select %s from %s %s select %s from %s)", unordered, left.columns(), left.name, name, right.columns(), right.name), false)
	}
}
