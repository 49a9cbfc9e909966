package workflow

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/loop"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/suggest"
)

const (
	// MaxWorkers is the most workers that a step may have.
	MaxWorkers   = 1024
	maxOperators = 10_000
)

// declared is an operator as the file states it.
type declared struct {
	name string
	line int
	// in is the parser of the file that states it, which has its folder and parameters.
	in         *parser
	definition ops.Definition
	inputs     []reference
	common     common
	settings   ops.Settings
	lines      map[string]ops.Line
	keys       entries
	// loop is its innermost one, or nil. iterates says that it uses $iteration.
	loop     *circuit
	iterates bool
	// query is nil unless it is a sql operator. owner is "" unless it is a part of a query or CTE, which it names.
	query *query
	owner string
	// where is nil unless it is a reader of a query, whose other rows that query's WHERE would drop.
	where *expr.Node
	// broken says that a problem keeps the operator from being bound.
	broken bool
}

// common holds the settings that every operator takes. None of them changes rows, so none is in the key.
type common struct {
	View        bool   `setting:"view" doc:"Store and show its result."`
	Save        *bool  `setting:"save" doc:"True saves its result for later runs. False turns off a copy that is saved by default."`
	Volatile    bool   `setting:"volatile" doc:"Run it every time. What is below it runs too, unless it gives the same rows as before."`
	Workers     *int64 `setting:"workers" doc:"Its number of workers, in place of the run's."`
	Description string `setting:"description" doc:"A note for readers."`
}

// visible reports whether the user has asked for the operator's own rows.
func (c common) visible() bool { return c.View || c.Save != nil && *c.Save }

// reference is an input, written NAME or NAME.PORT. Resolving it fills in from and output.
type reference struct {
	text   string
	line   int
	from   *declared
	output int
	// fedBy is nil unless an include's `inputs` put it here, and then the parser of the file with that include.
	fedBy *parser
	// isTable says that an included query names it as a table, which may also be a CTE.
	isTable bool
}

// operator returns the name without the port.
func (r reference) operator() string {
	name, _, _ := strings.Cut(r.text, ".")
	return name
}

var inputKeys = map[ops.Arity][]string{
	ops.OneInput: {"input"}, ops.TwoInputs: {"left", "right"}, ops.ManyInputs: {"inputs"},
	ops.MaybeInput: {"input"},
}

// top returns the file's top-level entries.
func (p *parser) top() entries {
	if len(p.document.GetText()) > MaxSize {
		p.errorf(0, "a workflow may have at most %d MiB", MaxSize>>20)
		return nil
	}
	if IsScript(p.document) {
		return p.readScript()
	}
	root := p.root()
	if root == nil {
		return nil
	}
	before := p.problems.count
	top := p.mapping(root, "a workflow")
	p.checkKeys(top, []string{"name", "description", "params", "include", "operators"})
	_, includes := top.get("include")
	if _, ok := top.get("operators"); !ok && !includes && (top != nil || p.problems.count == before) {
		p.errorf(root.Line, "the workflow has no `operators`")
	}
	return top
}

// head returns at least the top-level entries that give the workflow's name.
func (p *parser) head() entries {
	if IsScript(p.document) {
		return scriptHead(newSQLText(p.problems.file, p.document.GetText()))
	}
	return p.top()
}

func isBarredInName(r rune) bool { return r == '.' || r == '/' || unicode.IsControl(r) }

func (p *parser) checkKeys(es entries, valid []string) {
	for _, e := range es {
		// Keys that begin with x- are the user's own, such as a place for anchors.
		if !slices.Contains(valid, e.name) && !strings.HasPrefix(e.name, "x-") {
			p.errorf(e.line, "%w", suggest.Unknown("key", e.name, valid))
		}
	}
}

// name returns the workflow's name, or "" after a problem.
func (p *parser) name(top entries) string {
	if top == nil {
		return ""
	}
	name := stem(string(p.document.GetFile()))
	e, stated := top.get("name")
	if stated {
		var ok bool
		name, ok = p.scalar(e.value, "name")
		if !ok {
			return ""
		}
	}
	if name == "" {
		p.errorf(e.line, "the workflow needs a `name`")
	}
	return name
}

// operators returns those of the file and of all that it includes.
func (p *parser) operators(top entries, registry *ops.Registry) []*declared {
	own := p.ownOperators(top, registry)
	if _, includes := top.get("include"); !includes && p.includer == nil {
		return own
	}
	all := p.withIncluded(own, top, registry)
	if len(all) == 0 && p.problems.count == 0 {
		p.errorInText(0, "the workflow has no operators, and includes none")
	}
	return all
}

func (p *parser) ownOperators(top entries, registry *ops.Registry) []*declared {
	listed, ok := top.get("operators")
	if !ok {
		return nil
	}
	if len(listed.value.Content) == 0 {
		p.errorf(listed.line, "`operators` must hold at least one operator")
		return nil
	}
	named := p.mapping(listed.value, "operators")
	if len(named) > maxOperators {
		p.errorf(listed.line, "a workflow may have at most %d operators, and this has %d", maxOperators, len(named))
		return nil
	}
	var all []*declared
	for _, e := range named {
		p.operator = p.prefix + e.name
		d := &declared{name: p.operator, line: e.line, in: p, lines: map[string]ops.Line{}}
		if e.name == "" || strings.ContainsFunc(e.name, isBarredInName) {
			p.errorf(e.line, "an operator's name must not be empty, or hold a dot, a slash or a control character")
		}
		d.broken = !p.declare(d, e, registry)
		all = append(all, d)
	}
	p.operator = ""
	return all
}

// declare reads one operator, and reports whether it is whole enough to be bound.
func (p *parser) declare(d *declared, e entry, registry *ops.Registry) bool {
	keys := p.mapping(e.value, "an operator")
	d.keys = keys
	kind, ok := keys.get("type")
	if !ok {
		if e.value.Kind == yaml.MappingNode {
			p.errorf(e.line, "it has no `type`; the types are %s", strings.Join(registry.Types(), ", "))
		}
		return false
	}
	typeName, ok := p.scalar(kind.value, "type")
	if !ok {
		return false
	}
	var err error
	if d.definition, err = registry.Lookup(typeName); err != nil {
		p.errorf(kind.line, "%w", err)
		return false
	}
	d.settings = d.definition.New()
	for _, key := range keys {
		d.lines[key.name] = ops.Line(key.line)
	}

	own, shared := fieldsOf(d.settings), fieldsOf(&d.common)
	valid := slices.Clone(inputKeys[d.definition.Arity])
	for _, f := range slices.Concat(own, shared) {
		valid = append(valid, f.name)
	}
	p.checkKeys(keys, append(valid, "type"))
	p.decodeFields(shared, keys, d)
	if w := d.common.Workers; w != nil && (*w < 1 || *w > MaxWorkers) {
		p.errorf(int(d.lines["workers"]), "workers must be from 1 to %d", MaxWorkers)
	}

	before := p.problems.count
	p.readInputs(d, keys)
	if d.definition.Type != loop.End.Type {
		p.iteration = iterationParam(1)
	}
	p.decodeFields(own, keys, d)
	for _, in := range settingsOfType[ops.Upstream](d) {
		if in.Line != 0 {
			d.inputs = append(d.inputs, reference{text: in.Name, line: int(in.Line)})
		}
	}
	d.iterates = p.iterated
	p.iteration = nil
	p.iterated = false
	return p.problems.count == before
}

func (p *parser) readInputs(d *declared, keys entries) {
	for _, key := range inputKeys[d.definition.Arity] {
		e, ok := keys.get(key)
		if !ok {
			if d.definition.Arity != ops.MaybeInput {
				p.errorf(d.line, "%s needs `%s`", d.definition.Type, key)
			}
			continue
		}
		var names []ops.Column
		if d.definition.Arity != ops.ManyInputs {
			names = make([]ops.Column, 1)
			p.decodeSetting(e, reflect.ValueOf(&names[0]).Elem())
		} else if p.decodeSetting(e, reflect.ValueOf(&names).Elem()); len(names) == 0 {
			p.errorf(e.line, "inputs is empty")
		}
		for _, name := range names {
			if name.Line != 0 {
				d.inputs = append(d.inputs, reference{text: name.Name, line: int(name.Line)})
			}
		}
	}
}
