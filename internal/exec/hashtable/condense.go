package hashtable

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// numbersPerRow is how many possible keys a condenser may have for each row of a batch.
const numbersPerRow = 12

// condenser avoids hashing every row whose keys come from a small set: dictionary codes, booleans, or integers in a narrow
// range. It treats the key columns as the digits of one number, and remembers each number's group for as long as the digits
// keep their meaning. A file's batches often share their dictionaries, so a key is looked up once for all of them.
type condenser struct {
	// digits has one for each key column, or is nil while nothing is remembered.
	digits []digit
	// groups has each number's group plus one, or 0 if that is unknown.
	groups                   []int32
	numbers, firsts, scratch []int32
}

// digit says how a column's values are numbered from 0. The last number is for null.
type digit struct {
	base int
	// low is the integer whose number is 0.
	low        int64
	dictionary vec.Dictionary
}

// assign is Groups.Assign, if the set of possible keys is small.
func (c *condenser) assign(g *Groups, cols []*vec.Vector, n int) (ids []int32, few bool) {
	if (c.digits == nil || !c.number(cols, n)) && (!c.chooseDigits(cols, n) || !c.number(cols, n)) {
		return nil, false
	}
	numbers, groups, firsts := c.numbers, c.groups, c.firsts[:0]
	c.scratch = vec.Resize(c.scratch, n)
	ids = c.scratch
	var unknown int32
	for row, number := range numbers {
		ids[row] = groups[number] - 1
		unknown |= ids[row]
	}
	if unknown >= 0 {
		return ids, true
	}
	for row, number := range numbers {
		if groups[number] == 0 {
			groups[number] = -1
			firsts = append(firsts, int32(row))
		}
	}
	c.firsts = firsts
	for i, id := range g.assign(gatherAll(cols, firsts), len(firsts)) {
		groups[numbers[firsts[i]]] = id + 1
	}
	for row, number := range numbers {
		ids[row] = groups[number] - 1
	}
	return ids, true
}

// chooseDigits forgets the groups, and reports whether some digits can number a batch's keys.
func (c *condenser) chooseDigits(cols []*vec.Vector, n int) bool {
	before := c.digits
	c.digits = nil
	digits := make([]digit, len(cols))
	size := 1
	for i, col := range cols {
		d, room := &digits[i], numbersPerRow*n/size
		switch {
		case col.Codes != nil:
			*d = digit{base: len(col.Offsets), dictionary: col.Dictionary()}
		case col.Type.Layout() == vec.LayoutBools:
			d.base = 3
		case len(col.Ints) > 0:
			low, high := slices.Min(col.Ints), slices.Max(col.Ints)
			// One batch may lack the ends of a column's range. But a range that moves on leaves the earlier one behind.
			if before != nil {
				if old := before[i]; uint64(max(high, old.high())-min(low, old.low))/2 <= uint64(high-low) {
					low, high = min(low, old.low), max(high, old.high())
				}
			}
			*d = digit{base: int(min(uint64(high-low), uint64(room))) + 2, low: low}
		}
		if d.base == 0 || d.base > room {
			return false
		}
		size *= d.base
	}
	c.digits = digits
	c.groups = vec.Resize(c.groups, size)
	clear(c.groups)
	return true
}

func (d digit) high() int64 { return d.low + int64(d.base-2) }

// number sets the rows' numbers, unless a column does not fit its digit.
func (c *condenser) number(cols []*vec.Vector, n int) bool {
	c.numbers = vec.Resize(c.numbers, n)
	clear(c.numbers)
	weight := int32(1)
	for i, d := range c.digits {
		col, sums := cols[i], c.numbers
		if col.Nulls != nil {
			c.scratch = vec.Resize(c.scratch, n)
			clear(c.scratch)
			sums = c.scratch
		}
		if !d.add(sums, col, weight) {
			return false
		}
		for row, null := range col.Nulls {
			c.numbers[row] += max(sums[row], weight*int32((d.base-1)*vec.Bit(null)))
		}
		weight *= int32(d.base)
	}
	return true
}

// add adds the number of each of a column's values, times a weight, to sums. It reports whether they all have one.
func (d digit) add(sums []int32, col *vec.Vector, weight int32) bool {
	if col.Dictionary() != d.dictionary {
		return false
	}
	for row, code := range col.Codes {
		sums[row] += weight * code
	}
	for row, value := range col.Bools {
		sums[row] += weight * int32(vec.Bit(value))
	}
	var most uint64
	for row, value := range col.Ints {
		most = max(most, uint64(value-d.low))
		sums[row] += weight * int32(value-d.low)
	}
	return col.Ints == nil || most < uint64(d.base-1)
}
