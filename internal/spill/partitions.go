package spill

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Fanout is how many partitions rows are divided into at each level.
const Fanout = 64

// runsPerFile lets the disk be freed in steps, with few files open.
const runsPerFile = 8

// vectorsRoom is what a run's buffer may hold for its vectors themselves. A buffer that passes that and the room for a
// block, by a huge row or very many columns, is written and given up.
const vectorsRoom = 128 << 10

// Partitions divides rows among runs on disk by their hashes.
type Partitions struct {
	// Runs are whole after Flush, and can be read until Close.
	Runs [Fanout]Run
	// Size is the sum of their blocks' sizes.
	Size int

	space   *Space
	files   [Fanout / runsPerFile]*File
	salt    uint64
	claim   *Claim
	pending [Fanout]buffer
	rows    [Fanout][]int32
}

// buffer holds a run's next block.
type buffer struct {
	vec.Buffer
	held int
}

// Partitions returns empty partitions. Rows that shared a run at one level are divided anew at the next.
func (s *Space) Partitions(level int) *Partitions {
	p := &Partitions{space: s, salt: vec.Scramble(uint64(level) + 1), claim: s.Claim()}
	for i := range p.files {
		p.files[i] = s.File()
	}
	return p
}

// Add takes a batch and the hash of each row. All batches must have the same columns.
func (p *Partitions) Add(b *vec.Batch, hashes []uint64) error {
	for row, hash := range hashes {
		run := vec.Partition(hash^p.salt, Fanout)
		p.rows[run] = append(p.rows[run], int32(row))
	}
	held, most := 0, vec.RowsIn(p.space.BlockBytes(), b.Rows, b.Size())
	for run, rows := range p.rows {
		for some := range slices.Chunk(rows, most) {
			if err := p.add(run, b, some); err != nil {
				return err
			}
		}
		p.rows[run], held = rows[:0], held+p.pending[run].held
	}
	p.claim.Fit(held)
	return nil
}

func (p *Partitions) add(run int, b *vec.Batch, rows []int32) error {
	pending := &p.pending[run]
	pending.Add(b, rows)
	size, held := pending.Size()
	pending.held = held
	switch block := p.space.BlockBytes(); {
	case held > 4*block+vectorsRoom:
		defer func() { *pending = buffer{} }()
	case size < block:
		return nil
	}
	return p.write(run)
}

// Flush writes the rows that are still in memory.
func (p *Partitions) Flush() error {
	for run := range p.pending {
		if err := p.write(run); err != nil {
			return err
		}
		p.pending[run] = buffer{}
	}
	p.claim.Release()
	return nil
}

func (p *Partitions) write(run int) error {
	return p.pending[run].Drain(func(b *vec.Batch) error {
		block, err := p.files[run/runsPerFile].Write(b)
		if err == nil {
			p.Runs[run], p.Size = append(p.Runs[run], block), p.Size+block.Size
		}
		return err
	})
}

// CloseBefore says that the runs before one will not be read again.
func (p *Partitions) CloseBefore(run int) {
	for _, file := range p.files[:run/runsPerFile] {
		file.Close()
	}
}

// Close frees all runs' room on disk.
func (p *Partitions) Close() { p.CloseBefore(Fanout) }
