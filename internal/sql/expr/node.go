package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// form is a kind of syntax. The comments say what a Node's text and args hold.
type form uint8

const (
	formColumn     form = iota // the name
	formParam                  // the name
	formNumber                 // the digits, without a sign
	formString                 // the value
	formKeyword                // true, false, null, current_date or current_timestamp
	formSign                   // + or -; the operand
	formArithmetic             // the operator; two operands
	formCompare                // the operator; two operands
	formList                   // and, or or ||; two or more operands, none a list of the same operator
	formNot                    // the operand
	formIs                     // null, true or false and the operand; or distinct from and two operands
	formIn                     // the operand, then the items
	formBetween                // the operand and both ends
	formLike                   // like or ilike; the operand, the pattern and perhaps the escape
	formCase                   // pairs of condition and result, then the else
	formCaseOf                 // the operand, pairs of value and result, then the else
	formCast                   // cast or try_cast; the operand
	formCall                   // the name in lower case; the arguments, of which count(*) has none
	formInterval               // the unit and the count; or no unit, and a string that holds both
	formField                  // the field's name; the struct
	formStruct                 // pairs of a string, which is a field's name, and its value
	formLambda                 // a string for each parameter, then the body, in which a parameter is a column
	formExtension              // text that no other has; any operands. See Extend
)

// Node is a parsed expression. It is immutable.
type Node struct {
	form form
	text string
	args []*Node
	// to is the type of a cast.
	to vec.Type
	// negated marks the NOT of IS NOT, NOT IN, NOT BETWEEN and NOT LIKE.
	negated bool
	// clauses is nil unless a call has any.
	clauses *clauses
	// quoted marks a column written in double quotes. It only helps to word an error.
	quoted bool
	// height counts the levels of nesting below the node. A run such as a + b - c is one level.
	height int
	// at is the node's Position in a statement, and extension what a formExtension stands for.
	at        Position
	extension any
}

// How tightly syntax binds, from loose to tight.
const (
	levelOr = iota + 1
	levelAnd
	levelNot
	levelIs
	levelCompare
	levelMatch
	levelConcat
	levelSum
	levelProduct
	levelPower
	levelZone
	levelSign
	levelOperand
)

// infixLevels has every token that can follow an operand and continue the expression.
var infixLevels = map[string]int{
	"or": levelOr, "and": levelAnd, "is": levelIs, "isnull": levelIs, "notnull": levelIs,
	"=": levelCompare, "<>": levelCompare, "<": levelCompare, "<=": levelCompare, ">": levelCompare, ">=": levelCompare,
	"not": levelMatch, "in": levelMatch, "between": levelMatch, "like": levelMatch, "ilike": levelMatch,
	"||": levelConcat, "+": levelSum, "-": levelSum,
	"*": levelProduct, "/": levelProduct, "//": levelProduct, "%": levelProduct,
	"similar": levelMatch, "~": levelConcat, "!~": levelConcat, "->": levelConcat, "->>": levelConcat,
	"^": levelPower, "at": levelZone, "::": levelOperand, "[": levelOperand, ".": levelOperand,
}

func (n *Node) level() int {
	switch n.form {
	case formArithmetic, formCompare, formList:
		return infixLevels[n.text]
	case formSign:
		return levelSign
	case formLambda:
		return levelOr
	case formNot:
		return levelNot
	case formIs:
		return levelIs
	case formIn, formBetween, formLike:
		return levelMatch
	default:
		return levelOperand
	}
}

func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
	for _, clause := range n.clauses.nodes() {
		clause.walk(visit)
	}
}

// Params returns the names of the parameters that the expression uses, sorted and distinct.
func (n *Node) Params() []string {
	var names []string
	n.walk(func(n *Node) {
		if n.form == formParam {
			names = append(names, n.text)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// UsesZones reports whether the expression depends on the rules of time zones.
func (n *Node) UsesZones() (uses bool) {
	n.walk(func(n *Node) { uses = uses || n.form == formCall && n.text == "timezone" })
	return uses
}

// Volatile names a function, such as now(), through which the expression can give another result in another run. It
// returns "" if there is none.
func (n *Node) Volatile() (name string) {
	n.walk(func(n *Node) {
		if name == "" && (n.form == formCall || n.form == formKeyword) && functions[n.text].volatile {
			name = n.text
			if n.form == formCall {
				name += "()"
			}
		}
	})
	return name
}
