package agree

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// rowCount is how many rows an expression is computed for.
const rowCount = 40

// operand is an expression on which the engines agree, as each spells it.
type operand struct {
	text, sql string
	typ       vec.Type
	// values has an error for each row in which it fails, or in which the engines are known to differ.
	values []any
	// constant says that it reads no column.
	constant bool
}

// grower makes expressions of forms and operands. Those that agree become operands, so that expressions grow deep
// while a difference is always the doing of the outermost form.
type grower struct {
	duck
	*rand.Rand
	columns vec.Schema
	batch   vec.Batch
	// plain has the columns and literals, and special those of each vocabulary.
	plain, grown []operand
	special      map[string][]operand
}

func newGrower(t *testing.T, r *rand.Rand) *grower {
	g := &grower{duck: openDuck(t), Rand: r, batch: vec.Batch{Rows: rowCount}, special: map[string][]operand{}}
	// Its rewriting decides what is computed, and so what fails: the difference "Order of evaluation".
	g.exec("pragma disable_optimizer; create table t as from range(%d) t(i)", rowCount)
	for _, d := range domains {
		g.plain = append(g.plain, g.operandsOf(d, mix{null: 100, awkward: 700, variety: 30})...)
	}
	for _, d := range vocabularies {
		g.special[d.family] = g.operandsOf(d, mix{null: 100, awkward: 900, variety: 1})
	}
	return g
}

// operandsOf adds two columns of a domain, and returns them with its literals.
func (g *grower) operandsOf(d domain, m mix) (operands []operand) {
	for _, m := range []mix{m, {awkward: 1000, variety: 1}} {
		name := fmt.Sprintf("%s_%d", d.family, len(g.columns))
		g.exec("alter table t add %[1]s %s; update t set %[1]s = %[3]s", name, sqlType(d.typ), d.draw(g.Rand, m))
		column := vec.New(d.typ, 0)
		for _, row := range g.rows("select %s::text from t order by i", name) {
			if row[0] == nil {
				column.AppendNull()
			} else {
				must(g.t, column.AppendParsed([]byte(row[0].(string))))
			}
		}
		g.columns, g.batch.Cols = append(g.columns, vec.Field{Name: name, Type: d.typ}), append(g.batch.Cols, column)
		operands = append(operands, g.leaf(name, false))
	}
	for _, text := range some(g.Rand, d.awkward, 12, 12) {
		if d.typ == vec.Text {
			text = quote(text)
		} else if bareNumber.MatchString(text) && d.typ.Numeric() && (d.typ == vec.Int || strings.ContainsAny(text, ".e")) {
			text = "(" + text + ")"
		} else {
			text = literal(text, d.typ)
		}
		operands = append(operands, g.leaf(text, true))
	}
	return append(operands, g.leaf("cast(null as "+sqlType(d.typ)+")", true))
}

// bareNumber leaves out the edges of 32 and 64 bits, where DuckDB takes a literal for wider than it is.
var bareNumber = regexp.MustCompile(`^-?(\d{1,9}|\d{11,18}|\d+\.\d+)(e-?\d+)?$`)

func (g *grower) leaf(text string, constant bool) operand {
	o, agreed := g.judge(&trial{form: "leaf", text: text, sql: text})
	if !agreed || slices.ContainsFunc(o.values, failed) {
		g.t.Fatalf("the engines do not agree on %s", text)
	}
	o.text, o.sql, o.constant = text, text, constant
	return o
}

// classes says which types each placeholder stands for. first is the type of the form's first operand.
var classes = map[string]func(t, first vec.Type) bool{
	"any":    func(_, _ vec.Type) bool { return true },
	"scalar": func(t, _ vec.Type) bool { return !t.Nested() },
	"number": func(t, _ vec.Type) bool { return t.Numeric() },
	"time":   func(t, _ vec.Type) bool { return isTime(t) },
	"list":   func(t, _ vec.Type) bool { return t.Kind == vec.KindList },
	"same":   related,
	"item":   func(t, first vec.Type) bool { return related(t, first.Element()) },
	"bool":   is(vec.Boolean), "int": is(vec.Int), "double": is(vec.Double), "text": is(vec.Text), "bytes": is(vec.Bytes),
	"date": is(vec.Date), "timestamp": is(vec.Timestamp), "timestamptz": is(vec.TimestampTZ),
	"ints": is(vec.List(vec.Int)), "doubles": is(vec.List(vec.Double)), "texts": is(vec.List(vec.Text)), "pair": is(pair),
	"clock": is(vec.Time), "interval": is(vec.Interval),
}

func is(want vec.Type) func(t, _ vec.Type) bool { return func(t, _ vec.Type) bool { return t == want } }

// choose returns an operand for a placeholder, which is a class or a vocabulary.
func (g *grower) choose(name string, constant bool, before []operand) operand {
	pool := g.special[name]
	if pool == nil {
		var first vec.Type
		if len(before) > 0 {
			first = before[0].typ
		}
		fits := func(o operand) bool { return classes[name](o.typ, first) }
		if pool = only(g.grown, fits); pool == nil || constant || only(g.plain, fits) != nil && !oneIn(g.Rand, 3) {
			pool = only(g.plain, fits)
		}
	}
	constant = constant || oneIn(g.Rand, 4)
	if narrowed := only(pool, func(o operand) bool { return o.constant == constant }); narrowed != nil {
		pool = narrowed
	}
	if pool == nil {
		return operand{text: "null", sql: "null", values: make([]any, rowCount), constant: true}
	}
	return pick(g.Rand, pool...)
}

var (
	alternatives = regexp.MustCompile(`«([^«»]*)»`)
	// givesJSON matches the forms whose type in DuckDB is JSON: the difference "JSON".
	givesJSON   = regexp.MustCompile(`^json_extract(_path)?\(| -> `)
	placeholder = regexp.MustCompile(`([$#])([a-z]+)(32)?`)
)

// fill makes an expression of a form.
func (g *grower) fill(form string) *trial {
	for alternatives.MatchString(form) {
		form = alternatives.ReplaceAllStringFunc(form, func(m string) string {
			return pick(g.Rand, strings.Split(alternatives.FindStringSubmatch(m)[1], "¦")...)
		})
	}
	tr := &trial{form: form}
	tr.text = placeholder.ReplaceAllStringFunc(form, func(text string) string {
		m := placeholder.FindStringSubmatch(text)
		tr.operands = append(tr.operands, g.choose(m[2], m[1] == "#", tr.operands))
		return tr.operands[len(tr.operands)-1].text
	})
	next := 0
	tr.sql = placeholder.ReplaceAllStringFunc(form, func(text string) string {
		if next++; strings.HasSuffix(text, "32") {
			return "cast(" + tr.operands[next-1].sql + " as integer)"
		}
		return tr.operands[next-1].sql
	})
	if givesJSON.MatchString(form) {
		tr.sql += "::text"
	}
	return tr
}
