package warehouse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
)

const (
	manifestFormat = 1
	manifestName   = "manifest.json"
)

// ErrDamaged marks a result that is missing or is not what was written.
var ErrDamaged = errors.New("missing or damaged")

// Manifest describes a complete result.
type Manifest struct {
	Location string     `json:"location"`
	Schema   vec.Schema `json:"schema"`
	Rows     int64      `json:"rows"`
	Files    []File     `json:"files"`
	// Batches are in the port's order.
	Batches []Block `json:"batches"`
	// Part is "" if the result is all that its operator gives. Otherwise it says what is here, as in "3 of its 11 columns".
	Part string `json:"part,omitempty"`
	// Packs hold the files that the step's code wrote.
	Packs []Pack `json:"packs,omitempty"`
	// length is the size of the manifest's own file.
	length int64
}

// File is one Arrow IPC file of a result.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Head and Tail are the lengths of what precedes and follows the batches. Checksum covers the two together.
	Head     int64  `json:"head"`
	Tail     int64  `json:"tail"`
	Checksum uint64 `json:"checksum,string"`
	// Node is the name of the cluster's node that wrote the file to S3, and so may have a local copy of its batches.
	Node string `json:"node,omitempty"`
}

// Block is one batch of a result.
type Block struct {
	File     int    `json:"file"`
	Offset   int64  `json:"offset"`
	Length   int64  `json:"length"`
	Rows     int64  `json:"rows"`
	Checksum uint64 `json:"checksum,string"`
	// Position counts from 0 without gaps. Unordered batches of one section share theirs.
	Position uint64 `json:"position"`
	Ordered  bool   `json:"ordered"`
	// Head and Columns are set only for a large batch, which can then be read by column. Head is the length of what
	// precedes its columns, and Columns holds the checksums of that and of each column.
	Head    int64  `json:"head,omitempty"`
	Columns []byte `json:"columns,omitempty"`
	// FirstSlice and LastSlice bound the slices that its rows are made from, if the catalog lists the result's slices.
	FirstSlice int32 `json:"first_slice,omitempty"`
	LastSlice  int32 `json:"last_slice,omitempty"`
}

// envelope is the manifest file. The checksum covers Result exactly as it stands in the file.
type envelope struct {
	Format   int             `json:"format"`
	Checksum uint64          `json:"checksum,string"`
	Result   json.RawMessage `json:"result"`
}

// Bytes returns the size of the result's Arrow files.
func (m *Manifest) Bytes() int64 {
	var total int64
	for _, f := range m.Files {
		total += f.Size
	}
	return total
}

// Space returns the size of all of the result's files.
func (m *Manifest) Space() int64 {
	total := m.Bytes() + m.length
	for _, p := range m.Packs {
		total += p.Size
	}
	return total
}

// Commit completes a result whose parts and packs have all been closed. See Manifest.Part for part. With sync, the result
// and its folders are on disk on return.
func (w *Warehouse) Commit(location string, schema vec.Schema, part string, parts []*pb.Part, sync bool) (*Manifest, error) {
	m := newManifest(location, schema, parts)
	m.Part = part
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(envelope{Format: manifestFormat, Checksum: xxh3.Hash(body), Result: body})
	if err != nil {
		return nil, err
	}
	m.length = int64(len(text))
	if err := w.store.write(path.Join(location, manifestName), text, sync); err != nil {
		return nil, err
	}
	w.localCopy.put(manifestKey(location), text)
	return m, nil
}

func manifestKey(location string) pieceKey { return keyOf(path.Join(location, manifestName), 0) }

// newManifest puts the batches of all parts into the port's order, and numbers their positions.
func newManifest(location string, schema vec.Schema, parts []*pb.Part) *Manifest {
	type placed struct {
		*pb.Block
		file int
	}
	m := &Manifest{Location: location, Schema: schema, Batches: []Block{}}
	var blocks []placed
	for _, p := range parts {
		if strings.HasPrefix(p.Name, packPrefix) {
			m.Packs = append(m.Packs, Pack{Name: p.Name, Size: p.Size, Checksum: p.Checksum})
			continue
		}
		m.Files = append(m.Files, File{Name: p.Name, Size: p.Size, Head: p.Head, Tail: p.Tail, Checksum: p.Checksum, Node: p.Node})
		for _, b := range p.Blocks {
			blocks = append(blocks, placed{b, len(m.Files) - 1})
		}
	}
	compare := func(a, b placed) int { return vec.Position(a.Position).Compare(b.Position) }
	slices.SortStableFunc(blocks, compare)
	var position uint64
	for i, b := range blocks {
		if i > 0 && compare(blocks[i-1], b) != 0 {
			position++
		}
		m.Rows += b.Rows
		m.Batches = append(m.Batches, Block{
			File: b.file, Offset: b.Offset, Length: b.Length, Rows: b.Rows, Checksum: b.Checksum,
			Position: position, Ordered: b.Ordered, Head: b.Head, Columns: b.Columns, FirstSlice: b.FirstSlice, LastSlice: b.LastSlice,
		})
	}
	return m
}

// Manifest reads and checks the manifest of a result. It never uses the local copy, so it notices a result that is gone.
func (w *Warehouse) Manifest(location string) (*Manifest, error) {
	if !IsLocation(location) {
		return nil, damaged("%q is not a result's location", location)
	}
	text, err := w.store.read(path.Join(location, manifestName))
	if disk.IsAbsent(err) {
		return nil, damaged("it has no manifest")
	} else if err != nil {
		return nil, err
	}
	if key := manifestKey(location); !bytes.Equal(w.localCopy.read(key), text) {
		w.localCopy.put(key, text)
	}
	return parseManifest(location, text)
}

// holdsNewer reports whether a location has a manifest of a newer format.
func holdsNewer(s store, location string) bool {
	text, _ := s.read(path.Join(location, manifestName)) // one that cannot be read counts as damaged
	_, err := parseManifest(location, text)
	return errors.Is(err, storage.ErrNewer)
}

// parseManifest checks and decodes the manifest file of the result at a location.
func parseManifest(location string, text []byte) (*Manifest, error) {
	var e envelope
	err := json.Unmarshal(text, &e)
	// A newer format may not decode, so its number is looked at before the error.
	if e.Format > manifestFormat {
		return nil, storage.Newer(e.Format)
	}
	if err != nil || xxh3.Hash(e.Result) != e.Checksum {
		return nil, damaged("its manifest fails its checksum")
	}
	m := Manifest{length: int64(len(text))}
	if e.Format != manifestFormat || json.Unmarshal(e.Result, &m) != nil || m.Location != location {
		return nil, damaged("its manifest is not this result's")
	}
	return &m, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
