package csvfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Write is the operator write_csv.
var Write = operator.Definition{
	Type: "write_csv", Version: 1, Arity: operator.OneInput,
	New: func() operator.Settings { return &writeSettings{Delimiter: ",", Header: true} },
}

type writeSettings struct {
	Path      operator.Target `setting:"path,required"`
	Delimiter string          `setting:"delimiter"`
	Header    bool            `setting:"header"`
}

func (s *writeSettings) Bind(b *operator.Binder) []operator.Step {
	delimiter, _ := bindDelimiter(b, s.Delimiter)
	if strings.HasSuffix(s.Path.Name, "/") {
		b.Report(s.Path.Line, cannotWrite(s.Path, errFolder))
	} else if err := checkTarget(s.Path.Path); err != nil {
		b.Report(s.Path.Line, cannotWrite(s.Path, err))
	}
	names := b.Inputs[0].Schema.Names()
	return []operator.Step{{
		Inputs:     operator.In(),
		MaxWorkers: 1,
		Start: func(env operator.Env) operator.Factory {
			return func(operator.Host) operator.Processor {
				w := &writer{target: s.Path, delimiter: delimiter}
				w.Processor = operator.InOrder(env, w.take, func() error { return cannotWrite(w.target, w.commit()) })
				if s.Header {
					w.text = csv.AppendHeader(nil, names, delimiter)
				}
				return w
			}
		},
	}}
}

// cannotWrite names the target as the user did, in place of whichever path the system names. Nil stays nil.
func cannotWrite(target operator.Target, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", target.Name, err)
}

// flushSize is how much text gathers before it is written.
const flushSize = 256 << 10

// writer encodes one batch a call, in order, and commits the file after the last.
type writer struct {
	operator.Processor
	target    operator.Target
	delimiter rune

	text []byte
	// draft is nil until the first flush. Text goes to out, which is the draft or packs for it.
	draft output
	out   io.Writer
}

func (w *writer) take(b *vec.Batch) (satisfied bool, err error) {
	if w.text = csv.AppendRows(w.text, b, w.delimiter); len(w.text) >= flushSize {
		err = w.flush()
	}
	return false, cannotWrite(w.target, err)
}

func (w *writer) flush() (err error) {
	if w.draft == nil {
		if w.draft, err = newOutput(w.target.Path); err != nil {
			return err
		}
		if w.out = w.draft; strings.HasSuffix(strings.ToLower(w.target.Path), ".gz") {
			w.out = gzip.NewWriter(w.draft)
		}
	}
	_, err = w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}

func (w *writer) commit() error {
	if err := w.flush(); err != nil {
		return err
	}
	if packer, ok := w.out.(*gzip.Writer); ok {
		if err := packer.Close(); err != nil {
			return err
		}
	}
	return w.draft.commit()
}

func (w *writer) Close() {
	w.Processor.Close()
	if w.draft != nil {
		w.draft.discard()
	}
}
