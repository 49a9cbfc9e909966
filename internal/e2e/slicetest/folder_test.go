package slicetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/parquet-go/parquet-go"
)

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// row has the columns that every table of a workflow has. Only V may be null.
type row struct {
	K     int64
	G, ID string
	V     *int64
}

// file is what one file holds. With wide, its column v has fractions. With extra, it has one more column.
type file struct {
	rows        []row
	wide, extra bool
	// resaved gives it other bytes for the same rows.
	resaved bool
}

// folder is the files of one reader.
type folder struct {
	format string
	files  map[string]file
	// unread counts the rows of the files that have been written since the last run.
	unread int
	// reshaped says that the columns or their types may have changed since then.
	reshaped bool
}

var formats = []string{"csv", "json", "parquet", "arrow"}

// randomRows gives few values, so that keys meet and rows tie. The first row has no null, which would leave a type open.
func randomRows(r *rand.Rand, count int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{K: r.Int64N(6), G: pick(r, "a", "b", "c", "é"), ID: fmt.Sprint("r", r.IntN(1000))}
		if v := r.Int64N(20); i == 0 || !oneIn(r, 8) {
			rows[i].V = &v
		}
	}
	return rows
}

func someRows(r *rand.Rand) []row { return randomRows(r, pick(r, 1, 2, 5, 12, 40)) }

func (f file) values(r row) map[string]any {
	values := map[string]any{"k": r.K, "g": r.G, "id": r.ID, "v": nil}
	if r.V != nil && f.wide {
		values["v"] = float64(*r.V) + 0.1
	} else if r.V != nil {
		values["v"] = *r.V
	}
	if f.extra {
		values["x"] = "x" + r.ID
	}
	return values
}

func (f file) csv() []byte {
	names := slices.Sorted(maps.Keys(f.values(row{})))
	text := strings.Join(names, ",") + "\n"
	for _, r := range f.rows {
		var cells []string
		for _, name := range names {
			cells = append(cells, strings.ReplaceAll(fmt.Sprint(f.values(r)[name]), "<nil>", ""))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return []byte(text)
}

// batchRows is the size of its row groups or record batches.
func (f file) batchRows() int {
	if f.resaved {
		return 4
	}
	return 7
}

func (f file) jsonLines() (text []byte, err error) {
	for _, r := range f.rows {
		line, err := json.Marshal(f.values(r))
		if err != nil {
			return nil, err
		}
		text = append(append(text, line...), '\n')
	}
	return text, nil
}

func (f file) parquet() ([]byte, error) {
	group := parquet.Group{"k": parquet.Int(64), "g": parquet.String(), "id": parquet.String(), "v": parquet.Optional(parquet.Int(64))}
	if f.wide {
		group["v"] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
	}
	if f.extra {
		group["x"] = parquet.String()
	}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, parquet.NewSchema("rows", group), parquet.MaxRowsPerRowGroup(int64(f.batchRows())), parquet.PageBufferSize(1<<10))
	for _, r := range f.rows {
		if err := w.Write(f.values(r)); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func (f file) arrow() ([]byte, error) {
	fields := []arrow.Field{
		{Name: "k", Type: arrow.PrimitiveTypes.Int64}, {Name: "g", Type: arrow.BinaryTypes.String}, {Name: "id", Type: arrow.BinaryTypes.String},
		{Name: "v", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	}
	if f.wide {
		fields[3].Type = arrow.PrimitiveTypes.Float64
	}
	if f.extra {
		fields = append(fields, arrow.Field{Name: "x", Type: arrow.BinaryTypes.String})
	}
	schema := arrow.NewSchema(fields, nil)
	lines, err := f.jsonLines()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	for records := array.NewJSONReader(bytes.NewReader(lines), schema, array.WithChunk(f.batchRows()+2), array.WithAllocator(memory.DefaultAllocator)); records.Next(); {
		if err := w.Write(records.Record()); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

func (h *history) write(d *folder, name string, f file) {
	content := f.csv()
	if encode := map[string]func() ([]byte, error){"json": f.jsonLines, "parquet": f.parquet, "arrow": f.arrow}[d.format]; encode != nil {
		var err error
		content, err = encode()
		h.must(err)
	}
	if f.resaved && (d.format == "csv" || d.format == "json") {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	h.must(os.MkdirAll(filepath.Join(h.dir, d.format), 0o700))
	h.must(os.WriteFile(h.path(d, name), content, 0o600))
	d.reshaped = d.reshaped || f.wide != d.files[name].wide || f.extra != d.files[name].extra
	d.unread += len(f.rows)
	d.files[name] = f
}

func (h *history) path(d *folder, name string) string {
	return filepath.Join(h.dir, d.format, name+"."+d.format)
}

// freshName returns a name that sorts anywhere among the others.
func (d *folder) freshName(r *rand.Rand) string {
	for {
		if name := fmt.Sprintf("%03d", r.IntN(1000)); d.files[name].rows == nil {
			return name
		}
	}
}

// changes alter a folder, given one of its files.
var changes = map[string]func(h *history, r *rand.Rand, d *folder, name string, f file){
	"add": func(h *history, r *rand.Rand, d *folder, _ string, _ file) {
		h.write(d, d.freshName(r), file{rows: someRows(r)})
	},
	"copy": func(h *history, r *rand.Rand, d *folder, _ string, f file) { h.write(d, d.freshName(r), f) },
	"change": func(h *history, r *rand.Rand, d *folder, name string, f file) {
		f.rows = slices.Clone(f.rows)
		f.rows[r.IntN(len(f.rows))] = randomRows(r, 1)[0]
		h.write(d, name, f)
	},
	"grow": func(h *history, r *rand.Rand, d *folder, name string, f file) {
		f.rows = slices.Concat(f.rows, someRows(r))
		h.write(d, name, f)
	},
	"cut": func(h *history, r *rand.Rand, d *folder, name string, f file) {
		f.rows = f.rows[:1+r.IntN(len(f.rows))]
		h.write(d, name, f)
	},
	"resave": func(h *history, _ *rand.Rand, d *folder, _ string, _ file) {
		for name, f := range maps.Clone(d.files) {
			f.resaved = !f.resaved
			h.write(d, name, f)
		}
	},
	"rename": func(h *history, r *rand.Rand, d *folder, name string, f file) {
		fresh := d.freshName(r)
		h.must(os.Rename(h.path(d, name), h.path(d, fresh)))
		delete(d.files, name)
		d.files[fresh] = f
		d.reshaped = d.reshaped || d.hasExtra() // the first file decides the order of the columns
	},
	"remove": func(h *history, _ *rand.Rand, d *folder, name string, f file) {
		if len(d.files) > 2 {
			h.must(os.Remove(h.path(d, name)))
			delete(d.files, name)
			d.reshaped = d.reshaped || f.wide || f.extra
		}
	},
	"new column": func(h *history, r *rand.Rand, d *folder, _ string, _ file) {
		h.write(d, d.freshName(r), file{rows: someRows(r), extra: true})
	},
	"wider type": func(h *history, r *rand.Rand, d *folder, _ string, _ file) {
		h.write(d, d.freshName(r), file{rows: someRows(r), wide: true})
	},
}

func (d *folder) hasExtra() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(d.files)), func(f file) bool { return f.extra })
}
