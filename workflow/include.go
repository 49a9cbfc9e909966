package workflow

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how the files that a workflow includes are found and read. Each gets a parser of its own, with its own folder and
// parameters. How their operators join the workflow's is in include_links.go.

const (
	// prefixEnd stands between an include's name and those of its operators. With it they need no quotes in YAML, SQL or a shell.
	prefixEnd = "_"
	// maxIncludes counts a file each time that it is included.
	maxIncludes = 1000
)

// includeSettings are those of one entry of `include`.
type includeSettings struct {
	File   ops.Path                  `setting:"file,required" doc:"A workflow or a SQL script. Its own paths start from its folder."`
	Params []ops.Entry[ops.Value]    `setting:"params" doc:"Values for its parameters, in place of their defaults."`
	Inputs []ops.Entry[ops.Upstream] `setting:"inputs" doc:"For some of its operators or tables, the operator of this file to read in their place."`
	Only   []ops.Upstream            `setting:"only" doc:"The operators to take from it, with all that they read. By default all."`
}

// inclusion is an included file, whose parameters have their values.
type inclusion struct {
	includeSettings
	// in is the file's parser, and top its top-level entries.
	in  *parser
	top entries
}

// includes returns the files that this one includes, but for those that cannot be read.
func (p *parser) includes(top entries) (all []inclusion) {
	listed, ok := top.get("include")
	if !ok || isNull(listed.value) {
		return nil
	}
	for _, e := range p.mapping(listed.value, "include") {
		if included, ok := p.include(e); ok {
			all = append(all, included)
		} else {
			p.unread = append(p.unread, p.prefix+e.name+prefixEnd)
		}
	}
	return all
}

func (p *parser) include(e entry) (included inclusion, ok bool) {
	before := p.problems.count
	what := "include " + e.name
	if !paramName().MatchString(e.name) {
		p.errorf(e.line, "include %q must be named with letters, digits and _", e.name)
	}
	keys := entries{{"file", e.line, e.value}}
	if e.value.Kind != yaml.ScalarNode {
		keys = p.mapping(e.value, what)
	}
	var valid []string
	var values entries
	for _, f := range fieldsOf(&included.includeSettings) {
		valid = append(valid, f.name)
		switch key, stated := keys.get(f.name); {
		case !stated:
			if f.required && p.problems.count == before {
				p.errorf(e.line, "%s needs `%s`", what, f.name)
			}
		case f.name == "params": // Their types are for the included file to tell.
			values = p.mapping(key.value, "params")
		default:
			p.decodeSetting(key, f.value)
		}
	}
	p.checkKeys(keys, valid)
	if p.problems.count > before {
		return included, false
	}
	if included.in = p.open(included.File, e.name); included.in == nil {
		return included, false
	}
	included.top = p.readWith(included.in, values)
	return included, included.top != nil
}

// open returns the parser of a file that is included under a name, or nil after a problem.
func (p *parser) open(file ops.Path, name string) *parser {
	path, shown := source.Absolute(p.dir(), file.Name), source.Absolute(filepath.Dir(p.shown()), file.Name)
	chain := []string{shown}
	for outer := p; outer != nil; outer = outer.includer {
		if chain = slices.Insert(chain, 0, outer.shown()); outer.file == path {
			p.errorf(int(file.Line), "a file cannot include itself, as in %s", strings.Join(chain, " → "))
			return nil
		}
	}
	if len(p.problems.included) == maxIncludes {
		p.errorf(int(file.Line), "a workflow may have at most %d includes in all", maxIncludes)
		return nil
	}
	text, ok := p.read(path)
	switch {
	case source.IsRemote(path):
		p.errorf(int(file.Line), "file: only a local file can be included")
	case !ok:
		p.errorf(int(file.Line), "cannot read the file %s", file.Name)
	case len(text) > MaxSize:
		p.errorf(int(file.Line), "%s has more than the %d MiB that a workflow may have", file.Name, MaxSize>>20)
	case *p.expanded+len(text) > maxExpanded:
		p.errorf(int(file.Line), "includes expand the workflow past %d MiB", maxExpanded>>20)
	default:
		in := newParser(&pb.Document{Text: text, File: []byte(shown), Dir: []byte(filepath.Dir(path))})
		in.includer, in.prefix = p, p.prefix+name+prefixEnd
		in.problems, in.read, in.now, in.expanded = p.problems, p.read, p.now, p.expanded
		in.firstLine = p.problems.addIncluded(shown, len(text))
		*in.expanded += len(text)
		return in
	}
	return nil
}

// readWith returns the top-level entries of an included file, and gives its parameters some values.
func (p *parser) readWith(in *parser, values entries) entries {
	given := make([]*param, len(values))
	in.set = map[string]string{}
	for i, e := range values {
		if given[i] = p.givenValue(e); given[i] != nil && !given[i].isList {
			in.set[e.name] = given[i].text // A script needs it while it is read.
		}
	}
	top := in.top()
	if top == nil {
		return nil
	}
	in.readParams(top, nil)
	for i, e := range values {
		switch own := in.params[e.name]; {
		case own == nil:
			p.errorf(e.line, "%s: %w", in.shown(), in.unknownParam(e.name))
		case given[i] == nil:
		case given[i].isList && !own.isList:
			p.errorf(e.line, "parameter %s of %s takes a single value, not a list", e.name, in.shown())
		case own.isList:
			own.list = given[i].list
		default:
			if err := own.set(given[i].text); err != nil {
				p.errorf(e.line, "parameter %s of %s: %w", e.name, in.shown(), err)
			}
		}
	}
	return top
}

// givenValue reads the value for an included file's parameter as text, with this file's parameters filled in. A single value is also
// a list of one. It returns nil after a problem.
func (p *parser) givenValue(e entry) *param {
	before := p.problems.count
	n := p.substitute(e.value, e.value.Style == 0)
	if n == nil {
		return nil
	}
	value := &param{isList: n.Kind == yaml.SequenceNode}
	for _, item := range p.spliced(n) {
		value.text, _ = p.filled(item, "parameter "+e.name)
		value.list = append(value.list, value.text)
	}
	if p.problems.count > before {
		return nil
	}
	return value
}

// fromTop spells a path that this file names so that it starts from the folder of the workflow itself.
func (p *parser) fromTop(path string) string {
	if p.includer == nil || path == "" || filepath.IsAbs(path) || source.IsRemote(path) {
		return path
	}
	top := p.includer
	for top.includer != nil {
		top = top.includer
	}
	respelled, err := filepath.Rel(top.dir(), source.Absolute(p.dir(), path))
	if err != nil {
		return source.Absolute(p.dir(), path)
	}
	if strings.HasSuffix(path, "/") {
		respelled += "/"
	}
	return respelled
}

// shiftLines gives the nodes of an included file their lines among those of all files.
func (p *parser) shiftLines(n *yaml.Node) {
	if p.firstLine == 0 {
		return
	}
	n.Line += p.firstLine
	for _, inner := range n.Content {
		p.shiftLines(inner)
	}
}
