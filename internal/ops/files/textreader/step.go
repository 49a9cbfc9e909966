package textreader

import (
	"context"
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// maxSharing is how many workers may share a file that is decoded. They take turns at that, so more would only wait.
const maxSharing = 16

// Opener begins to read the text of one part of a file. The unit releases the text.
type Opener func(env ops.Env, text textfile.Chunk, file, part int) ops.Unit

// Describer appends how a stretch of a file is read, as far as that depends on anything but the file's bytes up to its end.
type Describer[S Survey] func(description []byte, file int, stretch S) []byte

// share is the parts from first up to end of a file, which one worker reads.
type share struct{ file, first, end int }

// Steps returns the step that reads every part of each file. declared marks the columns whose values may not fit their types.
func (s *Surveyed[S]) Steps(b *ops.Binder, schema vec.Schema, declared vec.Columns, filler partition.Filler, open Opener, describe Describer[S]) []ops.Step {
	texts := s.texts
	shares, divided := s.divide()
	largest := 0
	var rows int64
	for _, text := range texts {
		for _, part := range text.Parts {
			largest = max(largest, part.Size)
			rows += part.Rows
		}
	}
	b.Properties.Estimate = ops.Exactly(rows)
	workers := mostWorkers(len(shares), largest, len(schema))
	if divided {
		workers = min(workers, maxSharing)
	}
	slices, units := s.slices(shares, schema, filler, describe)
	return []ops.Step{{
		Slices:     slices,
		MayGrow:    true,
		Outputs:    []ops.Output{{Port: "out", Table: ops.Table{Schema: schema, Ordered: true}, Costly: true}},
		MaxWorkers: workers,
		Together:   divided,
		Fallible:   declared,
		Start: func(env ops.Env) ops.Factory {
			loaders := startLoaders(env.Context, texts)
			rest := shares
			for slice, wanted := range env.Slices {
				if !wanted && units[slice] > 0 {
					loaders[rest[0].file].passOver(rest[0].first, rest[units[slice]-1].end)
				}
				rest = rest[units[slice]:]
			}
			return ops.ScanSlices(env, schema, units, func(i int) (ops.Unit, error) {
				own := shares[i]
				return filler.Fill(&unit{env: env, share: own, loader: &loaders[own.file], open: open}, own.file, env.Wanted[0]), nil
			})
		},
	}}
}

// slices returns one for each stretch, and how many of the shares each has.
func (s *Surveyed[S]) slices(shares []share, schema vec.Schema, filler partition.Filler, describe Describer[S]) (slices []ops.Slice, units []int) {
	var description []byte
	for file, stretches := range s.stretches {
		start, parts := int64(0), 0
		for _, own := range stretches {
			description = binary.AppendVarint(append(description[:0], own.Hash...), start)
			description = filler.Describe(describe(description, file, own.Survey), schema, file)
			slices = append(slices, ops.Slice{File: file, Key: ops.NewSliceKey(description)})
			start = own.End
			parts += len(own.Survey.Divided().Parts)
			count := 0
			for ; len(shares) > 0 && shares[0].file == file && shares[0].first < parts; shares = shares[1:] {
				count++
			}
			units = append(units, count)
		}
	}
	return slices, units
}

// divide makes each part a share of its own. A file that must be decoded from its start stays whole, since several are
// best decoded side by side, unless it is most of the table or has several stretches. Divided says that there is such a file.
func (s *Surveyed[S]) divide() (shares []share, divided bool) {
	parts := 0
	for _, text := range s.texts {
		parts += len(text.Parts)
	}
	for file, text := range s.texts {
		size := len(text.Parts)
		if text.Decoded && size > 1 && 2*size <= parts && len(s.stretches[file]) == 1 {
			shares = append(shares, share{file, 0, size})
			continue
		}
		divided = divided || text.Decoded && size > 1
		for part := range size {
			shares = append(shares, share{file, part, part + 1})
		}
	}
	return shares, divided
}

// mostWorkers returns how many workers may read at once. That is one for each share, but fewer if very long or very wide
// rows would make their buffers take too much memory together.
func mostWorkers(shares, largestPart, columns int) int {
	const usual, together, copies, columnBytes = 32 << 20, 256 << 20, 4, 1 << 10
	if each := copies*largestPart + columnBytes*columns; each > usual {
		shares = min(shares, together/each)
	}
	return max(1, shares)
}

// unit reads a share, whose first part is the next to be opened.
type unit struct {
	share
	env    ops.Env
	loader *loader
	open   Opener
	// part is nil between two parts.
	part ops.Unit
}

func (u *unit) Next() (*vec.Batch, error) {
	ctx := u.env.Context
	b, err := u.next(ctx)
	if err != nil {
		return nil, u.loader.Blame(ctx, source.AtLine, err)
	}
	if b != nil {
		for i, fault := range b.Faults {
			b.Faults[i].Err = u.loader.Blame(ctx, source.AtLine, fault.Err)
		}
	}
	return b, nil
}

func (u *unit) next(ctx context.Context) (*vec.Batch, error) {
	for u.part != nil || u.first < u.end {
		if u.part == nil {
			text, err := u.loader.load(ctx, u.first)
			if err != nil {
				return nil, err
			}
			u.part = u.open(u.env, text, u.file, u.first)
			u.first++
		}
		if b, err := u.part.Next(); b != nil || err != nil {
			return b, err
		}
		u.Close()
	}
	return nil, nil
}

func (u *unit) Close() {
	if u.part != nil {
		u.part.Close()
		u.part = nil
	}
}
