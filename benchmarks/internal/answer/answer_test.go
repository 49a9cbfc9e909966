package answer

import (
	"strings"
	"testing"
)

func TestCells(t *testing.T) {
	for _, c := range []struct {
		typ   string
		want  Cell
		right []string
		wrong []string
	}{
		{"DECIMAL(38,4)", Cell{Text: "12345678901234567.89"}, []string{"12345678901234567.8900"},
			[]string{"12345678901234567.8901", "-12345678901234567.89", "", "x"}},
		{"BIGINT", Cell{Text: "9007199254740993"}, []string{"9007199254740993"}, []string{"9007199254740992"}},
		{"DOUBLE", Cell{Text: "0.3"}, []string{"0.30000000000000004", "3e-1"}, []string{"0.30000000001", "nan", "inf", "", "x"}},
		{"DOUBLE", Cell{Text: "0"}, []string{"0.0"}, []string{"1e-300", "x"}},
		{"DOUBLE", Cell{Text: "+Inf"}, []string{"inf"}, []string{"1", "-inf"}},
		{"VARCHAR", Cell{Text: "01"}, []string{"01", `"01"`}, []string{"1", "01 "}},
		{"VARCHAR", Cell{Text: "a,\"b\"\n"}, []string{"\"a,\"\"b\"\"\n\""}, []string{"a"}},
		{"VARCHAR", Cell{}, []string{`""`}, []string{""}},
		{"DECIMAL(4,2)", Cell{Null: true}, []string{""}, []string{`""`, "0"}},
	} {
		table := Table{Columns: []Column{{"x", c.typ}}, Rows: [][]Cell{{c.want}}}
		for _, got := range c.right {
			if err := table.Check("x\n" + got + "\n"); err != nil {
				t.Errorf("%s: %v", c.typ, err)
			}
		}
		for _, got := range c.wrong {
			if table.Check("x\n"+got+"\n") == nil {
				t.Errorf("%s: %s passes for %v", c.typ, got, c.want)
			}
		}
	}
}

func TestRoughAnswersAllowOnlyTheErrorOfLongSums(t *testing.T) {
	table := Table{Columns: []Column{{"x", "DECIMAL(38,2)"}, {"n", "BIGINT"}}, Rows: [][]Cell{{{Text: "1000000000.00"}, {Text: "10000000000"}}}}
	for row, right := range map[string]bool{"1000000000.01,10000000000": true, "1000000002,10000000000": false, "1000000000,10000000001": false} {
		if csv := "x,n\n" + row + "\n"; (table.Roughly().Check(csv) == nil) != right || table.Check(csv) == nil {
			t.Errorf("%s is judged wrongly", row)
		}
	}
}

func TestShape(t *testing.T) {
	table := Table{
		Columns: []Column{{"k", "VARCHAR"}, {"n", "INTEGER"}},
		Rows:    [][]Cell{{{Text: "a"}, {Text: "1"}}, {{Text: "b"}, {Null: true}}},
	}
	if err := table.Check("k,n\r\na,1\r\nb,\r\n"); err != nil {
		t.Error(err)
	}
	for csv, want := range map[string]string{
		"":                   "no header",
		"k,n\n":              "got 0 rows",
		"k,n\na,1\nb,\nb,\n": "got 3 rows",
		"k,n\nb,\na,1\n":     `row 1, column k: got "b", want "a"`,
		"k,n\na,1\nb,2\n":    `row 2, column n: got "2", want null`,
		"n,k\n1,a\n,b\n":     "got the columns",
		"k\na\nb\n":          "got the columns",
		"k,n\na,1\nb\n":      "has 1 cells",
		"k,n\na,1\nb,":       "cut short",
	} {
		if err := table.Check(csv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", csv, err, want)
		}
	}
}
