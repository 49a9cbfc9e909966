package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// madeHere begins the comment of a table that a writer made. Hashes of its columns' names and of their types follow.
const madeHere = "Made by Reprise, columns "

// design is the table that a writer would make for its rows.
type design struct {
	// names and keys are quoted.
	names, types, keys []string
	// ofNames is the beginning of comment, which a change of types leaves as it is.
	ofNames, comment string
}

func (t *Target) design() design {
	engine := t.db.engine
	d := design{names: engine.syntax().quoteAll(t.schema.Names())}
	for i, f := range t.schema {
		d.types = append(d.types, engine.declare(f.Type, slices.Contains(t.keys, i)))
	}
	d.keys = mapped(t.keys, func(i int) string { return d.names[i] })
	d.ofNames = fmt.Sprintf("%s%016x", madeHere, xxh3.HashString(fmt.Sprint(d.names)))
	d.comment = fmt.Sprintf("%s %016x", d.ofNames, xxh3.HashString(fmt.Sprint(t.schema.Types())))
	return d
}

// definition returns what stands in the brackets of CREATE TABLE.
func (d design) definition() string {
	var parts []string
	for i, name := range d.names {
		parts = append(parts, name+" "+d.types[i])
	}
	if len(d.keys) > 0 {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(d.keys, ", ")+")")
	}
	return strings.Join(parts, ", ")
}

// existing is a table that is there already.
type existing struct {
	// comment is a text that holds the table's.
	comment string
	columns []Column
}

// isOutdated reports whether a writer made the table, for other columns than those of a design.
func (e *existing) isOutdated(d design) bool {
	return strings.Contains(e.comment, madeHere) && !strings.Contains(e.comment, d.comment)
}

// alterations returns the clauses of an ALTER TABLE that give an empty table the columns of a design. retype is the pattern of one
// that gives a name a type. Columns that others have added stay, unless the design's own names have changed.
func (e *existing) alterations(d design, engine engine, retype string) (clauses []string) {
	present := mapped(e.columns, func(c Column) string { return engine.syntax().quote(c.Name) })
	if !strings.Contains(e.comment, d.ofNames) {
		clauses = mapped(without(present, d.names), func(name string) string { return "DROP COLUMN " + name })
	}
	for i, name := range d.names {
		if at := slices.Index(present, name); at < 0 {
			clauses = append(clauses, "ADD COLUMN "+name+" "+d.types[i])
		} else if t := e.columns[at].Type; !t.Known() || engine.declare(t, false) != d.types[i] {
			clauses = append(clauses, fmt.Sprintf(retype, name, d.types[i]))
		}
	}
	return clauses
}

// checkExact refuses numbers that a column would round, as every database does without a word.
func checkExact(v *vec.Vector, column Column) error {
	into := column.Type
	if into == vec.Int {
		into = vec.Decimal(vec.MaxDigits, 0)
	}
	surely := v.Type == vec.Int && column.Type == vec.Int || v.Type == column.Type
	if !v.Type.Numeric() || into.Kind != vec.KindDecimal || surely {
		return nil
	}
	var text []byte
	for row := range v.Len {
		if v.IsNull(row) {
			continue
		}
		text = v.Format(text[:0], row)
		if _, exact, ok := vec.ParseDecimal(text, into); !exact || !ok {
			return fmt.Errorf("its column %s is %s, which cannot hold %s; round the value first, or change the column's type there", column.Name, column.Type, text)
		}
	}
	return nil
}
