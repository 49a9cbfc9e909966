package join

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how an as-of join is bound. See asof_probe.go for how it runs.

// inequality is the condition of an as-of join, which takes the place of its `where`. Right rows are sorted by their keys and then
// by their values, in the direction that makes a left row's match the last one before it.
type inequality struct {
	// operands has one for each side.
	operands [2]operand
	// descending says that the left value must be the lesser, and strict that the two must differ.
	descending, strict bool
	common             vec.Type
}

// operand is an expression over the columns of a pair that reads only one side, and its way to the common type.
type operand struct {
	value      *expr.Bound
	conversion expr.Conversion
}

const asOfNeeds = "an as-of join needs a `where` that compares a value of the left with one of the right by <, <=, > or >="

// bindInequality takes apart a condition that has been bound without a problem.
func (j *join) bindInequality(b *ops.Binder, where ops.Expr) *inequality {
	relation := where.Tree.Comparison()
	if !slices.Contains([]string{"<", "<=", ">", ">="}, relation) {
		b.Errorf(where.Line, "%s, and holds nothing else; equalities go in `keys`", asOfNeeds)
		return nil
	}
	q := &inequality{descending: relation[0] == '<', strict: !strings.HasSuffix(relation, "=")}
	left := b.Expr(j.paired, ops.Expr{Tree: where.Tree.Args()[0], Line: where.Line})
	right := b.Expr(j.paired, ops.Expr{Tree: where.Tree.Args()[1], Line: where.Line})
	if left == nil || right == nil {
		return nil
	}
	if !j.allLeft(left.Columns()) {
		left, right = right, left
		q.descending = !q.descending
	}
	if len(left.Columns()) == 0 || len(right.Columns()) == 0 || !j.allLeft(left.Columns()) || !j.allRight(right.Columns()) {
		b.Errorf(where.Line, "%s, and each operand must read the columns of just one side", asOfNeeds)
		return nil
	}
	common, ok := expr.CommonField(left.Field(""), right.Field(""))
	if !ok || common.Type.Nested() {
		b.Errorf(where.Line, "an as-of join cannot compare %s with %s; cast one of them", left.Type(), right.Type())
		return nil
	}
	q.common = common.Type
	for side, value := range []*expr.Bound{left, right} {
		q.operands[side] = operand{value, b.Converting(expr.KeyWidening(value.Type(), common, false))}
	}
	return q
}

func (o operand) canFail() bool { return o.value.CanFail() || o.conversion.CanFail() }

// canFail is false for nil.
func (q *inequality) canFail() bool {
	return q != nil && slices.ContainsFunc(q.operands[:], operand.canFail)
}

// asOfSteps declares an as-of join's properties, and returns its steps. It has no Pairing, since which right row is the nearest
// depends on all the others: no rewrite may filter, mirror or reorder it as it would another join.
func (j *join) asOfSteps(b *ops.Binder, kind string) []ops.Step {
	usual := j.properties(b, kind, nil)
	b.Properties = ops.Properties{
		LooksUp: true, IgnoresOrder: true, Copies: usual.Copies, Hazards: usual.Hazards,
		Estimate: func(inputs []float64) float64 { return inputs[ops.Left] },
	}
	b.Properties.MayFail("condition", func(expr.Known) bool { return j.asOf.canFail() })
	steps := j.buildAndProbe(j.paired, ops.Left, ops.Right)
	steps[1].RuntimeFilters = nil
	steps[1].Uses = j.asOfUses
	steps[1].Start = j.startAsOf
	steps[1].Shuffle = j.shuffled(func(env ops.Env, _ *shuffle) ops.Factory { return j.startAsOf(env) })
	return steps
}

// asOfRead is read for an as-of join. Of right rows that tie it takes the least, by their columns in order. So it needs all of those
// up to the last that is wanted, and the later ones make no difference.
func (j *join) asOfRead(wanted vec.Columns) (left, right vec.Columns) {
	left, right = j.read(wanted)
	if marked := right.Indexes(); len(marked) > 0 {
		copy(right, j.right.All()[:marked[len(marked)-1]])
	}
	return left, right
}

func (j *join) asOfUses(wanted []vec.Columns) []vec.Columns {
	compared := j.paired.None()
	for _, o := range j.asOf.operands {
		o.value.Mark(compared)
	}
	used := j.uses([]vec.Columns{compared})
	left, right := j.asOfRead(wanted[0])
	used[leftInput].Add(left)
	used[tableInput].Add(right)
	return used
}

// withValue is withKeys, with the side's operand between the columns and the keys.
func (j *join) withValue(batch *vec.Batch, needed vec.Columns, side int) (*vec.Batch, error) {
	keys, origin := j.leftKeys, leftColumn
	if side == ops.Right {
		keys, origin = j.rightKeys, rightColumn
	}
	o := j.asOf.operands[side]
	values, err := o.value.Eval(j.asPairs(batch, origin))
	if err == nil {
		values, err = o.conversion.Apply(values)
	}
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	out, err := j.withKeys(batch, needed, keys)
	if err != nil {
		return nil, err
	}
	return &vec.Batch{Cols: slices.Insert(out.Cols, len(needed), values), Rows: out.Rows}, nil
}

// valueOf takes a batch from withValue.
func (j *join) valueOf(batch *vec.Batch) *vec.Vector {
	return batch.Cols[len(batch.Cols)-len(j.commonKeys)-1]
}

func (j *join) sortKeysOf(batch *vec.Batch) (keys []rowsort.Key) {
	for _, values := range j.keysOf(batch) {
		keys = append(keys, rowsort.Key{Values: values})
	}
	return append(keys, rowsort.Key{Values: j.valueOf(batch), Descending: j.asOf.descending})
}

// holds reports whether the condition does, given how a right value compares with a left one.
func (q *inequality) holds(order int) bool {
	if order == 0 {
		return !q.strict
	}
	return order > 0 == q.descending
}
