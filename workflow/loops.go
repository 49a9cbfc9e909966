package workflow

import (
	"cmp"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/loop"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/plan"
)

// circuit is a loop as the file states it.
type circuit struct {
	start, end *declared
	// body holds both of those, and all that lies between them.
	body  map[*declared]bool
	outer *circuit
	// number is 0 if --until leaves the loop's end out, so that only its first round runs.
	number int
}

func (c *circuit) numbered() int {
	if c == nil {
		return 0
	}
	return c.number
}

// findLoops pairs the ends of each loop, and gives each operator its innermost one. Each operator follows its inputs.
func (p *parser) findLoops(ordered []*declared) {
	var all []*circuit
	ended := map[*declared]*declared{}
	for _, d := range ordered {
		if settings, ok := d.settings.(*loop.EndSettings); ok && !d.broken {
			p.operator = d.name
			if c := p.pair(ordered, d, settings.Start, ended); c != nil && p.enclose(ordered, c) {
				all = append(all, c)
			} else {
				d.broken = true
			}
		}
	}
	// An end follows those of the loops inside it.
	for _, c := range all {
		p.nest(ordered, c)
	}
	for _, d := range ordered {
		p.operator = d.name
		switch {
		case p.problems.count > 0:
		case d.definition.Type == loop.Start.Type && ended[d] == nil:
			p.errorf(d.line, "no loop_end has `start: %s`", d.name)
		case d.iterates && d.loop == nil:
			p.errorf(d.line, "$%s has a value only between a loop_start and its loop_end", iterationName)
		case d.loop != nil && d.in.params[iterationName] != nil:
			p.errorf(d.line, "a loop sets $%s itself, so give the parameter of that name another", iterationName)
		}
	}
	p.operator = ""
}

func (p *parser) pair(ordered []*declared, end *declared, name string, ended map[*declared]*declared) *circuit {
	line := int(end.lines["start"])
	switch i := slices.IndexFunc(ordered, func(d *declared) bool { return d.name == name }); {
	case i < 0:
		p.errorf(line, "start: %w", suggest.Unknown("operator", name, namesOf(ordered)))
	case ordered[i].definition.Type != loop.Start.Type:
		p.errorf(line, "start: %s is not a loop_start", name)
	case ended[ordered[i]] != nil:
		p.errorf(line, "start: the loop of %s ends at %s already", name, ended[ordered[i]].name)
	default:
		ended[ordered[i]] = end
		return &circuit{start: ordered[i], end: end, body: map[*declared]bool{ordered[i]: true}}
	}
	return nil
}

// enclose finds a loop's body, and reports whether rows leave it by its end alone.
func (p *parser) enclose(ordered []*declared, c *circuit) bool {
	above := map[*declared]bool{c.end: true}
	for _, d := range slices.Backward(ordered) {
		for _, ref := range d.inputs {
			above[ref.from] = above[ref.from] || above[d]
		}
	}
	if !above[c.start] {
		p.errorf(c.end.line, "its input does not come from its start, %s", c.start.name)
		return false
	}
	for _, d := range ordered {
		i := slices.IndexFunc(d.inputs, func(ref reference) bool { return c.body[ref.from] && ref.from != c.end })
		if i >= 0 && !above[d] {
			p.operator = d.name
			p.errorf(d.inputs[i].line, "%s is inside the loop from %s to %s, and rows leave a loop only by its end; read %[3]s, or lead %s into it",
				d.inputs[i].text, c.start.name, c.end.name, d.name)
			return false
		}
		c.body[d] = c.body[d] || i >= 0
	}
	return true
}

// nest gives a loop the operators of its body that have none yet, and the loops that end there.
func (p *parser) nest(ordered []*declared, c *circuit) {
	for _, d := range ordered {
		switch {
		case !c.body[d]:
		case d.loop == nil && d != c.start && d.definition.Type == loop.Start.Type:
			// A loop_end that is broken itself has not taken its loop_start.
			p.operator = c.end.name
			c.end.broken = true
			if !slices.ContainsFunc(ordered, func(e *declared) bool { return e.broken && ends(e, d) }) {
				p.errorf(c.end.line, "the loop of %s begins inside this one, so it must end inside it too", d.name)
			}
		case d.loop == nil:
			d.loop = c
		case d.loop.end == d:
			d.loop.outer = cmp.Or(d.loop.outer, c)
		}
	}
}

func ends(end, start *declared) bool {
	settings, ok := end.settings.(*loop.EndSettings)
	return ok && settings.Start == start.name
}

// numberLoops adds to the plan the loops whose ends are among some operators.
func (c *compiler) numberLoops(kept []*declared) {
	for _, d := range slices.Backward(kept) {
		if d.loop != nil && d.loop.end == d {
			c.plan.Loops = append(c.plan.Loops, &plan.Loop{Outer: d.loop.outer.numbered()})
			d.loop.number = len(c.plan.Loops)
		}
	}
}

// loopOf returns the innermost loop of one of an operator's steps, whose links are known.
func (c *compiler) loopOf(d *declared, step *plan.Step, last bool) int {
	switch {
	case d.loop != nil && d.loop.end == d && last:
		return d.loop.outer.numbered()
	case d.loop != nil && !last && len(step.Links) == 1:
		// A join's build is computed once if its input is.
		from := c.plan.Steps[c.plan.Links[step.Links[0]].From].Loop
		if c.plan.Inside(d.loop.number, from) {
			return from
		}
	}
	return d.loop.numbered()
}

// closeLoop completes a loop whose end has just been bound, and checks that its rows can go round.
func (c *compiler) closeLoop(d *declared, settings *loop.EndSettings, in ops.Table) {
	start, known := c.last[d.loop.start]
	if !known {
		return
	}
	l := c.plan.Loops[d.loop.number-1]
	first := c.plan.Steps[start].Outputs[0]
	l.Start = start
	l.Round = c.last[d] - 1
	l.Rounds = *cmp.Or(settings.Iterations, settings.MaxIterations, new(int64))
	l.KeepsAll = settings.Keep == "all"
	l.Until = l.Round
	if settings.Until != nil {
		l.Until--
	}
	columns := in.Schema.Finder()
	for _, f := range first.Schema {
		pick, err := columns.Find(f.Name)
		l.Picks = append(l.Picks, int32(pick))
		if err != nil {
			c.problems.addf(d.line, d.name, "the next round needs each column of %s: %w", d.loop.start.name, err)
		} else if t := in.Schema[pick].Type; t != f.Type && t.Known() && f.Type.Known() {
			c.problems.addf(d.line, d.name, "column %q is %s here and %s at %s; cast one of them in a derive", f.Name, t, f.Type, d.loop.start.name)
		}
	}
	if first.Ordered && !in.Ordered {
		c.disordered = append(c.disordered, d.loop.start.name)
	}
}
