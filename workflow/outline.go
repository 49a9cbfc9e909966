package workflow

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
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
	// Settings holds all but the type, each with its value as YAML.
	Settings [][2]string `json:"settings"`
}

// Outline reads the workflow's text.
func (w *Workflow) Outline() Outline {
	p := newParser(w.document)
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
	for _, e := range p.listed(top) {
		outlined := OutlinedOperator{Name: e.name, Line: e.line, Settings: [][2]string{}}
		for _, key := range p.mapping(e.value, "an operator") {
			if key.name == "type" {
				outlined.Type = key.value.Value
			} else {
				outlined.Settings = append(outlined.Settings, [2]string{key.name, spellNode(key.value)})
			}
		}
		o.Operators = append(o.Operators, outlined)
	}
	return o
}

func (p *parser) listed(top entries) entries {
	if listed, ok := top.get("operators"); ok {
		return p.mapping(listed.value, "operators")
	}
	return nil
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

// Reads returns the paths and globs of the workflow's sources and Python code, as far as its text can be read.
func (w *Workflow) Reads(registry *ops.Registry, set map[string]string) (patterns []string) {
	document := w.WithCode(set)
	p := newParser(document)
	p.set = set
	top := p.top()
	p.readParams(top, set)
	all := p.operators(top, registry)
	p.readQueries(all)
	for _, d := range all {
		if d.query != nil {
			patterns = append(patterns, d.query.paths(expr.Scope{Params: p.constants(), Now: p.now})...)
		}
		for _, files := range settingsOfType[ops.Files](d) {
			patterns = append(patterns, files.Patterns...)
		}
		for _, path := range settingsOfType[*ops.Path](d) {
			if *path != nil {
				patterns = append(patterns, (*path).Name)
			}
		}
	}
	for _, a := range document.Attachments {
		patterns = append(patterns, string(a.Path))
	}
	return patterns
}
