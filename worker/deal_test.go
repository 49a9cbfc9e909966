package worker

import (
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// writtenBy returns batches that some nodes wrote, each a stretch of its own.
func writtenBy(count int, writers ...string) []storedBatch {
	batches := make([]storedBatch, count)
	for i := range batches {
		batches[i] = storedBatch{hash: vec.Scramble(uint64(i)), writer: writers[i*len(writers)/count]}
	}
	return batches
}

// readersOf deals batches among nodes with one worker each, whose names are the letters of a word.
func readersOf(batches []storedBatch, names string) (readers []string) {
	var nodes []readingNode
	for _, name := range names {
		nodes = append(nodes, readingNode{string(name), 1})
	}
	for _, n := range deal(batches, nodes, len(batches)) {
		readers = append(readers, nodes[n].name)
	}
	return readers
}

func TestBatchesStayWithTheirNodes(t *testing.T) {
	const count = 1200
	for _, c := range []struct {
		writers       []string
		before, after string
		// least is the percentage that must stay. Even shares allow no more than best.
		least, best int
	}{
		{[]string{"a", "b", "c"}, "abc", "cab", 100, 100},
		{[]string{"a", "b", "c"}, "abc", "abcd", 75, 75},
		{[]string{"a", "b", "c", "d"}, "abcd", "abc", 75, 75},
		{[]string{"a", "b", "c"}, "abcd", "abcde", 65, 80},
		{[]string{""}, "abcd", "dcba", 100, 100},
		{[]string{""}, "abcd", "abcde", 70, 80},
		{[]string{"gone"}, "abcde", "abde", 70, 80},
	} {
		batches := writtenBy(count, c.writers...)
		before, after := readersOf(batches, c.before), readersOf(batches, c.after)
		stayed := 0
		for i := range batches {
			if before[i] == after[i] {
				stayed++
			}
		}
		if stayed*100 < c.least*count || stayed*100 > c.best*count {
			t.Errorf("%+v: %d of %d stayed", c, stayed, count)
		}
	}
}

func TestBatchesGoToTheirWriters(t *testing.T) {
	batches := writtenBy(90, "b", "c", "a")
	for i, reader := range readersOf(batches, "abc") {
		if reader != batches[i].writer {
			t.Fatalf("%s reads a batch of %s", reader, batches[i].writer)
		}
	}
}

func TestSharesFollowWorkersInEachStretch(t *testing.T) {
	nodes := []readingNode{{"a", 1}, {"idle", 0}, {"b", 3}, {"c", 2}}
	for _, writers := range [][]string{{"a"}, {"idle"}, {"a", "b", "c"}} {
		for _, stretch := range []int{24, 100} {
			for readers := range slices.Chunk(deal(writtenBy(100, writers...), nodes, stretch), stretch) {
				shares := make([]int, len(nodes))
				for _, n := range readers {
					shares[n]++
				}
				for n, node := range nodes {
					if even := float64(len(readers)*node.workers) / 6; float64(shares[n]) >= even+1 {
						t.Errorf("written by %v: %s reads %d of %d", writers, node.name, shares[n], len(readers))
					}
				}
			}
		}
	}
}
