// Package textfiletest reads a file's parts for the tests of text formats.
package textfiletest

import (
	"bytes"
	"iter"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// Parts yields the text of each part of a file that was examined. It ends the test on an error.
func Parts(t testing.TB, file []byte, d textfile.Division) iter.Seq2[int, textfile.Chunk] {
	read := func(p textfile.Part) (textfile.Chunk, error) { return p.Read(bytes.NewReader(file)) }
	if d.Decoded {
		replay, err := textfile.NewReplay(bytes.NewReader(file), d.Encoding)
		if err != nil {
			t.Fatal(err)
		}
		read = replay.Read
	}
	return func(yield func(int, textfile.Chunk) bool) {
		for i, part := range d.Parts {
			if text, err := read(part); err != nil {
				t.Fatal(err)
			} else if !yield(i, text) {
				return
			}
		}
	}
}
