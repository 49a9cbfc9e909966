package warehouse

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// LocalPaths returns the paths of a result's Arrow files, or none if the warehouse is no folder.
func (w *Warehouse) LocalPaths(m *Manifest) (paths []string) {
	if w.IsRemote() {
		return nil
	}
	for _, f := range m.Files {
		paths = append(paths, w.Path(m.Location, f.Name))
	}
	return paths
}

// Order lists the result's batches in the port's order, each as the index of its file and its number among that file's
// record batches. That is how an Arrow library finds a batch.
func (m *Manifest) Order() [][2]int {
	byOffset := make([]int, len(m.Batches))
	for i := range byOffset {
		byOffset[i] = i
	}
	slices.SortFunc(byOffset, func(a, b int) int { return cmp.Compare(m.Batches[a].Offset, m.Batches[b].Offset) })
	order := make([][2]int, len(m.Batches))
	counts := make([]int, len(m.Files))
	for _, i := range byOffset {
		file := m.Batches[i].File
		order[i] = [2]int{file, counts[file]}
		counts[file]++
	}
	return order
}

// VerifyOnAllCores is Verify for a caller that waits for nothing else.
func (r *Result) VerifyOnAllCores(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() error { return r.verify(ctx, core*len(r.Batches)/cores, (core+1)*len(r.Batches)/cores) })
	}
	return group.Wait()
}
