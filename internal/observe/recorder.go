package observe

import (
	"context"
	"sync"

	pb "github.com/reprise-flow/reprise/proto"
)

// Workflow holds the absolute paths of the files that belong to running a workflow, and are seldom its code's data.
type Workflow struct {
	// Sources are the workflow's own file and the code that came with it. Targets are the files that its writers write.
	Sources, Targets []string
}

// Recorder gathers what one step's code reads and writes on one node. Any goroutine may use it.
//
// A subject is noted before the code reads it, and looked at again when the code has ended. So the code saw the value
// that was noted, or the subject is unsettled. Paths are clean, and absolute or relative to the workflow's folder.
type Recorder struct {
	mutex sync.Mutex
	view  *View
	zones *zones
	// own tells, for each of the workflow's own files, whether it is a target. Like trails, it is by absolute path.
	own    map[string]bool
	notes  map[Subject]*note
	noted  []Subject
	trails map[string]*trail
	owners map[string]map[string][]string
	unseen unseen
	live   live
	// inherited is what Inherit has taken.
	inherited *pb.Observed
}

// note is how a subject came to be noted.
type note struct {
	purpose purpose
	// absolute says that the code gave the path in full.
	absolute bool
}

// purpose tells how surely the code's outcome depends on a subject. Each is surer than the one before.
type purpose uint8

const (
	// probed is a question that libraries and programs also ask before they write a file, whatever the answer.
	probed purpose = iota
	// guessed is a file that code which cannot be watched may have read.
	guessed
	used
)

// NewRecorder returns an empty recorder, which may be used until the view's context ends.
func NewRecorder(view *View, workflow Workflow) *Recorder {
	r := &Recorder{
		view: view, zones: newZones(view.real), own: map[string]bool{}, inherited: &pb.Observed{},
		notes: map[Subject]*note{}, trails: map[string]*trail{}, owners: map[string]map[string][]string{},
		live: live{values: map[Kind]string{}, served: map[string]bool{}, called: map[string]bool{}},
	}
	for _, path := range workflow.Sources {
		r.own[view.absolute(path)] = false
	}
	for _, path := range workflow.Targets {
		r.own[view.absolute(path)] = true
	}
	context.AfterFunc(view.ctx, func() { writers.release(r) })
	return r
}

// Note records a subject as it is now, wherever it lies, unless it has been noted before or the code made it.
func (r *Recorder) Note(s Subject) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.note(s, used)
}

// note returns nil if the code made the subject.
func (r *Recorder) note(s Subject, why purpose) *note {
	// A path that the workflow spells out stays where it is when the project moves.
	if kinds[s.Kind].onDisk && s.Kind != Named && s.Kind != Matches {
		s.Name = r.view.within(s.Name)
		if t := r.maker(r.view.absolute(s.Name)); t != nil && s.Kind != Listing {
			t.readBack = t.readBack || s.Kind == File && why == used
			return nil
		}
	}
	n := r.notes[s]
	if n == nil {
		n = &note{}
		r.notes[s] = n
		r.noted = append(r.noted, s)
		r.view.look(s)
	}
	n.purpose = max(n.purpose, why)
	return n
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
