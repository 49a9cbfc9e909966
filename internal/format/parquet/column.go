package parquet

import (
	"errors"
	"time"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// column reads one wanted top-level column of a row group, with a chunk for each of its leaves. It only moves forwards.
type column struct {
	columnar.Use
	root   *node
	chunks []*chunk
	// group is the row group's number, and size its rows.
	group int
	size  int64
	// next is the first row that the chunks have not passed.
	next     int64
	hasLists bool
	// readsAll says that the column may have a value that its type cannot hold. Every row of it is then decoded, since
	// which rows a runtime filter drops depends on timing, and whether a run fails must not.
	readsAll bool
}

// open adds a chunk for each leaf at or below a node. It reads nothing yet.
func (c *column) open(f *footer, handle source.Handle, n *node, goal lossless.Goal) error {
	for _, member := range n.members {
		if err := c.open(f, handle, member, goal.Member(member.name)); err != nil {
			return err
		}
	}
	if n.leaf == nil {
		return nil
	}
	stored := &f.Groups[c.group].Columns[n.leaf.index]
	if stored.Encryption.Valid {
		return errors.New("it is encrypted, which is not supported; leave it out with `columns`")
	}
	pages, err := f.pages(handle, &stored.Chunk, n.leaf)
	if err != nil {
		return err
	}
	c.hasLists = c.hasLists || n.repeated > 0
	c.readsAll = c.readsAll || f.mayRefuse(n.leaf, stored.Chunk.Statistics, goal)
	c.chunks = append(c.chunks, &chunk{
		levels: n.levels, pages: pages, typ: goal.Type,
		decode: func(values encoding.Values, from, to int) (*vec.Vector, error) {
			v, err := n.leaf.decode(stretch{values, from, to, goal})
			if err != nil {
				return nil, err
			}
			return c.Convert(v, goal.Type)
		},
	})
	return nil
}

// mayRefuse reports whether a chunk that keeps to the format could have a value that the goal cannot hold.
func (f *footer) mayRefuse(l *leaf, s statistics, goal lossless.Goal) bool {
	switch {
	case l.typ.Known() && l.typ != goal.Type:
		return true
	case !l.temporal():
		return false
	case l.unit == time.Nanosecond && !goal.Cuts, l.calendar != gregorian:
		return true
	}
	return f.bounds(l, s) == nil // there are none if the least or the greatest value is infinite or out of range
}

// seek passes over the rows before one.
func (c *column) seek(row int64) error {
	if row == c.next {
		return nil
	}
	for _, chunk := range c.chunks {
		if err := chunk.skip(int(row - c.next)); err != nil {
			return c.locate(err)
		}
	}
	c.next = row
	return nil
}

// weigh estimates the bytes of n rows, from one on. It stops counting when they exceed most.
func (c *column) weigh(from int64, n, most int) (size int, err error) {
	if c.root.leaf != nil && c.chunks[0].hasFixedWidth() {
		return n * entryBytes, nil
	}
	if err := c.seek(from); err != nil {
		return 0, err
	}
	for i := 0; i < len(c.chunks) && size <= most; i++ {
		bytes, err := c.chunks[i].weigh(n, most-size)
		if err != nil {
			return 0, c.locate(err)
		}
		size += bytes
	}
	return size, nil
}

// read takes n rows, from one on, and returns those at the distances in rows, or all if that is nil.
func (c *column) read(from int64, n int, rows []int32) (*vec.Vector, error) {
	if err := c.seek(from); err != nil {
		return nil, err
	}
	c.next += int64(n)
	v, err := c.decode(n, rows)
	if err != nil {
		return nil, c.locate(err)
	}
	return v, nil
}

// decode is read for the chunks' next rows. After the row group's last, it also checks that they hold no more.
func (c *column) decode(n int, rows []int32) (_ *vec.Vector, err error) {
	defer columnar.Catch(&err)
	flat := c.root.leaf != nil
	if flat {
		flat, err = c.chunks[0].canPick(n)
	}
	var v *vec.Vector
	switch {
	case err != nil:
	case !flat:
		v, err = c.assemble(n)
	case c.readsAll:
		v, err = c.chunks[0].pick(n, nil)
	default:
		v, err = c.chunks[0].pick(n, rows)
		rows = nil
	}
	for i := 0; err == nil && c.next == c.size && i < len(c.chunks); i++ {
		err = c.chunks[i].finish()
	}
	if err != nil {
		return nil, err
	}
	if rows != nil {
		v = v.Gather(rows)
	}
	return c.Convert(v, c.Goal.Type)
}

// assemble returns the next n rows from the levels and values of the leaves.
func (c *column) assemble(n int) (v *vec.Vector, err error) {
	leaves := make([]shreds, len(c.chunks))
	for i, chunk := range c.chunks {
		if leaves[i], err = chunk.read(n); err != nil {
			return nil, err
		}
	}
	if v, _, err = nest(c.root, levels{}, leaves); err == nil && v.Len != n {
		return nil, columnar.Damaged("the levels of %d rows describe %d", n, v.Len)
	}
	return v, err
}

func (c *column) locate(err error) error { return c.Locate("row group", c.group, err) }
