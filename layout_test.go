package reprise

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// rows is the import order. A package imports only from rows before its own, and from its own folder.
var rows = [][]string{
	{"proto"}, {"internal"}, {"actor", "storage"}, {"operator"}, {"workflow"}, {"region"}, {"reconfig"},
	{"controller", "worker", "client"}, {"node"}, {"internal/watch"}, {"internal/web"}, {"cli"}, {"cmd", "examples"},
}

// barred holds what a folder must not import although the rows would allow it.
var barred = map[string][]string{
	"region":       {"actor", "storage", "time", "os"},
	"operator":     {"actor", "storage"},
	"internal/web": {"actor", "storage", "controller", "worker", "region"},
	"cli":          {"actor", "storage", "controller", "worker", "region"},
}

func TestImportOrder(t *testing.T) {
	const module = "github.com/reprise-flow/reprise/"
	row := map[string]int{}
	for i, folders := range rows {
		for _, folder := range folders {
			row[folder] = i + 1
		}
	}
	checked := 0
	folderOf := func(path string) string {
		parts := strings.Split(path, "/")
		if len(parts) > 1 && row[parts[0]+"/"+parts[1]] > 0 {
			return parts[0] + "/" + parts[1]
		}
		return parts[0]
	}
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		from := folderOf(filepath.ToSlash(file))
		if err != nil || entry.IsDir() || from == "benchmarks" || from == file || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		if row[from] == 0 {
			t.Errorf("%s is in no row", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		for _, spec := range parsed.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			inside, ours := strings.CutPrefix(path, module)
			to := folderOf(inside)
			if checked++; ours && to != from && row[to] >= row[from] || slices.Contains(barred[from], to) {
				t.Errorf("%s imports %s", file, path)
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}
