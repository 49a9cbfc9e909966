package calldesk

import (
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how the desk makes sure that a step which takes only some slices agrees with the saved others.
//
// A mark stands for some journals' entries. An execution has that of the entries which hold its outcomes. While a book opens with the
// same mark, it gives those outcomes again.

// markOf returns the mark of the first entries of the journal with a first file. Marks add up.
func markOf(file string, entries int) uint64 { return (xxh3.HashString(file) | 1) * uint64(entries) }

// Continue takes a new blueprint's Continued.
func (d *Desk) Continue(executions blueprint.Executions) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.continued = executions
}

func (d *Desk) continues(step int32) *pb.Execution {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.continued[int(step)]
}

// mustCount reports whether a row may be equal to one in a saved slice, although each is to have its own call.
func (b *book) mustCount() bool {
	b.claims.mutex.Lock()
	defer b.claims.mutex.Unlock()
	return b.continues != nil && !b.claims.shares && b.claims.found
}

// Mark returns the mark of a finished step's outcomes, or 0 unless all are remembered. It is not ok if the step has had no row.
func (d *Desk) Mark(step int, attempt int32) (mark uint64, ok bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for id, b := range d.books {
		if int(id.step) == step && id.attempt == attempt {
			return b.mark(), true
		}
	}
	return 0, false
}

func (b *book) mark() uint64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.claims.mutex.Lock()
	defer b.claims.mutex.Unlock()
	if b.unfit || b.stored != b.claims.claimed {
		return 0
	}
	return b.heldMark + b.ownMark
}
