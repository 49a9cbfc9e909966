package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/vec"
)

// filesAtOnce is how many files are opened or deleted at a time, to overlap the round trips to a server.
const filesAtOnce = 16

// Result is a complete result, open for reading by any number of goroutines.
type Result struct {
	*Manifest
	files       []blob
	arrowSchema func() *arrow.Schema
	// local says that many small reads cost no more than a large one.
	local bool
}

// Open opens a result, and checks all of it but the batches themselves.
func (w *Warehouse) Open(location string) (*Result, error) {
	m, err := w.Manifest(location)
	if err != nil {
		return nil, err
	}
	r := &Result{Manifest: m, files: make([]blob, len(m.Files)), arrowSchema: sync.OnceValue(m.Schema.Arrow), local: !IsS3(w.String())}
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for i := range m.Files {
		group.Go(func() error { return r.open(w.store, i) })
	}
	if err := group.Wait(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Result) open(s store, i int) (err error) {
	f := r.Files[i]
	if r.files[i], err = s.open(path.Join(r.Location, f.Name), f.Size); err != nil {
		return f.damagedIfGone(err)
	}
	frame := make([]byte, f.Head+f.Tail)
	if err = r.files[i].fill(frame[:f.Head], 0); err == nil {
		err = r.files[i].fill(frame[f.Head:], f.Size-f.Tail)
	}
	if err != nil {
		return f.damagedIfGone(err)
	}
	if xxh3.Hash(frame) != f.Checksum {
		return damaged("%s fails its checksum", f.Name)
	}
	return nil
}

// damagedIfGone turns the error for a missing file into ErrDamaged, and returns any other as it is.
func (f File) damagedIfGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return damaged("%s is gone", f.Name)
	}
	return err
}

// scratch holds buffers for a batch's bytes.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// withBlock calls use with the verified bytes of batch i.
func (r *Result) withBlock(i int, use func([]byte) error) error {
	b := r.Batches[i]
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(b.Length))[:b.Length]
	if err := r.fill(b, *buffer, 0, b.Checksum); err != nil {
		return err
	}
	return use(*buffer)
}

// fill reads and verifies some of a batch's bytes.
func (r *Result) fill(b Block, into []byte, offset int64, checksum uint64) error {
	if err := r.files[b.File].fill(into, b.Offset+offset); err != nil {
		return r.Files[b.File].damagedIfGone(err)
	}
	if xxh3.Hash(into) != checksum {
		return damaged("a batch in %s fails its checksum", r.Files[b.File].Name)
	}
	return nil
}

// Verify checks every batch against its checksum.
func (r *Result) Verify(ctx context.Context) error { return r.verify(ctx, 0, len(r.Batches)) }

func (r *Result) verify(ctx context.Context, from, to int) error {
	for i := from; i < to; i++ {
		if err := r.withBlock(i, func([]byte) error { return ctx.Err() }); err != nil {
			return err
		}
	}
	return nil
}

// Record returns batch i as Arrow.
func (r *Result) Record(i int) (arrow.Record, error) {
	columns := make([]arrow.Array, len(r.Schema))
	err := r.eachColumn(i, r.Schema.All(), func(int) bool { return true }, func(c int, values arrow.Array) { columns[c] = values })
	if err != nil {
		return nil, err
	}
	return array.NewRecord(r.arrowSchema(), columns, r.Batches[i].Rows), nil
}

// Batch returns the wanted columns of batch i, with its span.
func (r *Result) Batch(i int, wanted vec.Columns) (*vec.Batch, error) {
	block := r.Batches[i]
	b := &vec.Batch{Cols: make([]*vec.Vector, len(r.Schema)), Rows: int(block.Rows)}
	shares := func(c int) bool { return r.Schema[c].Type.SharesWithArrow() }
	err := r.eachColumn(i, wanted, shares, func(c int, values arrow.Array) { b.Cols[c] = vec.FromArray(r.Schema[c].Type, values).Coded() })
	if err != nil {
		return nil, err
	}
	b.Span.From = vec.Position{block.Position}
	if block.Ordered && i == len(r.Batches)-1 {
		b.Span.To = vec.End
	} else if block.Ordered {
		b.Span.To = vec.Position{block.Position + 1}
	}
	return b, nil
}

// Close releases the files.
func (r *Result) Close() {
	for _, f := range r.files {
		if f != nil {
			f.close()
		}
	}
}
