package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/ops/sqlquery"
	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/resolve"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/internal/weburl"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file reads a SQL script as the workflow that has an operator for each of its statements.

const (
	// queryFile stands for the file of a script that has none.
	queryFile = "<query>"
	// ResultName is that of a script's last bare query.
	ResultName = "result"
)

// IsScript reports whether a workflow is a SQL script.
func IsScript(document *pb.Document) bool {
	file := string(document.GetFile())
	return file == queryFile || strings.EqualFold(filepath.Ext(file), ".sql")
}

// FromSQL returns the workflow of a script that is in no file. Its paths start from a folder, and its name is sql.
func FromSQL(text, dir string) (*Workflow, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return newWorkflow(&pb.Document{Text: []byte(text), File: []byte(queryFile), Dir: []byte(dir)}), nil
}

var nameComment = lazy.Regexp(`^(?:\s*--.*\n)*?\s*--[ \t]*name:[ \t]*(\S+)[ \t\r]*\n`)

// scriptHead returns the top-level entries that a script has besides its operators.
func scriptHead(source *sqlText) entries {
	if found := nameComment().FindStringSubmatch(source.text); found != nil {
		return entries{{"name", 1, yamlOf(found[1], 1)}}
	} else if source.file == queryFile {
		return entries{{"name", 1, yamlOf("sql", 1)}}
	}
	return entries{}
}

// script is a script as far as it has been read.
type script struct {
	*parser
	source *sqlText
	// variables has the names of the parameters in order.
	variables []string
	// statements has those that give rows, and tables the ones that the next statement can read, by their names in lower case.
	statements []*statement
	tables     map[string]*statement
}

// statement is a command that gives rows, and the operator's name for it.
type statement struct {
	syntax.Command
	name string
	// reads has the views and tables that it can name.
	reads map[string]*statement
}

// readScript returns a script's top-level entries, or nil after a problem.
func (p *parser) readScript() entries {
	s := &script{parser: p, source: newSQLText(p.shown(), p.document.GetText()), tables: map[string]*statement{}}
	commands, err := syntax.ParseScript(s.source.text)
	var operators algebra.Mapping
	if err = cmp.Or(s.source.checkEncoding(), err); err == nil {
		if problem := algebra.Catch(func() { operators = s.operators(commands) }); problem != nil {
			err = problem
		}
	}
	if err != nil {
		p.problems.keep(s.source.problem("", err))
		return nil
	}
	p.script = s
	listed := &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	for _, o := range operators {
		settings := o.Value.(*yaml.Node)
		listed.Content = append(listed.Content, yamlOf(o.Name, settings.Line), settings)
	}
	p.shiftLines(listed)
	return append(scriptHead(s.source), entry{"operators", 1, listed})
}

func (s *script) scope() expr.Scope { return expr.Scope{Params: s.constants(), Now: s.now} }

// operators returns the name and the YAML of each operator.
func (s *script) operators(commands []syntax.Command) (all algebra.Mapping) {
	if len(commands) > maxOperators {
		algebra.Failf(commands[maxOperators].At, "a script may have at most %d statements", maxOperators)
	}
	s.readUndeclared(commands)
	for _, c := range commands {
		s.read(c)
	}
	if len(s.statements) == 0 {
		algebra.Failf(0, "the script has no query")
	}
	s.name()
	for _, st := range s.statements {
		_, line, _ := s.source.locate(st.At)
		name := st.name
		if st.Verb == syntax.Copy {
			kind, settings, _ := resolve.Writer(st.Command, s.scope())
			st.name += ":query"
			all = append(all, algebra.Entry{Name: name, Value: yamlOf(append(settings, algebra.Entry{Name: "type", Value: kind}, algebra.Entry{Name: "input", Value: st.name}), line)})
		}
		query := algebra.Mapping{{Name: "type", Value: sqlquery.SQL.Type}, {Name: "query", Value: st.Statement.Text}}
		all = append(all, algebra.Entry{Name: st.name, Value: yamlOf(query, line)})
	}
	return all
}

func (s *script) read(c syntax.Command) {
	key := strings.ToLower(c.Name.Text)
	exists := s.tables[key] != nil
	switch c.Verb {
	case syntax.SetVariable:
		s.readVariable(c)
		return
	case syntax.Drop:
		if !exists && !c.Lenient {
			algebra.Failf(c.Name.At, "there is no view or table %s to drop", c.Name.Text)
		}
		delete(s.tables, key)
		return
	case syntax.CreateView, syntax.CreateTable:
		if exists && c.Lenient {
			return
		} else if exists && !c.Replaces {
			algebra.Failf(c.Name.At, "%s exists already; write CREATE OR REPLACE, or give it another name", c.Name.Text)
		}
		s.checkReplaceable(c)
	case syntax.Show, syntax.Copy:
	}
	st := &statement{Command: c, reads: map[string]*statement{}}
	for _, t := range c.Statement.Tables {
		if read := s.tables[strings.ToLower(strings.TrimPrefix(t.Text, "main."))]; read != nil {
			st.reads[t.Text] = read
		}
	}
	s.statements = append(s.statements, st)
	if key != "" {
		s.tables[key] = st
	}
}

// checkReplaceable refuses a new meaning for a name that a view reads, since in DuckDB the view would follow it.
func (s *script) checkReplaceable(c syntax.Command) {
	for _, view := range s.statements {
		if view.Verb != syntax.CreateView || s.tables[strings.ToLower(view.Name.Text)] != view || strings.EqualFold(view.Name.Text, c.Name.Text) {
			continue
		}
		for name := range view.reads {
			if strings.EqualFold(name, c.Name.Text) {
				algebra.Failf(c.Name.At, "replacing %s is not supported, since the view %s reads it; give it a new name", c.Name.Text, view.Name.Text)
			}
		}
	}
}

// name gives each statement an operator's name. The last that wants one gets it, and a bare query does before a view.
func (s *script) name() {
	taken := operatorNames{}
	for _, verbs := range [][]syntax.Verb{{syntax.Show}, {syntax.CreateView, syntax.CreateTable}, {syntax.Copy}} {
		for _, st := range slices.Backward(s.statements) {
			if !slices.Contains(verbs, st.Verb) {
				continue
			}
			wanted := cmp.Or(st.Name.Text, ResultName)
			if st.Verb == syntax.Copy {
				_, _, file := resolve.Writer(st.Command, s.scope())
				wanted = filepath.Base(weburl.Name(file))
			}
			st.name = taken.take(wanted)
		}
	}
}

func (s *script) readVariable(c syntax.Command) {
	name := c.Name.Text
	if slices.Contains(s.variables, name) {
		algebra.Failf(c.Name.At, "setting a variable twice is not supported; give the second value a name of its own")
	}
	s.declareParam(name, paramOf(resolve.Constant(c.Value, "the variable "+name, s.scope())), c.At)
}

// readUndeclared takes the parameters that a script uses without a default.
func (s *script) readUndeclared(commands []syntax.Command) {
	for _, name := range slices.Sorted(maps.Keys(s.set)) {
		declared := slices.ContainsFunc(commands, func(c syntax.Command) bool { return c.Verb == syntax.SetVariable && c.Name.Text == name })
		if !declared && (strings.Contains(s.source.text, "$"+name) || strings.Contains(s.source.text, "('"+name+"')")) {
			s.declareParam(name, s.impliedParam(name), 0)
		}
	}
}

func (s *script) declareParam(name string, value *param, at expr.Position) {
	if text, ok := s.set[name]; ok {
		if err := value.set(text); err != nil {
			algebra.Failf(at, "--set %s: %w", name, err)
		}
	}
	s.params[name] = value
	s.variables = append(s.variables, name)
}

// paramOf returns the parameter that has a value.
func paramOf(v *vec.Vector) *param {
	if v.Type.Kind != vec.KindList || v.IsNull(0) || v.Type.Element().Nested() {
		return &param{text: v.String(0), constant: expr.Constant{Value: v}}
	}
	list := &param{isList: true, itemType: v.Type.Element()}
	for at := v.Offsets[0]; at < v.Offsets[1]; at++ {
		if v.Children[0].IsNull(at) {
			return &param{text: v.String(0), constant: expr.Constant{Value: v}}
		}
		list.list = append(list.list, v.Children[0].String(at))
	}
	return list
}

// operatorNames gives out distinct names that an operator may have.
type operatorNames map[string]int

func (n operatorNames) take(wanted string) string {
	wanted = strings.Map(func(r rune) rune {
		if isBarredInName(r) {
			return '_'
		}
		return r
	}, wanted)
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		name = fmt.Sprintf("%s_%d", wanted, n[wanted])
	}
	n[name] = 1
	return name
}
