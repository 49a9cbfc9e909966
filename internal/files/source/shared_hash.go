package source

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/s3"
)

// This file holds how a table's files are hashed by all nodes that see the very same ones.

// A task has between so many blocks. The least takes about a millisecond, as asking another node does.
const leastBlocks, mostBlocks = 16, 1024

// blockRange is the blocks from First up to End of the file with an Identity.
type blockRange struct {
	Path       string
	Identity   uint64
	First, End int64
}

// Hashing is the errand that gives the sums of some ranges of blocks, one after another.
var Hashing = errand.Kind[[]blockRange, []byte]{Name: "hash", Run: sumRanges}

var errOtherFile = errors.New("the file is not the one that was asked about")

func sumRanges(ctx context.Context, ranges []blockRange) ([]byte, error) {
	var seen sighting
	sums := make([][]byte, len(ranges))
	failures := make([]error, len(ranges))
	sideBySide(ctx, len(ranges), filesAtOnce, func(i int) bool {
		sums[i], failures[i] = ranges[i].sum(ctx, &seen)
		return failures[i] == nil
	})
	return slices.Concat(sums...), cmp.Or(ctx.Err(), cmp.Or(failures...))
}

func (r blockRange) sum(ctx context.Context, seen *sighting) ([]byte, error) {
	found, same := seen.find(r.Path, r.Identity)
	if !same || r.First < 0 || r.First > r.End || r.End > blocksIn(found.size) {
		return nil, errOtherFile
	}
	f := File{Path: r.Path, Name: r.Path, Size: found.size, stamp: found}
	file, err := openFile(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sums, err := f.sumRange(ctx, file, r.First, r.End, nil)
	return sums, cmp.Or(err, f.checkStamp())
}

// shareHashing gives sums to those looks whose hashes memory lacks, if they are enough to be worth sharing out. After any
// failure it gives none, and hashContent finds the cause.
func shareHashing(ctx context.Context, others []errand.Node, memory Memory, looks []*look) {
	if len(others) == 0 {
		return
	}
	var known volumes
	var unknown []*look
	var whole []blockRange
	var blocks int64
	for _, l := range looks {
		if l.err != nil || s3.IsURL(l.Path) || l.recall(ctx, memory) {
			continue
		}
		if identity := known.identity(l.Path, l.stamp); identity != 0 {
			unknown = append(unknown, l)
			whole = append(whole, blockRange{Path: l.Path, Identity: identity, End: blocksIn(l.Size)})
			blocks += blocksIn(l.Size)
		}
	}
	if blocks < 2*leastBlocks {
		return
	}
	sideBySide(ctx, len(unknown), filesAtOnce, func(i int) bool {
		unknown[i].settle()
		return true
	})
	results, err := Hashing.Share(ctx, others, divideRanges(whole, errand.TaskSize(blocks, others, leastBlocks, mostBlocks)))
	sums := slices.Concat(results...)
	if err != nil || int64(len(sums)) != sumSize*blocks {
		return
	}
	for i, l := range unknown {
		size := sumSize * whole[i].End
		l.shared = sums[:size:size]
		sums = sums[size:]
	}
}

// settle flushes a file before others hash it.
func (l *look) settle() {
	if !l.settled {
		return
	}
	file, err := openFile(l.Path)
	if err != nil {
		l.settled = false
		return
	}
	defer file.Close()
	l.settled = flush(file)
}

// divideRanges cuts and joins ranges into tasks of so many blocks, in order.
func divideRanges(ranges []blockRange, size int64) (tasks [][]blockRange) {
	var room int64
	for _, rest := range ranges {
		for rest.First < rest.End {
			if room == 0 {
				tasks = append(tasks, nil)
				room = size
			}
			piece := rest
			piece.End = min(rest.End, rest.First+room)
			tasks[len(tasks)-1] = append(tasks[len(tasks)-1], piece)
			room -= piece.End - piece.First
			rest.First = piece.End
		}
	}
	return tasks
}
