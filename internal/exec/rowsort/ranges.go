package rowsort

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how rows that lie on several nodes are divided into ranges of their sorted order, from a sample.

// longestSplitter is the most bytes of a sampled row's key that are kept. Any beginning of a key divides the order too.
const longestSplitter = 256

// The columns of a sample's batch.
const (
	sampledKey = iota
	sampledHigh
	sampledLow
	sampledWeight
)

// Sample takes rows from one goroutine's batches, each with the same chance.
type Sample struct {
	most int
	// Each of rows stands for weight rows, and the next comes after skip more.
	rows         []sampledRow
	weight, skip int
	random       *rand.Rand
	encoder      prefixEncoder
}

// sampledRow is a place in the sorted order.
type sampledRow struct {
	key    []byte
	prefix prefix
	weight int64
}

// NewSample returns a sample of up to so many rows, and of about half as many at least.
func NewSample(most int, seed uint64) *Sample {
	return &Sample{most: most, weight: 1, random: rand.New(rand.NewPCG(seed, 0))}
}

// Add takes a batch and its sort keys, of which there is at least one.
func (s *Sample) Add(b *vec.Batch, keys []Key) {
	var rows []int32
	for ; s.skip < b.Rows; s.skip += 1 + s.random.IntN(2*s.weight-1) {
		if rows = append(rows, int32(s.skip)); len(s.rows)+len(rows) > s.most {
			s.rows, rows = everyOther(s.rows), everyOther(rows)
			s.weight *= 2
		}
	}
	s.skip -= b.Rows
	for i, key := range wholeKeys(b, keys, rows) {
		s.rows = append(s.rows, sampledRow{key: slices.Clone(key[:min(len(key), longestSplitter)]), prefix: s.encoder.at(keys[0], int(rows[i]))})
	}
}

func everyOther[T any](items []T) []T {
	for i := range len(items) / 2 {
		items[i] = items[2*i+1]
	}
	return items[:len(items)/2]
}

// Batch returns the sample in a form that can be sent.
func (s *Sample) Batch() *vec.Batch {
	b := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Bytes, 0), vec.New(vec.Int, 0), vec.New(vec.Int, 0), vec.New(vec.Int, 0)}, Rows: len(s.rows)}
	for _, row := range s.rows {
		b.Cols[sampledKey].AppendBytes(row.key)
		b.Cols[sampledHigh].AppendInt(int64(row.prefix.high))
		b.Cols[sampledLow].AppendInt(int64(row.prefix.low))
		b.Cols[sampledWeight].AppendInt(int64(s.weight))
	}
	return b
}

// wholeKeys returns, for some of a batch's rows, bytes that compare as the sorter compares those rows. So rows with equal sort
// keys can be divided too. Among unordered rows they stop before a column in which equal values may differ, as -0 and 0 do.
func wholeKeys(b *vec.Batch, keys []Key, rows []int32) [][]byte {
	if len(rows) == 0 {
		return nil
	}
	some, keys := Gather(b, keys, rows)
	refs := make([]vec.Ref, len(rows))
	for i, row := range rows {
		refs[i].Row = row
	}
	var ties []Key
	for _, v := range some.Cols {
		if b.Span.Ordered() || v != nil && !v.Type.EqualMeansSame() {
			break
		} else if v != nil {
			ties = append(ties, Key{Values: v})
		}
	}
	first, second := encodeRows(keys, []origin{originOf(b.Span)}, refs), encodeRows(ties, []origin{{}}, refs)
	whole := make([][]byte, len(rows))
	for i := range whole {
		whole[i] = append(slices.Clip(first.At(i)), second.At(i)...)
	}
	return whole
}

// Ranges divides the sorted order. Equal samples give equal ranges, in whatever order they are listed.
type Ranges struct{ splitters []sampledRow }

// NewRanges returns a range for each of some shares, with rows in about their proportion.
func NewRanges(samples []*vec.Batch, shares []int) *Ranges {
	var all []sampledRow
	var rows, whole int64
	for _, b := range samples {
		for i := range b.Rows {
			p := prefix{uint64(b.Cols[sampledHigh].Ints[i]), uint64(b.Cols[sampledLow].Ints[i])}
			all = append(all, sampledRow{b.Cols[sampledKey].At(i), p, b.Cols[sampledWeight].Ints[i]})
			rows += all[len(all)-1].weight
		}
	}
	slices.SortFunc(all, func(a, b sampledRow) int { return bytes.Compare(a.key, b.key) })
	for _, share := range shares {
		whole += int64(share)
	}
	r := &Ranges{}
	before, sharesBefore := int64(0), int64(shares[0])
	for _, s := range all {
		for before += s.weight; len(r.splitters) < len(shares)-1 && before*whole > rows*sharesBefore; {
			r.splitters = append(r.splitters, s)
			sharesBefore += int64(shares[len(r.splitters)])
		}
	}
	return r
}

// Divide appends each of a batch's rows to the list of its range, in ascending order. Any goroutine may call it.
func (r *Ranges) Divide(b *vec.Batch, keys []Key, byRange [][]int32) {
	ranges := make([]int32, b.Rows)
	var unsure []int32
	for row, p := range new(prefixEncoder).all(keys[0], b.Rows, nil) {
		below := r.below(p)
		if ranges[row] = int32(below); below < len(r.splitters) && r.splitters[below].prefix == p {
			unsure = append(unsure, int32(row))
		}
	}
	for i, key := range wholeKeys(b, keys, unsure) {
		ranges[unsure[i]] = int32(sort.Search(len(r.splitters), func(s int) bool { return bytes.Compare(r.splitters[s].key, key) > 0 }))
	}
	for row, number := range ranges {
		byRange[number] = append(byRange[number], int32(row))
	}
}

// below counts the splitters whose prefixes are less than one. It has no branch that depends on the data.
func (r *Ranges) below(p prefix) (count int) {
	n := len(r.splitters)
	for ; n > 1; n -= n / 2 {
		count += n / 2 * r.splitters[count+n/2-1].prefix.precedes(p)
	}
	if n == 1 {
		count += r.splitters[count].prefix.precedes(p)
	}
	return count
}
