package rowsort

import (
	"cmp"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// entryBytes is the memory that sorting a row takes beside the row: its entry, and what a caller may note of its place.
const entryBytes = 32

// part is a batch that is held, and the values of its sort keys. Each key is of numbers or of text.
type part struct {
	*vec.Batch
	keys []*vec.Vector
}

// held is the rows that a sorter has in memory.
type held struct {
	parts      []part
	rows, size int
	// heaviest is the weight of the heaviest row, with that of its keys.
	heaviest int
	// orders has an element for each key, and then for each column that may break ties.
	orders []order
	keys   int
	// extents are those of the first few orders. Later ones would not fit in an entry, or cannot be packed.
	extents  []extent
	words    []uint64
	weights  []int
	sequence []int32
}

// simplified returns the values of a key as numbers or text.
func simplified(k Key) *vec.Vector {
	if o := k.order(); o.isNumber() || o.isText() {
		return k.Values
	}
	encoded := Encode([]Key{{Values: k.Values}}, &vec.Batch{Rows: k.Values.Len})
	encoded.Nulls = k.Values.Nulls
	return encoded
}

func (h *held) add(b *vec.Batch, keys []Key) {
	// A key that is one of the batch's columns is held only once.
	cols, places := slices.Clip(b.Cols), make([]int, len(keys))
	for i, k := range keys {
		values := simplified(k)
		if places[i] = slices.Index(cols, values); places[i] < 0 {
			places[i] = len(cols)
			cols = append(cols, values)
		}
	}
	var own vec.Stack
	own.Add(&vec.Batch{Cols: cols, Rows: b.Rows, Span: b.Span})
	h.weigh(own.Parts[0])
	p := part{own.Parts[0], own.Parts[0].Pick(places)}
	p.Cols = slices.Clip(p.Cols[:len(b.Cols)])
	h.size += own.Size
	if h.parts == nil {
		h.begin(p, keys)
	}
	h.parts = append(h.parts, p)
	h.rows += b.Rows
	h.measure(p)
}

func (h *held) weigh(b *vec.Batch) {
	rows := 1
	if slices.ContainsFunc(b.Cols, func(v *vec.Vector) bool { return v != nil && v.Type.Varies() }) {
		rows = b.Rows
	}
	h.weights, h.sequence = vec.Resize(h.weights, rows), vec.Sequence(h.sequence, rows)
	clear(h.weights)
	b.Weigh(h.weights, h.sequence)
	h.heaviest = max(h.heaviest, slices.Max(h.weights))
}

func (h *held) begin(first part, keys []Key) {
	h.keys = len(keys)
	for i, values := range first.sortedBy() {
		o := order{layout: values.Type.Layout(), signedZeros: true}
		if i < len(keys) {
			o = Key{values, keys[i].Descending, keys[i].NullsFirst}.order()
		}
		if len(h.extents) == i && (o.isNumber() || o.isText()) {
			h.extents = append(h.extents, extent{})
		}
		h.orders = append(h.orders, o)
	}
}

// sortedBy returns the keys, and then the columns that break ties among unordered rows.
func (p part) sortedBy() []*vec.Vector {
	return slices.DeleteFunc(slices.Concat(p.keys, p.Cols), func(v *vec.Vector) bool { return v == nil })
}

// measure widens the extents, and drops those that it is then clear there is no use for.
func (h *held) measure(p part) {
	if p.Span.Ordered() {
		h.extents = h.extents[:min(len(h.extents), h.keys)]
	}
	width := 0
	for c, values := range p.sortedBy()[:len(h.extents)] {
		h.words = h.extents[c].add(h.orders[c], values, h.words)
		for _, f := range fieldsOf(h.orders[c], h.extents[c]) {
			width += f.width
		}
		if width >= entryBits {
			h.extents = h.extents[:c+1]
			break
		}
	}
}

// memory returns the bytes that holding and sorting the rows takes.
func (h *held) memory() int { return h.size + entryBytes*h.rows }

// table is the rows of one sort in memory.
type table struct {
	// parts are in the order of the input.
	parts          []part
	rows, heaviest int
	// columns are all that decide the order, before the parts' own order does. The first keys of them are the sort keys.
	columns []column
	keys    int
	packing
}

func newTable(all ...*held) *table {
	t := &table{}
	var orders []order
	var extents []extent
	for _, h := range all {
		if h.rows == 0 {
			continue
		}
		if t.parts == nil {
			orders, t.keys, extents = h.orders, h.keys, make([]extent, len(h.extents))
		}
		extents = extents[:min(len(extents), len(h.extents))]
		for c := range extents {
			extents[c].merge(h.extents[c])
		}
		t.parts = append(t.parts, h.parts...)
		t.rows += h.rows
		t.heaviest = max(t.heaviest, h.heaviest)
	}
	slices.SortStableFunc(t.parts, func(a, b part) int { return a.Span.From.Compare(b.Span.From) })
	t.columns = make([]column, len(orders))
	largest, ordered := 0, 0
	for _, p := range t.parts {
		for c, values := range p.sortedBy() {
			t.columns[c] = column{orders[c], append(t.columns[c].parts, values)}
		}
		largest = max(largest, p.Rows)
		ordered += vec.Bit(p.Span.Ordered())
	}
	if ordered == len(t.parts) {
		t.columns = t.columns[:t.keys]
	} else if ordered > 0 || t.parts[0].Span.From.Compare(t.parts[len(t.parts)-1].Span.From) != 0 {
		t.columns = slices.Insert(t.columns, t.keys, t.sections())
		extents = extents[:min(len(extents), t.keys)]
	}
	t.packing = newPacking(t.columns, extents, len(t.parts), largest)
	return t
}

// sections returns a column that orders rows by their positions, for an input of which only some parts have an order. The
// rows of one unordered section are equal in it.
func (t *table) sections() column {
	c := column{order: order{layout: vec.LayoutInts}}
	position := int64(0)
	for i, p := range t.parts {
		position += int64(vec.Bit(i > 0 && p.Span.From.Compare(t.parts[i-1].Span.From) != 0))
		positions := vec.New(vec.Int, p.Rows)
		for row := range positions.Ints {
			positions.Ints[row] = position
			position += int64(vec.Bit(p.Span.Ordered()))
		}
		c.parts = append(c.parts, positions)
	}
	return c
}

// compareColumns compares the rows of two entries by columns [from, to).
func (t *table) compareColumns(a, b entry, from, to int) int {
	x, y := t.ref(a), t.ref(b)
	for c := from; c < to; c++ {
		if sign := t.columns[c].compare(x, y); sign != 0 {
			return sign
		}
	}
	return 0
}

// compareRows orders two rows that are equal before a column. Even identical rows have an order, which lets many copies of
// one spread evenly over the ranges.
func (t *table) compareRows(a, b entry, column int) int {
	return cmp.Or(t.compareColumns(a, b, column, len(t.columns)), cmp.Compare(a.low&t.refMask, b.low&t.refMask))
}

// stack returns what pick makes of each part, ready to be gathered from.
func (t *table) stack(pick func(part) *vec.Batch) *vec.Stack {
	stack := &vec.Stack{}
	for _, p := range t.parts {
		stack.Add(pick(p))
	}
	return stack
}

// keysOf gives values of the sort keys their directions.
func (t *table) keysOf(values []*vec.Vector) (keys []Key) {
	for i, v := range values {
		keys = append(keys, Key{v, t.columns[i].descending, t.columns[i].nullsFirst})
	}
	return keys
}
