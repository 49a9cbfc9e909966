package warehouse

import (
	"github.com/reprise-flow/reprise/internal/files/disk"
)

// With returns the same warehouse, except that a write which finds the disk full has the relief make room, and is
// repeated.
func (w *Warehouse) With(relief disk.Relief) *Warehouse {
	with := *w
	with.store = relieved{w.store, relief}
	return &with
}

// relieved is a store whose writes turn to a relief when the disk is full.
type relieved struct {
	store
	relief disk.Relief
}

func (r relieved) write(name string, content []byte, sync bool) error {
	return r.relief.Retry(r.path(name), func() error { return r.store.write(name, content, sync) })
}

func (r relieved) create(name string) (sink, error) {
	file := relievedSink{relief: r.relief, path: r.path(name)}
	err := r.relief.Retry(file.path, func() (err error) {
		file.sink, err = r.store.create(name)
		return err
	})
	return file, err
}

type relievedSink struct {
	sink
	relief disk.Relief
	path   string
}

func (r relievedSink) Write(data []byte) (int, error) { return r.relief.Write(r.path, r.sink, data) }
