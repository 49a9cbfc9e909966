package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/lower"
	"github.com/reprise-flow/reprise/internal/sql/resolve"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// expansion takes one query apart. It is the query's resolve.Host.
type expansion struct {
	*expander
	of *declared
	// done says that it has ended, with err if it has failed. isRead says that another query reads it.
	done, isRead bool
	err          error
}

// errAbove ends a query because of a problem that is reported elsewhere.
var errAbove = errors.New("a table has a problem")

// errUnlearned ends a query that needs the columns of an operator, which only a run can tell.
type errUnlearned struct{ operator *algebra.Operator }

func (errUnlearned) Error() string { return "only a run can tell the columns" }

func (x *expander) expansionOf(d *declared) *expansion {
	if e := x.queries[d]; e != nil {
		return e
	}
	e := &expansion{expander: x, of: d}
	x.queries[d] = e
	if problem := resolve.Statement(d.query.Query, d.name, e); problem != nil {
		e.fail(problem)
	}
	e.done = true
	return e
}

func (e *expansion) fail(problem *expr.Error) {
	if unlearned, ok := errors.AsType[errUnlearned](problem); ok {
		e.err = unlearned
		return
	}
	e.err = errAbove
	if !errors.Is(problem, errAbove) {
		operator := e.of.name
		inScript := e.of.in.script != nil
		if inScript && e.of.in.includer == nil {
			operator = ""
		}
		if inScript && strings.HasPrefix(problem.Error(), "unknown parameter") {
			problem.Err = fmt.Errorf("%w (give it a value with SET VARIABLE, or with --set)", problem.Err)
		}
		e.problems.keep(e.of.query.source.problem(operator, problem))
	}
}

// show returns the operator that has the name of a query or of one of its CTEs, and makes it a root.
func (x *expander) show(e *expansion, name string) *algebra.Operator {
	if o := x.shown[name]; o != nil {
		return o
	}
	var o *algebra.Operator
	if t, ok := x.gives[name]; ok {
		if problem := algebra.Catch(func() { o = lower.Shown(e, t, name) }); problem != nil {
			e.fail(problem)
		}
	} else if e.err == nil {
		e.fail(&expr.Error{Err: fmt.Errorf("the CTE %s reads the query around it or is never reached, so it has no rows of its own", name)})
	}
	if o == nil {
		o = e.standIn(name)
	}
	o.Name = name
	if name == e.of.name {
		x.declared[o].common = e.of.common
	}
	x.shown[name] = o
	x.roots = append(x.roots, o)
	return o
}

// standIn returns an operator for a query that cannot be taken apart. If that waits for a run to tell some columns, it reads
// all that the query may, so that such a run keeps those rows.
func (e *expansion) standIn(name string) *algebra.Operator {
	o := &algebra.Operator{Name: name, Owner: name}
	part := *e.of
	part.query = nil
	unlearned, waits := errors.AsType[errUnlearned](e.err)
	if part.broken = !waits; waits {
		o.Inputs = append(o.Inputs, unlearned.operator)
		for _, t := range e.of.query.Tables {
			if read, err := e.Table(t); err == nil {
				o.Inputs = append(o.Inputs, read.Operator)
			}
		}
		for _, cte := range e.of.query.CTEs {
			if t, ok := e.gives[e.NameOf(cte)]; ok {
				o.Inputs = append(o.Inputs, t.Operator)
			}
		}
	}
	e.parts = append(e.parts, o)
	e.declared[o] = &part
	return o
}

// Table implements resolve.Host.
func (e *expansion) Table(t *syntax.Named) (algebra.Table, error) {
	ref, known := e.referenceTo(t)
	if ref.from == nil && resolve.ReaderOf(t) == nil && e.isUnread(&reference{text: e.of.in.prefix + t.Text}) {
		return algebra.Table{}, errAbove
	}
	if ref.from == nil {
		return algebra.Table{}, &resolve.UnknownTable{Known: known}
	}
	if ref.from.query == nil || strings.Contains(ref.text, ".") {
		return e.tableOf(ref)
	}
	read := e.expansionOf(ref.from)
	if !read.done {
		return algebra.Table{}, fmt.Errorf("%s reads itself, through %s", ref.from.name, e.of.name)
	}
	read.isRead = true
	if read.err == nil && (ref.from.common.View || ref.from.common.Save != nil) {
		return algebra.Whole(e.show(read, ref.from.name)), nil
	}
	return e.gives[ref.from.name], read.err
}

// referenceTo returns the operator that a table's name stands for or, if there is none, the names that it could have been.
func (e *expansion) referenceTo(t *syntax.Named) (ref reference, known []string) {
	if e.of.query.tables != nil {
		return e.includedReferenceTo(t)
	}
	if st := e.of.query.inScript; st != nil {
		if read := st.reads[t.Text]; read != nil {
			return reference{text: read.name, from: e.byName[read.name]}, nil
		}
		for _, earlier := range e.script.statements[:slices.Index(e.script.statements, st)] {
			if earlier.Name.Text != "" && !strings.EqualFold(earlier.Name.Text, t.Text) {
				known = append(known, earlier.Name.Text)
			}
		}
		return ref, known
	}
	ref.text = t.Text
	isPath := resolve.ReaderOf(t) != nil
	if ref.from = e.byName[ref.operator()]; ref.from != nil && !isPath {
		return ref, nil
	}
	known = slices.Sorted(maps.Keys(e.byName))
	ref.from = nil
	if name, ok := tableNamed(ref.operator(), known); ok && !isPath {
		ref.from = e.byName[name]
	}
	return ref, slices.DeleteFunc(known, func(name string) bool { return name == e.of.name })
}

// tableNamed returns the one among some operators that a table's name stands for, in another case if need be.
func tableNamed(table string, operators []string) (name string, ok bool) {
	if slices.Contains(operators, table) {
		return table, true
	}
	alike := slices.DeleteFunc(slices.Clone(operators), func(name string) bool { return !strings.EqualFold(name, table) })
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

// includedReferenceTo is referenceTo for a query in an included file, whose tables were linked when the file was read.
func (e *expansion) includedReferenceTo(t *syntax.Named) (ref reference, known []string) {
	if linked := e.of.query.tables[t.Text]; linked != nil && linked.text != "" {
		ref = *linked
		if ref.from = e.byName[ref.operator()]; ref.from != nil {
			return ref, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.byName)) {
		if e.byName[name].in != e.parser && strings.HasPrefix(name, e.of.in.prefix) && name != e.of.name {
			known = append(known, e.of.in.local(name))
		}
	}
	return ref, known
}

// NameOf implements resolve.Host.
func (e *expansion) NameOf(cte *syntax.CTE) string { return e.of.query.ctes[cte] }

// IsWanted implements resolve.Host.
func (e *expansion) IsWanted(name string) bool { return slices.Contains(e.options.Until, name) }

// Gives implements algebra.Host.
func (e *expansion) Gives(name string, t algebra.Table) { e.gives[name] = t }

// Scope implements algebra.Host.
func (e *expansion) Scope() expr.Scope {
	return expr.Scope{Params: e.constantsOf(e.of), Now: e.options.Now}
}

// Add implements algebra.Host.
func (e *expansion) Add(o *algebra.Operator) (*algebra.Operator, error) {
	if len(e.parts) >= maxOperators {
		return nil, fmt.Errorf("the workflow's queries take more than %d operators", maxOperators)
	}
	definition, err := e.options.Registry.Lookup(o.Type)
	if err != nil {
		return nil, err
	}
	settings := append(algebra.Mapping{{Name: "type", Value: o.Type}}, o.Settings...)
	for _, key := range inputKeys[definition.Arity] {
		settings = append(settings, algebra.Entry{Name: key, Value: "input"}) // flatten names them
	}
	line := e.of.line
	if source := e.of.query.source; source.file == e.of.in.shown() && o.At != 0 {
		_, line, _ = source.locate(o.At)
		line += e.of.in.firstLine
	}
	node := yamlOf(settings, line)
	var spelled []byte
	if strings.HasPrefix(o.Type, "read_") {
		if spelled = e.spellReader(o, node); e.readers[string(spelled)] != nil {
			return e.readers[string(spelled)], nil
		}
	}
	o.Name = e.taken.take(o.Owner + ":" + cmp.Or(o.Label, o.Type))
	part := &declared{name: o.Name, owner: o.Owner, line: line, in: e.of.in, lines: map[string]ops.Line{}, where: o.Where}
	err = e.onTrial(func(c *compiler) { part.broken = !c.declare(part, entry{o.Name, line, node}, e.options.Registry) })
	if err != nil {
		return nil, err
	}
	part.common.Workers, part.common.Volatile = e.of.common.Workers, e.of.common.Volatile
	e.parts = append(e.parts, o)
	e.declared[o] = part
	if err := e.bindPart(o, part); err != nil {
		return nil, err
	}
	if spelled != nil {
		e.readers[string(spelled)] = o
	}
	return o, nil
}

// spellReader returns what is equal for readers that give the same rows: their settings and folder, and which files they skip.
func (e *expansion) spellReader(o *algebra.Operator, settings *yaml.Node) []byte {
	spelled, _ := yaml.Marshal(settings)
	spelled = append(spelled, e.of.in.dir()...)
	if o.Where == nil {
		return spelled
	}
	_ = e.onTrial(func(c *compiler) { // Add meets any problem again
		reader := &declared{name: o.Owner, line: settings.Line, in: e.of.in, lines: map[string]ops.Line{}, where: o.Where}
		if !c.declare(reader, entry{reader.name, reader.line, settings}, e.options.Registry) {
			return
		}
		if needed, by := c.choose(e.ctx, reader); by != nil {
			spelled = fmt.Append(spelled, needed, by.Names())
		}
	})
	return spelled
}
