package agree

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// readers has the manual's way for DuckDB to read each format, given the path and the columns' types. DuckDB cannot
// read Arrow files without an extension that it would have to download.
var readers = map[string]func(path, types string) string{
	"parquet": func(path, _ string) string { return "read_parquet(" + path + ")" },
	"csv": func(path, types string) string {
		return fmt.Sprintf("read_csv(%s, columns = {%s}, allow_quoted_nulls = false)", path, types)
	},
	"json": func(path, types string) string {
		return fmt.Sprintf("(select * replace (bytes_1::blob as bytes_1) from read_json(%s, columns = {%s}))",
			path, strings.ReplaceAll(types, "'blob'", "'text'"))
	},
}

func TestDuckDBReadsWrittenFiles(t *testing.T) {
	eachSeed(t, 4, func(t *testing.T, r *rand.Rand) {
		f := newFlow(t, r)
		table := f.source(pick(r, 300, 10_000), domains, func() mix {
			return mix{null: pick(r, 0, 100), awkward: 500, variety: pick(r, 3, 100_000)}
		})
		empty := f.add("limit", "input: "+table.name+", count: 0", "from "+table.name+" limit 0", true)
		written := map[string]relation{}
		types := commas(table.schema, func(c vec.Field) string { return c.Name + ": " + quote(sqlType(c.Type)) })
		for format, reader := range readers {
			for _, want := range []relation{table, empty} {
				written[reader(quote(f.write(want, format)), types)] = want
			}
		}
		f.check()
		for got, want := range written {
			// As text, -0 differs from 0.
			if err := f.compare(got, want, func(c vec.Field) string {
				return fmt.Sprintf("got.%[1]s::text is not distinct from want.%[1]s::text", c.Name)
			}); err != nil {
				t.Errorf("%.80s: %v", got, err)
			}
		}
	})
}
