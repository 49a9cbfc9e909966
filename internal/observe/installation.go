package observe

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// This file holds where an interpreter keeps its files. Python says so when it runs, and planning works it out as Python would.

const venvFile = "pyvenv.cfg"

// installation holds an interpreter's folders by the kinds Venv, Base and UserBase.
type installation map[Kind]string

// installationOf returns nil if it cannot tell, as for a script that chooses an interpreter.
func installationOf(interpreter string) installation {
	if isScript(interpreter) || exists(filepath.Join(filepath.Dir(interpreter), venvFile)) {
		return nil
	}
	found := installation{UserBase: userBase()}
	start := filepath.Dir(source.Resolve(interpreter))
	if venv := filepath.Dir(filepath.Dir(interpreter)); exists(filepath.Join(venv, venvFile)) {
		found[Venv] = venv
		if home := venvSetting(venv, "home"); home != "" && inAny(start, []string{source.Resolve(venv)}) {
			start = home // the interpreter is a copy, and not a link
		}
	}
	for folder := start; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if hasStandardLibrary(folder) {
			found[Base] = folder
			return found
		}
	}
	return nil
}

func hasStandardLibrary(prefix string) bool {
	for _, libraries := range [...]string{"lib", "lib64"} {
		entries, _ := os.ReadDir(filepath.Join(prefix, libraries))
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return strings.HasPrefix(e.Name(), "python3") && exists(filepath.Join(prefix, libraries, e.Name(), "os.py"))
		}) {
			return true
		}
	}
	return exists(filepath.Join(prefix, "Lib", "os.py"))
}

// userBase returns the folder below which `pip install --user` puts packages.
func userBase() string {
	home, _ := os.UserHomeDir()
	switch chosen := os.Getenv("PYTHONUSERBASE"); {
	case chosen != "":
		return filepath.Clean(chosen)
	case runtime.GOOS == "windows":
		return filepath.Join(os.Getenv("APPDATA"), "Python")
	}
	return filepath.Join(home, ".local", "lib")
}

func venvSetting(venv, name string) (value string) {
	text, _ := os.ReadFile(filepath.Join(venv, venvFile)) // without it, nothing is set
	for line := range strings.Lines(string(text)) {
		if key, rest, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(key), name) {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}

func (v *View) venv(name string) sight {
	switch sees := venvSetting(v.path(name), "include-system-site-packages"); {
	case !exists(filepath.Join(v.path(name), venvFile)):
		return sight{value: absent}
	case sees == "" || strings.EqualFold(sees, "true"):
		return sight{value: "with the system's packages"}
	}
	return sight{value: "isolated"}
}

// installation is installationOf for the interpreter of the view's code, which it also returns.
func (v *View) installation() (interpreter string, _ installation) {
	interpreter, err := FindPython(v.dir, v.code.Python)
	if err != nil {
		return "", nil
	}
	if _, known := v.installations[interpreter]; !known {
		v.installations[interpreter] = installationOf(interpreter)
	}
	return interpreter, v.installations[interpreter]
}

// NotePrefixes takes Python's sys.prefix and sys.base_prefix. It notes them only if planning would find the same ones. That
// lets another environment stand in for this one later.
func (r *Recorder) NotePrefixes(prefix, base string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.addLibraries(prefix)
	r.addLibraries(base)
	_, found := r.view.installation()
	same := func(a, b string) bool { return source.Resolve(a) == source.Resolve(b) }
	if found == nil || !same(found[Base], base) || same(prefix, r.view.dir) {
		return
	}
	if found[Venv] != "" && same(found[Venv], prefix) {
		r.note(Subject{Venv, prefix}, used)
	} else if found[Venv] != "" || prefix != base {
		return
	}
	r.note(Subject{Base, r.view.within(base)}, used)
	r.note(Subject{UserBase, r.view.within(found[UserBase])}, used)
}

// addLibraries tells of a folder in which the interpreter is installed, with its shared libraries.
func (r *Recorder) addLibraries(prefix string) {
	for _, name := range [...]string{"lib", "lib64", "ssl"} {
		r.addLibrary(filepath.Join(r.view.absolute(prefix), name))
	}
}

func (r *Recorder) addLibrary(folder string) {
	if !inAny(folder, r.zones.libraries) {
		r.zones.libraries = append(r.zones.libraries, folder)
	}
}
