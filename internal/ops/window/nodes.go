package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/redistribute"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a window on several nodes gives its rows in the order of its input. Each row gets a column with its place
// there, goes to the node of its partition, and then to the node whose range has that place.

func (j *job) restoreOnNodes(t *ops.Task) error {
	rows := redistribute.NewRows(t, append(make([]rowsort.Key, len(j.partitionBy)), rowsort.Directions(j.orderBy)...))
	if err := t.ReadInPieces(func(b *vec.Batch) error {
		keys, err := j.keys(b)
		if err != nil {
			return err
		}
		return rows.Add(redistribute.WithKeys(b.Keep(j.held), []rowsort.Key{{Values: rowsort.Encode(nil, b)}}), keys)
	}); err != nil {
		return err
	}
	var hasher vec.Hasher
	byPartition := func(b *vec.Batch, keys []rowsort.Key, byNode [][]int32) {
		var values []*vec.Vector
		for _, key := range keys[:len(j.partitionBy)] {
			values = append(values, key.Values)
		}
		for row, hash := range hasher.Hash(values, b.Rows) {
			node := t.Peers.NodeOf(hash)
			byNode[node] = append(byNode[node], int32(row))
		}
	}
	sorter := rowsort.New(t.Space, t.Pause)
	if err := rows.Deal(byPartition, sorter.Add); err != nil {
		return err
	}
	if err := j.team.Finish(t.Index(), sorter, t.Meet); err != nil {
		return err
	}
	return j.restoreBySorting(t, sorter)
}

// placesLast moves the column of places, which follows the input's, to where a sort on one node has it.
func (j *job) placesLast(sorted rowsort.Stream) rowsort.Stream {
	width := len(j.in.Schema)
	return func() (*vec.Batch, error) {
		b, err := sorted()
		if b == nil {
			return nil, err
		}
		return &vec.Batch{Cols: slices.Concat(b.Cols[:width], b.Cols[width+1:], b.Cols[width:width+1]), Rows: b.Rows}, nil
	}
}
