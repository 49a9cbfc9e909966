package workflow

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/resolve"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// Outline is what a workflow's text says, as far as that can be read. It needs no node, and does not check the workflow.
type Outline struct {
	Params    []OutlinedParam    `json:"params"`
	Operators []OutlinedOperator `json:"operators"`
}

// OutlinedParam is a parameter, with its default as --set would take it.
type OutlinedParam struct {
	Name    string `json:"name"`
	Default string `json:"default"`
}

// OutlinedOperator is an operator as it is written.
type OutlinedOperator struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Line int    `json:"line"`
	// File is "" unless the operator is in an included file. Dir is the folder that its paths start from.
	File string `json:"file,omitempty"`
	Dir  string `json:"-"`
	// Tables is nil unless it is a query in an included file. It then gives the NAME or NAME.PORT that each table stands for.
	Tables map[string]string `json:"-"`
	// Settings holds all but the type, each with its value as YAML.
	Settings [][2]string `json:"settings"`
}

// Outline reads the workflow's text, and that of the files which it includes by default.
func (w *Workflow) Outline() Outline {
	p := newParser(w.WithCode(nil))
	o := Outline{Params: []OutlinedParam{}, Operators: []OutlinedOperator{}}
	top := p.top()
	if params, ok := top.get("params"); ok {
		for _, e := range p.mapping(params.value, "params") {
			value := p.readDefault(e)
			o.Params = append(o.Params, OutlinedParam{e.name, value.text + strings.Join(value.list, ",")})
		}
	}
	if p.script != nil {
		for _, name := range p.script.variables {
			o.Params = append(o.Params, OutlinedParam{name, p.params[name].text + strings.Join(p.params[name].list, ",")})
		}
	}
	for _, d := range p.outlined(top) {
		o.Operators = append(o.Operators, d.outline())
	}
	return o
}

// outlined returns the operators with their queries, and with no other's settings.
func (p *parser) outlined(top entries) []*declared {
	p.readParams(top, nil)
	all := p.operators(top, onlyQueries())
	p.readQueries(all)
	return all
}

func (d *declared) outline() OutlinedOperator {
	o := OutlinedOperator{Name: d.name, Line: d.line - d.in.firstLine, Dir: d.in.dir(), Settings: [][2]string{}}
	if d.in.includer != nil {
		o.File = d.in.shown()
	}
	if d.query != nil && d.query.tables != nil {
		o.Tables = map[string]string{}
		for table, ref := range d.query.tables {
			o.Tables[table] = ref.text
		}
	}
	for _, key := range d.keys {
		if key.name == "type" {
			o.Type = key.value.Value
		} else {
			o.Settings = append(o.Settings, [2]string{key.name, spellNode(key.value)})
		}
	}
	return o
}

func spellNode(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return strings.TrimSuffix(n.Value, "\n")
	}
	if n.Kind == yaml.MappingNode {
		block := *n
		block.Style = 0
		n = &block
	}
	text, _ := yaml.Marshal(n) // it was read from YAML
	return strings.TrimSuffix(string(text), "\n")
}

// paths returns the paths, globs and URLs of the tables that an operator reads.
func (d *declared) paths() (all []resolve.Read) {
	if d.query != nil {
		return d.query.paths(expr.Scope{Params: d.in.constants(), Now: d.in.now})
	}
	for _, files := range settingsOfType[ops.Files](d) {
		for _, pattern := range files.Patterns {
			all = append(all, resolve.Read{Path: pattern, Refresh: refreshOf(d)})
		}
	}
	return all
}

// Reads returns the paths, globs and URLs of the workflow's sources and code, as far as its text can be read. It leaves out the URLs
// that `refresh` spares from being asked for.
func (w *Workflow) Reads(registry *ops.Registry, set map[string]string) (patterns []string) {
	document, patterns := w.withCode(set)
	p := newParser(document)
	p.set = set
	top := p.top()
	p.readParams(top, set)
	all := p.operators(top, registry)
	p.readQueries(all)
	for _, d := range all {
		for _, read := range d.paths() {
			if !weburl.Is(read.Path) || cmp.Or(read.Refresh, always) == always {
				patterns = append(patterns, d.in.fromTop(read.Path))
			}
		}
		for _, path := range settingsOfType[*ops.Path](d) {
			if *path != nil {
				patterns = append(patterns, d.in.fromTop((*path).Name))
			}
		}
	}
	for _, a := range document.Attachments {
		patterns = append(patterns, string(a.Path))
	}
	return patterns
}
