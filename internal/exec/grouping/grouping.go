package grouping

import (
	"iter"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// A round that has leastGroups, and seems to be on its way to manyGroups, takes no more. Its table would be far larger
	// than the processor's cache, so it is quicker to divide the other rows in memory first.
	leastGroups, manyGroups = 192 << 10, 512 << 10
	// mostRepeats is how many rows may be held for each of their groups. Beyond that, a table takes less memory.
	mostRepeats = 8
)

// Fold is what a caller keeps for the groups of one round.
type Fold interface {
	// Add takes rows and the group of each. Groups are numbered from 0 in order of appearance, and groups is how many
	// the round has so far.
	Add(b *vec.Batch, ids []int32, groups int) error
	// Size returns the bytes that are kept for the groups.
	Size() int
	// Finish ends the round.
	Finish(groups *hashtable.Groups) error
}

// Table groups rows by some of their columns. Its calls must not overlap.
type Table struct {
	space   *spill.Space
	pause   func() error
	keys    []int
	types   []vec.Type
	newFold func() Fold
	claim   *spill.Claim

	// kept and others are scratch space.
	kept, others []int32

	level  int
	groups *hashtable.Groups
	fold   Fold
	// The rows that are left for later rounds are either held in memory or set aside on disk. Both are nil while this round takes
	// new groups. It holds rows only once.
	held    *held
	hasHeld bool
	aside   *spill.Partitions
}

// New returns an empty table for rows of a schema. It calls pause between pieces of work.
func New(space *spill.Space, pause func() error, schema vec.Schema, keys []int, newFold func() Fold) *Table {
	t := &Table{space: space, pause: pause, keys: keys, newFold: newFold, claim: space.Claim()}
	for _, key := range keys {
		t.types = append(t.types, schema[key].Type)
	}
	t.begin(0)
	return t
}

func (t *Table) begin(level int) {
	t.level = level
	t.groups = hashtable.NewGroups(t.types)
	t.fold = t.newFold()
	t.held, t.hasHeld, t.aside = nil, false, nil
}

// Add takes a batch, which has all of its columns. Rows that are left for a later round reach the fold without the batch's span.
func (t *Table) Add(b *vec.Batch) (err error) {
	var ids []int32
	before := t.groups.Len
	if t.held == nil && t.aside == nil {
		ids, err = t.groups.Assign(b.Pick(t.keys), b.Rows)
	} else {
		b, ids, err = t.setAside(b)
	}
	if err == nil && b.Rows > 0 {
		err = t.fold.Add(b, ids, t.groups.Len)
	}
	if err != nil {
		return err
	}
	fits := t.claim.Fit(t.groups.Size() + t.fold.Size())
	switch {
	case t.aside != nil:
	case t.held != nil:
		if !t.held.fits() || !fits || t.held.size > t.space.Room()/2 || t.held.rows > mostRepeats*(t.held.groups()+chunkRows) {
			return t.takeHeld()
		}
	case !fits || t.groups.NearlyFull():
		t.aside = t.space.Partitions(t.level, t.space.Room()/8)
	case !t.hasHeld && t.outgrowsCache(b.Rows, t.groups.Len-before):
		t.held, t.hasHeld = newHeld(t.space, t.level), true
	}
	return nil
}

// outgrowsCache goes by a batch's rows, of which some had new keys. If keys come at random, the share of the rows whose keys
// were known is that of all keys.
func (t *Table) outgrowsCache(rows, fresh int) bool {
	return t.groups.Len >= leastGroups && t.groups.Hashed() && t.groups.Len*rows > manyGroups*(rows-fresh)
}

// takeHeld adds the held rows to this round after all, which then goes on as if it had held none.
func (t *Table) takeHeld() error {
	rows := t.held
	t.held = nil
	defer rows.claim.Release()
	return t.each(rows.drain(), t.Add)
}

func (t *Table) each(batches iter.Seq[*vec.Batch], add func(*vec.Batch) error) error {
	for b := range batches {
		if err := add(b); err != nil {
			return err
		}
		if err := t.pause(); err != nil {
			return err
		}
	}
	return nil
}

// setAside returns the rows that belong to the round's groups, and leaves the rest for later rounds.
func (t *Table) setAside(b *vec.Batch) (known *vec.Batch, ids []int32, err error) {
	found, hashes := t.groups.Find(b.Pick(t.keys), b.Rows)
	t.kept, t.others = vec.Resize(t.kept, b.Rows), vec.Resize(t.others, b.Rows)
	kept := 0
	for row, id := range found {
		t.kept[kept], found[kept] = int32(row), id
		t.others[row-kept], hashes[row-kept] = int32(row), hashes[row]
		kept += vec.Bit(id >= 0)
	}
	known, hashes = b.Gather(t.kept[:kept]), hashes[:b.Rows-kept]
	if t.held != nil {
		t.held.add(b, t.others[:len(hashes)], hashes)
		return known, found[:kept], nil
	}
	if kept > 0 {
		b = b.Gather(t.others[:len(hashes)])
	}
	return known, found[:kept], t.aside.Add(b, hashes)
}

// Finish ends the first round, and runs all the later ones.
func (t *Table) Finish() error {
	held, aside, level := t.held, t.aside, t.level
	if aside != nil {
		defer aside.Close()
		if err := aside.Flush(t.pause); err != nil {
			return err
		}
	}
	if err := t.fold.Finish(t.groups); err != nil {
		return err
	}
	t.groups = nil
	t.fold = nil
	t.claim.Release()
	if held != nil {
		return t.replayHeld(held, level+1)
	}
	if aside == nil {
		return nil
	}
	for first, stride := 0, aside.Stride(aside.Size); first < aside.Len(); first += stride {
		aside.CloseBefore(first)
		run, err := aside.Run(first, stride)
		if err == nil && len(run) > 0 {
			rows, _ := run.Total()
			err = t.replay(level+1, rows, func(add func(*vec.Batch) error) error { return run.Each(t.pause, add) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replayHeld runs a later round for each partition in memory.
func (t *Table) replayHeld(rows *held, level int) error {
	defer rows.claim.Release()
	rows.endChunk()
	for p := range heldPartitions {
		if err := t.replay(level, rows.groups()/heldPartitions*9/8, func(add func(*vec.Batch) error) error {
			return t.each(rows.partition(p), add)
		}); err != nil {
			return err
		}
	}
	return nil
}

// replay runs a later round over the rows that each gives. It sizes the hash table from the number of groups in the first batch,
// as if there were so many rows like those.
func (t *Table) replay(level, rows int, each func(add func(*vec.Batch) error) error) error {
	t.begin(level)
	if err := each(func(b *vec.Batch) error {
		first := t.groups.Len == 0
		err := t.Add(b)
		if times := rows/b.Rows + 1; first && b.Rows < rows && t.groups.Size()*times < t.space.Room()/2 {
			t.groups.Expect(times)
		}
		return err
	}); err != nil {
		return err
	}
	return t.Finish()
}
