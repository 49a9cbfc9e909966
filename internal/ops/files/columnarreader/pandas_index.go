package columnarreader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// unnamedIndex is what pandas calls the column of an index without a name.
const unnamedIndex = "__index_level_0__"

// addIndexes gives each file's RangeIndex a column, unless the file stores one of that name. An index without a name
// only numbers the rows, so it gets one just where `columns` asks for it or another file stores it.
func addIndexes(format columnar.Format, b *ops.Binder, s Settings, files []*file) (ok bool) {
	withUnnamed := wantsUnnamedIndex(s, files)
	for _, f := range files {
		if f.Index == nil || f.Index.Name == "" && !withUnnamed {
			continue
		}
		name := cmp.Or(f.Index.Name, unnamedIndex)
		if slices.ContainsFunc(f.Fields, func(fd columnar.Field) bool { return fd.Name == name }) {
			continue
		}
		partRows, err := partRows(format, b, f)
		if err != nil {
			b.Report(s.Path.Line, err)
			return false
		}
		firstRows := make([]int64, len(partRows))
		var rows int64
		for part, count := range partRows {
			firstRows[part] = rows
			rows += count
		}
		if rows == f.Index.Rows {
			f.firstRows = firstRows
			f.columns = append(slices.Clip(f.Fields), columnar.Field{Name: name, Type: vec.Int, Revision: "pandas range index"})
		} else if s.Columns == nil { // pyarrow keeps the metadata when it filters or joins tables
			b.Warn(fmt.Sprintf("%s has %d rows, but describes a pandas index %q of %d, so that index is left out", f.Name, rows, name, f.Index.Rows))
		}
	}
	return true
}

func wantsUnnamedIndex(s Settings, files []*file) bool {
	wanted := slices.ContainsFunc(s.Columns, func(c ops.Column) bool { return strings.EqualFold(c.Name, unnamedIndex) })
	for _, f := range files {
		if i := slices.IndexFunc(f.Fields, func(fd columnar.Field) bool { return fd.Name == unnamedIndex }); i >= 0 {
			if f.Fields[i].Type != vec.Int {
				return false
			}
			wanted = true
		}
	}
	return wanted
}

// partRows returns the rows of each of a file's parts.
func partRows(format columnar.Format, b *ops.Binder, f *file) ([]int64, error) {
	if format.CountRows == nil {
		return f.Parts, nil
	}
	study := source.Study[[]int64]{Kind: format.Key + "rows "}
	study.Find = func(int, source.Memory) ([]int64, error) {
		return source.Inspect(b.Context, *f.File, source.CannotRead, func(handle source.Handle) (_ []int64, err error) {
			defer columnar.Catch(&err)
			return format.CountRows(handle, f.Size)
		})
	}
	rows, err := study.Learn(b.Context, b.Memory, []source.File{*f.File})
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// isIndex reports whether one of a file's columns is its RangeIndex.
func (f *file) isIndex(column int) bool { return column == len(f.Fields) }

// indexValues returns the index of n rows, from the given row of the file on.
func indexValues(index *columnar.RangeIndex, from int64, n int) *vec.Vector {
	v := vec.New(vec.Int, n)
	for i := range v.Ints {
		v.Ints[i] = index.Start + (from+int64(i))*index.Step
	}
	return v
}
