package expr

import "github.com/reprise-flow/reprise/internal/vec"

// firstTrue is CASE. Its arguments are pairs of a condition and a result, and then the result for all other rows.
type firstTrue struct{}

// firstValue is coalesce.
type firstValue struct{}

func choose(args []*term) (*term, error) {
	var results []*term
	for i := 1; i < len(args); i += 2 {
		results = append(results, args[i])
	}
	results = append(results, args[len(args)-1])
	typ, small, err := unify(results)
	if err != nil {
		return nil, err
	}
	var kept []*term
	otherwise := results[len(results)-1]
	settled := false
	for i, result := range results[:len(results)-1] {
		when, err := condition(args[2*i])
		switch {
		case err != nil:
			return nil, err
		case settled:
		case when.value == nil:
			kept = append(kept, when, result)
		case when.isValue() && when.value.Bools[0]:
			otherwise = result
			settled = true
		}
	}
	t := alternatives(typ, firstTrue{}, append(mergeArms(kept), otherwise))
	t.small = small
	return t, nil
}

// alternatives is apply for an operation that gives each row the value of one of its arguments.
func alternatives(typ vec.Type, op operation, args []*term) *term {
	t := apply(typ, op, args...)
	if t.value == nil && t.repeats > 0 {
		t.repeats = 0
		for _, arg := range args {
			if arg.value != nil {
				t.repeats = max(t.repeats, arg.repeats)
			}
		}
	}
	return t
}

func chooseByValue(operand *term, args []*term) (*term, error) {
	return sharing(operand, func(operand *term) (_ *term, err error) {
		for i := 0; i < len(args)-1; i += 2 {
			if args[i], err = compare("=", operand, args[i]); err != nil {
				return nil, err
			}
		}
		return choose(args)
	})
}

func coalesce(args []*term) (*term, error) {
	typ, small, err := unify(args)
	if err != nil {
		return nil, err
	}
	reachable := 1
	for reachable < len(args) && !args[reachable-1].isValue() {
		reachable++
	}
	t := apply(typ, firstValue{}, args[:reachable]...)
	t.small = small
	return t, nil
}

func (firstTrue) eval(t *term, f frame) (*vec.Vector, error) {
	m := newMosaic(t.typ, f)
	open := f.positions()
	scratch := make([]int32, f.len())
	for args := t.args; len(open) > 0; args = args[2:] {
		if len(args) == 1 {
			_, err := m.place(args[0], open)
			return m.finish(err)
		}
		hits, err := args[0].pick(f.narrow(open), scratch)
		if len(hits) > 0 {
			_, err = m.place(args[1], hits)
		}
		if err != nil {
			return nil, err
		}
		open = without(open, hits)
	}
	return m.finish(nil)
}

func (firstValue) eval(t *term, f frame) (*vec.Vector, error) {
	m := newMosaic(t.typ, f)
	open := f.positions()
	for _, arg := range t.args {
		v, err := m.place(arg, open)
		if err != nil || v.Nulls == nil {
			return m.finish(err)
		}
		kept := 0
		within := mask(v)
		for i, row := range open {
			open[kept] = row
			kept += vec.Bit(v.Nulls[i&within])
		}
		open = open[:kept]
		if kept == 0 {
			break
		}
	}
	return m.finish(nil)
}
