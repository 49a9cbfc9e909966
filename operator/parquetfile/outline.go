package parquetfile

import (
	"context"
	"encoding/json"

	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

const (
	// outlineKey starts the key of a remembered outline. Raise its number whenever a file could get another outline.
	outlineKey = "parquet outline 1 "
	// keptFooters is how many files keep the footer that planning parsed. The rest parse theirs again when they are
	// read, so that a large glob does not hold them all.
	keptFooters = 16
)

// outline is all that planning needs to know of a file.
type outline struct {
	Fields []field `json:"fields"`
	// Rows has an element for each row group.
	Rows []int64 `json:"rows"`
}

// field is a top-level column of one file.
type field struct {
	Name string `json:"name"`
	// Type is unknown if the column is unsupported or has Parquet's null type.
	Type vec.Type `json:"type,omitzero"`
	// Unsupported says why the column cannot be read, in words that follow its name.
	Unsupported string `json:"unsupported,omitempty"`
}

// file is a source file with its outline.
type file struct {
	source.File
	outline
	// parsed is nil unless planning read the footer and kept it.
	parsed *footer
}

// outlineFiles reports every file that cannot be outlined.
func outlineFiles(b *operator.Binder, path operator.Files) (files []*file, ok bool) {
	for i, from := range path.List {
		if err := b.Context.Err(); err != nil {
			b.Report(path.Line, err)
			return nil, false
		}
		f, err := outlineFile(b.Context, from, b.Memory)
		if err != nil {
			b.Report(path.Line, err)
			continue
		}
		if i >= keptFooters {
			f.parsed = nil
		}
		files = append(files, f)
	}
	return files, len(files) == len(path.List)
}

func outlineFile(ctx context.Context, from source.File, memory source.Memory) (*file, error) {
	key := outlineKey + from.Hash
	if known, ok := memory.Recall(ctx, key); ok {
		if f := (&file{File: from}); json.Unmarshal(known, &f.outline) == nil {
			return f, nil
		}
	}
	parsed, err := readFooter(ctx, from)
	if err != nil {
		return nil, blame(ctx, from, err)
	}
	if err := from.Verify(ctx); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(parsed.outline)
	if err != nil {
		return nil, err
	}
	memory.Remember(ctx, key, encoded)
	return &file{File: from, outline: parsed.outline, parsed: parsed}, nil
}
