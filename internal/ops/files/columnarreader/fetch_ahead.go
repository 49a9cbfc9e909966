package columnarreader

import (
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/files/source"
)

// This file has the columns of a part on S3, and those of the next parts, fetched together, so that the round trips overlap.

const (
	// partsAhead is how many parts a worker opens beyond the one that it reads.
	partsAhead = 3
	// stretchesAhead is how many requests a part makes when it is opened.
	stretchesAhead = 16
)

// partsAhead returns how many parts a worker of this table opens early.
func (t *table) partsAhead() int {
	if t.format.FetchesAhead && slices.ContainsFunc(t.files, func(f *file) bool { return s3.IsURL(f.Path) }) {
		return partsAhead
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
		if a.stretches == stretchesAhead || a.bytes+bytes > p.env.Space.AheadBytes()/(1+partsAhead) {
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
