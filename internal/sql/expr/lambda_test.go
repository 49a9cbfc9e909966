package expr

import (
	"errors"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestLambdas(t *testing.T) {
	s, b := table("k int 10|20|30|40", "l int[] [1, 2, 3]|NULL|[]|[5, NULL]", "x text a|b|c|d")
	checkCases(t, s, b, `
		list_transform(l, x -> x + k) => [11, 12, 13]|NULL|[]|[45, NULL]
		list_transform(l, lambda V, i: x || v || I) => [a11, a22, a33]|NULL|[]|[d51, NULL]
		[l[len(l) - i + 1] for v, i in l] => [3, 2, 1]|NULL|[]|[NULL, 5]
		[v * 2 for v in l if v <> 2] => [2, 6]|NULL|[]|[10]
		[[v + w + k for w in l if w > v] for v in l] => [[13, 14], [15], []]|NULL|[]|[[], []]
		[[v for v in [v + 1]] for v in l] => [[2], [3], [4]]|NULL|[]|[[6], [NULL]]
		[p.a for p in [{'a': k}]] => [10]|[20]|[30]|[40]
		case when k > 10 then [7 for v in l] end => NULL|NULL|[]|[7, 7]
		[v + k for v in l] || [v - k for v in l] => [11, 12, 13, -9, -8, -7]|NULL|[]|[45, NULL, -35, NULL]
		list_transform(null, v -> v + k) => NULL|NULL|NULL|NULL
		list_reduce(l, lambda a, v, i: a * 10 + i, k) => 10123|NULL|30|4012
		list_reduce(l || [k], lambda a, v, i: a * 100 + i) => 1020304|NULL|30|50203
		list_reduce([x, 'y'], (a, v) -> v || a || k) => ya10|yb20|yc30|yd40
		list_reduce(l, (a, v) -> a + v, 0.5) => 6.5|NULL|0.5|NULL
		list_reduce(l, (a, v) -> a + v) => error: an empty list cannot be reduced
		list_reduce(l, v -> v) => error: write list_reduce(list, lambda total, x
		list_filter(l, v -> v) => error: a condition must be boolean
		list_filter(k, v -> true) => error: must be a list
		list_transform(l, (v, V) -> v) => error: two parameters named
		list_transform(l, v -> w) => error: unknown column "w"
		list_transform(l, k -> sum(k)) => error: cannot read a lambda's parameter
		upper(lambda v: v) => error: upper takes no lambda
		[repeat(x, 1000000) for v in range(k * 7)] => error: more than 64 MiB`)
}

func TestLambdasReadOnlyTheirCaptures(t *testing.T) {
	s, _ := table("k int 1", "l int[] [1]", "x int 2")
	n := must(Parse("list_filter(l, x -> len([X + y + k for y in l]) > 0)"))
	if named, read := n.Columns(s.Schema), must(Bind(n, s)).Columns(); !slices.Equal(named, []int{0, 1}) || !slices.Equal(read, named) {
		t.Errorf("it names %v, and reads %v", named, read)
	}
	const want = "list_filter(m, lambda x_: len(list_transform(m, lambda y: x_ + y + x)) > 0)"
	if got := n.Renamed(s.Schema, func(column int) string { return []string{"x", "m", "other"}[column] }).String(); got != want {
		t.Errorf("renamed, it is %s", got)
	}
	for text, fails := range map[string]bool{"[v > k for v in l]": false, "[v + k for v in l]": true} {
		if must(Bind(must(Parse(text)), s)).CanFail() != fails {
			t.Errorf("%s: CanFail is not %t", text, fails)
		}
	}
}

func TestRandomInALambdaIsDrawnForEachUse(t *testing.T) {
	bound := must(Bind(must(Parse("[random() for v in [1]] = [random() for v in [1]]")), Scope{}))
	if same := must(bound.Eval(&vec.Batch{Rows: 10})); bound.Constant() || slices.Contains(same.Bools, true) {
		t.Errorf("it gives %s", cells(same))
	}
}

func TestAggregateInALambda(t *testing.T) {
	s, _ := table("k int 1")
	a := NewAggregation(s, nil)
	bound := must(a.Bind(must(Parse("[[v * w / sum(k) for w in [1]] for v in [1, 2]]"))))
	_, sums := table("sum int 4|8")
	if got := cells(must(bound.Eval(sums))); len(a.Calls) != 1 || got != "[[0.25], [0.5]]|[[0.125], [0.25]]" {
		t.Errorf("%d calls give %s", len(a.Calls), got)
	}
}

func TestHeavyLambdasGoInPieces(t *testing.T) {
	s, b := table("n int 20|21|22")
	checkCases(t, s, b, "list_sum([len(t) for t in [repeat('a', n * 10000) for v in range(n)]]) => 4000000|4410000|4840000")
	if _, err := evaluate("[repeat('a', n * 40000) for v in range(n)]", s, b); !errors.Is(err, ErrTooHeavy) {
		t.Errorf("50 MB for three rows give %v", err)
	}
}
