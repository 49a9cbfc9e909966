package node_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/parquet-go/parquet-go"

	"github.com/reprise-flow/reprise/client"
)

func TestCombiningTablesNeverChangesAValue(t *testing.T) {
	for _, combined := range []string{
		"type: union, inputs: [ints, doubles]",
		"type: join, kind: full, left: ints, right: doubles, keys: k",
		"type: join, kind: right, left: doubles, right: ints, keys: k",
		"type: except, left: ints, right: doubles",
		"type: intersect, left: doubles, right: ints",
		`type: window, input: ints, columns: {k: "lead(0.5e0, 1, k)"}`,
	} {
		p := newProject(t, `
			ints: {type: values, columns: {k: int}, rows: [[4], [18014398509481985]]}
			doubles: {type: values, columns: {k: double}, rows: [[4], [18014398509481984]]}
			both: {`+combined+`}`)
		_, err := p.try(client.Options{})
		p.wantError(err, client.RunFailed, "operator both", "18014398509481985 would change as double")
		p.change("985", "984")
		p.run()
	}

	p := newProject(t, `
		ints: {type: values, columns: {k: int}, rows: [[4], [18014398509481985]]}
		doubles: {type: values, columns: {k: double}, rows: [[4], [18014398509481984]]}
		inner: {type: join, left: ints, right: doubles, keys: k}
		anti: {type: join, kind: anti, left: ints, right: doubles, keys: k}
		right: {type: join, kind: right, left: ints, right: doubles, keys: k}
		semi: {type: join, kind: semi, left: doubles, right: ints, keys: k}`)
	p.run()
	p.wantRows("inner", "k 4")
	p.wantRows("anti", "k 18014398509481985")
	p.wantSet("right", "k 1.8014398509481984e+16 4.0")
	p.wantRows("semi", "k 4.0")

	p.edit(`
		ints: {type: values, columns: {k: int}, rows: [[4], [5]]}
		before: {type: window, input: ints, columns: {k: "lag(k, 1, 0.5)"}}`)
	_, err := p.try(client.Options{})
	p.wantError(err, client.Invalid, "0.5 would change as int")
}

// parcel is a row with 32-bit floats. Its weight is a tenth of its group, and groups ascend.
type parcel struct {
	Group int64     `parquet:"g"`
	Kg    float32   `parquet:"kg"`
	Parts []float32 `parquet:"parts,list"`
	Box   struct {
		Depth float64 `parquet:"depth"`
		Kg    float32 `parquet:"kg"`
	} `parquet:"box"`
}

// Each group of parcels is a row group, so that statistics rule out most, and is large enough for runtime filters.
const parcelGroups, parcelsPerGroup = 4, 33_000

func (p *project) writeParcels() {
	p.Helper()
	parcels := make([]parcel, parcelGroups*parcelsPerGroup)
	for i := range parcels {
		group := i/parcelsPerGroup + 1
		kg := float32(group) / 10
		parcels[i] = parcel{Group: int64(group), Kg: kg, Parts: []float32{kg}}
		parcels[i].Box.Depth, parcels[i].Box.Kg = float64(kg), kg
	}
	p.write("parcels.parquet", "")
	p.must(parquet.WriteFile(p.path("parcels.parquet"), parcels, parquet.MaxRowsPerRowGroup(parcelsPerGroup)))
}

func TestSinglesCompareAsInSQLBelowEveryOperator(t *testing.T) {
	t.Parallel()
	// As 32-bit floats, 0.1 to 0.4 are all a little more than those decimals.
	cases := map[string]struct {
		operator, where string
		rows            int
	}{
		"at_most":  {"", "kg <= 0.2", 2 * parcelsPerGroup},
		"equal":    {"", "kg = $kg", parcelsPerGroup},
		"among":    {"", "kg in (0.1, 0.4)", 2 * parcelsPerGroup},
		"between":  {"", "kg between 0.2 and 0.3", 2 * parcelsPerGroup},
		"field":    {"", "box.kg = 0.3 and box.depth > 0.3", parcelsPerGroup},
		"renamed":  {"type: select, input: %s, rename: {kg: w}", "w = 0.3", parcelsPerGroup},
		"copied":   {"type: derive, input: %s, columns: {w: 'parts[1]'}", "w = 0.3", parcelsPerGroup},
		"exploded": {"type: explode, input: %s, column: parts", "parts = 0.3", parcelsPerGroup},
		"extremes": {"type: aggregate, input: %s, columns: {lo: min(kg), hi: max(kg)}", "lo = 0.1 and hi <= 0.4", 1},
		"grouped":  {"type: aggregate, input: %s, group_by: kg", "kg <= 0.3", 3},
		"distinct": {"type: distinct, input: %s, columns: g", "kg <= 0.3", 3},
		"joined":   {"type: join, left: limits, right: %s, keys: g", "kg <= most", parcelsPerGroup},
		"by_key":   {"type: join, left: %s, right: limits, keys: {kg: most}, suffix: _r", "g = 3", parcelsPerGroup},
		"stacked":  {"type: union, inputs: [limits, %s]", "kg = 0.3", parcelsPerGroup},
		"lagged":   {"type: window, input: %s, columns: {w: lag(kg)}", "w = 0.4", parcelsPerGroup - 1},
	}
	operators := "limits: {type: values, columns: {g: int, most: 'decimal(2,1)'}, rows: [[3, 0.3]]}\n"
	for name, c := range cases {
		input := name + "_in"
		operators += fmt.Sprintf("%s: {type: read_parquet, path: parcels.parquet}\n", input)
		if c.operator != "" {
			operators += fmt.Sprintf("%s_step: {"+c.operator+"}\n", name, input)
			input = name + "_step"
		}
		operators += fmt.Sprintf("%s_kept: {type: filter, input: %s, where: %q}\n", name, input, c.where)
		operators += fmt.Sprintf("%s: {type: aggregate, input: %[1]s_kept, columns: {n: count(*)}}\n", name)
	}
	p := newProject(t, operators+"params: {kg: 0.3}")
	p.writeParcels()
	check := func() {
		p.run()
		for name, c := range cases {
			p.wantRows(name, fmt.Sprint("n ", c.rows))
		}
	}
	check()

	p.change("path: parcels.parquet", "path: parcels.parquet, save: true", "count(*)", "count(1)")
	check()
	p.change("count(1)", "count(2)") // from the saved rows, which are doubles
	check()
}

func TestSinglesFromArrowKeepTheirValues(t *testing.T) {
	p := newProject(t, `
		a: {type: read_arrow, path: a.arrow}
		light: {type: filter, input: a, where: kg <= 1.1}
		as_double: {type: read_arrow, path: a.arrow, types: {kg: double}}
		lighter: {type: filter, input: as_double, where: kg <= 1.1}`)
	schema := arrow.NewSchema([]arrow.Field{{Name: "kg", Type: arrow.PrimitiveTypes.Float32}}, nil)
	weights := array.NewFloat32Builder(memory.DefaultAllocator)
	weights.AppendValues([]float32{0.5, 1.1, 1.2}, nil)
	file, err := os.Create(p.path("a.arrow"))
	p.must(err)
	w := ipc.NewWriter(file, ipc.WithSchema(schema))
	p.must(w.Write(array.NewRecord(schema, []arrow.Array{weights.NewArray()}, 3)))
	p.must(w.Close())
	p.must(file.Close())

	p.run()
	p.wantRows("light", "kg 0.5 1.100000023841858")
	p.wantRows("lighter", "kg 0.5")
}
