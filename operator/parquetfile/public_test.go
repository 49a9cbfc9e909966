package parquetfile

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// publicFiles holds what DuckDB reads from each file. The digest starts the SHA-256 of the flat columns, one after
// another, with a line for each cell: its cast to text (by way of double for a float), or NULL.
var publicFiles = map[string]struct {
	rows   int
	digest string
	nested []string
}{
	"parquet/alltypes_dictionary.parquet":            {2, "db3836ea08fa376b", nil},
	"parquet/alltypes_plain.parquet":                 {8, "d448ffb109e8d317", nil},
	"parquet/alltypes_plain.snappy.parquet":          {2, "dc844563f5f806a7", nil},
	"parquet/byte_stream_split.zstd.parquet":         {300, "999cdf087d80a9d8", nil},
	"parquet/datapage_v2.snappy.parquet":             {5, "e0dc1c21da5a6400", []string{"e"}},
	"parquet/delta_binary_packed.parquet":            {200, "6dda534423c18871", nil},
	"parquet/delta_encoding_optional_column.parquet": {100, "736fca07f677ab96", nil},
	"parquet/fixed_length_decimal.parquet":           {24, "1d94cdb0d495a8e5", nil},
	"parquet/int32_decimal.parquet":                  {24, "1d94cdb0d495a8e5", nil},
	"parquet/int32_with_null_pages.parquet":          {1000, "8de5ce17b7df1e83", nil},
	"parquet/int64_decimal.parquet":                  {24, "1d94cdb0d495a8e5", nil},
	"parquet/list_columns.parquet":                   {3, "", []string{"int64_list", "utf8_list"}},
	"parquet/lz4_raw_compressed.parquet":             {4, "87b54e61358c0570", nil},
	"parquet/nested_lists.snappy.parquet":            {3, "ccce065269620747", []string{"a"}},
	"parquet/nulls.snappy.parquet":                   {8, "", []string{"b_struct"}},
	"parquet/rle_boolean_encoding.parquet":           {68, "55c46605badba8a4", nil},
	"tpch-sf0.01/customer.parquet":                   {1500, "40b154a753c24b9a", nil},
	"tpch-sf0.01/lineitem.parquet":                   {60175, "b9e4156401ee357b", nil},
	"tpch-sf0.01/nation.parquet":                     {25, "9f4033a031a65ba9", nil},
	"tpch-sf0.01/orders.parquet":                     {15000, "3bfc7c77c36d699e", nil},
	"tpch-sf0.01/part.parquet":                       {2000, "69bc2b378cfaa23e", nil},
	"tpch-sf0.01/partsupp.parquet":                   {8000, "b46fb09bb6f89cf4", nil},
	"tpch-sf0.01/region.parquet":                     {5, "561da002adda3dd2", nil},
	"tpch-sf0.01/supplier.parquet":                   {100, "05186ad13e85d07a", nil},
}

func TestPublicFiles(t *testing.T) {
	for name, want := range publicFiles {
		t.Run(name, func(t *testing.T) {
			paths := []string{testkit.Shared(t, filepath.Join("data", name))}
			step, err := bind(settingsFor(t, paths), memory{})
			for _, column := range want.nested {
				expectError(t, err, fmt.Sprintf("%q of %s is nested", column, filepath.Base(name)))
			}
			if step.Outputs == nil {
				t.Fatal(err)
			}
			flat := slices.DeleteFunc(step.Outputs[0].Schema.Names(), func(n string) bool { return slices.Contains(want.nested, n) })
			if len(flat) == 0 && want.digest == "" {
				return
			}
			r, sum := mustRead(t, paths, flat...), sha256.New()
			for i := range r.schema {
				for _, cell := range r.column(i) {
					fmt.Fprintln(sum, cell)
				}
			}
			if digest := fmt.Sprintf("%.8x", sum.Sum(nil)); r.rows != want.rows || digest != want.digest {
				t.Errorf("got %d rows with digest %s, want %d with %s", r.rows, digest, want.rows, want.digest)
			}
		})
	}
}
