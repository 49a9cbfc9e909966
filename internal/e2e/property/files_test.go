package property

import (
	"bytes"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

const outputFolder = "out"

var (
	fileNames = []string{"a.csv", "b.csv", "a.parquet", "b.parquet"}
	// fileColumns are in name order, as a parquet.Group has them.
	fileColumns = []column{{"n1", integer, 0}, {"n2", double, 0}, {"n3", decimal, 2}, {"t1", text, 0}}
)

// writeSources brings the files up to date. All get one time, so that it does not give a change away.
func (h *history) writeSources(f flow) {
	for name, t := range f.files {
		rows := t.rows()
		contents := fmt.Sprint(rows, f.resaved[name])
		if h.onDisk[name] == contents {
			continue
		}
		h.onDisk[name] = contents
		encode, path := encodeCSV, filepath.Join(h.dir, name)
		if filepath.Ext(name) == ".parquet" {
			encode = h.encodeParquet
		}
		h.must(os.WriteFile(path, encode(rows, f.resaved[name]), 0o600))
		h.must(os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}
}

func encodeCSV(rows []row, resaved bool) []byte {
	lines := []string{strings.Join(names(fileColumns), ",")}
	for _, r := range rows {
		cells := make([]string, len(r))
		for i, v := range r {
			if s, ok := v.(string); ok {
				cells[i] = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
			} else if v != nil {
				cells[i] = spell(v)
			}
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	if resaved {
		return []byte(strings.Join(lines, "\r\n") + "\r\n")
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

func (h *history) encodeParquet(rows []row, resaved bool) []byte {
	group := int64(6)
	if resaved {
		group = 11
	}
	schema := parquet.NewSchema("rows", parquet.Group{
		"n1": parquet.Optional(parquet.Int(64)),
		"n2": parquet.Optional(parquet.Leaf(parquet.DoubleType)),
		"n3": parquet.Optional(parquet.Decimal(2, 10, parquet.Int64Type)),
		"t1": parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary)),
	})
	var file bytes.Buffer
	w := parquet.NewWriter(&file, schema, parquet.MaxRowsPerRowGroup(group), parquet.PageBufferSize(1<<10))
	for _, r := range rows {
		var values parquet.Row
		for i, v := range r {
			if d, ok := v.(*big.Rat); ok {
				v = new(big.Rat).Mul(d, big.NewRat(100, 1)).Num().Int64()
			}
			if v == nil {
				values = append(values, parquet.NullValue().Level(0, 0, i))
			} else {
				values = append(values, parquet.ValueOf(v).Level(0, 1, i))
			}
		}
		_, err := w.WriteRows([]parquet.Row{values})
		h.must(err)
	}
	h.must(w.Close())
	return file.Bytes()
}
