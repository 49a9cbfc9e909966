package spill

import (
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// mostPacked is the size of a block of huge rows, which is not worth a second copy in memory.
const mostPacked = 16 << 20

// scratch is the room in which a block is compressed. A run that spills has no memory to spare for the system's cache
// of files, so each byte costs a trip to the disk.
type scratch struct{ plain, packed []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) release() {
	if cap(s.plain) <= mostPacked {
		scratches.Put(s)
	}
}

// pack returns the plain bytes compressed if that spares a quarter of them, and else as they are.
func (s *scratch) pack() (data []byte, packed bool) {
	if len(s.plain) > mostPacked {
		return s.plain, false
	}
	s.packed = s2.Encode(vec.Resize(s.packed, s2.MaxEncodedLen(len(s.plain))), s.plain)
	if 4*len(s.packed) >= 3*len(s.plain) {
		return s.plain, false
	}
	return s.packed, true
}

// unpack returns what pack was given, in new memory.
func (s *scratch) unpack() ([]byte, error) { return s2.Decode(nil, s.packed) }
