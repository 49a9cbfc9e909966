package filewriter

import (
	"context"

	"github.com/reprise-flow/reprise/internal/files/atomicfile"
	"github.com/reprise-flow/reprise/internal/ops"
)

// destination takes the files of a worker that writes partitions.
type destination interface {
	// begin is told of all of them, in order, once the input has ended.
	begin(files []string) error
	put(file string, format Format, rows feed) error
	end() error
}

// publisher is the destination that changes the folder. It is used only on the controller's node.
type publisher struct {
	task *ops.Task
	dir  string

	// The rest is set by begin. touched says that some file has been replaced.
	folder  *ownedFolder
	turn    turn
	files   []string
	touched bool
}

func (p *publisher) begin(files []string) error {
	place, err := folderAt(p.dir)
	if err != nil {
		return err
	}
	p.folder = &ownedFolder{folder: place, relief: p.task.Space.Relief}
	p.files = files
	return p.task.Beside(func(ctx context.Context) (err error) {
		if p.turn, err = place.takeTurn(ctx); err != nil {
			return err
		}
		return p.folder.claim(ctx, files)
	})
}

// close lets the next writer have the folder.
func (p *publisher) close() {
	if p.turn != nil {
		p.turn.release()
	}
}

func (p *publisher) put(file string, format Format, rows feed) error {
	draft, err := p.draft(file)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := encode(draft, file, format, rows); err != nil {
		return err
	}
	return p.commit(draft)
}

func (p *publisher) draft(file string) (atomicfile.Draft, error) {
	return atomicfile.New(p.task.Context, p.folder.path(file), p.task.Space.Relief)
}

func (p *publisher) commit(draft atomicfile.Draft) error {
	if err := p.task.Beside(p.turn.check); err != nil {
		return err
	}
	unchanged, err := commit(p.task, draft)
	p.touched = p.touched || !unchanged
	return err
}

// end removes the partitions that are gone.
func (p *publisher) end() error {
	if err := p.task.Beside(p.turn.check); err != nil {
		return err
	}
	if err := p.task.Beside(func(ctx context.Context) error { return p.folder.keepOnly(ctx, p.files) }); err != nil {
		return err
	}
	if !p.touched && !p.folder.changed {
		p.task.Untouched()
	}
	return nil
}
