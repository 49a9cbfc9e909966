package observe

import (
	"path/filepath"
	"sync"

	pb "github.com/reprise-flow/reprise/proto"
)

// Recorder gathers the observations of one step on one node. Any goroutine may use it.
type Recorder struct {
	mutex sync.Mutex
	view  *View
	noted []Subject
}

// NewRecorder returns an empty recorder.
func NewRecorder(view *View) *Recorder { return &Recorder{view: view} }

// Note records a subject as it is now, unless it has been noted before. The rows that depend on it come afterwards.
func (r *Recorder) Note(s Subject) {
	if inside, err := filepath.Rel(r.view.dir, s.Name); kinds[s.Kind].onDisk && err == nil && filepath.IsLocal(inside) {
		s.Name = inside
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, known := r.view.seen[s]; !known {
		r.view.look(s)
		r.noted = append(r.noted, s)
	}
}

// Finish looks at each subject again, once the step has given its last row, and returns the observations.
func (r *Recorder) Finish() []*pb.Observation {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	again, observations := NewView(r.view.ctx, r.view.dir, r.view.memory), make([]*pb.Observation, len(r.noted))
	for i, s := range r.noted {
		first := r.view.look(s)
		settled := first.still != nil && first.still() || first.still == nil && again.look(s).value == first.value
		observations[i] = &pb.Observation{Kind: string(s.Kind), Name: []byte(s.Name), Value: first.value, Unsettled: !settled}
	}
	return observations
}
