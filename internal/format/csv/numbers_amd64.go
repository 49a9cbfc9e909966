//go:build !purego

package csv

import "math"

// fours holds the arguments of readFours, which parses numbers of up to eight characters from four rows at a time with
// AVX2. Like the loops in quick.go, the methods that call it return the first row that they did not read.
type fours struct {
	data  *byte
	spans *span
	// stride is in spans.
	stride, rows int
	// mark has the decimal mark, less '0', in each byte.
	mark uint64
	refusals
	// The values go to whichever is not nil.
	ints    *int64
	doubles *float64
}

// readFours returns how many rows it read.
//
//go:noescape
func readFours(f *fours, k *laneConstants) int

type lanes [4]uint64

func inAllLanes(word uint64) lanes { return lanes{word, word, word, word} }

type laneConstants struct {
	zeros, nines, minuses, lows, lastByte, three, sixtyFour lanes
	tens, hundreds, myriad, twoTo52, signBit                lanes
	powers                                                  [8]uint32
}

var constants = laneConstants{
	zeros: inAllLanes('0' * lowBits), nines: inAllLanes(9 * lowBits), minuses: inAllLanes(('-' ^ '0') * lowBits),
	lows: inAllLanes(lowBits), lastByte: inAllLanes(0xff << 56), three: inAllLanes(3), sixtyFour: inAllLanes(64),
	tens: inAllLanes(0x010a010a010a010a), hundreds: inAllLanes(0x0001006400010064), myriad: inAllLanes(10_000),
	twoTo52: inAllLanes(math.Float64bits(1 << 52)), signBit: inAllLanes(1 << 63),
	powers: [8]uint32{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
}

func (c *column) fours(row int, mark byte, f *fours) int {
	if !hasVectors || c.numericNulls || len(c.data) == 0 {
		return row
	}
	f.data = &c.data[0]
	f.spans = &c.spans[row*c.stride]
	f.stride = c.stride
	f.rows = c.rows - row
	f.mark = uint64(mark^'0') * lowBits
	return row + readFours(f, &constants)
}

func (c *column) skipFours(row int, mark byte, r refusals) int {
	return c.fours(row, mark, &fours{refusals: r})
}

func (c *column) intFours(values []int64, row int) int {
	return c.fours(row, '.', &fours{refusals: refusals{empty: c.refusesEmpty(), fraction: refused}, ints: &values[row:c.rows][0]})
}

func (c *column) doubleFours(values []float64, row int, mark byte) int {
	return c.fours(row, mark, &fours{refusals: refusals{empty: c.refusesEmpty()}, doubles: &values[row:c.rows][0]})
}

func (c *column) refusesEmpty() uint64 {
	if c.passesEmpty {
		return 0
	}
	return refused
}
