package observe

import (
	"context"
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds what a recorder does for remembered calls, which outlive their execution and enter later ones.

// Snapshot returns what the code has depended on and written so far, while it goes on. It leaves out what was inherited.
func (r *Recorder) Snapshot() *pb.Observed {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := NewView(context.WithoutCancel(r.view.ctx), r.view.dir, r.view.memory) // a stopped run still remembers its last calls
	for _, s := range r.noted {
		if slices.Contains(fixedKinds, s.Kind) {
			now.seen[s] = r.view.look(s)
		}
	}
	observed := r.conclude(now).observed
	// Other calls may add their files to a folder. If one removes these, Overwritten tells.
	observed.Observations = slices.DeleteFunc(observed.Observations, func(o *pb.Observation) bool { return o.Written && Kind(o.Kind) == Others })
	observed.Files = slices.DeleteFunc(observed.Files, isAppend)
	return observed
}

// UsedNetwork reports whether the code has used the network so far.
func (r *Recorder) UsedNetwork() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	_, used := r.live.values[Network]
	return used
}

// UsedNetwork reports whether the code of an execution did.
func UsedNetwork(observations []*pb.Observation) bool {
	use := liveUseOf(observations)
	return use.network || use.webClient
}

// Inherit adds what earlier calls depended on and wrote, since their outcomes are part of this execution. It takes the files
// that are on this node as those calls left them.
func (r *Recorder) Inherit(earlier *pb.Observed) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	here := NewView(r.view.ctx, r.view.dir, r.view.memory)
	r.inherited.Observations = append(r.inherited.Observations, earlier.Observations...)
	for _, f := range earlier.Files {
		if here.Differing([]*pb.WrittenFile{f}) == nil {
			r.inherited.Files = append(r.inherited.Files, f)
		}
	}
}

// Overwritten returns an inherited file that is no longer as its call left it, or "".
func (r *Recorder) Overwritten() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, f := range NewView(r.view.ctx, r.view.dir, r.view.memory).Differing(r.inherited.Files) {
		return string(f.Path)
	}
	return ""
}

func (c *conclusion) concludeInherited() {
	if len(c.inherited.Observations) == 0 {
		return
	}
	merged, _ := Merge([]*pb.Observed{c.observed, c.inherited})
	c.observed.Observations = merged
	listed := map[string]bool{}
	for _, f := range c.observed.Files {
		listed[string(f.Path)] = true
	}
	for _, f := range c.inherited.Files {
		if !listed[string(f.Path)] {
			listed[string(f.Path)] = true
			c.addFile(string(f.Path), f.Guarded)
		}
	}
}
