package observe

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// folder returns a folder's entries in name order, as they were when it was first asked for.
func (v *View) folder(name string) []os.DirEntry {
	entries, known := v.folders[name]
	if !known {
		entries, _ = os.ReadDir(v.path(name)) // an import finds nothing in a folder that cannot be read
		v.folders[name] = entries
	}
	return entries
}

func moduleNoun(name string) string {
	if filepath.Dir(name) == "." {
		return "local module " + name
	}
	return fmt.Sprintf("module %s in %s", filepath.Base(name), filepath.Dir(name))
}

func (v *View) module(name string) sight {
	folder, module := filepath.Dir(name), filepath.Base(name)
	entries := v.folder(folder)
	if len(entries) == 0 && presence(v.path(folder)) == isFile {
		return v.content(folder) // a zip file on the search path
	}
	var found []string
	first, _ := slices.BinarySearchFunc(entries, module, func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	for _, e := range entries[first:] {
		rest, alike := strings.CutPrefix(e.Name(), module)
		if !alike {
			break
		}
		if rest == "" && presence(v.path(name)) == isFolder {
			found = append(found, "package "+presence(v.path(filepath.Join(name, "__init__.py"))))
		} else if strings.HasPrefix(rest, ".") && slices.Contains([]string{".py", ".pyc", ".so", ".pyd"}, filepath.Ext(rest)) {
			found = append(found, rest)
		}
	}
	if found == nil {
		return sight{value: absent}
	}
	return sight{value: digest(found...)}
}

// packageOf returns the package that an entry such as foo_bar-1.0.dist-info describes, or "".
func packageOf(entry string) string {
	stem, ok := strings.CutSuffix(entry, ".dist-info")
	if name, _, _ := strings.Cut(stem, "-"); ok {
		return strings.ToLower(strings.ReplaceAll(name, ".", "_"))
	}
	return ""
}

// installed gives a package's version and then a hash of its files' recorded hashes, since two builds may share a version.
func (v *View) installed(name string) sight {
	var versions []string
	files := xxh3.New()
	for _, e := range v.folder(filepath.Dir(name)) {
		if packageOf(e.Name()) != filepath.Base(name) {
			continue
		}
		info := v.path(filepath.Join(filepath.Dir(name), e.Name()))
		metadata, _ := os.ReadFile(info + "/METADATA")
		_, rest, _ := bytes.Cut(metadata, []byte("\nVersion:"))
		version, _, _ := bytes.Cut(rest, []byte("\n"))
		versions = append(versions, strings.ToValidUTF8(string(bytes.TrimSpace(version)), "?"))
		record, _ := os.ReadFile(info + "/RECORD")
		for line := range bytes.Lines(record) {
			// Scripts, bytecode and the installer's notes differ between two installations of one build.
			if !bytes.HasPrefix(line, []byte("..")) && !bytes.Contains(line, []byte(".pyc,")) && !bytes.HasPrefix(line, []byte(e.Name())) {
				_, _ = files.Write(line)
			}
		}
	}
	if versions == nil {
		return sight{value: absent}
	}
	return sight{value: fmt.Sprintf("%s#%x", strings.Join(versions, " and "), files.Sum64())}
}

func contrastVersions(before, now string) string {
	before, _, _ = strings.Cut(before, "#")
	now, _, _ = strings.Cut(now, "#")
	if now == before {
		return "is another build of version " + now
	}
	return fromTo(before, now)
}

func (v *View) site(name string) sight {
	var parts []string
	for _, e := range v.folder(name) {
		if filepath.Ext(e.Name()) == ".pth" || strings.HasPrefix(e.Name(), "__editable__") {
			parts = append(parts, e.Name(), v.content(filepath.Join(name, e.Name())).value)
		}
	}
	return sight{value: digest(parts...)}
}

// NoteOwners notes the packages in a folder that installed a path below it, and reports whether any did.
func (r *Recorder) NoteOwners(folder, below string) bool {
	owners := r.ownersIn(folder)[below]
	for _, owner := range owners {
		r.Note(Subject{Package, filepath.Join(folder, owner)})
	}
	return owners != nil
}

// readInstalled notes a file in a folder of installed packages: by the version of the package that it belongs to, or else
// by its content.
func (r *Recorder) readInstalled(path string) {
	slashed := filepath.ToSlash(path)
	end := sitePattern().FindAllStringIndex(slashed, -1)
	if end == nil {
		return
	}
	split := end[len(end)-1][1]
	folder, below := path[:max(split-1, 0)], slashed[split:]
	if parent, compiled, ok := strings.Cut(below, "__pycache__/"); ok {
		module, _, _ := strings.Cut(compiled, ".")
		below = parent + module + ".py"
	}
	if top, file, _ := strings.Cut(below, "/"); strings.HasSuffix(top, "-info") {
		// Looking for plug-ins opens some of every package's records. Only asking for a package's version makes it an input.
		if file == "METADATA" {
			r.NoteOwners(folder, top)
		}
		return
	}
	if file := filepath.Join(folder, below); !r.NoteOwners(folder, below) && presence(r.view.path(file)) == isFile {
		r.Note(Subject{File, file})
	}
}

// ownersIn gives the packages that installed each file and folder below a folder, by its path with slashes.
func (r *Recorder) ownersIn(folder string) map[string][]string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.owners[folder] != nil {
		return r.owners[folder]
	}
	owners := map[string][]string{}
	for _, e := range r.view.folder(r.view.within(folder)) {
		name := packageOf(e.Name())
		if name == "" {
			continue
		}
		owners[e.Name()] = []string{name}
		record, _ := os.ReadFile(r.view.path(filepath.Join(folder, e.Name(), "RECORD")))
		for line := range strings.Lines(string(record)) {
			path, _, _ := strings.Cut(line, ",")
			for ; path != "" && !strings.HasSuffix(path, ".pyc") && !slices.Contains(owners[path], name); path = path[:max(strings.LastIndex(path, "/"), 0)] {
				owners[path] = append(owners[path], name)
			}
		}
	}
	r.owners[folder] = owners
	return owners
}
