package expr

import (
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestErrorFailsOnlyWhereReached(t *testing.T) {
	s, b := oneRow()
	checkValues(t, s, b, `
		case when i > 7 then error('no') else d end => decimal(15,2) 12.34
		case when i > 7 then error('no') else dt end => date 2024-01-31
		case when i > 7 then error('no') else y end => bytes ab
		case when i > 7 then error('no') else [i] end => list<int> [7]
		case when i > 7 then error('no') else {'a': [f]} end => struct(a list<double>) {'a': [2.5]}
		if(b, 'a', error('no')) => text a
		coalesce(i, error('no')) => int 7
		b or error('no') => boolean true
		coalesce(error(null), [i]) => list<int> [7]
		i + error(n::text) => int NULL`)
	checkCases(t, s, b, `
		case when b then error('no ' || x) else [i] end => error: no Été
		case when b then error('too many') else {'a': i} end => error: too many
		i + error('no sum') => error: no sum`)
	bound := must(Bind(must(Parse("error('no')")), s))
	if _, err := bound.Eval(&vec.Batch{}); err != nil || !bound.CanFail() {
		t.Errorf("without rows it gives %v, and CanFail is %t", err, bound.CanFail())
	}
}

func TestRangeLists(t *testing.T) {
	s, b := oneRow()
	checkValues(t, s, b, `
		range(3) => list<int> [0, 1, 2]
		range(i, i) => list<int> []
		range(i, 1, -3) => list<int> [7, 4]
		range(1, i, z) => list<int> []
		range(n) => list<int> NULL
		generate_series(i, 1, -3) => list<int> [7, 4, 1]
		generate_series(-big, big, big) => list<int> [-9223372036854775807, 0, 9223372036854775807]`)
	checkCases(t, s, b, `generate_series(-big - 1, big) => error: more than 64 MiB`)
}
