package window

import (
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// mostShares is the most workers that compute one partition. Each goes through all of its rows, so more would gain little.
const mostShares = 4

// allRows is the rows of any stream.
var allRows = span{0, math.MaxInt64}

// division deals the sorted rows out to the workers. A small section is sorted and computed by one worker, while its rows
// are in the cache. A large one would leave the others idle, so all of them sort it, and several compute a share each.
type division struct {
	team  *rowsort.Team
	small []rowsort.Section
	large []rowsort.Section
	// ranges are those of the large sections. gathered has their batches, by range.
	ranges   []int
	gathered [][]*vec.Batch
	claim    *spill.Claim
	shares   int

	nextRange, nextShare, nextSmall func() int
}

func (j *job) divide(t *ops.Task) *division {
	d := &division{
		team: j.team, gathered: make([][]*vec.Batch, j.team.Ranges()), claim: t.Space.Claim(), shares: 1,
		nextRange: ops.Share{}.Turns(), nextShare: ops.Share{}.Turns(), nextSmall: ops.Share{}.Turns(),
	}
	if len(j.passes) == 1 && !slices.ContainsFunc(j.passes[0], assignment.startsSlowly) {
		d.shares = min(t.Workers, mostShares)
	}
	size := 0
	for _, s := range j.team.Sections() {
		if ranges := s.To - s.From; t.Workers > 1 && ranges > max(j.team.Ranges()/(2*t.Workers), 1) {
			// Each share's tape claims the rows once more.
			if more := j.team.Size() / j.team.Ranges() * ranges; d.claim.Fit(size + more*(1+d.shares)) {
				size += more
				d.large = append(d.large, s)
				for r := s.From; r < s.To; r++ {
					d.ranges = append(d.ranges, r)
				}
				continue
			}
		}
		d.small = append(d.small, s)
	}
	d.claim.Fit(size)
	return d
}

// startsSlowly reports whether beginning in the middle of a partition costs about as much as computing the rows before.
func (a assignment) startsSlowly() bool {
	return slices.ContainsFunc(a.calls, func(c expr.WindowCall) bool { return c.Frame.Start.Kind == expr.EdgePartition && needsAllValues(c) })
}

// gather has the workers sort the large sections.
func (d *division) gather(t *ops.Task) error {
	for i := d.nextRange(); i < len(d.ranges); i = d.nextRange() {
		r := d.ranges[i]
		if err := t.Drain(d.team.Range(r), func(b *vec.Batch) error {
			d.gathered[r] = append(d.gathered[r], b)
			return nil
		}); err != nil {
			return err
		}
	}
	return t.Meet(nil)
}

// turns yields a worker's work, as it gets to it: a stream of whole partitions, and which of its rows to compute.
func (d *division) turns(yield func(rowsort.Stream, span) bool) {
	for i := d.nextShare(); i < len(d.large)*d.shares; i = d.nextShare() {
		if !yield(d.share(d.large[i/d.shares], int64(i%d.shares))) {
			return
		}
	}
	yield(rowsort.Concatenate(func() rowsort.Stream {
		if i := d.nextSmall(); i < len(d.small) {
			return d.team.Section(d.small[i])
		}
		return nil
	}), allRows)
}

func (d *division) share(s rowsort.Section, i int64) (rowsort.Stream, span) {
	batches, rows := slices.Concat(d.gathered[s.From:s.To]...), int64(0)
	for _, b := range batches {
		rows += int64(b.Rows)
	}
	return func() (b *vec.Batch, _ error) {
		if len(batches) > 0 {
			b, batches = batches[0], batches[1:]
		}
		return b, nil
	}, span{rows * i / int64(d.shares), rows * (i + 1) / int64(d.shares)}
}
