package workflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/loop"
	"github.com/reprise-flow/reprise/internal/sql/resolve"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// This file holds how an included file's operators become the workflow's. They and all that they refer to get the prefix, so they see
// nothing of the file that includes them but what `inputs` feeds them. Compiling then treats them as any others.

// withIncluded returns the operators of the files that this one includes, and then its own.
func (p *parser) withIncluded(own []*declared, top entries, registry *ops.Registry) (all []*declared) {
	for _, included := range p.includes(top) {
		all = append(all, p.operatorsOf(included, included.in.operators(included.top, registry))...)
		if len(all)+len(own) > maxOperators {
			p.errorf(int(included.File.Line), "a workflow may have at most %d operators, with those that it includes", maxOperators)
			return nil
		}
	}
	all = p.withoutNamesakes(append(all, own...))
	if p.includer != nil {
		p.parseQueries(own)
		for _, d := range own {
			p.addPrefix(d, all)
		}
	} else {
		p.checkLinks(all, func(ref *reference) bool { return ref.fedBy != nil || p.isUnread(ref) })
	}
	return all
}

// withoutNamesakes refuses the operators whose names an included one has taken.
func (p *parser) withoutNamesakes(all []*declared) []*declared {
	first := map[string]*declared{}
	return slices.DeleteFunc(all, func(d *declared) bool {
		other := first[d.name]
		if other != nil {
			p.problems.addf(d.line, d.name, "%s of %s has this name too, with its prefix; rename one of them, or the include", other.in.local(other.name), other.in.shown())
		} else {
			first[d.name] = d
		}
		return other != nil
	})
}

// local returns an operator's name as this file spells it.
func (p *parser) local(name string) string { return strings.TrimPrefix(name, p.prefix) }

func (p *parser) localNames(all []*declared) (names []string) {
	for _, d := range all {
		names = append(names, p.local(d.name))
	}
	return names
}

// addPrefix makes an operator of this included file refer to the others by their full names.
func (p *parser) addPrefix(d *declared, all []*declared) {
	for i := range d.inputs {
		d.inputs[i].text = p.prefix + d.inputs[i].text
	}
	if end, ok := d.settings.(*loop.EndSettings); ok {
		end.Start = p.prefix + end.Start
	}
	if d.query == nil {
		return
	}
	d.query.tables = map[string]*reference{}
	for _, t := range d.query.Tables {
		if resolve.ReaderOf(t) != nil {
			continue
		}
		ref := &reference{text: p.prefix + t.Text, line: d.line, isTable: true}
		if st := d.query.inScript; st != nil && st.reads[t.Text] != nil {
			ref.text = p.prefix + st.reads[t.Text].name
		} else if name, ok := tableNamed(ref.operator(), namesOf(all)); ok {
			ref.text = name + strings.TrimPrefix(ref.text, ref.operator())
		}
		d.query.tables[t.Text] = ref
	}
}

// links returns an operator's inputs and, for an included query, its tables.
func (d *declared) links() (links []*reference) {
	for i := range d.inputs {
		links = append(links, &d.inputs[i])
	}
	if d.query != nil {
		for _, name := range slices.Sorted(maps.Keys(d.query.tables)) {
			links = append(links, d.query.tables[name])
		}
	}
	return links
}

// operatorsOf returns those of an included file's operators that the workflow is to have, reading what `inputs` feeds them.
func (p *parser) operatorsOf(included inclusion, all []*declared) []*declared {
	in := included.in
	var replaced []string
	for _, input := range included.Inputs {
		replaced = append(replaced, in.prefix+input.Name)
	}
	feeding := ancestors(all, replaced)
	wanted := slices.DeleteFunc(namesOf(all), func(name string) bool { return feeding[name] })
	if included.Only != nil {
		wanted = nil
	}
	for _, only := range included.Only {
		if wanted = append(wanted, in.prefix+only.Name); !slices.Contains(namesOf(all), in.prefix+only.Name) {
			p.errorf(int(only.Line), "only: %w", suggest.Unknown("operator", only.Name, in.localNames(all)))
		}
	}
	p.feed(included, all)
	needed := ancestors(all, wanted)
	// What an operator reads is not known if its type or query is not, and then none can be said to be needless.
	allKnown := !slices.ContainsFunc(all, func(d *declared) bool { return d.broken })
	all = slices.DeleteFunc(all, func(d *declared) bool { return slices.Contains(replaced, d.name) || allKnown && !needed[d.name] })

	in.checkLinks(all, func(ref *reference) bool { return ref.fedBy != p })
	p.unread = append(p.unread, in.unread...)
	return all
}

// feed makes the operators of an included file read the includer's in place of those that `inputs` names.
func (p *parser) feed(included inclusion, all []*declared) {
	in := included.in
	known := in.localNames(all)
	for _, d := range all {
		for _, ref := range d.links() {
			name := in.local(ref.operator())
			if !slices.Contains(known, name) {
				known = append(known, name)
			}
			at := slices.IndexFunc(included.Inputs, func(input ops.Entry[ops.Upstream]) bool { return input.Name == name })
			if at < 0 {
				continue
			}
			given := included.Inputs[at].Value
			if _, port, _ := strings.Cut(ref.text, "."); port != "" && port != "out" && !strings.Contains(given.Name, ".") {
				given.Name += "." + port
			}
			*ref = reference{text: p.prefix + given.Name, line: int(given.Line), fedBy: p}
		}
	}
	for _, input := range included.Inputs {
		if !slices.Contains(known, input.Name) {
			p.errorf(int(input.Line), "inputs: %s: %w", in.shown(), suggest.Unknown("operator", input.Name, known))
		}
	}
}

// ancestors returns some names with those of all the operators that they read, however indirectly.
func ancestors(all []*declared, names []string) map[string]bool {
	byName := map[string]*declared{}
	for _, d := range all {
		byName[d.name] = d
	}
	found := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if d := byName[queue[0]]; d != nil && !found[d.name] {
			found[d.name] = true
			for _, ref := range d.links() {
				queue = append(queue, ref.operator())
			}
		}
	}
	return found
}

// isUnread reports whether a reference seems to lead into an included file that could not be read, which has been reported.
func (p *parser) isUnread(ref *reference) bool {
	return slices.ContainsFunc(p.unread, func(prefix string) bool { return strings.HasPrefix(ref.text, prefix) })
}

// checkLinks cuts those among some links that lead to none of this file's operators, and reports them. A query's table is left for
// the query to report, since it may be a CTE.
func (p *parser) checkLinks(all []*declared, isChecked func(*reference) bool) {
	known := map[string]bool{}
	for _, d := range all {
		known[d.name] = true
	}
	reported := map[reference]bool{}
	for _, d := range all {
		for _, ref := range d.links() {
			if known[ref.operator()] || ref.text == "" || !isChecked(ref) {
				continue
			}
			if ref.isTable {
				ref.text = ""
				continue
			}
			if !reported[*ref] && !p.isUnread(ref) {
				p.problems.add(ref.line, d.name, p.unknownInput(*ref, all))
			}
			reported[*ref] = true
			d.broken = true
			d.inputs, d.query = nil, nil
		}
	}
}

// unknownInput is the problem of a reference that names none of some operators.
func (p *parser) unknownInput(ref reference, all []*declared) error {
	name, names := p.local(ref.operator()), p.localNames(all)
	if joined := strings.ReplaceAll(p.local(ref.text), ".", prefixEnd); slices.Contains(names, joined) {
		name = p.local(ref.text) // so that eu.orders suggests eu_orders
	}
	return suggest.Unknown("input", name, names)
}
