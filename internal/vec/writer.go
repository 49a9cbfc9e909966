package vec

// Writer writes batches in a file format. The batches must have all of their columns, and may be
// read until Close.
type Writer interface {
	Write(b *Batch) error
	// Close writes the end of the format. It does not close the underlying writer.
	Close() error
}
