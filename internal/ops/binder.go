package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Table describes what a port gives.
type Table struct {
	Schema vec.Schema
	// Ordered says that every row has its own place in an order.
	Ordered bool
}

// Form is the code of a setting or of a file, without its comments and layout.
type Form struct {
	Setting, File string
	Text          string
	// Content is the file with them, as the first release passed it to Depend.
	Content []byte
}

// Binder gives an operator what it needs to check its settings.
type Binder struct {
	// Context ends when compiling is cancelled.
	Context context.Context
	// Name is the operator's. Run is the same for all bindings of one run, and "" outside a run. Neither may affect the rows.
	Name, Run string
	// Inputs are in the order of the operator's Arity. Those of its Upstream settings follow.
	Inputs []Table
	// Learned holds the columns that the operator's Step.Learn has told. It is nil until then.
	Learned vec.Schema
	// Draws counts the steps that draw, on the path above that has most. It keeps a draw independent of those.
	Draws int
	// Remote says that the workflow was checked on the controller's node, and is bound again here to run workers. This
	// node may not see the same files, so Bind must look at none.
	Remote bool
	// Afresh says that the user has asked for work to be done again, so Bind should not rely on what `refresh` lets it keep.
	Afresh bool
	// Recalled is called by a Bind that does rely on that. After any problem, the workflow is then compiled again with Afresh.
	Recalled func()
	// Memory is for facts about files, such as an inferred schema. A key must hold all that its value depends on.
	Memory source.Memory
	// Others are the cluster's other nodes, which may do a share of the reading that Bind needs.
	Others []errand.Node
	// Stash is for what Bind has made and the step would make again. It is nil unless the plan is about to run on this node.
	Stash *spill.Stash
	// Dir is the folder that the workflow's relative paths start from.
	Dir string
	// Attached holds the files that came with the workflow, by their absolute paths on the machine that sent it.
	Attached map[string][]byte
	// Depend adds some content to the operator's key. The name is for explaining a change, and is not in the key.
	Depend func(name string, content []byte)
	// DependOnForm adds code to the operator's key, without its comments and layout.
	DependOnForm func(Form)
	// DependOnFolders adds to the operator's key the values that the names of folders give to a column.
	DependOnFolders func(column string, values []byte)
	// Revise adds to the operator's key that its input is of a kind for which an earlier build with the same Version
	// gave other rows. Those results then no longer match, and all others still do. The revision names the kind.
	Revise func(revision string)
	// Warn takes something that the user should know, but that lets the workflow run. Every plan and run repeats it,
	// also one that reuses the operator's result.
	Warn func(message string)
	// Lines gives the line of each setting that the workflow holds.
	Lines map[string]Line
	// Report takes a problem that keeps the workflow from running.
	Report func(at Line, problem error)

	// Properties is for Bind to fill in. Hints are zero, unless a rewrite has the operator bound a second time.
	Properties Properties
	Hints      Hints

	// Only expressions can read these, because the key holds what an operator's expressions use of them and no more.
	params map[string]expr.Constant
	now    time.Time
}

// SetScope gives expressions the parameters' values and the run's one instant. The compiler calls it before Bind.
func (b *Binder) SetScope(params map[string]expr.Constant, now time.Time) {
	b.params = params
	b.now = now
}

// TableName names a setting's files together, for a source.Study.
func (b *Binder) TableName(files Files) string {
	return fmt.Sprintf("%x", xxh3.Hash128(fmt.Appendf(nil, "%q %q", b.Dir, files.Patterns)).Bytes())
}

// Errorf reports a problem.
func (b *Binder) Errorf(at Line, format string, args ...any) {
	b.Report(at, fmt.Errorf(format, args...))
}

// Column resolves a name in a schema, or reports why it cannot.
func (b *Binder) Column(schema vec.Schema, c Column) (index int, ok bool) {
	index, err := schema.Find(c.Name)
	if err != nil {
		b.unknown(c, err)
	}
	return index, err == nil
}

// unknown reports a name that was not found, and says so if it looks like something else.
func (b *Binder) unknown(c Column, err error) {
	if strings.ContainsAny(c.Name, "(+*=") {
		err = fmt.Errorf("%w (this setting takes names alone; compute an expression in a derive first)", err)
	} else if strings.Contains(c.Name, ",") {
		err = fmt.Errorf("%w (several columns are a list, as in [a, b])", err)
	}
	b.Report(c.Line, err)
}

const maxMissed = 100

// Columns resolves a list of names, none of which may appear twice. It is not ok after any problem.
func (b *Binder) Columns(schema vec.Schema, columns []Column) (indexes []int, ok bool) {
	seen := schema.None()
	finder := schema.Finder()
	missed := 0
	for _, c := range columns {
		if index, err := finder.Find(c.Name); err != nil {
			// Each suggestion takes a look at every column, and a long list of them helps nobody.
			b.unknown(c, err)
			if missed == maxMissed {
				break
			}
			missed++
		} else if seen[index] {
			b.Errorf(c.Line, "column %q is named twice", c.Name)
		} else {
			seen[index] = true
			indexes = append(indexes, index)
		}
	}
	return indexes, len(indexes) == len(columns)
}

// ColumnsOrAll is Columns for a setting whose default is every column, and which must not be an empty list.
func (b *Binder) ColumnsOrAll(schema vec.Schema, columns []Column, setting string) (indexes []int, ok bool) {
	if columns == nil {
		for c := range schema {
			indexes = append(indexes, c)
		}
		return indexes, true
	}
	if len(columns) == 0 {
		b.Errorf(b.Lines[setting], "%s is empty", setting)
		return nil, false
	}
	return b.Columns(schema, columns)
}

// SortKeys checks the keys of a sort over a schema. After a problem a key's Value is nil.
func (b *Binder) SortKeys(schema vec.Schema, keys []SortKey) []expr.SortKey {
	bound := make([]expr.SortKey, len(keys))
	for i, key := range keys {
		bound[i] = expr.SortKey{Value: b.Expr(schema, Expr{Tree: key.Tree, Line: key.Line}), Descending: key.Descending, NullsFirst: key.NullsFirst}
		if bound[i].Value != nil && bound[i].Value.Constant() {
			b.Errorf(key.Line, "%s is the same for every row, so it sorts nothing; name a column", key.Tree)
		}
	}
	return bound
}

// scope returns what an expression over the schema can see.
func (b *Binder) scope(schema vec.Schema) expr.Scope {
	return expr.Scope{Schema: schema, Params: b.params, Now: b.now}
}

// Expr checks an expression over a schema. It returns nil after a problem.
func (b *Binder) Expr(schema vec.Schema, e Expr) *expr.Bound {
	bound, err := expr.Bind(e.Tree, b.scope(schema))
	if err == nil {
		err = vec.Schema{{Type: bound.Type()}}.CheckLimits()
	}
	return b.checked(e, bound, err)
}

// checked takes the outcome of binding an expression, and returns nil after a problem.
func (b *Binder) checked(e Expr, bound *expr.Bound, err error) *expr.Bound {
	if err != nil {
		b.Check(e.Line, err)
		return nil
	}
	b.revise(bound.Revisions())
	return bound
}

func (b *Binder) revise(revisions []string) {
	for _, revision := range revisions {
		b.Revise(revision)
	}
}

// Converting returns a conversion that the operator applies, once the key has what it needs of it.
func (b *Binder) Converting(c expr.Conversion) expr.Conversion {
	b.revise(c.Revisions())
	return c
}

// Condition is Expr for an expression that must be true or false.
func (b *Binder) Condition(schema vec.Schema, e Expr) *expr.Bound {
	bound, err := expr.BindCondition(e.Tree, b.scope(schema))
	return b.checked(e, bound, err)
}

// Orderings returns what the comparisons of a condition imply. Condition must have found no problem with it.
func (b *Binder) Orderings(schema vec.Schema, e Expr) []expr.Ordering {
	return expr.Orderings(e.Tree, b.scope(schema))
}

// Aggregation begins the expressions over groups of a schema's rows, for Aggregate.
func (b *Binder) Aggregation(schema vec.Schema, groupBy []int) *expr.Aggregation {
	return expr.NewAggregation(b.scope(schema), groupBy)
}

// Aggregate is Expr for an expression over aggregate functions, whose calls it adds to the aggregation.
func (b *Binder) Aggregate(aggregation *expr.Aggregation, e Expr) *expr.Bound {
	bound, err := aggregation.Bind(e.Tree)
	return b.checked(e, bound, err)
}

// Window is Expr for an expression over window functions of rows in some order. It also returns their calls.
func (b *Binder) Window(schema vec.Schema, e Expr, order []expr.SortKey) (*expr.Bound, []expr.WindowCall) {
	bound, calls, err := expr.BindWindow(e.Tree, b.scope(schema), order)
	return b.checked(e, bound, err), calls
}

// Check reports an error, each part of a joined one apart, unless it only follows from a problem reported before.
func (b *Binder) Check(at Line, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			b.Check(at, part)
		}
	} else if err != nil && !errors.Is(err, expr.ErrUnknownType) {
		b.Report(at, err)
	}
}
