package expr

import (
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// field binds x.name, which may be meant as a table's name and a column's.
func (b *binder) field(n *Node) *term {
	if holder := n.args[0]; holder.form == formColumn {
		if _, err := b.Schema.Find(holder.text); err != nil {
			if i, dotted := b.Schema.Find(holder.text + "." + n.text); dotted == nil {
				err = fmt.Errorf("a column with a dot in its name is written %s", identifier(b.Schema[i].Name))
			} else if _, bare := b.Schema.Find(n.text); bare == nil {
				err = fmt.Errorf("a column is named without its table; write %s or, for a join's right side, add any `suffix`", identifier(n.text))
			}
			b.reportIn(n, err)
			return nil
		}
	}
	return b.build(n, n.args, func(args []*term) (*term, error) { return fieldOf(args[0], n.text) })
}

func fieldOf(t *term, name string) (*term, error) {
	if t.typ.Kind != vec.KindStruct {
		advice := ""
		if t.typ == vec.Text {
			advice = "; read JSON text with ->>"
		}
		return nil, fmt.Errorf("only a struct has fields, not %s%s", t.typ, advice)
	}
	fields := t.typ.Fields()
	i, err := fields.Find(name)
	if err != nil {
		for _, f := range fields {
			if strings.EqualFold(f.Name, name) {
				return nil, err
			}
		}
		return nil, suggest.Unknown("field", name, fields.Names())
	}
	field := apply(fields[i].Type, view(func(v *vec.Vector) *vec.Vector { return v.Field(i) }), t)
	field.singles = t.singles.OfField(fields, i)
	return field, nil
}

// packStruct takes pairs of a name and a value.
func packStruct(args []*term) (*term, error) {
	var fields vec.Schema
	var values []*term
	for ; len(args) > 0; args = args[2:] {
		fields = append(fields, vec.Field{Name: args[0].value.String(0), Type: args[1].typ, Singles: args[1].singles})
		values = append(values, args[1])
	}
	typ := vec.Struct(fields)
	if typ.Depth() > vec.MaxDepth {
		return nil, vec.ErrTooDeep
	}
	packed := apply(typ, combine(func(args []*vec.Vector) (*vec.Vector, error) {
		return &vec.Vector{Type: typ, Len: args[0].Len, Children: args}, nil
	}), values...).failingOnlyIf(false)
	packed.singles = fields.Singles()
	return packed, nil
}
