package workflow

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	pb "github.com/reprise-flow/reprise/proto"
)

// CompileJob compiles the plan that another node made. It looks at no source, so the plan's files have yet to be
// adopted on this node before they are read.
func CompileJob(ctx context.Context, job *pb.Job, registry *ops.Registry) (*plan.Plan, error) {
	shipped := &facts{known: map[string][]byte{}}
	for _, fact := range job.Facts {
		shipped.known[string(fact.Key)] = fact.Value
	}
	o := Options{Registry: registry, Memory: shipped, remote: true}.repeating(job)
	o.Rewrites = []plan.Rewrite{rewrite.Repeat(movesFrom(job.Moves)), following(job.Hints)}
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

// repeating returns the options with all that a job was compiled from.
func (o Options) repeating(job *pb.Job) Options {
	o.Set = job.Set
	o.Until = job.Until
	o.Now = time.Unix(0, job.NowUnixNanos)
	o.order = job.Order
	o.learned = learnedIn(job)
	o.files = map[string][]source.File{}
	for _, f := range job.Files {
		shipped := source.Shipped{Path: string(f.Path), Name: string(f.Name), Size: f.Size, Hash: f.Hash, Identity: f.Identity, Settled: f.Settled, Sums: f.Sums}
		o.files[string(f.Pattern)] = append(o.files[string(f.Pattern)], shipped.File())
	}
	return o
}

func (c *compiler) job() *pb.Job {
	job := &pb.Job{Document: c.document, Set: c.options.Set, Until: c.options.Until, NowUnixNanos: c.options.Now.UnixNano()}
	job.Order = c.options.order
	addLearned(job, c.options.learned)
	for pattern, files := range c.found {
		for f := range source.Ship(files) {
			job.Files = append(job.Files, &pb.SourceFile{
				Pattern: []byte(pattern), Path: []byte(f.Path), Name: []byte(f.Name), Size: f.Size, Hash: f.Hash,
				Identity: f.Identity, Settled: f.Settled, Sums: f.Sums,
			})
		}
	}
	for key, value := range c.facts.known {
		job.Facts = append(job.Facts, &pb.Fact{Key: []byte(key), Value: value})
	}
	return job
}

// facts is a source.BulkMemory that keeps all that passes through it, in front of another, if there is one.
type facts struct {
	behind source.Memory
	mutex  sync.Mutex
	known  map[string][]byte
}

func (f *facts) Recall(ctx context.Context, key string) (value []byte, ok bool) {
	value, ok = f.RecallAll(ctx, []string{key})[key]
	return value, ok
}

func (f *facts) RecallAll(ctx context.Context, keys []string) map[string][]byte {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return f.known[key] != nil })
	if f.behind != nil {
		maps.Copy(f.known, source.RecallAll(ctx, f.behind, unknown))
	}
	values := map[string][]byte{}
	for _, key := range keys {
		if value, ok := f.known[key]; ok {
			values[key] = value
		}
	}
	return values
}

func (f *facts) Remember(ctx context.Context, key string, value []byte) {
	f.RememberAll(ctx, map[string][]byte{key: value})
}

func (f *facts) RememberAll(ctx context.Context, values map[string][]byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	maps.Copy(f.known, values)
	if f.behind != nil {
		source.RememberAll(ctx, f.behind, values)
	}
}
