package vec_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestValuesRoundTripAndOrder(t *testing.T) {
	for _, a := range testkit.Awkward {
		values := append(slices.Clone(a.Values), "NULL")
		v := testkit.Vector(a.Type, values...)
		for i, want := range values {
			if got := v.String(i); got != want {
				t.Errorf("%s: %q came back as %q", a.Type, want, got)
			}
			for j := range values {
				if got := vec.Compare(v, i, v, j); got != cmp.Compare(i, j) {
					t.Errorf("%s: comparing %q with %q gave %d", a.Type, want, values[j], got)
				}
			}
		}
	}
}

func TestParsing(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ typeName, text, want string }{
		{"bigint", " +007 ", "7"}, {"int", "9223372036854775808", refused}, {"int", "1.0", refused}, {"int", "-", refused},
		{"double", "1E3", "1000.0"}, {"float", "1e999", refused}, {"double", "0x10p0", refused}, {"double", "1_0", refused},
		{"NUMERIC (5, 2)", "1.5e1", "15.00"}, {"decimal(5,2)", "-.5", "-0.50"}, {"decimal(5,2)", "1.2300", "1.23"},
		{"decimal(5,2)", "1.234", refused}, {"decimal(5,2)", "1000", refused}, {"decimal(5,2)", ".", refused},
		{"date", "2014/7/1", "2014-07-01"}, {"date", "2023-02-29", refused}, {"date", "01-02-2024", refused},
		{"datetime", "2024-01-02T03:04", "2024-01-02 03:04:00"}, {"timestamp", "2024-01-02 03:04:05.1234567", refused},
		{"timestamptz", "2024-01-01 00:30:00+01:00", "2023-12-31 23:30:00+00"}, {"timestamptz", "2024-01-01 24:00:00Z", refused},
		{"bool", "Yes", "true"}, {"varchar(3)", " ab c", " ab c"}, {"text", "\xff", refused}, {"blob", `\x4`, refused},
	} {
		typ, err := vec.ParseType(c.typeName)
		if err != nil {
			t.Fatal(err)
		}
		v, got := vec.New(typ, 0), refused
		if v.AppendParsed([]byte(c.text)) == nil {
			got = v.String(0)
		}
		if got != c.want {
			t.Errorf("%q as %s gave %q, want %q", c.text, typ, got, c.want)
		}
	}
	for text, want := range map[string]string{"decimal(39,0)": "precision", "decimal(2,3)": "scale", "decimal(10": "quotes", "dubble": `"double"`} {
		if _, err := vec.ParseType(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("type %s gave %v, want %s", text, err, want)
		}
	}
}

func TestBatchOperationsKeepRows(t *testing.T) {
	schema := testkit.AwkwardSchema()
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole := testkit.AwkwardBatch(random, 40)
		from := random.IntN(40)
		b, want := whole.Slice(from, 40), testkit.Rows(whole)[from:]

		record, err := vec.ToArrow(schema.Arrow(), b)
		if err != nil {
			t.Fatal(err)
		}
		joined := vec.Empty(schema, schema.All())
		joined.Append(b.Slice(0, b.Rows/2))
		joined.Append(vec.FromArrow(schema, record.NewSlice(int64(b.Rows/2), int64(b.Rows)), schema.All()))
		if got := testkit.Rows(joined.Gather(vec.Sequence(nil, b.Rows))); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
		if !slices.Equal(new(vec.Hasher).Hash(joined.Cols, b.Rows), new(vec.Hasher).Hash(b.Cols, b.Rows)) {
			t.Fatalf("seed %d: the hashes depend on how rows are held", seed)
		}
	}
}

func TestPartitionSpreadsNeighbours(t *testing.T) {
	v, counts := vec.New(vec.Int, 7000), make([]int, 7)
	for i := range v.Ints {
		v.Ints[i] = int64(i) << 32
	}
	for _, hash := range new(vec.Hasher).Hash([]*vec.Vector{v}, v.Len) {
		counts[vec.Partition(hash, len(counts))]++
	}
	if slices.Min(counts) < 900 {
		t.Errorf("workers got %v", counts)
	}
}

func TestSpansTile(t *testing.T) {
	var spans []vec.Span
	for input := range 2 {
		for unit := range 2 {
			for part := range 3 {
				spans = append(spans, vec.Whole().Part(unit, unit == 1).Within(input, 2).Part(part, part == 2))
			}
		}
	}
	var at vec.Position
	for _, s := range spans {
		if s.From.Compare(at) != 0 || s.To.Compare(s.From) <= 0 {
			t.Fatalf("%v does not follow %v", s, at)
		}
		at = s.To
	}
	if at.Compare(vec.End) != 0 {
		t.Errorf("the last span ends at %v", at)
	}
}

func TestFindPrefersExactNames(t *testing.T) {
	s := vec.Schema{{Name: "ab"}, {Name: "AB"}, {Name: "Cd"}, {Name: "\u00e9"}}
	for name, want := range map[string]int{"AB": 1, "cd": 2, "e\u0301": 3, "Ab": -1, "x": -1} {
		if got, err := s.Find(name); got != want || (err != nil) != (want < 0) {
			t.Errorf("%s gave %d, %v", name, got, err)
		}
	}
}
