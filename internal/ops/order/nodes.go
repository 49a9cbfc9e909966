package order

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/redistribute"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a sort on several nodes finds its first rows: each node finds its own, and the first node finds those among
// them. On the way, a row carries its keys and its place in the input as further columns.

func (s *sorting) firstOnNodes(t *ops.Task) error {
	orders := append(rowsort.Directions(s.by), rowsort.Key{})
	own := s.newSorter(t)
	var unbeaten []int32
	err := s.read(t, func(b *vec.Batch, keys []rowsort.Key) error {
		if unbeaten = s.best.threshold.Unbeaten(keys[0], b.Rows, unbeaten); len(unbeaten) == 0 {
			return nil
		} else if len(unbeaten) < b.Rows {
			b, keys = rowsort.Gather(b, keys, unbeaten)
		}
		return own.Add(redistribute.WithKeys(b, append(slices.Clip(keys), rowsort.Key{Values: rowsort.Encode(nil, b)})), keys)
	})
	if err == nil {
		err = s.ofNode.Finish(t.Index(), own, t.Meet)
	}
	if err != nil {
		return err
	}
	candidates := redistribute.NewRows(t, orders)
	if t.Index() == 0 {
		if err := t.Drain(s.ofNode.First(s.first), func(b *vec.Batch) error { return candidates.Add(redistribute.TakeKeys(b, orders)) }); err != nil {
			return err
		}
	}
	all := rowsort.New(t.Space, t.Pause)
	all.Keep = s.first
	toFirst := func(b *vec.Batch, _ []rowsort.Key, byNode [][]int32) { byNode[0] = vec.Sequence(byNode[0], b.Rows) }
	if err := candidates.Deal(toFirst, all.Add); err != nil || t.Peers.Self != 0 {
		return err
	}
	return s.finish(t, all)
}
