package record

import (
	"context"
	"sync"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// pendingBases holds the bases that are left for the run's last transaction.
type pendingBases struct {
	mutex   sync.Mutex
	changes []catalog.Change
}

// BeginNoteBases starts to record what a region's results were made from. Those of users' code are written at once, since
// the run may be killed. The others are not worth a transaction of their own.
func (r *Recorder) BeginNoteBases(ctx context.Context, e machine.NoteBases) {
	r.background.Go(func() {
		var changes []catalog.Change
		urgent := false
		for port := range e.Made.Saved {
			if basis, ok := r.planner.Basis(ctx, e.Blueprint, e.Made, port); ok {
				changes = append(changes, catalog.NoteBasis(basis))
				urgent = urgent || e.Blueprint.Plan.Steps[port.Step].Observed
			}
		}
		if urgent && r.apply(changes...) == nil {
			return
		}
		r.bases.mutex.Lock()
		defer r.bases.mutex.Unlock()
		r.bases.changes = append(r.bases.changes, changes...)
	})
}
