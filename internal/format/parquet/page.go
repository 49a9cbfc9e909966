package parquet

import (
	"bytes"

	"github.com/parquet-go/parquet-go/encoding"
)

// page is what is unread of a data page.
//
// A page stores only the values that are not null, and a definition level for each entry. So the rows (7, null, 9) of
// an optional column are the levels (1, 0, 1) and the values (7, 9). In a coded page the values index the dictionary.
// Below a list, a row has one or more entries, of which only the first has the repetition level 0.
type page struct {
	buffers
	// stored holds the page as the file has it, until that has been decompressed.
	stored buffers
	values encoding.Values
	coded  bool
	// left counts the unread entries, and next is the first unread value.
	left, next int
	// definitions is nil if every entry has a value, and repetitions if every entry is a row.
	definitions, repetitions []byte
	defined                  byte
}

func (p *page) release() {
	p.stored.release()
	p.buffers.release()
}

// present counts the values among the next entries.
func (p *page) present(entries int) int {
	if p.definitions == nil {
		return entries
	}
	return bytes.Count(p.definitions[:entries], []byte{p.defined})
}

// pass moves on by some entries, which have so many values.
func (p *page) pass(entries, values int) {
	p.left -= entries
	p.next += values
	if p.definitions != nil {
		p.definitions = p.definitions[entries:]
	}
	if p.repetitions != nil {
		p.repetitions = p.repetitions[entries:]
	}
}

// reach returns how many of the page's unread entries belong to the next n rows, and how many rows begin among them.
func (p *page) reach(n int) (entries, rows int) {
	if p.repetitions == nil {
		return min(n, p.left), min(n, p.left)
	}
	for i, level := range p.repetitions {
		if level == 0 {
			if rows == n {
				return i, rows
			}
			rows++
		}
	}
	return p.left, rows
}
