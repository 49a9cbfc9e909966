package join

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Join pairs the rows of two inputs.
var Join = ops.Definition{
	Type: "join", Version: 2, Arity: ops.TwoInputs, Outputs: ops.Out,
	Summary: "Pairs the rows of two inputs, in no order. It gives the left columns and then the right.",
	New:     func() ops.Settings { return &settings{Kind: "inner"} },
}

type settings struct {
	Keys   ops.ColumnPairs `setting:"keys" doc:"The columns that must be equal. A null matches nothing. A key with one name on both sides appears once."`
	Kind   string          `setting:"kind" oneof:"inner,left,right,full,semi,anti,cross,asof,asof_left" doc:"Left, right and full also keep the rows of those sides that have no match. Semi gives the left rows that have a match, and anti those that have none. Cross takes no keys. Asof gives each left row the nearest right row that matches, and asof_left also keeps those without one."`
	Where  *ops.Expr       `setting:"where" doc:"A further condition for a match, over the columns of both sides. For asof it is one inequality between the two sides."`
	Suffix string          `setting:"suffix" doc:"Is added to the name of a right column that the left has too."`
}

// kind says which rows a join gives.
type kind struct {
	pairs bool
	// nearest says that a left row has at most one of those.
	nearest bool
	// The others are rows of one side on their own. Only a mirrored semi join has matchedRight.
	matchedLeft, unmatchedLeft, matchedRight, unmatchedRight bool
}

// sweeps reports whether the join marks its table's rows that have a match, and gives some by their marks at the end.
func (k kind) sweeps() bool { return k.matchedRight || k.unmatchedRight }

var kinds = map[string]kind{
	"inner": {pairs: true},
	"cross": {pairs: true},
	"left":  {pairs: true, unmatchedLeft: true},
	"right": {pairs: true, unmatchedRight: true},
	"full":  {pairs: true, unmatchedLeft: true, unmatchedRight: true},
	"semi":  {matchedLeft: true},
	"anti":  {unmatchedLeft: true},

	"asof":      {pairs: true, nearest: true},
	"asof_left": {pairs: true, nearest: true, unmatchedLeft: true},
}

// The probe's inputs.
const (
	leftInput = iota
	tableInput
)

// join is a bound join. Inside it, a batch of either side has that side's columns and then the keys, in their common types.
type join struct {
	kind
	left, right         vec.Schema
	leftKeys, rightKeys []key
	// commonKeys has each key in its common type, under the left's name.
	commonKeys vec.Schema
	// oneName marks the keys that have one name on both sides, be it in another case.
	oneName []bool
	// paired has the columns of a pair of rows, and origins where each comes from.
	paired  vec.Schema
	origins []origin
	where   *expr.Bound
	// asOf is nil unless the kind is nearest. It then stands in place of where.
	asOf *inequality
	// ranges is nil unless pairs are found by a range index.
	ranges *rangeCondition
	// mirrored says that left and right are the other way round than in the workflow.
	mirrored bool
}

// key is a column of one side, and its way to the common type.
type key struct {
	column     int
	conversion expr.Conversion
}

// origin is a column of the left batch, of the right, or of both. Then that of the workflow's left input is taken, if
// there is one.
type origin struct{ left, right int }

const none = ops.Made

func (s *settings) Bind(b *ops.Binder) []ops.Step {
	j := &join{kind: kinds[s.Kind], left: b.Inputs[0].Schema, right: b.Inputs[1].Schema}
	switch {
	case j.nearest && s.Where == nil:
		b.Errorf(0, "%s", asOfNeeds)
		return nil
	case s.Kind == "cross" && len(s.Keys) > 0:
		b.Errorf(b.Lines["keys"], "a cross join takes no `keys`")
	case s.Kind != "cross" && len(s.Keys) == 0 && s.Where == nil:
		b.Errorf(0, "join needs `keys`; to pair every row with every other, set `kind: cross`")
		return nil
	}
	if !j.bindKeys(b, s.Keys) {
		return nil
	}
	shared, ok := j.bindColumns(b, s.Suffix)
	if ok && s.Where != nil {
		j.where = b.Condition(j.paired, *s.Where)
	}
	tested := j.tested()
	for _, c := range shared {
		if j.pairs || tested[c] {
			b.Errorf(0, "both sides have a column %q; set `suffix` to rename the right one, or drop one with select", j.left[c].Name)
			ok = false
		}
	}
	if !ok || j.nearest && j.where == nil {
		return nil
	}
	if !j.nearest {
		return j.steps(b, s.Kind, s.Where)
	}
	j.where = nil
	if j.asOf = j.bindInequality(b, *s.Where); j.asOf == nil {
		return nil
	}
	return j.asOfSteps(b, s.Kind)
}

// steps declares the join's properties, and returns the steps that follow the binder's hints.
func (j *join) steps(b *ops.Binder, kind string, where *ops.Expr) []ops.Step {
	b.Properties = j.properties(b, kind, where)
	out := j.left
	if j.pairs {
		out = j.paired
	}
	streamed, built := 0, 1
	if b.Hints.Mirror {
		j = j.mirror()
		streamed, built = built, streamed
	}
	if j.where != nil && len(j.commonKeys) == 0 {
		ranges := j.findRanges(b.Orderings(j.paired, *where))
		b.Properties.CanUseRanges = ranges != nil
		if b.Hints.UseRanges {
			j.ranges = ranges
		}
	}
	steps := j.buildAndProbe(out, streamed, built)
	if b.Hints.TableIsStored {
		steps[1].Inputs[tableInput].From = built
		return steps[1:]
	}
	return steps
}

// buildAndProbe returns the two steps, given which of the operator's inputs each reads.
func (j *join) buildAndProbe(out vec.Schema, streamed, built int) []ops.Step {
	steps := []ops.Step{{
		Phase:      "build",
		OnlyStores: true,
		Slicing:    ops.Unordering,
		Uses:       func(wanted []vec.Columns) []vec.Columns { return wanted },
		Inputs:     []ops.Input{{Port: "in", From: built}},
		Outputs:    ops.Blocks(ops.Table{Schema: j.right}),
		Start:      func(ops.Env) ops.Factory { return build },
	}, {
		Phase: "probe",
		Inputs: []ops.Input{
			leftInput:  {Port: "in", From: streamed},
			tableInput: {Port: "table", From: ops.PreviousStep, Need: ops.NeedAll, First: true},
		},
		Outputs: ops.Gives(ops.Table{Schema: out}),
		// Only workers that share a table know between them which of its rows had a match. A shuffle gives each node a table.
		Together:       j.sweeps(),
		Uses:           j.uses,
		Origins:        j.leftOrigins(len(out)),
		RuntimeFilters: j.runtimeFilters(),
		FallibleRows:   j.canFail(),
		Flow:           ops.OneToMany,
		Start:          func(env ops.Env) ops.Factory { return j.startProbe(env, nil) },
		Shuffle:        j.shuffled(j.startProbe),
	}}
	if !j.sweeps() {
		steps[1].Slicing = ops.Unordering
	}
	return steps
}

// canMirror is false for a semi or anti join without keys: a range index cannot pass over the rows that are marked already.
func (j *join) canMirror() bool { return j.pairs || len(j.commonKeys) > 0 }

// mirror returns the join that gives the same rows, with the same columns, from the sides the other way round.
func (j *join) mirror() *join {
	m := *j
	m.mirrored = true
	m.left, m.right = j.right, j.left
	m.leftKeys, m.rightKeys = j.rightKeys, j.leftKeys
	m.matchedLeft, m.matchedRight = j.matchedRight, j.matchedLeft
	m.unmatchedLeft, m.unmatchedRight = j.unmatchedRight, j.unmatchedLeft
	m.origins = nil
	for _, from := range j.origins {
		m.origins = append(m.origins, origin{from.right, from.left})
	}
	return &m
}

func build(host ops.Host) ops.Processor {
	return ops.Each(func(_ int, batch *vec.Batch) error {
		host.Emit(0, &vec.Batch{Cols: batch.Cols, Rows: batch.Rows})
		return nil
	})
}

func (j *join) bindKeys(b *ops.Binder, keys ops.ColumnPairs) bool {
	for _, pair := range keys {
		l, errLeft := j.left.Find(pair.Name)
		if errLeft != nil {
			b.Errorf(pair.Line, "keys, on the left: %w", errLeft)
		}
		r, errRight := j.right.Find(pair.Value)
		if errRight != nil {
			b.Errorf(pair.Line, "keys, on the right: %w", errRight)
		}
		if errLeft != nil || errRight != nil {
			continue
		}
		left, right := j.left[l], j.right[r]
		_, ok := expr.CommonField(left, right)
		if !ok && left.Type.Known() && right.Type.Known() {
			b.Errorf(pair.Line, "key %q is %s on the left, and %q is %s on the right; cast one of them in a derive", left.Name, left.Type, right.Name, right.Type)
		}
		oneName := pair.Name == pair.Value || left.Name == right.Name
		j.addKey(b, l, r, oneName && j.unmatchedRight)
		j.oneName = append(j.oneName, oneName)
	}
	return len(j.commonKeys) == len(keys)
}

// addKey adds two columns that must be equal. A merged key comes out in the common type, from the rows that have no match too.
func (j *join) addKey(b *ops.Binder, l, r int, merged bool) {
	common, _ := expr.CommonField(j.left[l], j.right[r])
	j.leftKeys = append(j.leftKeys, key{l, b.Converting(expr.KeyWidening(j.left[l].Type, common, !merged || !j.unmatchedLeft))})
	j.rightKeys = append(j.rightKeys, key{r, b.Converting(expr.KeyWidening(j.right[r].Type, common, !merged))})
	j.commonKeys = append(j.commonKeys, common)
}

// bindColumns returns the left columns whose names the right has too, if there is no suffix to tell them apart.
func (j *join) bindColumns(b *ops.Binder, suffix string) (shared []int, ok bool) {
	j.paired = slices.Clone(j.left)
	left, right := j.left.Finder(), j.right.Finder()
	for l := range j.left {
		j.origins = append(j.origins, origin{l, none})
	}
	merged := j.right.None()
	for k, common := range j.commonKeys {
		if l, r := j.leftKeys[k].column, j.rightKeys[k].column; j.oneName[k] {
			merged[r] = true
			if j.unmatchedRight {
				j.paired[l] = common
				j.origins[l] = origin{len(j.left) + k, len(j.right) + k}
			}
		}
	}
	ok = true
	for r, f := range j.right {
		switch l := left.Index(f.Name); {
		case merged[r]:
			continue
		case l < 0:
		case suffix == "":
			shared = append(shared, l)
			continue
		default:
			f.Name += suffix
			if left.Index(f.Name) >= 0 || right.Index(f.Name) >= 0 {
				b.Errorf(b.Lines["suffix"], "the suffix gives %q, which is taken; choose another", f.Name)
				ok = false
			}
		}
		j.paired = append(j.paired, f)
		j.origins = append(j.origins, origin{none, r})
	}
	return shared, ok
}

// tested marks the columns of a pair that the condition reads.
func (j *join) tested() vec.Columns {
	tested := j.paired.None()
	if j.where != nil {
		j.where.Mark(tested)
	}
	return tested
}

// read returns the columns of each side that the wanted output and the condition need, apart from the keys.
func (j *join) read(wanted vec.Columns) (left, right vec.Columns) {
	needed := j.tested()
	needed.Add(wanted)
	left, right = j.left.None(), j.right.None()
	for c, from := range j.origins {
		if from.right == none {
			left[from.left] = needed[c]
		} else if from.left == none {
			right[from.right] = needed[c]
		}
	}
	return left, right
}

func (j *join) uses(wanted []vec.Columns) []vec.Columns {
	left, right := j.read(wanted[0])
	for k := range j.commonKeys {
		left[j.leftKeys[k].column], right[j.rightKeys[k].column] = true, true
	}
	return []vec.Columns{leftInput: left, tableInput: right}
}

// withKeys returns the needed columns of one side's batch, and then its keys.
func (j *join) withKeys(batch *vec.Batch, needed vec.Columns, keys []key) (*vec.Batch, error) {
	out := batch.Keep(needed)
	for k, key := range keys {
		values, err := key.conversion.Apply(batch.Cols[key.column])
		if err != nil {
			return nil, fmt.Errorf("key %s: %w", j.commonKeys[k].Name, err)
		}
		out.Cols = append(out.Cols, values)
	}
	return out, nil
}

func (j *join) keysOf(batch *vec.Batch) []*vec.Vector {
	return batch.Cols[len(batch.Cols)-len(j.commonKeys):]
}
