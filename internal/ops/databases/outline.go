package databases

import (
	"context"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/database"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/vec"
)

// outline is all that binding a reader takes from the database and from its URL. It is remembered, so that a run asks
// once however often it binds, other nodes never ask, and `refresh` spares the connection too.
type outline struct {
	Database string
	Ordered  bool
	Columns  []database.Column
	// Run is the ops.Binder.Run that asked for the columns, and Asked says when.
	Run   string
	Asked time.Time
}

func (o outline) schema() (schema vec.Schema) {
	for _, c := range o.Columns {
		f := vec.Field{Name: c.Name, Type: c.Type}
		if c.Single {
			f.Singles = vec.Single
		}
		schema = append(schema, f)
	}
	return schema
}

// lookUp finds the outline, and reports whether it could.
func (r *reader) lookUp(refresh observe.Refresh) bool {
	b := r.binder
	if b.Remote {
		var shipped bool
		r.outline, shipped = source.RecallJSON[outline](b.Context, b.Memory, r.outlineKey())
		return shipped
	}
	if !r.openSource() {
		return false
	}
	known, ok := source.RecallJSON[outline](b.Context, b.Memory, r.outlineKey())
	ofThisRun := known.Run == b.Run && b.Run != ""
	if ok && known.Database == r.outline.Database && (ofThisRun || !b.Afresh && refresh.Holds(known.Asked, time.Now())) {
		if !ofThisRun {
			b.Recalled()
		}
		r.outline = known
		return true
	}
	var err error
	r.outline.Run, r.outline.Asked = b.Run, time.Now()
	if r.outline.Columns, err = r.source.Describe(b.Context, r.needsType); err != nil {
		b.Report(r.line(), err)
		return false
	}
	source.RememberJSON(b.Context, b.Memory, r.outlineKey(), r.outline)
	return true
}

// outlineKey is the same on every node, and holds nothing of the URL, which may have a password. So the operator's name
// tells it from another with the same query.
func (r *reader) outlineKey() string {
	s := r.settings
	var named []string
	for _, c := range s.Columns {
		named = append(named, c.Name)
	}
	for _, declared := range s.Types {
		named = append(named, ":"+declared.Name)
	}
	return fmt.Sprintf("database 1 %x", xxh3.HashString128(fmt.Sprintf("%q %q %q %q %q", r.binder.Dir, r.binder.Name, s.Table, s.Query, named)).Bytes())
}

// forget makes the next run ask for the columns again.
func (r *reader) forget(ctx context.Context) {
	source.RememberJSON(ctx, r.binder.Memory, r.outlineKey(), outline{})
}
