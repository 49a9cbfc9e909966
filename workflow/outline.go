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

// pathsOf returns the paths, globs and URLs of the tables that an operator reads.
func (p *parser) pathsOf(d *declared) (all []resolve.Read) {
	if d.query != nil {
		return d.query.paths(expr.Scope{Params: p.constants(), Now: p.now})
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
	document := w.WithCode(set)
	p := newParser(document)
	p.set = set
	top := p.top()
	p.readParams(top, set)
	all := p.operators(top, registry)
	p.readQueries(all)
	for _, d := range all {
		for _, read := range p.pathsOf(d) {
			if !weburl.Is(read.Path) || cmp.Or(read.Refresh, always) == always {
				patterns = append(patterns, read.Path)
			}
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
