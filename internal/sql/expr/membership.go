package expr

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file turns many tests of one operand against constants into one look-up: those in an OR of equalities, in an AND of
// inequalities, and in successive arms of a CASE. A row then costs the same however many tests there are.

// membership says that a condition tests whether an operand is among some constants, or with outside that it is not. The
// condition is null where the operand is.
type membership struct {
	operand *term
	values  []*vec.Vector
	outside bool
}

// asMembership notes on a comparison of an operand with a constant that it is a membership, if its relation is = or <>.
func asMembership(test *term, r relation, operand *term, value *vec.Vector) *term {
	if test.value == nil && (r == equal || r == less|greater) {
		test.membership = &membership{operand: operand, values: []*vec.Vector{value}, outside: r != equal}
	}
	return test
}

// test returns the condition.
func (m membership) test() *term {
	t := apply(vec.Boolean, total(lookup(m.operand.typ, m.values)), m.operand)
	t.membership = &membership{operand: m.operand, values: m.values}
	if m.outside {
		return not(t)
	}
	return t
}

// testedOperand identifies the operand of a condition that is a membership of the wanted kind. It is "" for any other
// condition, and for an operand that cannot be recognised when it comes again.
func testedOperand(condition *term, outside bool) string {
	m := condition.membership
	if m == nil || m.outside != outside {
		return ""
	}
	if c, ok := m.operand.op.(column); ok {
		return fmt.Sprint("column ", int(c))
	}
	if source := m.operand.source; source != nil && !m.operand.isRandom() {
		return fmt.Sprint(m.operand.typ, ": ", source)
	}
	return ""
}

func (t *term) isRandom() bool {
	_, draws := t.op.(random)
	return draws || slices.ContainsFunc(t.args, (*term).isRandom)
}

// mergeMemberships joins each membership to an earlier one of the same operand, among the operands of an OR or, with outside,
// of an AND. None moves past a condition that can fail, since that would then see fewer rows.
func mergeMemberships(conditions []*term, outside bool) (kept []*term) {
	first := map[string]int{}
	more := map[int][]*vec.Vector{}
	for _, c := range conditions {
		operand := testedOperand(c, outside)
		if at, seen := first[operand]; seen {
			more[at] = append(more[at], c.membership.values...)
			continue
		}
		if c.canFail {
			first = map[string]int{}
		}
		if operand != "" {
			first[operand] = len(kept)
		}
		kept = append(kept, c)
	}
	for at, values := range more {
		m := *kept[at].membership
		m.values = slices.Concat(m.values, values)
		kept[at] = m.test()
	}
	return kept
}

// fewestMergedArms is the shortest run of a CASE's arms that is worth the two look-ups of a merged one.
const fewestMergedArms = 5

// mergeArms takes a CASE's pairs of a condition and a result. It makes one pair of each long run whose conditions are
// memberships of one operand.
func mergeArms(arms []*term) (kept []*term) {
	for len(arms) > 0 {
		operand := testedOperand(arms[0], false)
		end := 2
		for operand != "" && end < len(arms) && testedOperand(arms[end], false) == operand {
			end += 2
		}
		if end/2 < fewestMergedArms {
			kept = append(kept, arms[:end]...)
		} else {
			kept = append(kept, oneArm(arms[:end])...)
		}
		arms = arms[end:]
	}
	return kept
}

// oneArm returns a condition that is true where that of any arm is, and a result that looks up the first such arm.
func oneArm(arms []*term) []*term {
	all := membership{operand: arms[0].membership.operand}
	var results []*term
	armOfValue := []int64{0}
	for arm := range slices.Chunk(arms, 2) {
		results = append(results, arm[1])
		for _, value := range arm[0].membership.values {
			all.values = append(all.values, value)
			armOfValue = append(armOfValue, int64(len(results)))
		}
	}
	find := finder(all.operand.typ, all.values)
	arm := apply(vec.Int, total(func(out *vec.Vector, args []*vec.Vector) {
		find(out.Ints, args[0])
		for i, place := range out.Ints {
			out.Ints[i] = armOfValue[place]
		}
	}), all.operand)
	return []*term{all.test(), alternatives(results[0].typ, byNumber{}, append([]*term{arm}, results...))}
}

// byNumber gives each row the value of the argument whose index the first argument gives. That is never 0 or null.
type byNumber struct{}

func (byNumber) eval(t *term, f frame) (*vec.Vector, error) {
	numbers, err := t.args[0].eval(f)
	if err != nil {
		return nil, err
	}
	// A counting sort groups the rows by their number, and keeps each group in ascending order.
	next := make([]int32, len(t.args)+1)
	for _, number := range numbers.Ints {
		next[number+1]++
	}
	for number := range t.args {
		next[number+1] += next[number]
	}
	grouped := make([]int32, f.len())
	for i, row := range f.positions() {
		grouped[next[numbers.Ints[i]]] = row
		next[numbers.Ints[i]]++
	}
	m := newMosaic(t.typ, f)
	for number := 1; number < len(t.args) && err == nil; number++ {
		if rows := grouped[next[number-1]:next[number]]; len(rows) > 0 {
			_, err = m.place(t.args[number], rows)
		}
	}
	return m.finish(err)
}
