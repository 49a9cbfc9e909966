package workflow

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	pb "github.com/reprise-flow/reprise/proto"
)

// CompileJob compiles the plan that another node made. It looks at no source, so the plan's files have yet to be
// fingerprinted on this node before they are read.
func CompileJob(ctx context.Context, job *pb.Job, registry *ops.Registry) (*plan.Plan, error) {
	shipped := &facts{known: map[string][]byte{}}
	for _, fact := range job.Facts {
		shipped.known[string(fact.Key)] = fact.Value
	}
	o := Options{
		Registry: registry, Memory: shipped, Set: job.Set, Until: job.Until, Now: time.Unix(0, job.NowUnixNanos),
		remote: true, order: job.Order, files: map[string][]source.File{},
	}
	o.Rewrites = []plan.Rewrite{rewrite.Repeat(movesFrom(job.Moves)), following(job.Hints)}
	for _, f := range job.Files {
		o.files[string(f.Pattern)] = append(o.files[string(f.Pattern)], source.File{Path: string(f.Path), Name: string(f.Name), Size: f.Size, Hash: f.Hash})
	}
	plan, err := Compile(ctx, job.Document, o)
	if err != nil {
		// The workflow compiled where it was submitted, so this is no longer a failure of the kind INVALID.
		return nil, errors.New(err.Error())
	}
	if !bytes.Equal(plan.Job.Digest, job.Digest) {
		return nil, errors.New("the workflow compiles to another plan here; all nodes must run the same version and, to convert times, have the same time zone rules")
	}
	return plan, nil
}

func (c *compiler) job() *pb.Job {
	job := &pb.Job{Document: c.document, Set: c.options.Set, Until: c.options.Until, NowUnixNanos: c.options.Now.UnixNano()}
	job.Order = c.options.order
	for pattern, files := range c.found {
		for _, f := range files {
			job.Files = append(job.Files, &pb.SourceFile{Pattern: []byte(pattern), Path: []byte(f.Path), Name: []byte(f.Name), Size: f.Size, Hash: f.Hash})
		}
	}
	for key, value := range c.facts.known {
		job.Facts = append(job.Facts, &pb.Fact{Key: []byte(key), Value: value})
	}
	return job
}

// facts is a source.Memory that keeps all that passes through it, in front of another, if there is one.
type facts struct {
	behind source.Memory
	mutex  sync.Mutex
	known  map[string][]byte
}

func (f *facts) Recall(ctx context.Context, key string) (value []byte, ok bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	value, ok = f.known[key]
	if !ok && f.behind != nil {
		value, ok = f.behind.Recall(ctx, key)
		if ok {
			f.known[key] = value
		}
	}
	return value, ok
}

func (f *facts) Remember(ctx context.Context, key string, value []byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.known[key] = value
	if f.behind != nil {
		f.behind.Remember(ctx, key, value)
	}
}
