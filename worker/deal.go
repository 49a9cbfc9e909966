package worker

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file decides which node reads which batch of a stored result. Every node works that out for itself, from the manifest
// and the region's order alone, so all agree and each batch is read once.

// orderedStretch is how many batches of an ordered result are dealt at a time, for each worker. A step that needs the order
// takes batches only from the front, so a node whose share lay further back would stand idle.
const orderedStretch = 4

// storedBatch is what the deal knows of a batch.
type storedBatch struct {
	// hash identifies it, whichever run reads it.
	hash uint64
	// writer is the name of the node that wrote it, if that is known.
	writer string
}

// readingNode is a node with some of a stage's workers.
type readingNode struct {
	name    string
	workers int
}

// deal returns the index of the node that reads each batch. Within each stretch of batches, no node gets more than its
// workers' share, rounded up.
//
// A batch goes to the node that wrote it, while that has room. Otherwise it goes to the node with room that scores highest
// for it (rendezvous hashing). Both the scores and the order in which batches choose come from hashes, so most batches
// stay with their node when another joins or leaves.
func deal(batches []storedBatch, nodes []readingNode, stretch int) []int {
	workers := 0
	byName := map[string]int{}
	seeds := make([]uint64, len(nodes))
	for n, node := range nodes {
		workers += node.workers
		byName[node.name] = n
		seeds[n] = xxh3.HashString(node.name)
	}
	readers := make([]int, len(batches))
	room := make([]int, len(nodes))
	for choosers := range slices.Chunk(upTo(len(batches)), max(stretch, 1)) {
		for n, node := range nodes {
			room[n] = (len(choosers)*node.workers + workers - 1) / workers
		}
		slices.SortStableFunc(choosers, func(a, b int) int { return cmp.Compare(batches[a].hash, batches[b].hash) })
		var displaced []int
		for _, i := range choosers {
			if n, present := byName[batches[i].writer]; present && room[n] > 0 {
				readers[i] = n
				room[n]--
			} else {
				displaced = append(displaced, i)
			}
		}
		for _, i := range displaced {
			readers[i] = highestScoring(batches[i].hash, seeds, room)
			room[readers[i]]--
		}
	}
	return readers
}

// highestScoring returns the node with room that has the highest score for a batch.
func highestScoring(hash uint64, seeds []uint64, room []int) (best int) {
	var highest uint64
	for n, seed := range seeds {
		if score := vec.Scramble(hash ^ seed); room[n] > 0 && score >= highest {
			best = n
			highest = score
		}
	}
	return best
}

// upTo returns the numbers from 0 to count-1.
func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// turnsAt shares out a list of a table's batches, by their indexes, among the nodes of a stage. Some may be absent. It returns
// a function that gives any of this node's workers the next position in the list, and at last one beyond it.
//
// Batches in a folder are dealt by number, since no node has a copy of them. Those on S3 are also read ahead.
func (f *fragment) turnsAt(s *stage, table *storedTable, indexes []int, ordered bool) func() int {
	if !f.Warehouse.IsRemote() {
		return s.share.Turns()
	}
	own := f.ownPositions(s, table, indexes, ordered)
	var ahead []int
	for _, position := range own {
		if indexes[position] != absent {
			ahead = append(ahead, indexes[position])
		}
	}
	table.result.ReadAhead(ahead, s.space)
	var taken atomic.Int64
	return func() int {
		if turn := int(taken.Add(1) - 1); turn < len(own) {
			return own[turn]
		}
		return len(indexes)
	}
}

// ownPositions returns the positions in a list of batches that are dealt to this node, in ascending order.
func (f *fragment) ownPositions(s *stage, table *storedTable, indexes []int, ordered bool) []int {
	positions := upTo(len(indexes))
	if len(s.share.Places) == s.share.Of { // this node reads all
		return positions
	}
	nodes := make([]readingNode, len(f.order.Members))
	for place, member := range f.order.Members {
		nodes[place].name = member.Name
	}
	for _, w := range s.workers {
		nodes[w.place].workers++
	}
	seed := xxh3.HashString(table.result.Location)
	batches := make([]storedBatch, len(indexes))
	for position, index := range indexes {
		batches[position].hash = vec.Scramble(seed + uint64(index))
		if index != absent {
			batches[position].writer = table.result.Files[table.result.Batches[index].File].Node
		}
	}
	stretch := len(indexes)
	if ordered {
		stretch = orderedStretch * len(s.workers)
	}
	readers := deal(batches, nodes, stretch)
	return slices.DeleteFunc(positions, func(position int) bool { return readers[position] != int(s.local[0].place) })
}
