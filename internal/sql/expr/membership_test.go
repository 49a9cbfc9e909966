package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// tested pairs operands over awkwardColumns with constants for them. Some operands can fail.
var tested = [][2]string{
	{"i", "0;1;-1;7;-15;2.5;7.0;9223372036854775807;99999999999999999999;null"},
	{"j", "0;1;-1;2;-3;7;12;7e0;i"},
	{"i + j", "0;1;2;7;8;14"},
	{"d", "0;0.05;0.051;-12.35;2.5;7"},
	{"w", "0;2.5;7;-0.0000000005"},
	{"f", "0;-0e0;2.5;7;0.285;0e0 / 0;1e0 / 0"},
	{"x", "'';'a';'abc';'Été';'12';'zz';p"},
	{"x || p", "'';'%';'a%';'aa%';'abc%c'"},
	{"dt", "date '2024-01-31';date '0001-01-01';timestamp '2024-02-29';timestamp '1969-12-31 12:00:00'"},
	{"b", "true;false"},
}

// manyTests draws conditions, most of which test the same operand as the one before, with one of two operators.
func manyTests(r *rand.Rand, equals, in string) (conditions []string) {
	of := oneOf(r, tested)
	for range 2 + r.IntN(14) {
		if r.IntN(10) == 0 {
			of = oneOf(r, tested)
		}
		value := func() string { return oneOf(r, strings.Split(of[1], ";")) }
		switch r.IntN(16) {
		case 0:
			conditions = append(conditions, "("+generate(r, "B", 2)+")")
		case 1:
			conditions = append(conditions, fmt.Sprintf("%s %s (%s, %[3]s)", of[0], in, value()))
		case 2:
			conditions = append(conditions, fmt.Sprintf("not %s = %s", of[0], value()))
		case 3:
			conditions = append(conditions, fmt.Sprintf("%s %s %s", value(), equals, of[0]))
		default:
			conditions = append(conditions, fmt.Sprintf("%s %s %s", of[0], equals, value()))
		}
	}
	return conditions
}

func TestMergedTestsAgreeWithOracle(t *testing.T) {
	const rounds = 900
	r := rand.New(rand.NewPCG(3, 4))
	s, values := table(awkwardColumns...)
	tried := 0
	for round := range rounds {
		var text string
		switch round % 3 {
		case 0:
			text = strings.Join(manyTests(r, "=", "in"), " or ")
		case 1:
			text = strings.Join(manyTests(r, "<>", "not in"), " and ")
		default:
			sort := oneOf(r, []string{"E", "S", "B"})
			text = "case"
			for _, condition := range manyTests(r, "=", "in") {
				text += " when " + condition + " then " + generate(r, sort, r.IntN(2))
			}
			text += oneOf(r, []string{"", " else " + generate(r, sort, 1)}) + " end"
		}
		n := must(Parse(text))
		bound, err := Bind(n, s)
		if err != nil {
			continue
		}
		tried++
		o := &oracle{scope: s, types: map[*Node]vec.Type{}, batch: randomBatch(r, values, 24)}
		for mode := range 1 + vec.Bit(bound.Type() == vec.Boolean) {
			if err := o.check(n, bound, mode == 1, r); err != nil {
				t.Fatalf("%s: %v", n, err)
			}
		}
	}
	if tried < rounds*3/4 {
		t.Errorf("only %d of %d expressions were tried", tried, rounds)
	}
}

func TestManyTestsOfOneOperandAreOneLookUp(t *testing.T) {
	s, b := table("x text k2|K9999|other|NULL", "i int 2|9999|-1|NULL")
	repeated := func(format, between string) string {
		parts := make([]string, 10_000)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, between)
	}
	for _, c := range []struct {
		text, want string
		operands   int
	}{
		{repeated("lower(x) = 'k%d'", " or "), "true|true|false|NULL", 1},
		{repeated("x = 'k%d' or i = %[1]d", " or "), "true|true|false|NULL", 2},
		{repeated("i <> %d", " and "), "false|false|true|NULL", 1},
		{"case " + repeated("when x = 'k%d' then 'v%[1]d'", " ") + " else x end", "v2|K9999|other|NULL", 3},
		{"case i " + repeated("when %d then i + %[1]d", " ") + " end", "4|19998|NULL|NULL", 3},
	} {
		bound := must(Bind(must(Parse(c.text)), s))
		if got := cells(must(bound.Eval(b))); got != c.want || len(bound.root.args) != c.operands {
			t.Errorf("%.50s: got %s from %d operands, want %s from %d", c.text, got, len(bound.root.args), c.want, c.operands)
		}
	}
}
