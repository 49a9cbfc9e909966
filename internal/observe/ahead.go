package observe

import (
	"context"
	"maps"
)

// This file holds how what a process has read ahead of its step's run becomes part of that run's execution.

// Fresh returns an empty recorder for the same workflow, which may be used until a context ends.
func (r *Recorder) Fresh(ctx context.Context) *Recorder {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	fresh := NewRecorder(NewView(ctx, r.view.dir, r.view.memory), Workflow{})
	fresh.own = maps.Clone(r.own)
	return fresh
}

// Absorb notes all that an earlier recorder has, and reports whether the process that it watched would have found the same now, and
// has left nothing behind. If not, that process must not be used. Nothing else may use the earlier recorder meanwhile.
func (r *Recorder) Absorb(earlier *Recorder) bool {
	if len(earlier.live.values)+len(earlier.live.served) > 0 || !earlier.leftNothing() {
		return false
	}
	for _, path := range earlier.unseen.named {
		r.Mention(path)
	}
	if earlier.live.url != "" {
		r.MentionURL(earlier.live.url)
	}
	if earlier.unseen.surveyed != nil {
		r.Unseen()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if earlier.unseen.surveyed != nil && !maps.EqualFunc(r.unseen.surveyed, earlier.unseen.surveyed, maps.Equal) {
		return false
	}
	for _, s := range earlier.noted {
		then, how := earlier.view.look(s), earlier.notes[s]
		n := r.note(s, how.purpose)
		if n == nil || r.view.look(s).value != then.value || then.still != nil && !then.still(r.view.ctx) {
			return false
		}
		n.absolute = n.absolute || how.absolute
	}
	for place, t := range earlier.trails {
		if r.trails[place] == nil {
			r.trails[place] = t
		}
	}
	for _, folder := range earlier.zones.libraries {
		r.addLibrary(folder)
	}
	return true
}

// leftNothing reports whether the code has written only to caches and to files that are gone again, and made sure of folders that
// are still there.
func (r *Recorder) leftNothing() bool {
	for place, t := range r.trails {
		if scratch := !t.existed && !exists(place); t.zone != cache && !scratch && (!t.folder || presence(place) != isFolder) {
			return false
		}
	}
	return true
}
