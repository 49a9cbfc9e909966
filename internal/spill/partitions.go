package spill

import "github.com/reprise-flow/reprise/internal/vec"

// Fanout is how many partitions rows are divided into at each level.
const Fanout = 64

// runsPerFile lets the disk be freed in steps, with few files open.
const runsPerFile = 8

// Partitions divides rows among runs on disk by their hashes.
type Partitions struct {
	// Runs are whole after Flush, and can be read until Close.
	Runs [Fanout]Run
	// Size is the sum of their blocks' sizes.
	Size int

	space   *Space
	files   [Fanout / runsPerFile]*File
	scratch []byte
	salt    uint64
	claim   *Claim
	pending vec.Stack
	refs    [Fanout][]vec.Ref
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
	if b.Rows == 0 {
		return nil
	}
	part := p.pending.Add(b)
	for row, hash := range hashes {
		run := vec.Partition(hash^p.salt, Fanout)
		p.refs[run] = append(p.refs[run], vec.Ref{Part: part, Row: int32(row)})
	}
	if p.claim.Fit(p.pending.Size); p.pending.Size < Fanout*p.space.BlockBytes() {
		return nil
	}
	return p.Flush()
}

// Flush writes the rows that are still in memory.
func (p *Partitions) Flush() error {
	most := p.pending.RowsIn(4 * p.space.BlockBytes())
	for run, refs := range p.refs {
		for p.refs[run] = refs[:0]; len(refs) > 0; refs = refs[min(most, len(refs)):] {
			block, err := p.write(p.files[run/runsPerFile], p.pending.Gather(refs[:min(most, len(refs))]))
			if err != nil {
				return err
			}
			p.Runs[run], p.Size = append(p.Runs[run], block), p.Size+block.Size
		}
	}
	p.pending = vec.Stack{}
	p.claim.Release()
	return nil
}

// write lends a file the one buffer that all of them use.
func (p *Partitions) write(f *File, b *vec.Batch) (Block, error) {
	f.scratch = p.scratch
	defer func() { p.scratch, f.scratch = f.scratch, nil }()
	return f.Write(b)
}

// CloseBefore says that the runs before one will not be read again.
func (p *Partitions) CloseBefore(run int) {
	for _, file := range p.files[:run/runsPerFile] {
		file.Close()
	}
}

// Close frees all runs' room on disk.
func (p *Partitions) Close() { p.CloseBefore(Fanout) }
