package join

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds a join as rewrites see it, and as they make it.

// Planned is the settings of a join that a rewrite has made.
type Planned struct {
	ops.Pairing
	// Where is nil, or a condition over the columns of a pair.
	Where *expr.Node
}

// Bind implements ops.Settings.
func (s Planned) Bind(b *ops.Binder) []ops.Step {
	j := &join{kind: kinds[s.Kind], left: b.Inputs[0].Schema, right: b.Inputs[1].Schema, paired: s.Pair}
	for _, from := range s.Origins {
		j.origins = append(j.origins, origin{from[ops.Left], from[ops.Right]})
	}
	for k, columns := range s.Keys {
		j.addKey(b, columns[ops.Left], columns[ops.Right], slices.Contains(j.origins, origin{len(j.left) + k, len(j.right) + k}))
	}
	if s.Where == nil {
		return j.steps(b, s.Kind, nil)
	}
	where := &ops.Expr{Tree: s.Where}
	j.where = b.Condition(j.paired, *where)
	return j.steps(b, s.Kind, where)
}

// properties describes a join that has not been mirrored.
func (j *join) properties(b *ops.Binder, kind string, where *ops.Expr) ops.Properties {
	pairing := &ops.Pairing{Kind: kind, Pair: j.paired}
	p := ops.Properties{IgnoresOrder: true, CanMirror: j.canMirror(), Pairing: pairing}
	if where != nil {
		p.Conjuncts = b.Conjuncts(j.paired, where.Tree)
	}
	if j.where.CanFail() {
		p.Hazards = []ops.Hazard{{What: "condition", Within: func(inputs []expr.Known) bool { return j.where.CanFailWithin(j.knownOfPairs(inputs)) }}}
	}
	p.Copies = make([][]int, 2)
	for _, from := range j.origins {
		pairing.Origins = append(pairing.Origins, [2]int{from.left, from.right})
		if from.left != none && from.right != none {
			from = origin{none, none}
		}
		if !j.pairs && from.left == none {
			continue
		}
		p.Copies[ops.Left] = append(p.Copies[ops.Left], from.left)
		p.Copies[ops.Right] = append(p.Copies[ops.Right], from.right)
	}
	for k := range j.commonKeys {
		left, right := j.leftKeys[k], j.rightKeys[k]
		pairing.Keys = append(pairing.Keys, [2]int{left.column, right.column})
		p.MayFailToConvert(j.left[left.column].Name, left.conversion)
		p.MayFailToConvert(j.right[right.column].Name, right.conversion)
		if j.unmatchedLeft || j.unmatchedRight || !ops.Interchangeable(j.left[left.column], j.right[right.column]) {
			continue
		}
		// Each key is then a copy of the other too.
		if c := slices.Index(p.Copies[ops.Right], right.column); c >= 0 && p.Copies[ops.Left][c] == none {
			p.Copies[ops.Left][c] = left.column
		}
		if c := slices.Index(p.Copies[ops.Left], left.column); c >= 0 && p.Copies[ops.Right][c] == none {
			p.Copies[ops.Right][c] = right.column
		}
	}
	return p
}

// knownOfPairs returns what is certain of the pairs, given what is of each side.
func (j *join) knownOfPairs(inputs []expr.Known) expr.Known {
	return expr.Known{Bounds: func(column int) *vec.Vector {
		switch from := j.origins[column]; {
		case from.right == none:
			return inputs[ops.Left].Bounds(from.left)
		case from.left == none:
			return inputs[ops.Right].Bounds(from.right)
		}
		return nil
	}}
}
