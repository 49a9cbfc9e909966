package node_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func TestOneInstantInEveryUnit(t *testing.T) {
	const millis, julianDay, sinceMidnight = 1709208000123, 2460370, 43200123000000
	local := func(unit parquet.TimeUnit) parquet.Node { return parquet.TimestampAdjusted(unit, false) }
	p := newProject(t, `
		all: {type: read_parquet, path: "*.parquet", save: true}
		same: {type: aggregate, input: all, group_by: at, columns: {n: count(*)}}`)
	for name, c := range map[string]struct {
		node  parquet.Node
		value any
	}{
		"millis": {local(parquet.Millisecond), int64(millis)},
		"micros": {local(parquet.Microsecond), int64(millis * 1e3)},
		"nanos":  {local(parquet.Nanosecond), int64(millis * 1e6)},
		"int96":  {parquet.Leaf(parquet.Int96Type), deprecated.Int96{sinceMidnight % (1 << 32), sinceMidnight / (1 << 32), julianDay}},
	} {
		var file bytes.Buffer
		w := parquet.NewWriter(&file, parquet.NewSchema("test", parquet.Group{"at": c.node}))
		_, err := w.WriteRows([]parquet.Row{{parquet.ValueOf(c.value).Level(0, 0, 0)}})
		p.must(err)
		p.must(w.Close())
		p.write(name+".parquet", file.String())
	}
	for _, ran := range []string{"all same/partial same/final", "same/partial same/final"} {
		p.wantRan(p.run(), ran)
		p.wantRows("same", "at,n 2024-02-29 12:00:00.123,4")
		p.keepOnly("all.out")
	}
}

func TestEveryFormatMatchesAGlobByNameAndHoldsNoRows(t *testing.T) {
	for _, format := range []string{"csv", "json", "parquet", "arrow"} {
		t.Run(format, func(t *testing.T) {
			var writers string
			for i, table := range []string{
				"{a: int, b: text}, rows: [[1, x]]", "{b: text, a: int}, rows: [[y, 2]]",
				"{a: int, c: date, b: text}, rows: [[3, 2026-01-02, z]]", "{a: int, b: text}",
			} {
				writers += fmt.Sprintf("v%d: {type: values, columns: %s}\nw%[1]d: {type: write_%[3]s, input: v%[1]d, path: %[1]d.%[3]s}\n", i, table, format)
			}
			p := newProject(t, writers)
			p.run()
			// Text without rows does not show its types.
			types := map[string]string{"csv": "a: int", "json": "a: int, b: text"}[format]
			p.edit(strings.NewReplacer("FORMAT", format, "TYPES", types).Replace(`
				all: {type: read_FORMAT, path: "*.FORMAT"}
				none: {type: read_FORMAT, path: 3.FORMAT, types: {TYPES}, view: true}
				total: {type: aggregate, input: none, columns: {n: count(*), a: sum(a), b: max(length(b))}}`))
			p.run()
			p.wantRows("all", "a,b,c 1,x, 2,y, 3,z,2026-01-02")
			p.wantRows("none", "a,b")
			p.wantRows("total", "n,a,b 0,,")
		})
	}
}
