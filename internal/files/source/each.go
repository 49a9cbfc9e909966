package source

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// filesAtOnce is how many files are looked at side by side. Each large one has several goroutines of its own.
const filesAtOnce = 4

// BulkMemory is a Memory for which many keys at once cost little more than one.
type BulkMemory interface {
	Memory
	// RecallAll returns the values of those keys that are known.
	RecallAll(ctx context.Context, keys []string) map[string][]byte
	RememberAll(ctx context.Context, values map[string][]byte)
}

// RecallAll is BulkMemory.RecallAll for any Memory.
func RecallAll(ctx context.Context, memory Memory, keys []string) map[string][]byte {
	if bulk, ok := memory.(BulkMemory); ok {
		return bulk.RecallAll(ctx, keys)
	}
	values := map[string][]byte{}
	for _, key := range keys {
		if value, ok := memory.Recall(ctx, key); ok {
			values[key] = value
		}
	}
	return values
}

// RememberAll is BulkMemory.RememberAll for any Memory.
func RememberAll(ctx context.Context, memory Memory, values map[string][]byte) {
	if bulk, ok := memory.(BulkMemory); ok {
		bulk.RememberAll(ctx, values)
		return
	}
	for key, value := range values {
		memory.Remember(ctx, key, value)
	}
}

// Each calls learn for several files at a time, in ascending order, until it returns false or the context ends. Keys has the
// key of each file's fact. The memory that learn gets has recalled all of those at once, and remembers all at the end.
func Each(ctx context.Context, memory Memory, keys []string, learn func(file int, memory Memory) (goOn bool)) {
	m := &gathering{behind: memory, recalled: RecallAll(ctx, memory, keys), asked: map[string]bool{}, learned: map[string][]byte{}}
	for _, key := range keys {
		m.asked[key] = true
	}
	var next atomic.Int64
	group, going := errgroup.WithContext(ctx)
	for range min(len(keys), filesAtOnce) {
		group.Go(func() error {
			for going.Err() == nil {
				file := int(next.Add(1) - 1)
				if file >= len(keys) {
					break
				}
				if !learn(file, m) {
					return context.Canceled
				}
			}
			return nil
		})
	}
	_ = group.Wait() // The caller knows why it stopped.
	if ctx.Err() == nil {
		RememberAll(ctx, memory, m.learned)
	}
}

// gathering is the Memory of Each.
type gathering struct {
	mutex  sync.Mutex
	behind Memory
	// asked marks the keys for which recalled has the answer.
	asked             map[string]bool
	recalled, learned map[string][]byte
}

func (g *gathering) Recall(ctx context.Context, key string) ([]byte, bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if value, ok := g.recalled[key]; ok || g.asked[key] {
		return value, ok
	}
	return g.behind.Recall(ctx, key)
}

func (g *gathering) Remember(_ context.Context, key string, value []byte) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.recalled[key] = value
	g.learned[key] = value
}
