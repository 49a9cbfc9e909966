package syntax

import "github.com/reprise-flow/reprise/internal/sql/expr"

// Name is an identifier and where it stands.
type Name struct {
	Text string
	At   expr.Position
}

// Query is a Body with the clauses that any may have.
type Query struct {
	At   expr.Position
	With []*CTE
	Body Body
	// The tree of a key in OrderBy is nil for ORDER BY ALL.
	OrderBy       []expr.Order
	Limit, Offset *expr.Node
}

// CTE is a common table expression.
type CTE struct {
	Name    Name
	Columns []Name
	Query   *Query
	// Recursive says that it may read itself.
	Recursive bool
}

// Body is a *Select, a *SetOperation, a *Values or, for one in brackets, a *Query.
type Body interface{ isBody() }

// Select is a SELECT. Any clause but Items may be missing.
type Select struct {
	At         expr.Position
	Distinct   bool
	DistinctOn []*expr.Node
	Items      []Item
	From       Table
	Where      *expr.Node
	// GroupBy holds the grouping sets. A plain GROUP BY has one.
	GroupBy         [][]*expr.Node
	GroupByAll      bool
	Having, Qualify *expr.Node
	Windows         []Item
}

// Item is an expression with a name, which may be empty.
type Item struct {
	Value *expr.Node
	Alias string
}

// SetOperation is a UNION, INTERSECT or EXCEPT. Operator is that word in lower case.
type SetOperation struct {
	At          expr.Position
	Operator    string
	All, ByName bool
	// A run of UNIONs of one kind has all of its operands here. Any other has two.
	Operands []Body
}

// Values is a list of rows.
type Values struct {
	At   expr.Position
	Rows [][]*expr.Node
}

func (*Query) isBody()        {}
func (*Select) isBody()       {}
func (*SetOperation) isBody() {}
func (*Values) isBody()       {}

// Table is something in FROM: a *Named, *Function, *Query, *Join, *Pivot, *Unpivot, *Sample, *Describe or *Aliased.
type Table interface{ isTable() }

// Named is a view, a CTE, an operator or a file.
type Named struct {
	Name
	// Quoted says that it is in single quotes.
	Quoted bool
}

// Function is a call of a table function. Options are its named arguments.
type Function struct {
	Name       Name
	Args       []*expr.Node
	Options    []Item
	Ordinality bool
}

// Aliased gives a table, and perhaps its first columns, other names.
type Aliased struct {
	Table   Table
	Alias   Name
	Columns []Name
}

// Join has a Kind as the join operator does, or positional, asof_right or asof_full. A comma is a cross join.
type Join struct {
	At          expr.Position
	Kind        string
	Left, Right Table
	On          *expr.Node
	Using       []Name
	Natural     bool
}

// Pivot turns the values of some expressions into columns.
type Pivot struct {
	At    expr.Position
	Input Table
	On    []PivotKey
	Using []Item
	// GroupBy is nil for all columns that nothing else uses.
	GroupBy []*expr.Node
}

// PivotKey is an expression of ON. Its Values are nil if the data tells them.
type PivotKey struct {
	Value  *expr.Node
	Values []Item
}

// Unpivot turns some columns into rows.
type Unpivot struct {
	At          expr.Position
	Input       Table
	Columns     []Item
	Name, Value string
	KeepNulls   bool
}

// Describe gives the names and types of a table's columns.
type Describe struct {
	At    expr.Position
	Input Table
}

// Sample keeps some of a table's rows at random: a Count of them or, if that is nil, a Percent.
type Sample struct {
	At                   expr.Position
	Input                Table
	Count, Percent, Seed *expr.Node
}

func (*Describe) isTable() {}
func (*Sample) isTable()   {}
func (*Named) isTable()    {}
func (*Function) isTable() {}
func (*Query) isTable()    {}
func (*Aliased) isTable()  {}
func (*Join) isTable()     {}
func (*Pivot) isTable()    {}
func (*Unpivot) isTable()  {}

// Subquery is the extension of a node that stands for a query in an expression.
type Subquery struct {
	Query *Query
	Use   expr.Use
	// Comparison goes with expr.Any.
	Comparison string
}

// Star is the extension of a node that stands for all columns, or for those of a Table.
type Star struct {
	Table   *expr.Node
	Exclude []*expr.Node
	Replace []Item
	Rename  []Item
}

// Statement is a query with all that it names, at any depth.
type Statement struct {
	Query *Query
	// Text is the query as it was written.
	Text      string
	Tables    []*Named
	Functions []*Function
	CTEs      []*CTE
}
