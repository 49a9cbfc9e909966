package calldesk

import (
	"encoding/binary"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/calls"
	"github.com/reprise-flow/reprise/internal/exec/spill"
)

const (
	// taken marks a place whose key a row of this attempt has. The other bits hold one more than its record's offset, or 0.
	taken = 1 << 63
	// placeBytes is about what one key takes in a table's index.
	placeBytes = 32
	// mostUnwritten is the most bytes of records that stay in memory, and window the least that are read from disk at a time.
	mostUnwritten = 32 << 20
	window        = 4 << 10
)

// table finds outcomes by their keys. Its index is in memory, and its records move to disk.
type table struct {
	// places is by the first half of a key. A record has all of it.
	places map[uint64]uint64
	claim  *spill.Claim
	file   *spill.File
	// The file has the records before the offset written, and tail the rest.
	written int64
	tail    []byte
	// cached has the file's bytes from cachedAt on.
	cached   []byte
	cachedAt int64
}

func newTable(space *spill.Space) *table {
	return &table{places: map[uint64]uint64{}, claim: space.Claim(), file: space.File()}
}

func half(key calls.Key) uint64 { return binary.LittleEndian.Uint64(key[:]) }

// store keeps some records, and returns their offset. They are not found until they are indexed.
func (t *table) store(records []byte) (offset int64, err error) {
	offset = t.written + int64(len(t.tail))
	t.tail = append(t.tail, records...)
	if !t.claim.Fit(cap(t.tail)+placeBytes*len(t.places)) && len(t.tail) > window || len(t.tail) > mostUnwritten {
		err = t.file.Append(t.tail)
		t.written += int64(len(t.tail))
		t.tail = t.tail[:0]
	}
	return offset, err
}

// index has the stored records in a range take the place of others with their keys. Failures, unless they count, leave no outcome.
func (t *table) index(offset int64, size int, failuresCount bool) error {
	records, err := t.read(offset, size)
	if err != nil {
		return err
	}
	for r := range calls.Records(records[:size]) {
		place := uint64(offset) + uint64(r.Offset) + 1
		if calls.Kind(r.Outcome[0]) == calls.Failed && !failuresCount {
			place = 0
		}
		t.places[half(r.Key)] = place
	}
	return nil
}

// outcome returns the one at a place, which is good until the next call, or nil if that is not the key's.
func (t *table) outcome(key calls.Key, place uint64) ([]byte, error) {
	offset := int64(place&^taken) - 1
	if offset < 0 {
		return nil, nil
	}
	head, err := t.read(offset, calls.HeadSize)
	if err != nil || calls.Key(head) != key {
		return nil, err
	}
	from, to := calls.Locate(head)
	record, err := t.read(offset, to)
	if err != nil {
		return nil, err
	}
	return record[from:to], nil
}

// read returns at least so many bytes from an offset on, or all that were stored together with those there.
func (t *table) read(offset int64, size int) ([]byte, error) {
	if offset >= t.written {
		return t.tail[offset-t.written:], nil
	}
	if end := min(offset+int64(size), t.written); offset < t.cachedAt || end > t.cachedAt+int64(len(t.cached)) {
		length := int(min(int64(max(size, window)), t.written-offset))
		t.cached, t.cachedAt = slices.Grow(t.cached[:0], length)[:length], offset
		if err := t.file.ReadAt(t.cached, offset); err != nil {
			t.cached = nil
			return nil, err
		}
	}
	return t.cached[offset-t.cachedAt:], nil
}
