package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// edit changes a copy of the history's flow, and says what it did. It returns "" if it does not apply.
type edit func(h *history, r *rand.Rand, f *flow) string

var edits = map[string]edit{
	"setting": editSetting, "set": setParameter, "default": editDefault, "undo": undo, "rename": rename, "reorder": reorder,
	"add": add, "add source": addSource, "insert": interpose, "twin": twin, "remove": remove, "rewire": rewire,
	"rewrite": rewrite, "view": toggleView, "flags": editFlags, "motif": addMotif, "resave": resave,
}

// frequentEdits are drawn more often, since they are what could meet a stale result.
var frequentEdits = []string{"setting", "setting", "setting", "setting", "setting", "setting", "set", "set", "undo", "rewrite", "resave"}

func (f *flow) anyOp(r *rand.Rand) *op { return &f.ops[r.IntN(len(f.ops))] }

func editSetting(h *history, r *rand.Rand, f *flow) string {
	i := r.IntN(len(f.ops))
	if h.answer[i].drawn == nil {
		return ""
	}
	choice := pick(r, h.answer[i].drawn...)
	f.ops[i].edits[choice]++
	return choice + " of " + f.ops[i].name
}

func drawParameter(r *rand.Rand, into map[string]any) string {
	if oneIn(r, 3) {
		into["word"] = pick(r, "a", "b", "é", "日本")
	} else {
		into["k"] = r.Int64N(5)
	}
	return fmt.Sprint(into)
}

func editDefault(_ *history, r *rand.Rand, f *flow) string { return drawParameter(r, f.defaults) }

func setParameter(_ *history, r *rand.Rand, f *flow) string {
	if len(f.set) > 0 && oneIn(r, 3) {
		clear(f.set)
		return "nothing"
	}
	return drawParameter(r, f.set)
}

func undo(h *history, r *rand.Rand, f *flow) string {
	if len(h.earlier) == 0 {
		return ""
	}
	back := 1 + r.IntN(min(3, len(h.earlier)))
	*f = h.earlier[len(h.earlier)-back].clone()
	return fmt.Sprint(back, " edits")
}

// rename gives an operator a new name or, to mislead anything that goes by names, exchanges two.
func rename(_ *history, r *rand.Rand, f *flow) string {
	a, b := f.anyOp(r), f.anyOp(r)
	old := a.name
	if a != b && oneIn(r, 2) {
		a.name, b.name = b.name, a.name
		return old + " and " + a.name + " exchanged"
	}
	f.serial++
	a.name = fmt.Sprint("renamed", f.serial)
	return old + " to " + a.name
}

func reorder(_ *history, r *rand.Rand, f *flow) string {
	for i := range f.ops {
		f.ops[i].place = r.Int()
	}
	return "all"
}

func appendOp(r *rand.Rand, f *flow, kinds []string) string {
	f.insert(r, len(f.ops), f.randomOp(r, pick(r, kinds...)))
	return f.ops[len(f.ops)-1].name
}

func add(_ *history, r *rand.Rand, f *flow) string       { return appendOp(r, f, allKinds) }
func addSource(_ *history, r *rand.Rand, f *flow) string { return appendOp(r, f, sourceKinds) }

// interpose puts a new operator on a link.
func interpose(_ *history, r *rand.Rand, f *flow) string {
	at := r.IntN(len(f.ops))
	inputs := f.ops[at].inputs
	if inputs == nil {
		return ""
	}
	o, link := f.randomOp(r, pick(r, unaryKinds...)), &inputs[r.IntN(len(inputs))]
	o.inputs[0] = *link
	f.insert(r, at, o)
	link.from = f.ops[at].id
	return f.ops[at].name + " above " + f.ops[at+1].name
}

func twin(_ *history, r *rand.Rand, f *flow) string {
	copied := f.clone()
	o := copied.anyOp(r)
	f.insert(r, len(f.ops), *o)
	return f.ops[len(f.ops)-1].name + " of " + o.name
}

// remove takes an operator out. Its readers get its first input, or the first source.
func remove(_ *history, r *rand.Rand, f *flow) string {
	at := r.IntN(len(f.ops))
	if at == 0 {
		return ""
	}
	gone := f.ops[at]
	instead := append(gone.inputs, input{from: f.ops[0].id})[0]
	f.ops = slices.Delete(f.ops, at, at+1)
	for _, o := range f.ops {
		for i, in := range o.inputs {
			if in.from == gone.id {
				o.inputs[i] = instead
			}
		}
	}
	return gone.name
}

func rewire(_ *history, r *rand.Rand, f *flow) string {
	at := r.IntN(len(f.ops))
	switch inputs := f.ops[at].inputs; {
	case inputs == nil:
		return ""
	case len(inputs) > 1 && oneIn(r, 2):
		slices.Reverse(inputs)
	case f.ops[f.index(inputs[0].from)].kind == "split":
		inputs[0].port++
	default:
		inputs[r.IntN(len(inputs))] = f.randomInput(r, at)
	}
	return f.ops[at].name
}

// rewrite gives a file new rows or, which keeps its size, the same rows backwards.
func rewrite(h *history, r *rand.Rand, f *flow) string {
	name := pick(r, fileNames...)
	rows := f.files[name].rows()
	if !slices.ContainsFunc(h.answer, func(d *draft) bool { return slices.Contains(d.contents, fmt.Sprint(rows, f.resaved[name])) }) {
		return ""
	}
	if slices.Reverse(rows); oneIn(r, 2) {
		rows = randomRows(r, fileColumns)
	}
	f.files[name] = ordered(fileColumns, rows)
	return name
}

func toggleView(_ *history, r *rand.Rand, f *flow) string {
	o := f.anyOp(r)
	o.view = !o.view
	return o.name
}

func editFlags(_ *history, r *rand.Rand, f *flow) string {
	o := f.anyOp(r)
	o.save, o.workers, o.volatile = pick[any](r, nil, true, false), r.IntN(6), oneIn(r, 4)
	return o.name
}
