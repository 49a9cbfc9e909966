package observe

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// Write is a way in which code writes to a path. Each leaves less to chance than the one before.
type Write uint8

// The ways.
const (
	// Alter keeps some of what was there, as appending does.
	Alter Write = iota + 1
	// Replace leaves only what the code put there.
	Replace
	// Scratch makes a temporary folder, all of whose content is the code's own.
	Scratch
)

// Recorder gathers the observations of one step on one node. Any goroutine may use it.
//
// A subject is noted before the code reads it, and looked at again when the code has ended. So the code saw the value
// that was noted, or the subject is unsettled.
type Recorder struct {
	mutex  sync.Mutex
	view   *View
	noted  []Subject
	wrote  map[string]Write
	owners map[string]map[string][]string
}

// NewRecorder returns an empty recorder.
func NewRecorder(view *View) *Recorder {
	return &Recorder{view: view, wrote: map[string]Write{}, owners: map[string]map[string][]string{}}
}

// Note records a subject as it is now, unless it has been noted before or the code made it.
func (r *Recorder) Note(s Subject) {
	// A path that the workflow spells out stays where it is when the project moves.
	if kinds[s.Kind].onDisk && s.Kind != Named && s.Kind != Matches {
		s.Name = r.view.within(s.Name)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, known := r.view.seen[s]; !known && (!kinds[s.Kind].onDisk || !r.made(s.Name)) {
		r.view.look(s)
		r.noted = append(r.noted, s)
	}
}

// NoteAll notes some subjects of one kind.
func (r *Recorder) NoteAll(kind Kind, names ...string) {
	for _, name := range names {
		r.Note(Subject{kind, name})
	}
}

// NoteMatches notes a path, a folder or a glob, and before it each of its files, so that a change can be named.
func (r *Recorder) NoteMatches(pattern string) {
	r.NoteAll(File, r.view.expand(pattern, map[string]bool{})...)
	r.Note(Subject{Matches, pattern})
}

// NoteEnvironment notes that the code read every variable that matches a pattern or, for "", all of them.
func (r *Recorder) NoteEnvironment(pattern string) {
	r.NoteAll(Variable, lastingVariables(pattern)...)
	r.Note(Subject{Environment, pattern})
}

// Writes records that the code is about to write to a path.
func (r *Recorder) Writes(path string, how Write) {
	if how == Replace && presence(r.view.path(path)) == isFolder {
		return // a temporary file without a name is opened by that of its folder
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if path = r.view.within(path); !r.made(path) || how == Scratch {
		r.wrote[path] = how
	}
}

func (r *Recorder) made(path string) bool {
	if r.wrote[path] >= Replace {
		return true
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if r.wrote[path] == Scratch {
			return true
		}
	}
	return false
}

// Finish looks at each subject again, once the step has given its last row, and returns the observations for Merge.
func (r *Recorder) Finish() (observations []*pb.Observation) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	again := NewView(r.view.ctx, r.view.dir, r.view.memory)
	for _, s := range r.noted {
		first := r.view.look(s)
		settled := first.still != nil && first.still() || first.still == nil && again.look(s).value == first.value
		if s.Kind == Passed && !settled {
			continue
		}
		// Code that adds to a file and then reads it would read more the next time.
		grows := s.Kind == File && r.wrote[s.Name] == Alter && first.value != isFolder && first.value != absent
		observations = append(observations, &pb.Observation{Kind: string(s.Kind), Name: []byte(s.Name), Value: first.value, Unsettled: !settled || grows})
	}
	for _, path := range slices.Sorted(maps.Keys(r.wrote)) {
		for _, name := range slices.Compact([]string{path, source.Absolute(r.view.dir, path)}) {
			observations = append(observations, &pb.Observation{Kind: string(written), Name: []byte(name)})
		}
	}
	return observations
}
