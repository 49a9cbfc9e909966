package warehouse

import (
	"cmp"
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
	// localCopy is nil unless the result is pinned, and ahead is nil unless ReadAhead has set it.
	localCopy *localCopy
	ahead     *readAhead
}

// Open opens a result, and checks all of it but the batches themselves. It reads only the warehouse itself.
func (w *Warehouse) Open(location string) (*Result, error) {
	m, err := w.Manifest(location)
	if err != nil {
		return nil, err
	}
	return w.openFiles(m, true)
}

// OpenPinned opens a result that the caller's run has pinned, and has either written or checked with Open. So on S3 it
// checks nothing again but what is read, and takes that from the local copy where it can.
func (w *Warehouse) OpenPinned(location string) (*Result, error) {
	if !w.IsRemote() {
		return w.Open(location)
	}
	m, err := parseManifest(location, w.localCopy.read(manifestKey(location)))
	if err != nil {
		if m, err = w.Manifest(location); err != nil {
			return nil, err
		}
	}
	r, err := w.openFiles(m, false)
	if err == nil {
		r.localCopy = w.localCopy
	}
	return r, err
}

func (w *Warehouse) openFiles(m *Manifest, checkFrames bool) (*Result, error) {
	r := &Result{Manifest: m, files: make([]blob, len(m.Files)), arrowSchema: sync.OnceValue(m.Schema.Arrow), local: !w.IsRemote()}
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for i, f := range m.Files {
		group.Go(func() (err error) {
			r.files[i], err = w.store.open(path.Join(m.Location, f.Name), f.Size)
			if err == nil && checkFrames {
				err = r.checkFrame(i)
			}
			return f.damagedIfGone(err)
		})
	}
	if err := group.Wait(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// checkFrame verifies the head and the tail of file i. From a server it asks for both at once.
func (r *Result) checkFrame(i int) error {
	f := r.Files[i]
	frame := make([]byte, f.Head+f.Tail)
	readHead := func() error { return r.files[i].fill(frame[:f.Head], 0) }
	var head errgroup.Group
	if !r.local {
		head.Go(readHead)
	} else if err := readHead(); err != nil {
		return err
	}
	err := r.files[i].fill(frame[f.Head:], f.Size-f.Tail)
	if err = cmp.Or(head.Wait(), err); err != nil {
		return err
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
	f := r.ahead.take(i)
	if f == nil {
		f = &fetch{}
		f.buffer, f.err = r.readBlock(i)
	} else {
		<-f.done
	}
	defer scratch.Put(f.buffer)
	if f.err != nil {
		return f.err
	}
	return use(*f.buffer)
}

// readBlock reads and verifies batch i, from the local copy if that has it undamaged. Even with an error it returns a
// buffer from scratch.
func (r *Result) readBlock(i int) (*[]byte, error) {
	b := r.Batches[i]
	buffer := scratch.Get().(*[]byte)
	*buffer = slices.Grow((*buffer)[:0], int(b.Length))[:b.Length]
	key := r.keyOf(i)
	if r.localCopy.fill(key, *buffer) && xxh3.Hash(*buffer) == b.Checksum {
		return buffer, nil
	}
	err := r.fill(b, *buffer, 0, b.Checksum)
	if err == nil {
		r.localCopy.put(key, *buffer)
	}
	return buffer, err
}

func (r *Result) keyOf(i int) pieceKey {
	b := r.Batches[i]
	return keyOf(path.Join(r.Location, r.Files[b.File].Name), b.Offset)
}

func (r *Result) hasCopyOf(i int) bool {
	_, found := r.localCopy.find(r.keyOf(i))
	return found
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
func (r *Result) Verify(ctx context.Context) error {
	r.ReadRangeAhead(0, len(r.Batches), nil)
	return r.verify(ctx, 0, len(r.Batches))
}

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
