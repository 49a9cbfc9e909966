package csvfile

import (
	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Read is the operator read_csv.
var Read = operator.Definition{
	Type: "read_csv", Version: csv.SurveyVersion, Arity: operator.NoInput, Outputs: operator.Out,
	New: func() operator.Settings { return &readSettings{Header: true, Quotes: true} },
}

type readSettings struct {
	Path          operator.Files             `setting:"path,required"`
	Columns       []operator.Column          `setting:"columns"`
	Types         []operator.Entry[vec.Type] `setting:"types"`
	Formats       []operator.Entry[string]   `setting:"formats"`
	Delimiter     *string                    `setting:"delimiter"`
	Header        bool                       `setting:"header"`
	Skip          *int64                     `setting:"skip"`
	Nulls         []operator.Cell            `setting:"nulls"`
	Decimal       *string                    `setting:"decimal"`
	Encoding      string                     `setting:"encoding"`
	Quotes        bool                       `setting:"quotes"`
	NullPadding   bool                       `setting:"null_padding"`
	KeepEmptyRows *bool                      `setting:"keep_empty_rows"`
}

func (s *readSettings) Bind(b *operator.Binder) []operator.Step {
	options, ok := s.options(b)
	if !ok {
		return nil
	}
	return s.bindWith(b, options)
}

func (s *readSettings) bindWith(b *operator.Binder, options *csv.Options) []operator.Step {
	files, ok := surveyFiles(b, s.Path, options)
	if !ok {
		return nil
	}
	columns := matchColumns(files, s.Header)
	if len(columns) == 0 {
		b.Errorf(s.Path.Line, "%s is empty, or `skip` passes over all of it, so there are no columns", files[0].Name)
		return nil
	}
	s.declare(b, columns)
	t := &table{files: files, options: options}
	for _, c := range s.pick(b, columns) {
		if err := t.add(c); err != nil {
			b.Report(s.Path.Line, err)
		}
	}
	return []operator.Step{t.step()}
}

// options checks the settings that do not depend on the files.
func (s *readSettings) options(b *operator.Binder) (o *csv.Options, ok bool) {
	o = &csv.Options{
		Literal: !s.Quotes, NoHeader: !s.Header, Skip: s.Skip, Encoding: s.Encoding,
		KeepEmptyRows: s.KeepEmptyRows, NullPadding: s.NullPadding,
	}
	ok = true
	for _, null := range s.Nulls {
		o.Nulls = append(o.Nulls, null.Text)
	}
	if s.Delimiter != nil {
		o.Delimiter, ok = bindDelimiter(b, *s.Delimiter)
	}
	if s.Skip != nil && *s.Skip < 0 {
		b.Errorf(b.Lines["skip"], "skip must be 0 or more, not %d", *s.Skip)
		ok = false
	}
	switch {
	case s.Decimal == nil:
	case *s.Decimal == "." || *s.Decimal == ",":
		o.Decimal = (*s.Decimal)[0]
	default:
		b.Errorf(b.Lines["decimal"], `decimal must be "." or ",", not %q`, *s.Decimal)
		ok = false
	}
	if err := csv.CheckEncoding(s.Encoding); err != nil {
		b.Report(b.Lines["encoding"], err)
		ok = false
	}
	return o, ok
}

func bindDelimiter(b *operator.Binder, text string) (delimiter rune, ok bool) {
	delimiter, err := csv.ParseDelimiter(text)
	b.Check(b.Lines["delimiter"], err)
	return delimiter, err == nil
}

// declare gives the columns what types and formats say of them.
func (s *readSettings) declare(b *operator.Binder, columns columnList) {
	schema := columns.schema()
	for _, e := range s.Types {
		i, ok := b.Column(schema, operator.Column{Name: e.Name, Line: e.Line})
		if ok && columns[i].Type.Known() {
			b.Errorf(e.Line, "column %q is in types twice", columns[i].Name)
		} else if ok {
			columns[i].Type = e.Value
		}
	}
	for _, e := range s.Formats {
		t, err := csv.PatternType(e.Value)
		b.Check(e.Line, err)
		i, ok := b.Column(schema, operator.Column{Name: e.Name, Line: e.Line})
		if !ok {
			continue
		}
		c := columns[i]
		switch {
		case c.Pattern != "":
			b.Errorf(e.Line, "column %q is in formats twice", c.Name)
		case !c.Type.Known():
			c.Type = t
		case !c.Temporal():
			b.Errorf(e.Line, "column %q is %s in types, but only dates and timestamps have a format", c.Name, c.Type)
		}
		c.Pattern = e.Value
	}
}

func (s *readSettings) pick(b *operator.Binder, columns columnList) columnList {
	if len(s.Columns) == 0 {
		return columns
	}
	var picked columnList
	schema := columns.schema()
	taken := schema.None()
	for _, name := range s.Columns {
		i, ok := b.Column(schema, name)
		if ok && taken[i] {
			b.Errorf(name.Line, "column %q is in columns twice", columns[i].Name)
		} else if ok {
			picked, taken[i] = append(picked, columns[i]), true
		}
	}
	return picked
}
