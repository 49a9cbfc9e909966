package textfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/exec/inorder"
	"github.com/reprise-flow/reprise/internal/vec"
)

// pieceBytes is about how much of a batch one goroutine spells.
const pieceBytes = 512 << 10

// RowWriter spells pieces of batches side by side, and writes their text in order.
type RowWriter struct {
	Out io.Writer
	// RowBytes is about how much text each row has beside its values.
	RowBytes int
	queue    inorder.Queue
}

// Write passes a batch's rows to appendRows, whose calls overlap. Their text may be written only by a later call.
func (w *RowWriter) Write(b *vec.Batch, appendRows func(dst []byte, b *vec.Batch) []byte) error {
	size := b.Size() + b.Rows*w.RowBytes
	pieces := min(size/pieceBytes+1, b.Rows)
	for i := range pieces {
		piece := b.Slice(b.Rows*i/pieces, b.Rows*(i+1)/pieces)
		err := w.queue.Add(size/pieces, func() func() error {
			text := newChunk(0)
			text.Data = appendRows(text.Data, piece)
			return func() error {
				defer text.Release()
				_, err := w.Out.Write(text.Data)
				return err
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Flush writes all rows so far.
func (w *RowWriter) Flush() error { return w.queue.Wait() }
