package workflow

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// field is one setting of a settings struct.
type field struct {
	name     string
	required bool
	// unkeyed says that it is left out of the key, and wasKeyed that the first release had it there all the same.
	unkeyed, wasKeyed bool
	// added says that it is left out of the key while it has its default.
	added bool
	// oneOf lists all that a string may be, or is empty.
	oneOf []string
	doc   string
	value reflect.Value
}

// fieldsOf lists the settings of a pointer to a struct, which ops.Check has passed.
func fieldsOf(settings any) []field {
	v := reflect.ValueOf(ops.StructOf(settings)).Elem()
	var fields []field
	for i := range v.NumField() {
		name, option, _ := strings.Cut(v.Type().Field(i).Tag.Get("setting"), ",")
		if name != "-" {
			oneOf := strings.FieldsFunc(v.Type().Field(i).Tag.Get("oneof"), func(c rune) bool { return c == ',' })
			tag := v.Type().Field(i).Tag
			fields = append(fields, field{name, option == "required", option == "unkeyed", tag.Get("released") == "keyed", option == "added", oneOf, tag.Get("doc"), v.Field(i)})
		}
	}
	return fields
}

// settingsOfType returns the values of one type in an operator's settings, those inside lists and mappings too.
func settingsOfType[T any](d *declared) (found []*T) {
	if d.settings == nil {
		return nil
	}
	for _, f := range fieldsOf(d.settings) {
		found = appendOfType(found, f.value)
	}
	return found
}

func appendOfType[T any](found []*T, v reflect.Value) []*T {
	if value, ok := v.Addr().Interface().(*T); ok {
		return append(found, value)
	}
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return appendOfType(found, v.Elem())
	case isEntry(v.Type()):
		return appendOfType(found, v.Field(entryValue))
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			found = appendOfType(found, v.Index(i))
		}
	}
	return found
}

func (p *parser) decodeFields(fields []field, keys entries, d *declared) {
	for _, f := range fields {
		if e, ok := keys.get(f.name); ok {
			p.decodeSetting(e, f.value)
			if len(f.oneOf) > 0 && !slices.Contains(f.oneOf, f.value.String()) {
				p.errorf(e.line, "%w", d.definition.UnknownChoice(f.name, f.value.String(), f.oneOf))
			}
		} else if f.required {
			p.errorf(d.line, "%s needs `%s`", d.definition.Type, f.name)
		}
	}
}

func (p *parser) decodeSetting(e entry, into reflect.Value) {
	n := e.value
	if isNull(n) && n.Value == "" {
		p.errorf(e.line, "%s has no value", e.name)
		return
	}
	if !holdsExpressions(into.Type()) {
		n = p.substitute(n, true)
	}
	if n != nil {
		p.decode(n, e.name, into)
	}
}

// holdsExpressions reports whether `$name` is for the expression parser, so that a value is never read as SQL.
func holdsExpressions(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if isEntry(t) {
		return holdsExpressions(t.Field(entryValue).Type)
	}
	return t == reflect.TypeFor[ops.Expr]() || t == reflect.TypeFor[ops.SortKey]() || t == reflect.TypeFor[ops.ForeignSQL]()
}

// The fields of an ops.Entry.
const (
	entryName = iota
	entryValue
	entryLine
)

func isEntry(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[ops.Line]().PkgPath() && strings.HasPrefix(t.Name(), "Entry[")
}

func (p *parser) decode(n *yaml.Node, what string, into reflect.Value) {
	if v, ok := into.Addr().Interface().(*ops.Value); ok {
		*v = p.value(n, what, 0)
		return
	}
	if !holdsExpressions(into.Type()) {
		n = p.substitute(n, false)
	}
	line := ops.Line(n.Line)
	switch v := into.Addr().Interface().(type) {
	case *ops.Files:
		v.Line = line
		for _, item := range p.spliced(n) {
			v.Patterns = append(v.Patterns, p.path(item, what))
		}
		if len(v.Patterns) == 0 {
			p.errorf(n.Line, "%s is empty", what)
		}
	case *ops.Target:
		name := p.pathButNoURL(n, what, "cannot be written; a writer takes a local path or an s3:// URL")
		*v = ops.Target{Name: p.fromTop(name), Path: source.Absolute(p.dir(), name), Line: line}
	case *ops.Path:
		*v = ops.Path{Name: p.pathButNoURL(n, what, "is a URL, which only a reader's `path` may be"), Line: line}
	case *ops.ForeignSQL:
		*v = p.foreignSQL(n, what)
	case *ops.Secret:
		v.Text, _ = p.filled(n, what)
	case *ops.Code:
		v.Text, _ = p.scalar(n, what)
		if n.Style == yaml.LiteralStyle && p.file != "" {
			v.File = p.file
			v.Line = line + 1 - ops.Line(p.firstLine)
		}
	case *ops.Cell:
		*v = (ops.Cell{Text: n.Value, Null: isNull(n), Line: line})
		if !v.Null {
			v.Text, _ = p.scalar(n, "a cell of "+what)
		}
	case *ops.ColumnPairs:
		p.decodePairs(n, what, v)
	case *ops.GroupKey:
		p.decodeGroupKey(n, what, v)
	case *ops.Declared:
		if n.Kind != yaml.ScalarNode {
			p.decodeByKind(n, what, into)
		} else if *v = ops.AutoColumns; n.Value != "auto" {
			p.errorf(n.Line, "%s must be a mapping of columns to their types, or auto", what)
		}
	default:
		p.decodeByKind(n, what, into)
	}
}

func (p *parser) decodePairs(n *yaml.Node, what string, pairs *ops.ColumnPairs) {
	for _, item := range p.spliced(n) {
		var some []ops.Entry[string]
		if item.Kind == yaml.MappingNode {
			p.decode(item, what, reflect.ValueOf(&some).Elem())
		} else if name, ok := p.scalar(item, what); ok {
			some = append(some, ops.Entry[string]{Name: name, Value: name, Line: ops.Line(item.Line)})
		}
		*pairs = append(*pairs, some...)
	}
}

// decodeGroupKey leaves a text that is no expression to be looked up as a column.
func (p *parser) decodeGroupKey(n *yaml.Node, what string, key *ops.GroupKey) {
	key.Line = ops.Line(n.Line)
	if n.Kind != yaml.MappingNode {
		if key.Name, _ = p.scalar(n, what); n.Tag != filledTag { // a parameter's value is never read as SQL
			if key.Tree, key.Unparsed = expr.Parse(key.Name); key.Unparsed != nil {
				key.Tree = nil
			}
		}
		return
	}
	var named []ops.Entry[ops.Expr]
	p.decode(n, what, reflect.ValueOf(&named).Elem())
	if len(named) != 1 {
		p.errorf(n.Line, "%s takes one `name: expression` in each mapping, as in [{a: x}, {b: y}]; inside {…}, an expression with a comma needs quotes", what)
		return
	}
	*key = ops.GroupKey{Name: named[0].Name, Named: true, Tree: named[0].Value.Tree, Line: key.Line}
}

func (p *parser) decodeByKind(n *yaml.Node, what string, into reflect.Value) {
	switch t := into.Type(); {
	case t.Kind() == reflect.Pointer:
		into.Set(reflect.New(t.Elem()))
		p.decode(n, what, into.Elem())
	case t.Kind() == reflect.Slice && isEntry(t.Elem()):
		es := p.mapping(n, what)
		into.Set(reflect.MakeSlice(t, len(es), len(es)))
		for i, e := range es {
			into.Index(i).Field(entryName).SetString(e.name)
			into.Index(i).Field(entryLine).SetInt(int64(e.line))
			p.decode(e.value, what+"."+e.name, into.Index(i).Field(entryValue))
		}
	case t.Kind() == reflect.Slice:
		items := p.itemsOf(n, t.Elem())
		into.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			p.decode(item, what, into.Index(i))
		}
	default:
		if text, ok := p.scalar(n, what); ok {
			if err := decodeScalar(text, n, into); err != nil {
				p.errorf(n.Line, "%s: %w%s", what, err, quotingHint(n, t))
			}
		}
	}
}

func decodeScalar(text string, n *yaml.Node, into reflect.Value) (err error) {
	line := ops.Line(n.Line)
	number := []byte(strings.ReplaceAll(text, "_", ""))
	ok := true
	wanted := ""
	switch v := into.Addr().Interface().(type) {
	case *string:
		*v = text
	case *bool:
		*v, ok = vec.ParseBoolean([]byte(text))
		wanted = "true or false"
	case *int64:
		value, exact, valid := vec.ParseDecimal(number, vec.Decimal(vec.MaxDigits, 0))
		*v = int64(value.LowBits())
		wanted = "a whole number"
		ok = valid && exact && value.HighBits() == *v>>63
	case *float64:
		*v, ok = vec.ParseDouble(number)
		ok = ok && !math.IsNaN(*v) && !math.IsInf(*v, 0)
		wanted = "a number"
	case *vec.Type:
		*v, err = vec.ParseType(text)
	case *ops.Column:
		*v = ops.Column{Name: text, Line: line}
	case *ops.Upstream:
		*v = ops.Upstream{Name: text, Line: line}
	case *ops.Expr:
		v.Line = line
		v.Tree, err = expr.Parse(text)
	case *ops.SortKey:
		v.Line = line
		if n.Tag == filledTag { // a parameter's value is never read as SQL
			v.Order, err = expr.ParseColumnOrder(text)
		} else {
			v.Order, err = expr.ParseOrder(text)
		}
	default:
		panic(fmt.Sprintf("a setting cannot have the type %s", into.Type()))
	}
	if !ok {
		return fmt.Errorf("%q is not %s", text, wanted)
	}
	return err
}

// quotingHint names the ways in which YAML changes an expression before the parser sees it.
func quotingHint(n *yaml.Node, t reflect.Type) string {
	switch {
	case !holdsExpressions(t):
	case n.Style == 0 && strings.Count(n.Value, "(") > strings.Count(n.Value, ")"):
		return " (inside {…} or […], YAML ends a value at a comma unless it is in quotes)"
	case n.Style == 0 && n.LineComment != "":
		return " (YAML takes ` #` as the start of a comment unless the whole value is in quotes)"
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && !strings.ContainsAny(n.Value, `'"()<>=,`):
		return fmt.Sprintf(` (YAML takes off the outer quotes; write '"%s"' for a column, or "'%[1]s'" for text)`, n.Value)
	}
	return ""
}
