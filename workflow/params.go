package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/internal/weburl"
)

const namePattern = `[\pL_][\pL\pN_]*`

var (
	paramName    = lazy.Regexp(`^` + namePattern + `$`)
	wholeSetting = lazy.Regexp(`^\$(` + namePattern + `)$`)
	anywhere     = lazy.Regexp(`\$(` + namePattern + `)`)
	inPath       = lazy.Regexp(`\$\{([^}]*)\}`)
	leadingZero  = lazy.Regexp(`^0\d+$`)
)

// param is a parameter's value: a typed scalar, or a list of texts.
type param struct {
	text     string
	constant expr.Constant
	list     []string
	isList   bool
	// itemType is the type that a list's default gives its items in an expression.
	itemType vec.Type
}

// readParams reads the defaults, and then the values that replace them.
func (p *parser) readParams(top entries, set map[string]string) {
	if declared, ok := top.get("params"); ok && !isNull(declared.value) {
		for _, e := range p.mapping(declared.value, "params") {
			if !paramName().MatchString(e.name) {
				p.errorf(e.line, "parameter %q must be named with letters, digits and _", e.name)
			}
			value := p.readDefault(e)
			if text, ok := set[e.name]; ok {
				if err := value.set(text); err != nil {
					p.errorf(e.line, "--set %s: %w", e.name, err)
				}
			}
			p.params[e.name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if p.params[name] == nil {
			p.errorf(0, "--set: %w", p.unknownParam(name))
		}
	}
}

// param returns the value of a parameter that is a whole setting, or nil.
func (p *parser) param(name string) *param {
	if name != iterationName || p.params[name] != nil || p.iteration == nil {
		return p.params[name]
	}
	p.iterated = true
	return p.iteration
}

func (p *parser) unknownParam(name string) error {
	return suggest.Unknown("parameter", name, slices.Sorted(maps.Keys(p.params)))
}

func (p *parser) readDefault(e entry) *param {
	what := "parameter " + e.name
	if e.value.Kind == yaml.SequenceNode {
		return p.listParam(e.value, what)
	}
	if isNull(e.value) {
		p.errorf(e.line, "%s needs a default, which gives it its type", what)
		return scalarParam(vec.Text)
	}
	return p.typed(e.value, what)
}

func scalarParam(t vec.Type) *param { return &param{constant: expr.Constant{Value: vec.New(t, 1)}} }

// typed reads a scalar as the type that its spelling shows.
func (p *parser) typed(n *yaml.Node, what string) *param {
	value := scalarParam(defaultType(n))
	if text, ok := p.scalar(n, what); ok {
		if err := value.set(text); err != nil {
			p.errorf(n.Line, "%s: %w; put it in quotes if it is text", what, err)
		}
	}
	return value
}

// defaultType returns the type that a default gives its parameter. Double stands for any number with a fraction.
func defaultType(n *yaml.Node) vec.Type {
	switch tag := n.ShortTag(); {
	case leadingZero().MatchString(n.Value):
		return vec.Text // a code such as 00501
	case tag == "!!bool":
		return vec.Boolean
	case tag == "!!int":
		return vec.Int
	case tag == "!!float":
		return vec.Double
	case tag != "!!timestamp":
		return vec.Text
	}
	if _, ok := vec.ParseDate([]byte(n.Value)); ok {
		return vec.Date
	}
	if t, _ := vec.ParseTimestamp([]byte(n.Value)); t.Zoned {
		return vec.TimestampTZ
	}
	return vec.Timestamp
}

// set reads text as the parameter's type.
func (v *param) set(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the value is not UTF-8")
	}
	if v.isList {
		return v.setList(text)
	}
	t := v.constant.Value.Type
	if t.Numeric() {
		text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	}
	v.text = text
	if t.Numeric() && t != vec.Int {
		// The number means what the same literal would in an expression, so 0.06 - 0.01 is exactly 0.05.
		if !strings.ContainsAny(text, ".eE") {
			text += ".0"
		}
		constant, err := expr.NumberConstant(text)
		if err != nil {
			return fmt.Errorf("%q is not a number", v.text)
		}
		v.constant = constant
		return nil
	}
	value := vec.New(t, 0)
	if err := value.AppendParsed([]byte(text)); err != nil {
		return err
	}
	v.constant = expr.Constant{Value: value}
	return nil
}

// constants returns the parameters that expressions can use.
func (p *parser) constants() map[string]expr.Constant {
	constants := map[string]expr.Constant{}
	for name, value := range p.params {
		if value.isList {
			constants[name] = value.listConstant()
		} else {
			constants[name] = value.constant
		}
	}
	return constants
}

// filledTag marks a node that holds a parameter's value, in which $ is only a character.
const filledTag = "!!param"

// substitute returns the parameter's value if the node is `$name`, and else the node. As a whole setting `$name` must
// be declared; deeper down an undeclared one is text, such as a cell or a column's name.
func (p *parser) substitute(n *yaml.Node, whole bool) *yaml.Node {
	m := wholeSetting().FindStringSubmatch(n.Value)
	if m == nil || n.Tag == filledTag {
		return n
	}
	value := p.param(m[1])
	if value == nil {
		if whole {
			p.errorf(n.Line, "%w", p.unknownParam(m[1]))
			return nil
		}
		return n
	}
	filled := func(text string) *yaml.Node {
		return p.follow(&yaml.Node{Kind: yaml.ScalarNode, Tag: filledTag, Value: text, Line: n.Line})
	}
	if !value.isList {
		return filled(value.text)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}
	for _, text := range value.list {
		list.Content = append(list.Content, filled(text))
	}
	return list
}

// foreignSQL returns a statement with each parameter whose name follows a $ in it, be that in a comment.
func (p *parser) foreignSQL(n *yaml.Node, what string) (sql ops.ForeignSQL) {
	sql.Text, _ = p.scalar(n, what)
	constants := p.constants()
	for _, found := range anywhere().FindAllStringSubmatch(sql.Text, -1) {
		if value, declared := constants[found[1]]; declared {
			sql.Params = append(sql.Params, ops.Entry[expr.Constant]{Name: found[1], Value: value})
			delete(constants, found[1])
		}
	}
	return sql
}

// filled returns a text with each ${name} filled in.
func (p *parser) filled(n *yaml.Node, what string) (text string, ok bool) {
	text, ok = p.scalar(n, what)
	if n.Tag != filledTag {
		text = inPath().ReplaceAllStringFunc(text, func(found string) string {
			name := found[2 : len(found)-1]
			switch value := p.params[name]; {
			case value == nil:
				p.errorf(n.Line, "%w", p.unknownParam(name))
			case value.isList:
				p.errorf(n.Line, "parameter %s is a list, so it cannot be part of a path", name)
			default:
				return value.text
			}
			return found
		})
	}
	return text, ok
}

// path is filled for a path.
func (p *parser) path(n *yaml.Node, what string) string {
	text, ok := p.filled(n, what)
	if err := source.CheckPath(text); err != nil {
		p.errorf(n.Line, "%s: %w", what, err)
		return ""
	} else if ok && text == "" {
		p.errorf(n.Line, "%s is empty", what)
	}
	return text
}

// pathButNoURL is path for a setting that takes no http(s):// URL. The refusal follows such a URL in the problem.
func (p *parser) pathButNoURL(n *yaml.Node, what, refusal string) string {
	path := p.path(n, what)
	if weburl.Is(path) {
		p.errorf(n.Line, "%s: %s %s", what, weburl.Name(path), refusal)
		return ""
	}
	return path
}
