package workflow

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// This file puts ordinary operators in the place of each sql operator: its parts, named as in result:join. A query can be taken
// apart only once the columns of its tables are known, so it and all above it are first bound on trial, without keys.

// expander takes a workflow's queries apart.
type expander struct {
	*compiler
	ctx    context.Context
	byName map[string]*declared
	taken  operatorNames
	// owners gives the sql operator that each CTE's name stands in.
	owners map[string]*declared
	// queries has those that have been begun, and gives the rows of each query and CTE that is done.
	queries map[*declared]*expansion
	gives   map[string]algebra.Table
	// shown has the operator that gives those rows under their names.
	shown map[string]*algebra.Operator
	// parts has all that queries have added, in order, and declared the operator that each stands for.
	parts    []*algebra.Operator
	declared map[*algebra.Operator]*declared
	// readers has the parts that read files, by their settings.
	readers map[string]*algebra.Operator
	// tried has the outputs of the workflow's other operators that have been bound on trial.
	tried map[*declared]*trial
	// roots are the parts that the run is to have, with all above them.
	roots []*algebra.Operator
}

// expand returns a workflow's operators with the parts of its queries. It leaves out the queries that the run does not need.
func (c *compiler) expand(ctx context.Context, all []*declared, taken operatorNames) []*declared {
	if !slices.ContainsFunc(all, func(d *declared) bool { return d.query != nil }) {
		return all
	}
	x := &expander{
		compiler: c, ctx: ctx, taken: taken, byName: map[string]*declared{}, owners: map[string]*declared{},
		queries: map[*declared]*expansion{}, gives: map[string]algebra.Table{}, shown: map[string]*algebra.Operator{},
		declared: map[*algebra.Operator]*declared{}, readers: map[string]*algebra.Operator{}, tried: map[*declared]*trial{},
	}
	for _, d := range all {
		x.byName[d.name] = d
		for _, name := range d.cteNames() {
			x.owners[name] = d
		}
	}
	wanted := x.wanted(all)
	visited := map[*declared]bool{}
	for _, d := range wanted {
		x.visit(d, visited)
	}
	// What no other query has read is an answer of the run.
	for _, d := range wanted {
		if e := x.queries[d]; e != nil && (!e.isRead && c.options.Until == nil || d.common.View || d.common.Save != nil) {
			x.show(e, d.name)
		}
	}
	for _, name := range c.options.Until {
		if e := x.queries[x.ownerOf(name)]; e != nil {
			x.show(e, name)
		}
	}
	return x.flatten(all)
}

func (x *expander) ownerOf(name string) *declared {
	if d := x.byName[name]; d != nil {
		return d
	}
	return x.owners[name]
}

// wanted returns the operators that the run starts from. As in DuckDB, a script's view costs nothing until it is read, unless
// the script has nothing but views.
func (x *expander) wanted(all []*declared) (wanted []*declared) {
	for _, name := range x.options.Until {
		if d := x.ownerOf(name); d != nil {
			wanted = append(wanted, d)
		} else {
			x.errorf(0, "--until: %w", suggest.Unknown("operator", name, append(namesOf(all), slices.Sorted(maps.Keys(x.owners))...)))
			return nil
		}
	}
	if x.options.Until != nil {
		return wanted
	}
	if wanted = slices.DeleteFunc(slices.Clone(all), isView); len(wanted) == 0 {
		return all
	}
	return wanted
}

func isView(d *declared) bool {
	return d.query != nil && d.query.inScript != nil && d.query.inScript.Verb == syntax.CreateView
}

// visit takes apart the queries at and above an operator.
func (x *expander) visit(d *declared, visited map[*declared]bool) {
	if visited[d] {
		return
	}
	visited[d] = true
	if d.query != nil {
		x.expansionOf(d)
	}
	for _, ref := range d.inputs {
		if from := x.byName[ref.operator()]; from != nil {
			x.visit(from, visited)
			if e := x.queries[from]; e != nil {
				x.show(e, from.name)
			}
		}
	}
}

// flatten returns the operators that are no queries, and the parts that the roots need.
func (x *expander) flatten(all []*declared) (flat []*declared) {
	needed := map[*algebra.Operator]bool{}
	for _, root := range x.roots {
		needed[root] = true
	}
	partsOf := map[*declared][]*declared{}
	for _, o := range slices.Backward(x.parts) {
		if !needed[o] {
			continue
		}
		part := x.declared[o]
		part.name, part.inputs = o.Name, nil
		for _, in := range o.Inputs {
			needed[in] = true
			part.inputs = append(part.inputs, reference{text: in.Name, line: part.line})
		}
		owner := x.ownerOf(o.Owner)
		partsOf[owner] = append(partsOf[owner], part)
	}
	for _, d := range all {
		slices.Reverse(partsOf[d])
		flat = append(flat, partsOf[d]...)
		if d.query == nil {
			flat = append(flat, d)
		} else if x.options.Until != nil && d.in.script == nil && !slices.ContainsFunc(partsOf[d], func(part *declared) bool { return part.name == d.name }) {
			flat = append(flat, x.leftOut(d))
		}
	}
	return flat
}

// leftOut returns an operator that keeps the links of a query which --until will drop.
func (x *expander) leftOut(d *declared) *declared {
	whole, e := *d, &expansion{expander: x, of: d}
	for _, t := range d.query.Tables {
		isCTE := slices.ContainsFunc(d.query.CTEs, func(cte *syntax.CTE) bool { return strings.EqualFold(cte.Name.Text, t.Text) })
		if ref, _ := e.referenceTo(t); ref.from != nil && !isCTE {
			_, port, _ := strings.Cut(ref.text, ".")
			whole.inputs = append(whole.inputs, reference{text: strings.TrimSuffix(ref.from.name+"."+port, "."), line: d.line})
		}
	}
	return &whole
}
