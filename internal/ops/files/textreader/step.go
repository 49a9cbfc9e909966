package textreader

import (
	"context"
	"io"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Opener begins to read one part of a file.
type Opener func(env ops.Env, content io.ReaderAt, file, part int) (ops.Unit, error)

// Steps returns the step that reads every part of each file. declared marks the columns whose values may not fit their types.
func Steps(files []source.File, parts [][]textfile.Part, schema vec.Schema, declared vec.Columns, filler partition.Filler, open Opener) []ops.Step {
	type place struct{ file, part int }
	var units []place
	largest := 0
	for file := range files {
		for part, p := range parts[file] {
			units = append(units, place{file, part})
			largest = max(largest, p.Size)
		}
	}
	return []ops.Step{{
		Outputs:    []ops.Output{{Port: "out", Table: ops.Table{Schema: schema, Ordered: true}, Costly: true}},
		MaxWorkers: mostWorkers(len(units), largest, len(schema)),
		Fallible:   declared,
		Start: func(env ops.Env) ops.Factory {
			return ops.Scan(env, schema, len(units), func(i int) (ops.Unit, error) {
				file, part := units[i].file, units[i].part
				unit, err := openUnit(env.Context, files[file], parts[file][part], func(content io.ReaderAt) (ops.Unit, error) {
					return open(env, content, file, part)
				})
				if err != nil {
					return nil, err
				}
				return filler.Fill(unit, file, env.Wanted[0]), nil
			})
		},
	}}
}

// mostWorkers returns how many workers may read at once. That is one for each part, but fewer if very long or very wide
// rows would make their buffers take too much memory together.
func mostWorkers(units, largestPart, columns int) int {
	const usual, together, copies, columnBytes = 32 << 20, 256 << 20, 4, 1 << 10
	if each := copies*largestPart + columnBytes*columns; each > usual {
		units = min(units, together/each)
	}
	return max(1, units)
}

func openUnit(ctx context.Context, f source.File, part textfile.Part, open func(io.ReaderAt) (ops.Unit, error)) (ops.Unit, error) {
	opened, err := f.Open(ctx)
	if err != nil {
		return nil, f.Blame(ctx, source.AtLine, err)
	}
	if part.Size == 0 {
		part = textfile.Part{Size: int(f.Size)}
	}
	reader, err := open(opened.Stretch(part.Offset, int64(part.Size)))
	if err != nil {
		opened.Close()
		return nil, f.Blame(ctx, source.AtLine, err)
	}
	return &unit{ctx: ctx, file: f, opened: opened, reader: reader}, nil
}

// unit reads one part of a file.
type unit struct {
	ctx    context.Context
	file   source.File
	opened source.Handle
	reader ops.Unit
}

func (u *unit) Next() (*vec.Batch, error) {
	b, err := u.reader.Next()
	if err != nil {
		return nil, u.file.Blame(u.ctx, source.AtLine, err)
	}
	if b != nil {
		for i, fault := range b.Faults {
			b.Faults[i].Err = u.file.Blame(u.ctx, source.AtLine, fault.Err)
		}
	}
	return b, nil
}

func (u *unit) Close() {
	u.reader.Close()
	u.opened.Close()
}
