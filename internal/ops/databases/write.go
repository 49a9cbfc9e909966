package databases

import (
	"github.com/reprise-flow/reprise/internal/database"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Write is the operator write_database.
var Write = ops.Definition{
	Type: "write_database", Version: 1, Arity: ops.OneInput,
	Summary: "Writes the rows to a table of PostgreSQL, MySQL or SQLite in one transaction, whole or not at all. See [Databases](databases.md).",
	New:     func() ops.Settings { return &writeSettings{Mode: "replace"} },
}

type writeSettings struct {
	URL    ops.Secret   `setting:"url" doc:"postgres://USER:PASSWORD@HOST/DATABASE, mysql://… or sqlite:PATH."`
	URLEnv string       `setting:"url_env" doc:"The environment variable that holds the URL, in place of url."`
	Table  string       `setting:"table,required" doc:"TABLE or SCHEMA.TABLE. It is made if it does not exist."`
	Mode   string       `setting:"mode" oneof:"replace,upsert" doc:"Whether the rows replace all of the table's, or only those with the same keys."`
	Keys   []ops.Column `setting:"keys" doc:"For upsert, the columns that tell rows apart."`
}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	schema := b.Inputs[0].Schema
	keys, _ := b.Columns(schema, s.Keys)
	if s.Mode == "upsert" && len(s.Keys) == 0 {
		b.Errorf(b.Lines["mode"], "`mode: upsert` needs `keys`, the columns that tell rows apart")
	} else if s.Mode != "upsert" && s.Keys != nil {
		b.Errorf(b.Lines["keys"], "`keys` needs `mode: upsert`; without it, all of the table's rows are replaced")
	}
	step := ops.Step{
		// The input is whole before the transaction begins. So that is short, and never waits for a reader above it.
		Inputs:     []ops.Input{{Port: "in", First: true}},
		MaxWorkers: 1, OnController: true, Table: &ops.DatabaseTable{Name: s.Table, Replaced: s.Mode != "upsert"}, Start: elsewhere,
	}
	if b.Remote {
		return []ops.Step{step}
	}
	if db := open(b, s.URL, s.URLEnv); db != nil {
		target, err := db.Target(s.Table, schema, keys)
		if err == nil && b.Run != "" {
			err = target.Check(b.Context)
		}
		b.Check(b.Lines["table"], err)
		step.Table.Database = db.Name
		step.Start = ops.Sequential(func(t *ops.Task) error { return write(t, target) })
	}
	return []ops.Step{step}
}

func write(t *ops.Task, target *database.Target) error {
	c := newConnection(t)
	defer c.cancel()
	var w *database.Writer
	err := c.call(func() (err error) {
		w, err = target.Begin(c.ctx)
		return err
	})
	if w != nil {
		defer w.Close()
	}
	if err != nil {
		return err
	}
	err = t.ReadInOrder(func(b *vec.Batch) error { return c.call(func() error { return w.Add(b) }) })
	if err == nil {
		err = c.call(w.Finish)
	}
	if err != nil {
		return err
	}
	// Before each piece of work the runtime checks that the run has not been cancelled. The commit comes right after such a check.
	if err := t.Pause(); err != nil {
		return err
	}
	return c.call(w.Commit)
}
