package accumulate

// With few groups, consecutive rows often add to the same total, and each addition must wait for the one before. To
// break that dependency, rows take turns among several lanes of partial totals. Each is one word, with a sum in its
// high bits and a count in its low countBits.
const (
	fewGroups, lanes = 32, 4
	countBits        = 11
	// Packing is used for leastPacked rows or more. With at most mostPacked rows, whose values fit in valueBits,
	// neither the count nor the sum of a lane can overflow.
	leastPacked, mostPacked = 256, lanes << (countBits - 1)
	valueBits               = 64 - 2*countBits
)

// addPacked adds values[i] to totals[ids[i]], and reports true. If a value is too large to pack, it adds nothing and
// reports false. The number of values must be a multiple of lanes.
func addPacked(totals []total, ids []int32, values []int64) bool {
	const half, group = 1 << (valueBits - 1), fewGroups - 1
	var packed [lanes][fewGroups]int64
	var outside int64
	for ids = ids[:len(values)]; len(values) >= lanes && len(ids) >= lanes; values, ids = values[lanes:], ids[lanes:] {
		a, b, c, d := values[0], values[1], values[2], values[3]
		outside |= (a + half) | (b + half) | (c + half) | (d + half)
		packed[0][ids[0]&group] += a<<countBits + 1
		packed[1][ids[1]&group] += b<<countBits + 1
		packed[2][ids[2]&group] += c<<countBits + 1
		packed[3][ids[3]&group] += d<<countBits + 1
	}
	if outside>>valueBits != 0 {
		return false
	}
	for _, lane := range &packed {
		for id := range totals {
			sum := lane[id] >> countBits
			totals[id].add(uint64(sum), uint64(sum>>63), uint64(sum>>63), lane[id]&(1<<countBits-1))
		}
	}
	return true
}

// addAll adds a batch's values to one total. It sums their halves apart, so that neither sum can overflow.
func addAll(t *total, values []int64) {
	var low uint64
	var high int64
	for _, value := range values {
		low += uint64(uint32(value))
		high += value >> 32
	}
	t.add(low, 0, 0, int64(len(values)))
	t.add(uint64(high)<<32, uint64(high>>32), uint64(high>>63), 0)
}
