package expr

import "github.com/reprise-flow/reprise/internal/vec"

// timeSeries is the list of the moments from $a on, in steps of $c, as far as $b. Months differ in length, so the places run
// somewhat too far, and a filter drops the surplus. Adding a month twice is not adding two from a day that some month lacks.
const timeSeries = `list_transform(case
	when epoch($c) = 0 then []
	when day($a) > 28 and year($c) * 12 + month($c) <> 0 then error('a series of months from a day after the 28th is not supported')
	else range(cast((epoch($b) - epoch($a)) / epoch($c) * 1.1 as int) + 2) end, lambda λ0: $a + $c * λ0)`

// asTimeSeries returns what a call of range or generate_series stands for if its step is an interval, and else nil.
func (b *binder) asTimeSeries(n *Node) *Node {
	if n.text != "range" && n.text != "generate_series" || len(n.args) != 3 || n.clauses != nil {
		return nil
	}
	if step := b.bind(n.args[2]); step == nil || step.typ != vec.Interval {
		return nil
	}
	within := "case when epoch($c) > 0 then λ0 < $b else λ0 > $b end"
	if n.text == "generate_series" {
		within += " or λ0 = $b"
	}
	args := append([]*Node{}, n.args...)
	for i, end := range args[:2] {
		if end.form == formString {
			args[i] = CastOf(end, vec.Timestamp)
		}
	}
	return Fill("list_filter("+timeSeries+", lambda λ0: "+within+")", args...)
}
