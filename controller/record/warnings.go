package record

import (
	"fmt"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/internal/files/disk"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// Warnings collects the warnings of a run that arise outside its state machine. It is safe for concurrent use.
type Warnings struct {
	mutex sync.Mutex
	texts []string
	// displaced holds the results of users' code that have made room on a full disk.
	displaced []catalog.Held
}

// Add adds a warning.
func (w *Warnings) Add(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.texts = append(w.texts, pb.Clean(text))
}

// addEviction tells the user that a result of their code has gone.
func (w *Warnings) addEviction(h catalog.Held, cause catalog.Cause) {
	w.Add(fmt.Sprintf("a saved result of your own code, %s of the workflow %s (key %.12s), was evicted %s", h.Port, h.Workflow, h.Key, lookup.WhyEvicted(cause)))
}

// AddTo gives a report that is not yet published the warnings that it lacks, and reports whether there were any.
func (w *Warnings) AddTo(report *pb.Report) (added bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, text := range w.texts {
		if !slices.Contains(report.Warnings, text) {
			report.Warnings = append(report.Warnings, text)
			added = true
		}
	}
	return added
}

// Relief returns what makes room on a full disk for one of the run's writes. It evicts results of users' code only for a
// write that is essential, and warns of each.
func (w *Warnings) Relief(keeper catalog.Keeper, essential bool) disk.Relief {
	if !essential {
		return keeper.Relief(nil)
	}
	return keeper.Relief(func(h catalog.Held) {
		w.addEviction(h, catalog.DiskFull)
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.displaced = append(w.displaced, h)
	})
}

// evictions returns the change that makes sure that the catalog knows why those results have gone.
func (w *Warnings) evictions() catalog.Change {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return catalog.FinishEvicting(slices.Clone(w.displaced))
}
