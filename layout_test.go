package reprise

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// rows is the import order. A package belongs to the longest of these folders that it lies in. It imports only from rows
// before that folder's, and from that folder.
var rows = [][]string{
	{"proto", "internal/suggest", "internal/graph", "internal/lazy", "internal/prefetch"},
	{"internal/weburl"},
	{"internal/vec", "internal/format/filetype", "internal/format/jsonscan", "internal/net"},
	{"internal/files", "internal/sql"},
	{"internal/exec", "internal/observe"},
	{"internal/format", "internal/testkit"},
	{"internal/database"},
	{"actor", "storage", "internal/ops"},
	{"operator", "plan"},
	{"workflow", "region"},
	{"reconfig"},
	{"controller", "worker", "client"},
	{"node"},
	{"internal/ui", "internal/e2e"},
	{"cli"},
	{"cmd", "examples"},
}

// barred holds what a folder or a single package must not import although the rows would allow it.
var barred = map[string][]string{
	"region":               {"actor", "storage", "time", "os"},
	"controller/blueprint": {"actor", "storage", "os", "context", "sync"},
	"controller/machine":   {"actor", "storage", "os", "context", "sync", "math/rand/v2"},
	"controller/delivery":  {"actor", "storage", "os", "context", "sync", "math/rand/v2"},
	"worker/outbox":        {"actor", "storage", "os", "context", "sync", "math/rand/v2"},
	"internal/ui":          {"actor", "storage", "controller", "worker", "region"},
	"cli":                  {"actor", "storage", "controller", "worker", "region"},
}

// folderOf returns the folder in rows that a package belongs to, and its row. For any other package it returns that and -1.
func folderOf(pkg string) (folder string, row int) {
	for folder = pkg; folder != "."; folder = path.Dir(folder) {
		if row = slices.IndexFunc(rows, func(folders []string) bool { return slices.Contains(folders, folder) }); row >= 0 {
			return folder, row
		}
	}
	return pkg, -1
}

func TestImportOrder(t *testing.T) {
	const module = "github.com/reprise-flow/reprise/"
	checked := 0
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		pkg := filepath.ToSlash(filepath.Dir(file))
		if err != nil || entry.IsDir() || pkg == "." || strings.HasPrefix(pkg, "benchmarks") || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		from, fromRow := folderOf(pkg)
		if fromRow < 0 {
			t.Errorf("%s is in no row", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			inside, ours := strings.CutPrefix(imported, module)
			to, toRow := folderOf(inside)
			checked++
			if ours && to != from && toRow >= fromRow || slices.Contains(barred[from], to) || slices.Contains(barred[pkg], to) {
				t.Errorf("%s imports %s", file, imported)
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}
