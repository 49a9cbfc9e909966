package source

import (
	"context"
	"sync"
	"sync/atomic"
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

// sideBySide calls work for the numbers below count, several at a time and in ascending order, until it returns false or the
// context ends.
func sideBySide(ctx context.Context, count, atOnce int, work func(int) (goOn bool)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, atOnce) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < count && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if !work(i) {
					next.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
}

// gather returns a memory that has recalled some keys at once.
func gather(ctx context.Context, memory Memory, keys []string) *gathering {
	g := &gathering{behind: memory, recalled: RecallAll(ctx, memory, keys), asked: map[string]bool{}, learned: map[string][]byte{}}
	for _, key := range keys {
		g.asked[key] = true
	}
	return g
}

// each is sideBySide for files. What they learn is remembered all at once, at the end.
func (g *gathering) each(ctx context.Context, files, atOnce int, learn func(file int, memory Memory) (goOn bool)) {
	sideBySide(ctx, files, atOnce, func(file int) bool { return learn(file, g) })
	if ctx.Err() == nil {
		RememberAll(ctx, g.behind, g.learned)
	}
}

// gathering is the Memory of a pass over many files.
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
