package databases

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/database"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Read is the operator read_database.
var Read = ops.Definition{
	Type: "read_database", Version: 1, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads a table or a query of PostgreSQL, MySQL or SQLite, as one snapshot, on every run. See [Databases](databases.md).",
	New:     func() ops.Settings { return &readSettings{} },
}

type readSettings struct {
	// The key holds the database's name in place of these two.
	URL     ops.Secret            `setting:"url,unkeyed" doc:"postgres://USER:PASSWORD@HOST/DATABASE, mysql://… or sqlite:PATH."`
	URLEnv  string                `setting:"url_env,unkeyed" doc:"The environment variable that holds the URL, in place of url."`
	Table   string                `setting:"table" doc:"A table or a view, as TABLE or SCHEMA.TABLE. Its rows come in no order."`
	Query   ops.ForeignSQL        `setting:"query" doc:"One SELECT in the database's own SQL, in place of table. $name sends a parameter's value."`
	Columns []ops.Column          `setting:"columns" doc:"The columns to give, in order. By default all."`
	Types   []ops.Entry[vec.Type] `setting:"types" doc:"The type of a column, in place of the one that its database type gives. A value that does not fit fails the run."`
	Refresh string                `setting:"refresh,unkeyed" doc:"How long the rows hold: always, the default, reads them on every run, never keeps them, and an age such as 6h keeps them that long."`
}

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	refresh, err := observe.NewRefresh(s.Refresh, true)
	b.Check(b.Lines["refresh"], err)
	r := &reader{settings: s, binder: b}
	if !r.lookUp(refresh) {
		return nil
	}
	b.DependOnForm(ops.Form{Setting: "url", Text: r.outline.Database})
	if !r.pick() {
		return nil
	}
	// A table's columns may change while its name stays.
	for _, f := range r.schema {
		b.DependOnForm(ops.Form{Setting: "column " + f.Name, Text: f.Type.String()})
	}
	step := ops.Step{
		// The port is stored before anything below starts, so that no slow step keeps the database's snapshot and locks.
		Outputs:    ops.Blocks(ops.Table{Schema: r.schema, Ordered: r.outline.Ordered}),
		MaxWorkers: 1, OnController: true, Observed: true, Narrows: true, Refresh: refresh, Start: elsewhere,
	}
	if !b.Remote {
		step.Start = ops.Sequential(r.run)
	}
	return []ops.Step{step}
}

// reader is a read_database that is being bound, and then run.
type reader struct {
	settings *readSettings
	binder   *ops.Binder
	// source is nil on a node other than the controller's.
	source  *database.Source
	outline outline
	// schema is the output's, and picked has the place of each of its columns in the outline.
	schema vec.Schema
	picked []int
}

// openSource makes the source, and the part of the outline that needs no connection.
func (r *reader) openSource() bool {
	s, b := r.settings, r.binder
	db := open(b, s.URL, s.URLEnv)
	if db == nil {
		return false
	}
	var err error
	switch {
	case (s.Table == "") == (s.Query.Text == ""):
		err = errors.New("read_database needs either `table` or `query`")
	case s.Table != "":
		r.source, err = db.Table(s.Table)
	default:
		r.source, err = db.Query(s.Query.Text, r.parameter)
	}
	b.Check(r.line(), err)
	if err == nil {
		r.outline.Database, r.outline.Ordered = db.Name, r.source.Ordered
	}
	return err == nil
}

// line is that of the table or the query.
func (r *reader) line() ops.Line { return max(r.binder.Lines["table"], r.binder.Lines["query"]) }

func (r *reader) parameter(name string) (database.Parameter, error) {
	params := r.settings.Query.Params
	i := slices.IndexFunc(params, func(e ops.Entry[expr.Constant]) bool { return e.Name == name })
	if i < 0 {
		return database.Parameter{}, fmt.Errorf("unknown parameter %q; declare it under `params`", name)
	}
	constant := params[i].Value
	p := database.Parameter{IsList: constant.Value == nil}
	items := constant.Items
	if !p.IsList {
		items = []expr.Constant{constant}
	}
	for _, item := range items {
		p.Values = append(p.Values, item.Value)
	}
	return p, nil
}

// pick applies the settings columns and types to the outline.
func (r *reader) pick() bool {
	b, all := r.binder, r.outline.schema()
	ok := true
	for _, declared := range r.settings.Types {
		i, found := b.Column(all, ops.Column{Name: declared.Name, Line: declared.Line})
		if found && declared.Value.Nested() && (declared.Value.Depth() > 1 || declared.Value.Kind != vec.KindList || all[i].Type.Kind != vec.KindList) {
			b.Errorf(declared.Line, "only an array can be read as a list, and nothing as a struct; read %s as text, which the JSON functions take apart", declared.Name)
			found = false
		}
		if ok = ok && found; found {
			all[i] = vec.Field{Name: all[i].Name, Type: declared.Value}
		}
	}
	picked, found := b.ColumnsOrAll(all, r.settings.Columns, "columns")
	r.schema, r.picked = all.Pick(picked), picked
	return ok && found
}

// needsType reports whether a column is given, and has no declared type. Names are matched as pick matches them.
func (r *reader) needsType(name string) bool {
	only := vec.Schema{{Name: name}}.Finder()
	names := func(other string) bool {
		_, err := only.Find(other)
		return err == nil
	}
	given := r.settings.Columns == nil || slices.ContainsFunc(r.settings.Columns, func(c ops.Column) bool { return names(c.Name) })
	return given && !slices.ContainsFunc(r.settings.Types, func(e ops.Entry[vec.Type]) bool { return e.Name == name })
}

func (r *reader) run(t *ops.Task) error {
	t.Recorder.NoteDatabase()
	as := make([]vec.Type, len(r.outline.Columns))
	for i, place := range r.picked {
		if t.Wanted[0][i] {
			as[place] = r.schema[i].Type
		}
	}
	c := newConnection(t)
	defer c.cancel()
	var rows *database.Reader
	err := c.call(func() (err error) {
		rows, err = r.source.Read(c.ctx, r.outline.Columns, as)
		return err
	})
	if rows != nil {
		defer rows.Close()
	}
	if errors.Is(err, database.ErrChanged) {
		r.forget(t.Context)
	}
	if err != nil {
		return err
	}
	next := func() (b *vec.Batch, err error) {
		err = c.call(func() (err error) {
			if b, err = rows.Next(t.BatchRows); b != nil {
				b.Cols = b.Pick(r.picked)
			}
			return err
		})
		return b, err
	}
	if r.outline.Ordered {
		return t.SendInOrder(r.schema, vec.Whole(), next)
	}
	return t.Drain(next, func(b *vec.Batch) error {
		t.Emit(0, b)
		return nil
	})
}
