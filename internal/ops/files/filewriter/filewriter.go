package filewriter

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/atomicfile"
	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// BufferSize is how many bytes gather before they are written.
const BufferSize = 256 << 10

// Format begins to write a file of some format to w.
type Format func(w io.Writer) (vec.Writer, error)

// Steps checks a writer's path, and returns its step. Text is compressed if the path's extension says so.
func Steps(b *ops.Binder, target ops.Target, written *filetype.Type, format Format) []ops.Step {
	b.Check(target.Line, cannotWrite(target, checkName(target.Path, written)))
	if strings.HasSuffix(target.Name, "/") {
		b.Report(target.Line, cannotWrite(target, atomicfile.ErrFolder))
	} else if !b.Remote { // writers run on the controller's node
		b.Check(target.Line, cannotWrite(target, atomicfile.Check(target.Path)))
	}
	return []ops.Step{{
		Inputs: ops.In(), MaxWorkers: 1,
		Start: ops.Sequential(func(t *ops.Task) error {
			unchanged, err := write(t, target.Path, format, func(take func(*vec.Batch) error) error { return readRepeatably(t, take) })
			if unchanged {
				t.Untouched()
			}
			return cannotWrite(target, err)
		}),
	}}
}

// feed passes the rows of a file to take.
type feed func(take func(*vec.Batch) error) error

// write makes a file of some rows, unless the path already holds the same bytes.
func write(t *ops.Task, path string, format Format, rows feed) (unchanged bool, err error) {
	out, err := atomicfile.New(t.Context, path, t.Space.Relief)
	if err != nil {
		return false, err
	}
	defer out.Discard()
	if err := encode(out, path, format, rows); err != nil {
		return false, err
	}
	return commit(t, out)
}

// encode gives the bytes of a file, compressed if its name says so.
func encode(out io.Writer, name string, format Format, rows feed) error {
	buffered := bufio.NewWriterSize(out, BufferSize)
	packed, err := newPacker(buffered, name)
	if err != nil {
		return err
	}
	defer packed.abandon()
	w, err := format(packed)
	if err != nil {
		return err
	}
	if err := rows(w.Write); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := packed.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// commit puts a whole draft in place, unless the same bytes are there.
func commit(t *ops.Task, out atomicfile.Draft) (unchanged bool, err error) {
	err = t.Beside(func(ctx context.Context) error {
		unchanged = out.Unchanged(ctx)
		return nil
	})
	if err != nil || unchanged {
		return err == nil, err
	}
	// Before each piece of work the runtime checks that the run has not been cancelled. Pausing here makes the commit a
	// short piece of its own, right after such a check.
	if err := t.Pause(); err != nil {
		return false, err
	}
	return false, out.Commit()
}

// cannotWrite names the target as the user did, in place of whichever path the system names. Nil stays nil.
func cannotWrite(target ops.Target, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", target.Name, withoutPath(err))
}

// withoutPath returns the cause of an error of the file system, and any other error as it is.
func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}
