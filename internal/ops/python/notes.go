package python

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops/python/pycode"
	"github.com/reprise-flow/reprise/internal/vec"
)

var (
	// The bridge reports what the code uses in notes, each a verb and some names. subjectVerbs are the verbs for things
	// that are recorded wherever they are.
	subjectVerbs = map[string]observe.Kind{
		"module": observe.Module, "variable": observe.Variable, "interpreter": observe.Program, "site": observe.Site, "journal": observe.Journal,
	}
	// useVerbs and probeVerbs are the verbs for reading a path, and for asking about one.
	useVerbs   = map[string]observe.Kind{"read": observe.File, "look": observe.Presence, "list": observe.Listing, "link": observe.Link, "folder": observe.Folder}
	probeVerbs = map[string]observe.Kind{"probe": observe.Presence, "probe size": observe.Status}
	// networkVerbs are the verbs for an address, a client's name or a URL.
	networkVerbs = map[string]func(*observe.Recorder, string){
		"connect": (*observe.Recorder).Connect, "listen": (*observe.Recorder).Listen, "accept": (*observe.Recorder).Accept,
		"client": (*observe.Recorder).NoteNetwork, "url": (*observe.Recorder).MentionURL,
	}
	// openFlags are the letters with which the bridge spells the flags of an open.
	openFlags = map[rune]int{'w': os.O_WRONLY, '+': os.O_RDWR, 'a': os.O_APPEND, 'c': os.O_CREATE, 't': os.O_TRUNC, 'x': os.O_EXCL}
)

// watcher passes on what one process reports.
type watcher struct {
	*observe.Recorder
	dir     string
	program *pycode.Program
	// homeless says that this node lacks the workflow's folder.
	homeless bool
}

// take records a note, and returns its answer.
func (w watcher) take(note string) (answer int, err error) {
	words := strings.Split(note, "\x00")
	verb, names := words[0], words[1:]
	if kind, ok := subjectVerbs[verb]; ok {
		w.NoteAll(kind, names...)
		return 0, nil
	}
	if note, ok := networkVerbs[verb]; ok {
		note(w.Recorder, names[0])
		return 0, nil
	}
	switch verb {
	case "environment":
		w.NoteEnvironment(names[0])
	case "library variable":
		if !observe.OfSession(names[0]) {
			w.NoteAll(observe.Variable, names[0])
		}
	case "owners":
		return vec.Bit(w.NoteOwners(names[0], names[1])), nil
	case "prefix":
		w.NotePrefixes(names[0], names[1])
	case "own text":
		w.NoteAll(observe.Text, w.program.TextHash())
	case "mentions":
		for _, path := range names {
			w.Mention(path)
		}
	case "unseen":
		w.Unseen()
	case "clock":
		w.NoteClock()
	case "date":
		ends, _ := strconv.ParseInt(names[0], 10, 64) // without a number, the date has ended
		w.NoteDate(time.Unix(ends, 0))
	default:
		w.takePath(verb, names[0], names[1:])
		return 0, w.reach(names[0])
	}
	return 0, nil
}

// takePath records a note about a path that the code uses.
func (w watcher) takePath(verb, path string, more []string) {
	switch verb {
	case "open":
		flags := 0
		for _, letter := range more[0] {
			flags |= openFlags[letter]
		}
		w.Open(path, flags)
	case "replace":
		w.Open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	case "matches":
		w.NoteMatches(path)
	case "make folder":
		w.MakeFolder(path)
	case "make link":
		w.MakeSymlink(path)
	case "remove":
		w.Remove(path)
	case "rename":
		w.Rename(path, more[0], false)
	case "clear":
		w.Clear(path)
	default:
		if kind, ok := probeVerbs[verb]; ok {
			w.Probe(kind, path)
		} else {
			w.Use(useVerbs[verb], path)
		}
	}
}

// reach returns an error for a path inside the workflow's folder if this node lacks that folder, since the code would
// wrongly conclude that the file does not exist. The code that was sent with the run, and the folders that contain it,
// count as present on every node.
func (w watcher) reach(path string) error {
	if !w.homeless {
		return nil
	}
	path = source.Absolute(w.dir, path)
	given := slices.ContainsFunc(w.program.Files, func(f pycode.File) bool {
		return f.Path == path || strings.HasPrefix(f.Path, path+string(filepath.Separator))
	})
	if inside, err := filepath.Rel(w.dir, path); err == nil && filepath.IsLocal(inside) && !given && inside != "." {
		return fmt.Errorf("the code uses %s, but this node lacks the workflow's folder %s", inside, w.dir)
	}
	return nil
}
