package parquet

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

// leastRoom is the bytes that a batch has for its other columns, however wide those are that runtime filters have read.
const leastRoom = vec.BatchBytes / 4

// rowGroup is the columnar.Reader of one row group.
//
// It works on a window of up to BatchRows rows at a time. The runtime filters read their columns for the window first. The
// rows that they leave then get their other columns, in as many batches as their width takes. A column stays where it is
// until a row is wanted of it, so a chunk in which no row is left is never decoded, and in a local file never read.
type rowGroup struct {
	part    *columnar.Part
	columns []*column
	// next is the first row that has been neither given nor dropped, and end the first after the window.
	next, end int64
	// left holds the window's rows that are still to be given, with the columns that have been read so far.
	left *vec.Batch
	// rows has their distances from next. It is nil if no row of the window was dropped.
	rows []int32
	// room is the bytes that the other columns of a batch may take.
	room int
}

func openRowGroup(p *columnar.Part) (columnar.Reader, error) {
	g := &rowGroup{part: p}
	if len(p.Uses) == 0 {
		return g, nil
	}
	parsed, handle, err := p.Open()
	if err != nil {
		return nil, err
	}
	f := parsed.(*footer)
	extent := func(use columnar.Use) vec.Extent { return f.extent(p.Index, use) }
	if !p.Matters(extent) {
		g.next = p.Size
		return g, nil
	}
	for _, use := range p.Uses {
		c := &column{Use: use, root: f.roots[use.Field], group: p.Index, size: p.Size}
		g.columns = append(g.columns, c)
		if err := c.open(f, handle, c.root, use.Goal); err != nil {
			return g, c.locate(err)
		}
	}
	if !slices.ContainsFunc(g.columns, func(c *column) bool { return c.readsAll }) && p.DropsAll(extent) {
		g.next = p.Size
		return g, nil
	}
	for _, c := range g.columns {
		for _, chunk := range c.chunks {
			stretch, _, _ := chunk.pages.input.section.Outer()
			p.FetchAhead(stretch)
		}
	}
	return g, nil
}

func (g *rowGroup) Next() (*vec.Batch, error) {
	if g.next == g.part.Size {
		return nil, nil
	}
	if g.next == g.end {
		if err := g.openWindow(); err != nil {
			return nil, err
		}
	}
	if g.left.Rows == 0 {
		g.next = g.end
		return g.empty(), nil
	}
	if g.rows != nil {
		g.advance(int(g.rows[0]))
	}
	for use, c := range g.columns {
		// Passing over lists takes unpacking them, so that is done a batch at a time, and control can come in between.
		if reach := c.next + int64(g.part.BatchRows); g.left.Cols[use] == nil && c.hasLists && reach < g.next {
			return g.empty(), c.seek(reach)
		}
	}
	return g.complete()
}

// openWindow applies the runtime filters to the next rows.
func (g *rowGroup) openWindow() error {
	most := int(min(g.part.Size-g.next, int64(g.part.BatchRows)))
	n, size, err := g.fit(most, vec.BatchBytes, func(use int) bool { return g.columns[use].readsAll || g.part.Tests(use) })
	if err != nil {
		return err
	}
	g.end = g.next + int64(n)
	g.room = max(vec.BatchBytes-size, leastRoom)
	read := func(use int, rows []int32) (*vec.Vector, error) { return g.columns[use].read(g.next, n, rows) }
	if g.left, g.rows, err = g.part.Filter(n, read); err != nil {
		return err
	}
	for use, c := range g.columns {
		if c.readsAll && g.left.Cols[use] == nil {
			if g.left.Cols[use], err = read(use, g.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// complete gives as many of the rows that are left as fit in a batch, with all of their columns.
func (g *rowGroup) complete() (*vec.Batch, error) {
	most := g.left.Rows
	if g.rows != nil {
		most = int(g.rows[len(g.rows)-1]) + 1
	}
	n, _, err := g.fit(most, g.room, func(use int) bool { return g.left.Cols[use] == nil })
	if err != nil {
		return nil, err
	}
	count := n
	var rows []int32
	if g.rows != nil {
		count, _ = slices.BinarySearch(g.rows, int32(n))
		rows = g.rows[:count]
		g.rows = g.rows[count:]
	}
	b := g.left.Slice(0, count)
	for use, c := range g.columns {
		if b.Cols[use] == nil {
			if b.Cols[use], err = c.read(g.next, n, rows); err != nil {
				return nil, err
			}
		}
	}
	if count == g.left.Rows {
		g.next = g.end
		return b, nil
	}
	g.left = g.left.Slice(count, g.left.Rows)
	g.advance(n)
	return b, nil
}

// advance moves on by n rows within the window.
func (g *rowGroup) advance(n int) {
	g.next += int64(n)
	for i := range g.rows {
		g.rows[i] -= int32(n)
	}
}

// fit halves n until some columns of the next n rows stay within room, or one row is left. It returns n and their bytes.
func (g *rowGroup) fit(n, room int, counts func(use int) bool) (rows, size int, err error) {
	for ; n > 1; n /= 2 {
		size = 0
		for use, c := range g.columns {
			if size > room || !counts(use) {
				continue
			}
			bytes, err := c.weigh(g.next, n, room-size)
			if err != nil {
				return 0, 0, err
			}
			size += bytes
		}
		if size <= room {
			break
		}
	}
	return n, size, nil
}

func (g *rowGroup) empty() *vec.Batch {
	b := &vec.Batch{Cols: make([]*vec.Vector, len(g.columns))}
	for use, c := range g.columns {
		b.Cols[use] = vec.New(c.Goal.Type, 0)
	}
	return b
}

func (g *rowGroup) Close() {
	for _, c := range g.columns {
		for _, chunk := range c.chunks {
			chunk.close()
		}
	}
}
