package python

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/vec"
)

// These are the bridge's verbs for reading and for writing.
var (
	reads = map[string]observe.Kind{
		"read": observe.File, "look": observe.Presence, "list": observe.Listing, "module": observe.Module,
		"variable": observe.Variable, "interpreter": observe.Program, "site": observe.Site, "link": observe.Link, "journal": observe.Journal,
		"pass": observe.Passed, "folder": observe.Folder,
	}
	writes = map[string]observe.Write{"alter": observe.Alter, "replace": observe.Replace, "scratch": observe.Scratch}
)

// watcher passes on what one process reports.
type watcher struct {
	*observe.Recorder
	dir string
	// homeless says that this node lacks the workflow's folder.
	homeless bool
}

// take records a note, and returns its answer.
func (w watcher) take(note string) (answer int, err error) {
	words := strings.Split(note, "\x00")
	verb, names := words[0], words[1:]
	switch verb {
	case "environment":
		w.NoteEnvironment(names[0])
	case "library variable":
		if !observe.OfSession(names[0]) {
			w.NoteAll(observe.Variable, names[0])
		}
	case "owners":
		return vec.Bit(w.NoteOwners(names[0], names[1])), nil
	case "strings":
		for _, text := range names {
			w.guess(text)
		}
	case "read", "look", "folder", "list":
		w.NoteAll(reads[verb], names[0])
		return 0, w.reach(names[0])
	case "matches":
		w.NoteMatches(names[0])
		return 0, w.reach(names[0])
	case "alter", "replace", "scratch":
		w.Writes(names[0], writes[verb])
		return 0, w.reach(names[0])
	default:
		w.NoteAll(reads[verb], names...)
	}
	return 0, nil
}

// reach refuses a path in a workflow's folder that this node lacks, since the code would take it for absent.
func (w watcher) reach(path string) error {
	if inside, err := filepath.Rel(w.dir, source.Absolute(w.dir, path)); w.homeless && err == nil && filepath.IsLocal(inside) {
		return fmt.Errorf("the code uses %s, but this node lacks the workflow's folder %s", inside, w.dir)
	}
	return nil
}

// pathLike matches what has a folder or an extension, and nothing that is common in prose, URLs or patterns.
var pathLike = regexp.MustCompile(`^[^\s:|()<>^$%]*[\pL\pN*]/[^\s:|()<>^$%]*$|^[^:|<>^$]*[\pL\pN*_)]\.\pL[\pL\pN]{0,11}$`)

// guess notes what a string of the code may name: a file, a session's variable, or what looks like a path.
func (w watcher) guess(text string) {
	if text != "_" && observe.OfSession(text) {
		w.NoteAll(observe.Variable, text)
	}
	name := filepath.Clean(text)
	info, err := os.Stat(source.Absolute(w.dir, name))
	// A folder or a glob may stand for very many files, so it counts only inside the workflow's folder.
	many := err == nil && info.IsDir() || err != nil && strings.ContainsAny(name, "*?[{")
	if err == nil && info.Mode().IsRegular() || pathLike.MatchString(text) && (!many || filepath.IsLocal(name) && name != ".") {
		w.NoteAll(observe.Named, name)
	}
}
