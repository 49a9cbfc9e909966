package watch

import (
	"context"
	"maps"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
)

const (
	// Files are polled every pollEvery, or less often if polling would take more than 1/restFactor of the time.
	pollEvery  = 100 * time.Millisecond
	restFactor = 20
	// remoteEvery is the least time between two polls of S3 and URLs, where each costs a request or a download.
	remoteEvery = 5 * time.Second
)

// files detects changes to some paths and globs, by comparing a signature of each. It polls, because that behaves the
// same on every system, however an editor saves.
type files struct {
	dir   string
	sign  signer
	signs map[string]uint64
	// remoteDue is when S3 and URLs are next polled.
	remoteDue time.Time
	took      time.Duration
}

// signer is source.Sign or source.SignTable.
type signer func(ctx context.Context, dir, pattern string) uint64

func newFiles(ctx context.Context, sign signer, dir string, patterns []string) *files {
	f := &files{dir: dir, sign: sign, signs: map[string]uint64{}, remoteDue: time.Now().Add(remoteEvery)}
	for _, pattern := range patterns {
		f.signs[pattern] = sign(ctx, dir, pattern)
	}
	return f
}

// changed polls again, and reports whether any signature differs from the last poll.
func (f *files) changed(ctx context.Context) bool {
	before := maps.Clone(f.signs)
	began := time.Now()
	remote := began.After(f.remoteDue)
	for pattern := range f.signs {
		if remote || !source.IsRemote(pattern) {
			f.signs[pattern] = f.sign(ctx, f.dir, pattern)
		}
	}
	if remote {
		f.remoteDue = time.Now().Add(max(remoteEvery, restFactor*time.Since(began)))
	} else {
		f.took = time.Since(began)
	}
	return !maps.Equal(before, f.signs)
}
