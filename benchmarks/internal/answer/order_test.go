package answer

import "testing"

func TestOrderCountsOnlyWhereTheQueryAsksForIt(t *testing.T) {
	table := Table{
		Columns: []Column{{"x", "DOUBLE"}, {"sum(n)", "DECIMAL(9,2)"}},
		Rows:    [][]Cell{{{Text: "0.3"}, {Text: "10"}}, {{Text: "0.3"}, {Text: "9.5"}}, {{Text: "2"}, {Null: true}}},
	}
	const inOrder, shuffled = "a,b\n0.3,10.00\n0.30000000000000004,9.50\n2.0,\n", "a,b\n2.0,\n0.30000000000000004,9.50\n0.3,10.00\n"
	for query, ordered := range map[string]bool{
		"from t": false,
		"select rank() over (order by (x)) from (from t order by x)": false,
		"select 'order by' from t -- order by x":                     false,
		"select '(' from t ORDER\nBY abs(x), ')'":                    true,
	} {
		want := table.For(query)
		if err := want.Check(inOrder); err != nil {
			t.Errorf("%s: %v", query, err)
		}
		if err := want.Check(shuffled); (err != nil) != ordered {
			t.Errorf("%s, shuffled: %v", query, err)
		}
		if want.Check("a,b\n0.3,10.00\n0.3,10.00\n2.0,\n") == nil {
			t.Errorf("%s: other rows pass", query)
		}
	}
}
