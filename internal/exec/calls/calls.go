// Package calls holds how the outcomes of calls to users' code are spelled, between nodes and in the warehouse.
package calls

import (
	"encoding/binary"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/vec"
)

// KeySize is the length of a Key.
const KeySize = 16

// Key stands for the values that a call is given.
type Key [KeySize]byte

// Keys returns the keys of a batch's rows, one after another.
func Keys(given *vec.Batch) []byte {
	keys := make([]byte, 0, KeySize*given.Rows)
	var text []byte
	for row := range given.Rows {
		text = rowcodec.Append(text[:0], given.Cols, row)
		key := xxh3.Hash128(text).Bytes()
		keys = append(keys, key[:]...)
	}
	return keys
}

// After returns the key of a row that follows so many equal ones, of which the first has this key.
func (k Key) After(equals int) Key {
	return xxh3.Hash128(binary.AppendUvarint(k[:], uint64(equals))).Bytes()
}

// Kind is the first byte of an outcome.
type Kind byte

// The kinds. The last two are only answers to a claim, and are never stored.
const (
	// Rows is followed by rows from rowcodec.
	Rows Kind = 'R'
	// Failed is followed by the error of a row that was set aside.
	Failed Kind = 'F'
	// Joint is the outcome of one of several rows that a call took together, and whose rows cannot be told apart. It is followed by a
	// hash of all their keys. The first row's then has their number, and the rows.
	Joint Kind = 'J'
	// Unknown says that the asker is to make the call.
	Unknown Kind = '?'
	// Pending says that the asker is to ask again.
	Pending Kind = '.'
)

// Append adds a record to out: a key, the length of an outcome, and that.
func Append(out []byte, key Key, outcome []byte) []byte {
	return append(binary.AppendUvarint(append(out, key[:]...), uint64(len(outcome))), outcome...)
}

// HeadSize is the most bytes that come before a record's outcome.
const HeadSize = KeySize + binary.MaxVarintLen64

// Locate returns where the outcome is in a record, of which it needs only the head.
func Locate(record []byte) (from, to int) {
	length, size := binary.Uvarint(record[KeySize:])
	return KeySize + size, KeySize + size + int(length)
}

// Record is one among records that follow each other.
type Record struct {
	Key     Key
	Outcome []byte
	Offset  int
}

// Records goes through what Append has made.
func Records(text []byte) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for offset := 0; offset < len(text); {
			record := text[offset:]
			from, to := Locate(record)
			if !yield(Record{Key(record), record[from:to], offset}) {
				return
			}
			offset += to
		}
	}
}
