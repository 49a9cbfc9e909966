package spill

import (
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/files/disk"
)

// Space is what the workers of one step on one node hold, in memory and on disk.
type Space struct {
	// Relief makes room when a file of the step finds its disk full. It may be set before the first write.
	Relief disk.Relief

	budget          *Budget
	dir             string
	workers         int
	held, holders   atomic.Int64
	written, untold atomic.Int64
	open            sync.Map // of *File
	// chores tracks slow system calls, such as closing and prefetching files, that run in the background.
	chores sync.WaitGroup
}

// NewSpace returns a space for the given number of workers, whose files go into the folder dir.
func NewSpace(budget *Budget, dir string, workers int) *Space {
	return &Space{budget: budget, dir: dir, workers: max(workers, 1)}
}

// Claim returns an empty claim.
func (s *Space) Claim() *Claim { return &Claim{space: s} }

// Room returns one worker's share of the budget, for sizing structures that must be sized in advance.
func (s *Space) Room() int { return int(s.budget.limit) / s.workers }

// BlockBytes returns a block size small enough that a worker can hold hundreds of blocks at once, as a merge does.
func (s *Space) BlockBytes() int { return min(max(s.Room()/1024, 1<<10), 256<<10) }

// CachedBytes is the size of a table whose rows can be looked up at the speed of the processor's cache.
func (s *Space) CachedBytes() int { return min(max(s.Room()/64, 1), 1<<20) }

// AheadBytes returns how much a worker may fetch from a server before it is needed. That is little enough to seldom make a step
// spill. The space may be nil, for a reader outside any run.
func (s *Space) AheadBytes() int64 {
	const most = 32 << 20
	if s == nil {
		return most
	}
	return min(most, int64(s.Room()/8))
}

// Written returns how many bytes have gone to files.
func (s *Space) Written() int64 { return s.written.Load() }

// NewlyWritten returns how many bytes have gone to files since it was last called.
func (s *Space) NewlyWritten() int64 { return s.untold.Swap(0) }

// Close gives up every claim and file, once no worker uses them.
func (s *Space) Close() {
	held := s.held.Swap(0)
	holders := s.holders.Swap(0)
	for b := s.budget; b != nil; b = b.outer {
		b.held.Add(-held)
		b.holders.Add(-holders)
	}
	for file := range s.open.Range {
		file.(*File).Close()
	}
	s.chores.Wait()
}
