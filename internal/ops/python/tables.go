package python

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the setting `inputs`: whole tables, such as a trained model, that the function gets beside its rows.

// namedTable is one of `inputs`.
type namedTable struct {
	name string
	ops.Table
}

// bindInputs tells the operator's `input`, which comes first if there is one, from its `inputs`. It returns the step's links.
func (c *call) bindInputs(b *ops.Binder) (links []ops.Input) {
	if len(b.Inputs) > len(c.Inputs) {
		c.input = &b.Inputs[0]
		links = ops.In()
	}
	for _, e := range c.Inputs {
		if slices.ContainsFunc(c.Args, func(arg ops.Entry[ops.Value]) bool { return arg.Name == e.Name }) {
			b.Errorf(e.Line, "%s is in both `inputs` and `args`", e.Name)
		}
		c.tables = append(c.tables, namedTable{e.Name, b.Inputs[len(links)]})
		links = append(links, ops.Input{Port: "inputs." + e.Name, From: len(links), Need: ops.NeedAll, First: true})
	}
	return links
}

// tables holds the rows of a step's `inputs` on one node, for as long as another process may start there.
type tables struct {
	parts []tablePart
	// digest stands for the tables' names, columns and rows, however those were divided into batches.
	digest []byte
}

// tablePart is a batch of one table, in memory or else on disk.
type tablePart struct {
	table   int
	rows    *vec.Batch
	spilled spill.Block
}

// readTables reads the links that come before the function's rows. It returns nil if there are none. The step's Space frees them.
func (c *call) readTables(t *ops.Task) (*tables, error) {
	if len(c.tables) == 0 {
		return nil, nil
	}
	all, hash := &tables{}, xxh3.New()
	claim, file, held := t.Space.Claim(), t.Space.File(), 0
	var text []byte
	for i, table := range c.tables {
		count := 0
		err := readInOrder(t, table.Ordered, func(rows *vec.Batch) (err error) {
			if rows.Rows == 0 {
				return nil
			}
			for row := range rows.Rows {
				text = rowcodec.Append(text[:0], rows.Cols, row)
				_, _ = hash.Write(text) // it cannot fail
			}
			count += rows.Rows
			part := tablePart{table: i}
			if claim.Fit(held + rows.Size()) {
				part.rows = rows
				held += rows.Size()
			} else {
				claim.Fit(held)
				part.spilled, err = file.Write(rows)
			}
			all.parts = append(all.parts, part)
			return err
		})
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%q %q %q %d", table.name, table.Schema.Names(), table.Schema.Types(), count)
	}
	digest := hash.Sum128().Bytes()
	all.digest = digest[:]
	return all, nil
}

// shareTables has the first of a pool's workers read the tables for all of them. Each worker is sent the same rows.
func (p *pool) shareTables(t *ops.Task) (err error) {
	if len(p.call.tables) == 0 {
		return nil
	}
	if t.Index() == 0 {
		p.tables, err = p.call.readTables(t)
	} else {
		for i := 0; i < len(p.call.tables) && err == nil; i++ {
			err = t.Read(func(*vec.Batch) error { return nil })
		}
	}
	if err != nil {
		return err
	}
	return t.Meet(nil)
}

// salt returns what remembered calls must hold of the tables.
func (all *tables) salt() []byte {
	if all == nil {
		return nil
	}
	return all.digest
}

// sendTables gives a new process the rows of the tables, and then says that there are no more.
func (p *process) sendTables() error {
	if p.tables == nil {
		return nil
	}
	var stream bytes.Buffer
	for _, part := range p.tables.parts {
		stream.Reset()
		if err := part.writeTo(&stream, p.call.tables[part.table].Schema); err != nil {
			return err
		}
		if err := p.sender.send(header{kind: frameTable, call: uint64(part.table)}, stream.Bytes(), nil); err != nil {
			return err
		}
	}
	return p.sender.send(header{kind: frameTable}, nil, nil)
}

// writeTo writes the part as an Arrow stream.
func (part tablePart) writeTo(stream *bytes.Buffer, schema vec.Schema) (err error) {
	if part.rows == nil {
		if part.rows, err = part.spilled.Read(); err != nil {
			return err
		}
	}
	record, err := vec.ToArrow(schema.Arrow(), part.rows)
	if err != nil {
		return err
	}
	return ipc.NewWriter(stream, ipc.WithSchema(record.Schema())).Write(record)
}
