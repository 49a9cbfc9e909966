package columnarreader

import (
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
)

// This file has the columns of a part on S3, and those of the next parts, fetched together, so that the round trips overlap.

const (
	// partsAtOnce is how many parts a node's workers keep open between them, unless they are many.
	partsAtOnce = 16
	// stretchesAhead is how many requests a part makes when it is opened.
	stretchesAhead = 16
)

// partsAhead returns how many parts a worker opens beyond the one that it reads.
func partsAhead(env ops.Env) int { return max(partsAtOnce/max(env.Workers, 2)-1, 1) }

// openedEarly is partsAhead, or 0 for a table whose parts gain nothing from it.
func (t *table) openedEarly(env ops.Env) int {
	if t.format.FetchesAhead && slices.ContainsFunc(t.files, func(f *file) bool { return s3.IsURL(f.Path) }) {
		return partsAhead(env)
	}
	return 0
}

// fetchedAhead counts what a part has fetched before it was needed.
type fetchedAhead struct {
	stretches int
	bytes     int64
	// claim is nil before the first stretch, and outside a run.
	claim *spill.Claim
}

// FetchAhead implements columnar.Scan, within the part's share of what a worker may fetch ahead.
func (p *partScan) FetchAhead(stretch io.ReaderAt) {
	source.FetchAhead(stretch, func(bytes int64) bool {
		a := &p.ahead
		if a.stretches == stretchesAhead || a.bytes+bytes > p.env.Space.AheadBytes()/int64(1+partsAhead(p.env)) {
			return false
		}
		if a.claim == nil && p.env.Space != nil {
			a.claim = p.env.Space.Claim()
		}
		if a.claim != nil && !a.claim.Fit(int(a.bytes+bytes)) {
			a.claim.Fit(int(a.bytes))
			return false
		}
		a.stretches++
		a.bytes += bytes
		return true
	})
}

func (a *fetchedAhead) release() {
	if a.claim != nil {
		a.claim.Release()
	}
}
