package rowsort

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sort"
)

// samplesPerRange keeps ranges within about twice their intended size.
const samplesPerRange = 16

// rangeRows is the intended number of rows in a range of keys: few enough to fit a core's cache, and to sort in a few
// milliseconds.
var rangeRows = 12 << 10

// noGroups is the groupKeys of a sort whose ranges may end anywhere.
const noGroups = -1

// splitter is where a range ends: with a row, or with the last row of that row's group.
type splitter struct {
	row       entry
	endsGroup bool
	// limit is the greatest entry that the range may hold. Where entries alone do not decide the order, so many splitters
	// from this one on have the same limit, and a row with their keys must be compared with them.
	limit entry
	equal int
}

// splitters divide a table's rows into ranges of about equal size. A group is the rows that are equal in the first
// groupKeys keys. Only a group that is about as large as a range is ever divided.
type splitters struct {
	*table
	groupKeys int
	list      []splitter
	// tree has the limits as a complete binary search tree, in which the children of node i are 2i and 2i+1.
	tree []entry
}

func newSplitters(t *table, groupKeys int, w *workspace) *splitters {
	s := &splitters{table: t, groupKeys: groupKeys}
	if t.rows <= rangeRows {
		return s
	}
	samples := t.sample()
	w.refine(t, samples, 0, 0)
	for i := samplesPerRange; i < len(samples); i += samplesPerRange {
		ref := t.ref(samples[i])
		w.pack(t, int(ref.Part), int(ref.Row), samples[i:i+1])
		s.list = append(s.list, splitter{row: samples[i]})
	}
	for i := len(s.list) - 1; i >= 0; i-- {
		s.setLimit(i)
	}
	s.tree = make([]entry, 1<<bits.Len(uint(len(s.list))))
	for node := 1; node < len(s.tree); node++ {
		level := bits.Len(uint(node)) - 1
		s.tree[node] = topBits(entryBits)
		if i := (2*(node-1<<level)+1)*(len(s.tree)>>(level+1)) - 1; i < len(s.list) {
			s.tree[node] = s.list[i].limit
		}
	}
	return s
}

func (t *table) sample() (samples []entry) {
	stride := max(rangeRows/samplesPerRange, 1)
	random := rand.New(rand.NewPCG(1, 2)) // a fixed stride could fall in step with a pattern in the rows
	row := 0
	for i, p := range t.parts {
		for ; row < p.Rows; row += 1 + random.IntN(2*stride-1) {
			samples = append(samples, t.bare(i, row))
		}
		row -= p.Rows
	}
	return samples
}

// setLimit completes a splitter, once those after it are complete.
func (s *splitters) setLimit(i int) {
	own, last := &s.list[i], i == len(s.list)-1
	own.endsGroup = s.groupKeys != noGroups && (last || s.compareColumns(own.row, s.list[i+1].row, 0, s.groupKeys) != 0)
	decides := entry{math.MaxUint64, math.MaxUint64}
	if own.endsGroup {
		decides = s.keyMask(s.groupKeys)
	} else if s.decided < len(s.columns) {
		decides = s.keyMask(len(s.columns))
	}
	own.limit = entry{own.row.high | ^decides.high, own.row.low | ^decides.low}
	own.equal = 1
	if !last && s.list[i+1].limit == own.limit {
		own.equal += s.list[i+1].equal
	}
}

func (s *splitters) ranges() int { return len(s.list) + 1 }

// classify finds the range of each entry.
func (s *splitters) classify(entries []entry, ranges []int32) {
	if len(s.list) == 0 {
		clear(ranges)
		return
	}
	// Four searches go down the tree side by side, so that the processor has work while it waits for each one's next node.
	tree, leaves := s.tree, uint64(len(s.tree))
	i := 0
	for ; i+4 <= len(entries); i += 4 {
		four := (*[4]entry)(entries[i:])
		a, b, c, d := uint64(1), uint64(1), uint64(1), uint64(1)
		for a < leaves {
			a = 2*a + tree[a].below(four[0])
			b = 2*b + tree[b].below(four[1])
			c = 2*c + tree[c].below(four[2])
			d = 2*d + tree[d].below(four[3])
		}
		*(*[4]int32)(ranges[i:]) = [4]int32{int32(a - leaves), int32(b - leaves), int32(c - leaves), int32(d - leaves)}
	}
	for ; i < len(entries); i++ {
		ranges[i] = int32(sort.Search(len(s.list), func(r int) bool { return s.list[r].limit.below(entries[i]) == 0 }))
	}
	if s.decided < len(s.columns) {
		s.classifyTies(entries, ranges)
	}
}

// classifyTies moves on the entries that tie with their range's limit, but whose rows come after its splitter.
func (s *splitters) classifyTies(entries []entry, ranges []int32) {
	mask := s.keyMask(len(s.columns))
	for i, e := range entries {
		tied := s.list[ranges[i]:]
		if len(tied) == 0 || e.differs(tied[0].limit, mask) {
			continue
		}
		ranges[i] += int32(sort.Search(tied[0].equal, func(r int) bool {
			if tied[r].endsGroup {
				return s.compareColumns(e, tied[r].row, s.decided, s.groupKeys) <= 0
			}
			return s.compareRows(e, tied[r].row, s.decided) <= 0
		}))
	}
}
