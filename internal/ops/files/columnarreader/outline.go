package columnarreader

import (
	"sync/atomic"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// KeptFooters is how many files keep the footer that planning parsed. So do further ones, while those describe at most
// keptChunks column chunks together. The rest parse theirs again when they are read, so that a large glob does not hold
// them all.
const KeptFooters, keptChunks = 16, 1 << 15

// file is a source file with its outline.
type file struct {
	*source.File
	columnar.Outline
	// parsed is nil unless planning read the footer and kept it.
	parsed columnar.Footer
	// columns is the outline's Fields, followed by the pandas index if that is read. Only then is firstRows set, to the
	// number of each part's first row in the file.
	columns   []columnar.Field
	firstRows []int64
}

// outlineFiles recalls or reads the outline of each file, and reports every file for which that fails.
func outlineFiles(format columnar.Format, b *ops.Binder, path ops.Files) (files []*file, ok bool) {
	all := make([]file, len(path.List))
	var chunks atomic.Int64
	study := source.Study[columnar.Outline]{Kind: format.Key, Table: b.TableName(path)}
	study.Find = func(i int, _ source.Memory) (columnar.Outline, error) {
		parsed, err := source.Inspect(b.Context, path.List[i], source.CannotRead, func(handle source.Handle) (columnar.Footer, error) {
			return parseFooter(format, handle, path.List[i].Size)
		})
		if err != nil {
			return columnar.Outline{}, err
		}
		outline := parsed.Outline()
		if i < KeptFooters || chunks.Add(int64(len(outline.Fields)*max(len(outline.Parts), 1))) <= keptChunks {
			all[i].parsed = parsed
		}
		return outline, nil
	}
	if len(b.Others) > 0 {
		study.Share = func(files []int, _ source.Memory) map[int]*columnar.Outline {
			return shareOutlines(format, b, path, files)
		}
	}
	outlines, err := study.Learn(b.Context, b.Memory, path.List)
	b.Check(path.Line, err)
	files = make([]*file, len(outlines))
	for i, outline := range outlines {
		all[i].File = &path.List[i]
		all[i].Outline = outline
		all[i].columns = outline.Fields
		files[i] = &all[i]
	}
	return files, err == nil
}

// parseFooter calls the format's parser, which may panic on a damaged file, and checks the names that it found.
func parseFooter(format columnar.Format, handle source.Handle, size int64) (_ columnar.Footer, err error) {
	defer columnar.Catch(&err)
	parsed, err := format.Footer(handle, size)
	if err != nil {
		return nil, err
	}
	for _, f := range parsed.Outline().Fields {
		if !validNames(vec.Field{Name: f.Name, Type: f.Type}) {
			return nil, columnar.Damaged("a name in column %q is not UTF-8", f.Name)
		}
	}
	return parsed, nil
}

func validNames(f vec.Field) bool {
	for _, member := range f.Type.Fields() {
		if !validNames(member) {
			return false
		}
	}
	return utf8.ValidString(f.Name)
}
