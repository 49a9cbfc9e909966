package join

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Join pairs the rows of two inputs.
var Join = operator.Definition{
	Type: "join", Version: 1, Arity: operator.TwoInputs, Outputs: operator.Out,
	New: func() operator.Settings { return &settings{Kind: "inner"} },
}

var kinds = []string{"inner", "left"}

type settings struct {
	Keys   operator.ColumnPairs `setting:"keys"`
	Kind   string               `setting:"kind"`
	Where  *operator.Expr       `setting:"where"`
	Suffix string               `setting:"suffix"`
}

// The probe's inputs.
const (
	leftInput = iota
	tableInput
)

// join is a bound join.
type join struct {
	left, right, schema vec.Schema
	leftKeys, rightKeys []int
	keyTypes            []vec.Type
	// rightColumns are those of the right input that follow the left's in the output.
	rightColumns []int
	where        *expr.Bound
	keepLeft     bool
}

func (s *settings) Bind(b *operator.Binder) []operator.Step {
	j := &join{left: b.Inputs[0].Schema, right: b.Inputs[1].Schema, keepLeft: s.Kind == "left"}
	if !slices.Contains(kinds, s.Kind) {
		b.Errorf(b.Lines["kind"], "%w", suggest.Unknown("kind", s.Kind, kinds))
	}
	if len(s.Keys) == 0 && s.Where == nil {
		b.Errorf(0, "join needs `keys`")
		return nil
	}
	if !j.bindKeys(b, s.Keys) || !j.bindColumns(b, s.Suffix) {
		return nil
	}
	if s.Where != nil {
		j.where = b.Condition(j.schema, *s.Where)
	}
	return []operator.Step{{
		Phase:   "build",
		Inputs:  []operator.Input{{Port: "in", From: 1}},
		Outputs: []operator.Output{{Port: "out", Table: operator.Table{Schema: j.right}, Blocking: true}},
		Start:   func(operator.Env) operator.Factory { return build },
	}, {
		Phase: "probe",
		Inputs: []operator.Input{
			leftInput:  {Port: "in", From: 0},
			tableInput: {Port: "table", From: operator.PreviousStep, Need: operator.NeedAll, First: true},
		},
		Outputs: operator.Gives(operator.Table{Schema: j.schema}),
		Uses:    j.uses,
		Start:   j.startProbe,
	}}
}

func build(host operator.Host) operator.Processor {
	return operator.Each(func(_ int, batch *vec.Batch) error {
		host.Emit(0, &vec.Batch{Cols: batch.Cols, Rows: batch.Rows})
		return nil
	})
}

func (j *join) bindKeys(b *operator.Binder, keys operator.ColumnPairs) bool {
	for _, key := range keys {
		l, errLeft := j.left.Find(key.Name)
		if errLeft != nil {
			b.Errorf(key.Line, "keys, on the left: %w", errLeft)
		}
		r, errRight := j.right.Find(key.Value)
		if errRight != nil {
			b.Errorf(key.Line, "keys, on the right: %w", errRight)
		}
		if errLeft != nil || errRight != nil {
			continue
		}
		left, right := j.left[l], j.right[r]
		common, ok := expr.CommonType(left.Type, right.Type)
		if !ok && left.Type.Known() && right.Type.Known() {
			b.Errorf(key.Line, "key %q is %s on the left, and %q is %s on the right; cast one of them in a derive", left.Name, left.Type, right.Name, right.Type)
		}
		j.leftKeys, j.rightKeys, j.keyTypes = append(j.leftKeys, l), append(j.rightKeys, r), append(j.keyTypes, common)
	}
	return len(j.keyTypes) == len(keys)
}

func (j *join) bindColumns(b *operator.Binder, suffix string) bool {
	merged := j.right.None()
	for k, r := range j.rightKeys {
		merged[r] = merged[r] || j.left[j.leftKeys[k]].Name == j.right[r].Name
	}
	j.schema = slices.Clone(j.left)
	ok := true
	for r, f := range j.right {
		if merged[r] {
			continue
		}
		if j.left.Index(f.Name) >= 0 {
			if f.Name += suffix; suffix == "" {
				b.Errorf(0, "both sides have a column %q; set `suffix` to rename the right one, or drop one with select", f.Name)
				ok = false
			} else if j.schema.Index(f.Name) >= 0 || j.right.Index(f.Name) >= 0 {
				b.Errorf(b.Lines["suffix"], "the suffix gives %q, which is taken; choose another", f.Name)
				ok = false
			}
		}
		j.schema, j.rightColumns = append(j.schema, f), append(j.rightColumns, r)
	}
	return ok
}

// read returns the columns of each side that the wanted output and the condition need.
func (j *join) read(wanted vec.Columns) (left, right vec.Columns) {
	wanted = slices.Clone(wanted)
	if j.where != nil {
		j.where.Mark(wanted)
	}
	right = j.right.None()
	for i, r := range j.rightColumns {
		right[r] = wanted[len(j.left)+i]
	}
	return wanted[:len(j.left)], right
}

func (j *join) uses(wanted []vec.Columns) []vec.Columns {
	left, right := j.read(wanted[0])
	for k := range j.keyTypes {
		left[j.leftKeys[k]], right[j.rightKeys[k]] = true, true
	}
	return []vec.Columns{leftInput: left, tableInput: right}
}

// keys returns a batch's key columns in the types that both sides share.
func (j *join) keys(batch *vec.Batch, columns []int) (keys []*vec.Vector, err error) {
	keys = batch.Pick(columns)
	for k, t := range j.keyTypes {
		if keys[k], err = expr.Cast(keys[k], t); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
