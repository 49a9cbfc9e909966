package worker

import (
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/storage"
)

// readStored streams a stored result. Its readers take the batches in turn, so each is read once.
func readStored(result *storage.Result, share operator.Share, ordered bool, columns vec.Columns) operator.Factory {
	take := share.Turns()
	return func(host operator.Host) operator.Processor {
		return &storedReader{host: host, result: result, ordered: ordered, columns: columns, take: take}
	}
}

type storedReader struct {
	operator.Base
	host    operator.Host
	result  *storage.Result
	ordered bool
	columns vec.Columns
	take    func() int
}

func (r *storedReader) Resume() (operator.State, error) {
	i := r.take()
	if i >= len(r.result.Batches) {
		if i == 0 && r.ordered {
			empty := vec.Empty(r.result.Schema, r.columns)
			empty.Span = vec.Whole()
			r.host.Emit(0, empty)
		}
		return operator.Ready, nil
	}
	batch, err := r.result.Batch(i, r.columns)
	if err != nil {
		return operator.Ready, warehouseError{"its stored input", err}
	}
	r.host.Emit(0, batch)
	return operator.More, nil
}
