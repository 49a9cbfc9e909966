package workflow

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
)

// patternsAtOnce is how many patterns are looked for on S3 side by side.
const patternsAtOnce = 16

// listed is the outcome of looking for a pattern's files.
type listed struct {
	found source.Found
	err   error
}

// listAhead looks for the S3 sources of all operators at once. Binding would wait for a round trip for each in turn.
func (c *compiler) listAhead(ctx context.Context, operators []*declared) {
	c.listedAhead = map[string]*listed{}
	var group errgroup.Group
	group.SetLimit(patternsAtOnce)
	for _, d := range operators {
		if d.broken {
			continue
		}
		for _, files := range settingsOfType[ops.Files](d) {
			for _, pattern := range files.Patterns {
				key := c.patternKey(d, pattern)
				if _, known := c.found[key]; known || !s3.IsURL(pattern) || c.listedAhead[key] != nil {
					continue
				}
				l := &listed{}
				c.listedAhead[key] = l
				group.Go(func() error {
					l.found, l.err = source.Find(ctx, d.in.dir(), pattern)
					return nil
				})
			}
		}
	}
	_ = group.Wait()
}

// list returns the files of an operator's pattern, as listAhead has found them or else as they are now.
func (c *compiler) list(ctx context.Context, d *declared, pattern string) (source.Found, error) {
	if l := c.listedAhead[c.patternKey(d, pattern)]; l != nil {
		return l.found, l.err
	}
	return source.Find(ctx, d.in.dir(), pattern)
}
