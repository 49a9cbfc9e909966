package pycode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// OperatorType is the type whose settings `file` and `code` hold Python.
const OperatorType = "python"

// File is a module's absolute path and its text.
type File struct {
	Path    string
	Content []byte
}

// Program is an operator's code with its local modules.
type Program struct {
	// Roots are the folders in which imports are looked for first.
	Roots []string
	// Files begins with the operator's own file, if it has one.
	Files []File
	// Module is the dotted name of that file if it must be imported as part of its package, and else "".
	Module string

	forms func() forms
}

// Disk holds the files that have been read through it.
type Disk map[string][]byte

// Read returns a regular file's content, which is the same on every call.
func (d Disk) Read(path string) ([]byte, bool) {
	if content, known := d[path]; known {
		return content, true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	content, err := os.ReadFile(path)
	if err == nil {
		d[path] = content
	}
	return content, err == nil
}

// Gather returns the program of a file or, if that is "", of some code, in a workflow's folder. It returns nil if the
// file cannot be read.
func Gather(dir, file, code string, read func(path string) ([]byte, bool)) *Program {
	g := gatherer{Program: &Program{Roots: []string{dir}}, read: read, tried: map[string]bool{}}
	g.forms = newForms(g.Program, code)
	if file == "" {
		g.follow(dir, imports(code))
		return g.Program
	}
	path := source.Absolute(dir, file)
	g.Roots = slices.Compact([]string{filepath.Dir(path), dir})
	g.add(path)
	if len(g.Files) == 0 {
		return nil
	}
	relative := slices.ContainsFunc(imports(string(g.Files[0].Content)), func(r reference) bool { return r.level > 0 })
	if inside, err := filepath.Rel(dir, path); relative && err == nil && filepath.IsLocal(inside) && len(g.Roots) > 1 {
		parts := strings.Split(strings.TrimSuffix(inside, ".py"), string(filepath.Separator))
		g.descend(dir, parts)
		g.Module = strings.TrimSuffix(strings.Join(parts, "."), ".__init__")
		slices.Reverse(g.Roots)
	}
	return g.Program
}

type gatherer struct {
	*Program
	read  func(path string) ([]byte, bool)
	tried map[string]bool
}

func (g gatherer) add(path string) {
	if g.tried[path] {
		return
	}
	g.tried[path] = true
	if content, ok := g.read(path); ok {
		g.Files = append(g.Files, File{path, content})
		g.follow(filepath.Dir(path), imports(string(content)))
	}
}

// follow adds what a module in a folder imports.
func (g gatherer) follow(folder string, references []reference) {
	for _, r := range references {
		starts := g.Roots
		if r.level > 0 {
			starts = []string{filepath.Join(folder, strings.Repeat("../", r.level-1))}
			g.add(filepath.Join(starts[0], "__init__.py"))
		}
		for _, start := range starts {
			g.descend(start, r.parts)
		}
	}
}

// descend adds the packages and the module that a dotted name passes through.
func (g gatherer) descend(path string, parts []string) {
	for _, part := range parts {
		path = filepath.Join(path, part)
		g.add(filepath.Join(path, "__init__.py"))
		g.add(path + ".py")
	}
}
