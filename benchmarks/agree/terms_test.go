package agree

import "fmt"

// constants holds the literals of each family. Here and in the tables, every number is a small multiple of a quarter, so that
// sums are exact in any order and a value is the same as an int, a decimal and a double.
var constants = map[string][]string{
	"number": {"0", "1", "2", "3", "1.5", "2e0"},
	"text":   {"''", "'a'", "'b'"},
	"time":   {"date '2024-02-29'", "date '1969-12-31'"},
	"flag":   {"true", "false"},
}

func ofFamily(columns []term, family string) []term {
	return only(columns, func(c term) bool { return c.family == family })
}

// operand is a column of a family or, where there is none, a constant.
func (a *author) operand(s scope, family string) string {
	if outer := ofFamily(s.outer, family); outer != nil && oneIn(a.Rand, 5) {
		return pick(a.Rand, outer...).sql
	}
	if local := ofFamily(s.local, family); local != nil {
		return pick(a.Rand, local...).sql
	}
	return pick(a.Rand, constants[family]...)
}

func (a *author) operandOrConstant(s scope, family string) string {
	return pick(a.Rand, a.operand(s, family), pick(a.Rand, constants[family]...))
}

// value writes an expression of a family.
func (a *author) value(s scope, family string) string {
	switch {
	case family == "flag" && oneIn(a.Rand, 2):
		return "(" + a.condition(s) + ")"
	case a.nests(6):
		return a.scalar(s, family)
	case !oneIn(a.Rand, 4):
		return a.operand(s, family)
	case oneIn(a.Rand, 3):
		return fmt.Sprintf("case when %s then %s else %s end", a.condition(s), a.value(s, family), a.operandOrConstant(s, family))
	case family == "number" && oneIn(a.Rand, 2):
		return fmt.Sprintf("(%s %s %s)", a.value(s, family), pick(a.Rand, "+", "-"), a.operandOrConstant(s, family))
	}
	return fmt.Sprintf("coalesce(%s, %s)", a.value(s, family), a.operandOrConstant(s, family))
}

// scalar writes a subquery that gives at most one row.
func (a *author) scalar(s scope, family string) string {
	if !oneIn(a.Rand, 3) {
		return "(" + a.grouped(s.inward(), []string{family}, 0).sql + ")"
	}
	return "(" + a.sorted(a.plain(s.inward(), []string{family})).sql + " limit 1)"
}

func (a *author) comparison() string { return pick(a.Rand, "=", "=", "<>", "<", "<=", ">", ">=") }

// link compares a column of one side with one of the other.
func (a *author) link(left, right []term) string {
	family := a.family()
	if ofFamily(left, family) == nil || ofFamily(right, family) == nil {
		family = "number"
	}
	operator := pick(a.Rand, "=", "=", "=", "is not distinct from", a.comparison(), a.comparison())
	return fmt.Sprintf("%s %s %s", a.operand(scope{local: left}, family), operator, a.operand(scope{local: right}, family))
}

// condition writes an expression that is true, false or null.
func (a *author) condition(s scope) string {
	switch {
	case oneIn(a.Rand, 6):
		return fmt.Sprintf("(%s %s %s)", a.condition(s), pick(a.Rand, "and", "or", "or"), a.condition(s))
	case oneIn(a.Rand, 10):
		return "not (" + a.condition(s) + ")"
	case a.nests(5):
		return fmt.Sprintf("%sexists (%s)", pick(a.Rand, "", "not "), a.query(s.inward(), []string{"number"}).sql)
	}
	family := a.family()
	return a.test(s, term{a.operand(s, family), family})
}

// test writes a condition on a value.
func (a *author) test(s scope, left term) string {
	switch {
	case a.nests(2):
		operator := pick(a.Rand, "in", "not in", "not in", a.comparison()+" any", a.comparison()+" all")
		return fmt.Sprintf("%s %s (%s)", left.sql, operator, a.query(s.inward(), []string{left.family}).sql)
	case a.nests(2):
		return fmt.Sprintf("%s %s %s", left.sql, a.comparison(), a.scalar(s, left.family))
	case oneIn(a.Rand, 4):
		return left.sql + pick(a.Rand, " is null", " is not null")
	}
	return fmt.Sprintf("%s %s %s", left.sql, a.comparison(), a.operandOrConstant(s, left.family))
}

// aggregate writes one that gives a family. It names no outer column, which would make it an aggregate of the outer query.
func (a *author) aggregate(s scope, family string) string {
	s.outer = nil
	if family == "number" && oneIn(a.Rand, 6) {
		return fmt.Sprintf("floor(avg(%s) * 4) / 4", a.operand(s, family))
	}
	if family == "number" && oneIn(a.Rand, 8) {
		return fmt.Sprintf("%s(distinct %s)", pick(a.Rand, "count", "sum"), a.operand(s, family))
	}
	call := a.aggregateCall(s, family, a.value)
	if oneIn(a.Rand, 8) {
		call += " filter (where " + a.condition(s) + ")"
	}
	return call
}

// aggregateCall writes a call whose result does not depend on the order of the rows.
func (a *author) aggregateCall(s scope, family string, argument func(scope, string) string) string {
	functions := []string{"min", "max"}
	switch {
	case family == "number" && oneIn(a.Rand, 3):
		return "count(" + pick(a.Rand, "*", a.operand(s, a.family())) + ")"
	case family == "number":
		functions = append(functions, "sum", "sum")
	case family == "flag":
		functions = []string{"bool_and", "bool_or"}
	}
	return fmt.Sprintf("%s(%s)", pick(a.Rand, functions...), argument(s, family))
}

// over writes a window's partitions, which are by one column or none, and then the rest of it.
func (a *author) over(s scope, rest string) string {
	if !oneIn(a.Rand, 3) {
		rest = "partition by " + pick(a.Rand, s.local...).sql + " " + rest
	}
	return " over (" + rest + ")"
}

// windowOfPeers writes a window function that is the same for rows that tie.
func (a *author) windowOfPeers(s scope, family string) string {
	order := "order by " + a.sortKeys(some(a.Rand, s.local, 1, 2))
	if family == "number" && oneIn(a.Rand, 2) {
		return pick(a.Rand, "rank()", "dense_rank()") + a.over(s, order)
	}
	return a.aggregateCall(s, family, a.operand) + a.over(s, pick(a.Rand, "", order))
}

// windowOfPlaces writes a window function that depends on each row's place, in an order by all columns.
func (a *author) windowOfPlaces(s scope, family string) string {
	order := "order by " + a.sortKeys(s.local)
	switch {
	case family == "number" && oneIn(a.Rand, 2):
		return pick(a.Rand, "row_number()", "row_number()", "ntile(2)") + a.over(s, order)
	case oneIn(a.Rand, 2):
		return fmt.Sprintf("%s(%s)", pick(a.Rand, "lag", "lead", "first_value", "last_value"), a.operand(s, family)) + a.over(s, order)
	}
	frame := pick(a.Rand, "1 preceding and current row", "current row and unbounded following", "2 preceding and 1 preceding")
	return a.aggregateCall(s, family, a.operand) + a.over(s, order+" rows between "+frame)
}
