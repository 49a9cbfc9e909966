package source

import (
	"context"
	"errors"
	"slices"
)

// Study is one kind of fact about the content of files, such as their columns.
type Study[T any] struct {
	// Kind holds all that a fact depends on besides the content. The key of a fact is that and the file's Hash.
	Kind string
	// Table names the files together. It tells only where to look first.
	Table string
	// Sound reports whether a recalled fact is consistent. If it is nil, all are.
	Sound func(T) bool
	// Find works out the fact about a file. It is called for several at a time, and may use the memory that it is given.
	Find func(file int, memory Memory) (T, error)
	// Needs, unless it is nil, returns a key that Find would recall for a file. Those of all files are recalled at once.
	Needs func(file int) string
	// Share, unless it is nil, is first shown all files that Find is to be called for. It returns the facts that it has had a
	// cluster find, which may be none or nil.
	Share func(files []int, memory Memory) map[int]*T
}

// Recall returns the remembered fact about the content with a hash.
func (s Study[T]) Recall(ctx context.Context, memory Memory, hash string) (T, bool) {
	fact, ok := RecallJSON[T](ctx, memory, s.Kind+hash)
	return fact, ok && s.sound(fact)
}

func (s Study[T]) sound(fact T) bool { return s.Sound == nil || s.Sound(fact) }

// Learn returns the fact about each file, and calls Find only for content of which none is remembered. Files with the same
// content share one. Its error joins those of all files.
func (s Study[T]) Learn(ctx context.Context, memory Memory, files []File) ([]T, error) {
	facts := make([]T, len(files))
	bundled := recallBundle[T](ctx, memory, s.Kind+s.Table, len(files))
	var lacking, twins []int
	firstWith := map[string]int{}
	for i, f := range files {
		if fact := bundled[f.Hash]; fact != nil && s.sound(*fact) {
			facts[i] = *fact
		} else if _, seen := firstWith[f.Hash]; seen {
			twins = append(twins, i)
		} else {
			firstWith[f.Hash] = i
			lacking = append(lacking, i)
		}
	}
	var keys []string
	for _, i := range lacking {
		keys = append(keys, s.Kind+files[i].Hash)
		if s.Needs != nil {
			keys = append(keys, s.Needs(i))
		}
	}
	failures := make([]error, len(files))
	gathered := gather(ctx, memory, keys)
	shared := s.share(ctx, gathered, files, lacking)
	gathered.each(ctx, len(lacking), filesAtOnce, func(n int, memory Memory) bool {
		i := lacking[n]
		facts[i], failures[i] = s.learnOne(ctx, memory, i, files[i], shared[i])
		return true
	})
	for _, i := range twins {
		first := firstWith[files[i].Hash]
		facts[i] = facts[first]
		if failures[first] != nil && ctx.Err() == nil {
			_, failures[i] = s.Find(i, memory) // for an error with its own name
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	if outgrown(len(lacking), len(files)) {
		var all bundle[T]
		for i, f := range files {
			all.add(f.Hash, facts[i])
		}
		all.remember(ctx, memory, s.Kind+s.Table)
	}
	return facts, nil
}

// share calls Share with those of some files of which nothing is remembered.
func (s Study[T]) share(ctx context.Context, memory Memory, files []File, lacking []int) map[int]*T {
	if s.Share == nil {
		return nil
	}
	return s.Share(slices.DeleteFunc(slices.Clone(lacking), func(i int) bool {
		_, known := memory.Recall(ctx, s.Kind+files[i].Hash)
		return known
	}), memory)
}

// learnOne recalls a fact, or else takes the one that was shared out or finds it, and remembers it.
func (s Study[T]) learnOne(ctx context.Context, memory Memory, index int, f File, shared *T) (fact T, err error) {
	if fact, ok := s.Recall(ctx, memory, f.Hash); ok {
		return fact, nil
	}
	if shared != nil && s.sound(*shared) {
		fact = *shared
	} else {
		fact, err = s.Find(index, memory)
	}
	if err == nil {
		RememberJSON(ctx, memory, s.Kind+f.Hash, fact)
	}
	return fact, err
}
