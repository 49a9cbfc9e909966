package worker

import (
	"context"
	"fmt"
	"sync"

	"github.com/reprise-flow/reprise/internal/source"
)

// adoptSources makes sure, before a step reads on this node, that it sees what the controller's node fingerprinted.
func (c *crew) adoptSources(s *stage) error {
	files := s.step.Sources
	if c.order.Job != nil {
		files = make([]source.File, len(files))
		for i, f := range s.step.Sources {
			var err error
			if files[i], err = source.Fingerprint(c.context, f.Path, f.Path, c.hashes); err != nil {
				return err
			}
			if files[i].Hash != f.Hash {
				return fmt.Errorf("source %s is another file here than on the controller's node, or it %w", f.Path, source.ErrChanged)
			}
		}
	}
	s.sources.Store(&files)
	return nil
}

func (s *stage) verifySources(ctx context.Context) error {
	if files := s.sources.Load(); files != nil {
		for _, f := range *files {
			if err := f.Verify(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// recent is a source.Memory that starts afresh when it is full.
type recent struct {
	mutex  sync.Mutex
	values map[string][]byte
}

const maxRecent = 100_000

func (r *recent) Recall(_ context.Context, key string) ([]byte, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	value, ok := r.values[key]
	return value, ok
}

func (r *recent) Remember(_ context.Context, key string, value []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.values == nil || len(r.values) == maxRecent {
		r.values = map[string][]byte{}
	}
	r.values[key] = value
}
