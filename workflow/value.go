package workflow

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// value reads any YAML, at some depth inside a setting.
func (p *parser) value(n *yaml.Node, what string, depth int) ops.Value {
	switch {
	case depth > vec.MaxDepth:
		p.errorf(n.Line, "%s: %w", what, vec.ErrTooDeep)
	case n.Kind == yaml.SequenceNode:
		items := []ops.Value{}
		for _, item := range p.list(n) {
			items = append(items, p.value(item, what, depth+1))
		}
		return ops.Value{Is: items}
	case n.Kind == yaml.MappingNode:
		named := []ops.Entry[ops.Value]{}
		for _, e := range p.mapping(n, what) {
			named = append(named, ops.Entry[ops.Value]{Name: e.name, Value: p.value(e.value, what, depth+1), Line: ops.Line(e.line)})
		}
		return ops.Value{Is: named}
	case !isNull(n):
		return p.single(n, what)
	}
	return ops.Value{}
}

// single reads a scalar, which may be `$name`. If that is no parameter, it is text only in quotes.
func (p *parser) single(n *yaml.Node, what string) ops.Value {
	if m := wholeSetting().FindStringSubmatch(n.Value); m != nil {
		if known := p.param(m[1]); known != nil {
			return known.value()
		} else if n.Style == 0 {
			p.errorf(n.Line, "%s: %w", what, p.unknownParam(m[1]))
		}
	}
	return p.typed(n, what).value()
}

func (v *param) value() ops.Value {
	if v.isList {
		items := []ops.Value{}
		for _, text := range v.list {
			items = append(items, ops.Value{Is: ops.Scalar{Type: vec.Text, Text: text}})
		}
		return ops.Value{Is: items}
	}
	held := v.constant.Value
	if held.Type.Numeric() && held.Type != vec.Int {
		held = vec.New(vec.Double, 1)
		held.Floats[0], _ = vec.ParseDouble([]byte(v.text))
	}
	return ops.Value{Is: ops.Scalar{Type: held.Type, Text: held.String(0)}}
}

// spellValue returns readable text that no other value shares.
func spellValue(v ops.Value) string {
	var parts []string
	switch is := v.Is.(type) {
	case ops.Scalar:
		if is.Type == vec.Text {
			return strconv.Quote(is.Text)
		}
		return is.Text
	case []ops.Value:
		for _, item := range is {
			parts = append(parts, spellValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case []ops.Entry[ops.Value]:
		for _, e := range is {
			parts = append(parts, quoteOdd(e.Name)+": "+spellValue(e.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "null"
}
