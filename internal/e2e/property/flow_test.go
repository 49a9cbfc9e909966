package property

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/reprise-flow/reprise/workflow"
)

// op is an operator without its settings. Those are drawn from its seed whenever the flow is solved, so they suit its
// inputs whatever is edited above it.
type op struct {
	id         int
	name, kind string
	inputs     []input
	seed       uint64
	// edits counts how often each choice has been drawn anew.
	edits map[string]int
	// place orders the operators in the document.
	place int

	view, volatile bool
	// save is true, false or nil.
	save    any
	workers int
}

// input is an operator's id, and a port modulo its count of ports.
type input struct{ from, port int }

func (o op) ports() []string {
	switch o.kind {
	case "write_csv":
		return nil
	case "split":
		return []string{"match", "rest"}
	}
	return []string{"out"}
}

// flow is all that a user can change: a workflow, its parameters and its files. Each operator follows its inputs.
type flow struct {
	ops           []op
	defaults, set map[string]any
	files         map[string]table
	// resaved marks the files that have their rows in other bytes.
	resaved map[string]bool
	// A flow with a longer port than maxRows is unfit, which keeps joins of joins fast.
	maxRows int
	// serial is the last number that was used as an id or in a name.
	serial int
}

func (f flow) clone() flow {
	f.ops, f.defaults, f.set, f.files = slices.Clone(f.ops), maps.Clone(f.defaults), maps.Clone(f.set), maps.Clone(f.files)
	f.resaved = maps.Clone(f.resaved)
	for i, o := range f.ops {
		f.ops[i].inputs, f.ops[i].edits = slices.Clone(o.inputs), maps.Clone(o.edits)
	}
	return f
}

func (f flow) index(id int) int {
	return slices.IndexFunc(f.ops, func(o op) bool { return o.id == id })
}

func (f flow) setTexts() map[string]string {
	texts := map[string]string{}
	for name, value := range f.set {
		texts[name] = spell(value)
	}
	return texts
}

var (
	sourceKinds = []string{"values", "values", "range", "read_csv", "read_parquet"}
	unaryKinds  = []string{"filter", "derive", "select", "split", "split", "throttle", "aggregate", "aggregate", "sort", "limit", "limit"}
	allKinds    = slices.Concat(unaryKinds, []string{"join", "join", "join", "join", "union", "union", "union", "write_csv", "write_csv"})
)

// insert puts an operator at an index, under a new id and name.
func (f *flow) insert(r *rand.Rand, at int, o op) {
	f.serial++
	o.id, o.name, o.place = f.serial, fmt.Sprint(o.kind, f.serial), r.Int()
	f.ops = slices.Insert(f.ops, at, o)
}

// randomInput returns a port of one of the first n operators, more often of a late one. The first is always a source.
func (f flow) randomInput(r *rand.Rand, n int) input {
	for {
		if o := f.ops[max(r.IntN(n), r.IntN(n))]; o.ports() != nil {
			return input{o.id, r.IntN(2)}
		}
	}
}

func (f flow) randomOp(r *rand.Rand, kind string) op {
	o := op{kind: kind, seed: r.Uint64(), edits: map[string]int{}, view: oneIn(r, 6), volatile: oneIn(r, 30)}
	o.save, o.workers = pick[any](r, nil, nil, nil, nil, nil, true, false), pick(r, 0, 0, 0, 1+r.IntN(5))
	count := 1
	switch {
	case slices.Contains(sourceKinds, kind):
		count = 0
	case kind == "join":
		count = 2
	case kind == "union":
		count = 2 + r.IntN(2)
	}
	for range count {
		o.inputs = append(o.inputs, f.randomInput(r, len(f.ops)))
	}
	return o
}

// build writes the workflow of an answer. With flags, its operators have their view, save, volatile and workers.
func (h *history) build(name string, f flow, a answer, flags bool) *workflow.Workflow {
	b := workflow.New(name).Param("k", f.defaults["k"]).Param("word", f.defaults["word"])
	for _, d := range slices.SortedFunc(slices.Values(a), func(x, y *draft) int { return cmp.Compare(x.place, y.place) }) {
		s := maps.Clone(d.settings)
		switch {
		case d.kind == "union":
			s["inputs"] = d.links
		case d.kind == "join":
			s["left"], s["right"] = d.links[0], d.links[1]
		case d.links != nil:
			s["input"] = d.links[0]
		}
		if flags {
			d.addFlags(s)
		}
		b.Add(d.name, h.prefix+d.kind, s)
	}
	w, err := b.Build(h.dir)
	h.must(err)
	return w
}

func (o op) addFlags(s workflow.Settings) {
	if o.view && o.ports() != nil {
		s["view"] = true
	}
	if o.save != nil && o.ports() != nil {
		s["save"] = o.save
	}
	if o.volatile {
		s["volatile"] = true
	}
	if o.workers > 0 {
		s["workers"] = o.workers
	}
}
