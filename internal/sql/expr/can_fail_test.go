package expr

import (
	"strings"
	"testing"
)

func TestCanFail(t *testing.T) {
	s, _ := oneRow()
	eachCase(`
		i < 3; d >= 0.05; d < s; d = i; w > d; f < d; i <> f; dt < ts; dt < date '1995-01-01' + interval 1 year => false
		d between 0.05 and 0.07; i between d and w; i in (1, 2, z); x in ('a', 'b'); x like '%a_'; x not ilike 'a%' => false
		x is null; not b or i > 1 and b is true; i is distinct from d; nullif(i, 0); greatest(i, d); coalesce(n, d, 0) => false
		case when b then d else s end; case i when 1 then 'a' end; try_cast(x as int); try_cast(x as int[]) => false
		i::double; i::text; s::decimal(10,3); d::int; dt::timestamp; f * 2 + i / z; 1 - d; -d; i % 7; dt - dt => false
		year(dt); hour(dt); lower(x); trim(x, 'a'); length(x); substring(x, 1, 2); x ~ 'a+'; round(d, 1); abs(f) => false
		x::int; i + 1; -i; abs(i); e + e; d * d; f::int; d::decimal(3,1); x like x; x ~ x; sqrt(f); dt + i => true
		coalesce(i, f); b and x::int > 1; try_cast(i + 1 as text); x || x; repeat(x, 2); i is distinct from i * 2 => true`,
		func(texts, want string) {
			for text := range strings.SplitSeq(texts, "; ") {
				if got := must(Bind(must(Parse(text)), s)).CanFail(); got != (want == "true") {
					t.Errorf("%s: CanFail is %t", text, got)
				}
			}
		})
}
