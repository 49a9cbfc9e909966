package warehouse

import (
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/spill"
)

// leastPiece is the least room that a piece takes in a local copy. It bounds the index, which is in memory.
const leastPiece = 16 << 10

// localCopy keeps on this machine's disk the latest pieces, that is, batches and manifests, that were read from a bucket or
// written to it. A nil one keeps nothing.
//
// It is a ring in one file without a name: new pieces overwrite the oldest, and the system frees the file however the process
// ends. Reads take no lock, so they may find a piece half overwritten. The caller checks the stored checksum, which makes
// that a miss like any other damage.
type localCopy struct {
	limit int64
	file  func() (*os.File, error)

	mutex  sync.Mutex
	closed bool
	// end is the position of the next piece. Positions only grow, and lie in the file at their remainder by limit.
	end    int64
	pieces map[pieceKey]piece
	// byAge lists the pieces, oldest first, with any that have since been put again.
	byAge []piece
}

// pieceKey is a hash of a file's name and an offset in it.
type pieceKey uint64

func keyOf(name string, offset int64) pieceKey {
	return pieceKey(xxh3.HashStringSeed(name, uint64(offset)))
}

type piece struct {
	key              pieceKey
	position, length int64
}

// KeepLocalCopy has a warehouse on S3 keep up to so many bytes of what it reads and writes in TempDir, for OpenPinned. It
// must be called before any other use. The returned function frees the copy.
func (w *Warehouse) KeepLocalCopy(limit int64) (free func()) {
	if !w.IsRemote() || limit < leastPiece {
		return func() {}
	}
	create := func() (*os.File, error) { return spill.CreateNameless(w.TempDir()) }
	w.localCopy = &localCopy{limit: limit, file: sync.OnceValues(create), pieces: map[pieceKey]piece{}}
	return w.localCopy.close
}

// put keeps a piece, if it can. When the disk is full it drops all pieces, since spill files need the room more.
func (c *localCopy) put(key pieceKey, content []byte) {
	if c == nil || int64(len(content)) > c.limit {
		return
	}
	// Writing under the lock costs little, since the system lets only one write into a file at a time.
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return
	}
	file, err := c.file()
	if err != nil {
		return
	}
	p := piece{key: key, length: int64(len(content))}
	p.position = c.makeRoom(max(p.length, leastPiece))
	if _, err := file.WriteAt(content, p.position%c.limit); err != nil {
		_ = file.Truncate(0)
		clear(c.pieces)
		c.byAge = nil
		c.end = 0
		return
	}
	c.pieces[key] = p
	c.byAge = append(c.byAge, p)
}

// makeRoom returns the position of the next piece, and forgets those that it will overwrite.
func (c *localCopy) makeRoom(length int64) (position int64) {
	if left := c.limit - c.end%c.limit; left < length {
		c.end += left // a piece does not wrap around
	}
	position = c.end
	c.end += length
	for len(c.byAge) > 0 && c.byAge[0].position < c.end-c.limit {
		if oldest := c.byAge[0]; c.pieces[oldest.key] == oldest {
			delete(c.pieces, oldest.key)
		}
		c.byAge = c.byAge[1:]
	}
	return position
}

func (c *localCopy) find(key pieceKey) (p piece, found bool) {
	if c == nil {
		return p, false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p, found = c.pieces[key]
	return p, found
}

// fill reads a piece that has the length of into. The bytes are not checked.
func (c *localCopy) fill(key pieceKey, into []byte) (found bool) {
	p, found := c.find(key)
	if !found || p.length != int64(len(into)) {
		return false
	}
	file, err := c.file()
	if err == nil {
		_, err = file.ReadAt(into, p.position%c.limit)
	}
	return err == nil
}

// read is fill for a piece of unknown length. It returns nil if there is none.
func (c *localCopy) read(key pieceKey) []byte {
	p, _ := c.find(key)
	if content := make([]byte, p.length); c.fill(key, content) {
		return content
	}
	return nil
}

func (c *localCopy) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed = true
	clear(c.pieces)
	if file, err := c.file(); err == nil {
		_ = file.Close()
	}
}
