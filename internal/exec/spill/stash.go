package spill

import (
	"bytes"
	"cmp"
	"os"
	"sync"
)

// stashShare is the inverse of the part of a budget that stashes may take together.
const stashShare = 4

// looseScratch is the budget of planning that belongs to no run.
const looseScratch = 32 << 20

// Stash holds numbered pieces that planning has made, such as a file's unpacked text, for the step that would otherwise
// make them again. It never spills: what does not fit is left out. It is safe for concurrent use, and a nil one holds nothing.
type Stash struct {
	// Dir is the folder for the files of Scratch. It may be set before the first use.
	Dir string

	mutex sync.Mutex
	claim *Claim
	held  int
	// pieces has an entry without a map for a key that was dropped. It is nil after Close.
	pieces map[string]map[int][]byte
}

// ForStashes returns the part of a node's budget that the stashes of all its runs share.
func (b *Budget) ForStashes() *Budget { return b.Within(b.limit / stashShare) }

// NewStash returns an empty stash for a run, given what ForStashes returned. Limit is the run's own budget, or 0.
func NewStash(budget *Budget, limit int64) *Stash {
	if limit > 0 {
		budget = budget.Within(limit / stashShare)
	}
	space := NewSpace(budget, "", 1)
	return &Stash{claim: space.Claim(), pieces: map[string]map[int][]byte{}}
}

// Scratch returns a space for what planning holds only for a while, within the stash's budget. It must be closed. Without a
// stash it has a small budget of its own, and the system's temporary folder.
func (s *Stash) Scratch(workers int) *Space {
	if s == nil {
		return NewSpace(NewBudget(looseScratch), os.TempDir(), workers)
	}
	return NewSpace(s.claim.space.budget, cmp.Or(s.Dir, os.TempDir()), workers)
}

// Put keeps a copy of a piece. If there is no room for it, the key is dropped.
func (s *Stash) Put(key string, index int, piece []byte) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	pieces, known := s.pieces[key]
	switch {
	case s.pieces == nil, known && pieces == nil, pieces[index] != nil:
	case !s.claim.Fit(s.held + len(piece)):
		s.drop(key)
	case !known:
		s.pieces[key] = map[int][]byte{index: bytes.Clone(piece)}
		s.held += len(piece)
	default:
		pieces[index] = bytes.Clone(piece)
		s.held += len(piece)
	}
}

// Take removes a piece and returns it, or returns nil.
func (s *Stash) Take(key string, index int) []byte {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	piece := s.pieces[key][index]
	delete(s.pieces[key], index)
	s.held -= len(piece)
	s.claim.Fit(s.held)
	return piece
}

// Drop gives up a key's pieces, and any that are put later.
func (s *Stash) Drop(key string) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pieces != nil {
		s.drop(key)
	}
}

func (s *Stash) drop(key string) {
	for _, piece := range s.pieces[key] {
		s.held -= len(piece)
	}
	s.pieces[key] = nil
	s.claim.Fit(s.held)
}

// Close drops every key.
func (s *Stash) Close() {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pieces = nil
	s.held = 0
	s.claim.Release()
}
