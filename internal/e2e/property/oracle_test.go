package property

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/workflow"
)

// A flow with a wider port than maxColumns is unfit.
const maxColumns = 20

// oracles holds, per type, the function that draws an operator's settings and computes its outputs.
var oracles = map[string]func(*draft) []table{
	"values": values, "range": numbers, "read_csv": readFiles, "read_parquet": readFiles,
	"filter": filter, "derive": derive, "select": selectColumns, "split": split, "throttle": throttle, "union": union,
	"join": join, "aggregate": aggregate, "sort": sortRows, "limit": limit, "write_csv": writeCSV,
}

// draft is an operator with its settings drawn to suit its inputs.
type draft struct {
	op
	params  map[string]any
	files   map[string]table
	resaved map[string]bool
	in      []table
	maxRows int
	// halves learns how the operator, a split by fraction, divides its input.
	halves func() []table

	settings workflow.Settings
	// drawn names the choices that an edit can change.
	drawn   []string
	outputs []table
	// contents holds the rows of the files that it reads.
	contents []string
	// above holds the inputs, and links their ports as NAME.PORT.
	above []*draft
	links []string
	// identity stands for all that the rows depend on. Operators that share one must share their saved results.
	identity string
	unfit    bool
}

// dice returns the randomness for one choice. It changes only when that choice is edited.
func (d *draft) dice(choice string) *rand.Rand {
	d.drawn = append(d.drawn, choice)
	h := fnv.New64()
	fmt.Fprint(h, choice, d.edits[choice])
	return rand.New(rand.NewPCG(d.seed, h.Sum64()))
}

func (d *draft) identify() string {
	settings := maps.Clone(d.settings)
	delete(settings, "path")
	recipe := fmt.Sprintf("%s %#v %q", d.kind, settings, d.contents)
	for _, name := range slices.Sorted(maps.Keys(d.params)) {
		if strings.Contains(recipe, "$"+name) {
			recipe += fmt.Sprintf(" %s=%q", name, spell(d.params[name]))
		}
	}
	for i, from := range d.above {
		recipe += from.identity + strings.TrimPrefix(d.links[i], from.name)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(recipe)))
}

// below reports whether the operator or one of its ancestors passes a test.
func (d *draft) below(test func(*draft) bool) bool {
	return test(d) || slices.ContainsFunc(d.above, func(from *draft) bool { return from.below(test) })
}

func (d *draft) belowAny(names []string) bool {
	return d.below(func(a *draft) bool { return slices.Contains(names, a.name) })
}

func (d *draft) belowVolatile() bool { return d.below(func(a *draft) bool { return a.volatile }) }

// answer is a workflow's operators, each after its inputs, with the rows that they must give.
type answer []*draft

func (a answer) named(name string) *draft {
	return a[slices.IndexFunc(a, func(d *draft) bool { return d.name == name })]
}

// until keeps the named operators and their ancestors, or all if none is named.
func (a answer) until(names []string) answer {
	return slices.DeleteFunc(slices.Clone(a), func(d *draft) bool {
		return names != nil && !slices.ContainsFunc(names, func(name string) bool { return a.named(name).belowAny([]string{d.name}) })
	})
}

// solve returns a flow's answer, or nil if the flow is unfit. The function learn gets an answer that ends in a split.
func solve(f flow, learn func(answer) []table) answer {
	params := maps.Clone(f.defaults)
	maps.Copy(params, f.set)
	var a answer
	for _, o := range f.ops {
		d := &draft{op: o, params: params, files: f.files, resaved: f.resaved, maxRows: f.maxRows, settings: workflow.Settings{}}
		for _, in := range o.inputs {
			from := a[f.index(in.from)]
			port := in.port % len(from.outputs)
			d.in, d.above = append(d.in, from.outputs[port]), append(d.above, from)
			d.links = append(d.links, from.name+"."+from.ports()[port])
		}
		a, d.halves = append(a, d), func() []table { return learn(a) }
		d.outputs = oracles[o.kind](d)
		if d.unfit || slices.ContainsFunc(d.outputs, func(t table) bool { return len(t.columns) > maxColumns || len(t.rows()) > f.maxRows }) {
			return nil
		}
		d.identity = d.identify()
	}
	return a
}
