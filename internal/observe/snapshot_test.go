package observe

import (
	"context"
	"testing"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// A file that has just been written is hashed again for each snapshot, and the last of those comes after the run has stopped.
func TestASnapshotAfterTheRunHasStoppedHoldsUnlessAFileChanged(t *testing.T) {
	for _, s := range []Subject{{File, "data/prompt"}, {Matches, "data"}} {
		f := newFolder(t)
		f.write("data/prompt", "one")
		ctx, stop := context.WithCancel(t.Context())
		r := NewRecorder(NewView(ctx, f.dir, &source.Recent{}), Workflow{})
		r.Note(s)
		stop()
		f.want(r.Snapshot().Observations, "")
		f.write("data/prompt", "two")
		f.want(r.Snapshot().Observations, "was not the same throughout")
	}
}
