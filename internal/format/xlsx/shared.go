package xlsx

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/exec/spill"
)

const (
	// pageTexts is how many texts share an allocation.
	pageTexts = 256
	// spillBuffer is how many bytes gather before they are written.
	spillBuffer = 64 << 10
	endSize     = 8
)

// sharedTexts is a workbook's table of distinct texts, to which cells refer by number. The first texts stay in memory as far
// as the budget allows, and the rest go to disk. Programs number texts as they first meet them, so the common ones come first.
type sharedTexts struct {
	claim *spill.Claim
	// pages has the first held texts, which take size bytes. Count includes those on disk.
	pages             []page
	held, count, size int
	// content has the other texts one after another, and ends has 0 and then where each of them ends.
	content, ends spilledBytes
}

// page holds text i in content[ends[i]:ends[i+1]].
type page struct {
	content []byte
	ends    [pageTexts + 1]uint32
}

// spilledBytes is a temporary file that is written through a buffer.
type spilledBytes struct {
	*spill.File
	buffer []byte
	size   uint64
}

func (f *spilledBytes) add(data []byte) error {
	f.size += uint64(len(data))
	if f.buffer = append(f.buffer, data...); len(f.buffer) < spillBuffer {
		return nil
	}
	return f.flush()
}

func (f *spilledBytes) flush() error {
	err := f.Append(f.buffer)
	f.buffer = f.buffer[:0]
	return err
}

func newSharedTexts(space *spill.Space) *sharedTexts {
	return &sharedTexts{
		claim: space.Claim(), content: spilledBytes{File: space.File()},
		ends: spilledBytes{File: space.File(), buffer: make([]byte, endSize)},
	}
}

func (b *book) readShared(part string) error {
	if b.parts[strings.ToLower(part)] == nil {
		return nil // A cell that refers to one is an error.
	}
	content, err := b.open(part)
	if err != nil {
		return err
	}
	s := scanner{in: content}
	var text []byte
	for s.next() {
		if !s.opens("si") {
			continue
		}
		text = s.appendRuns(text[:0], "si")
		if err := b.shared.add(text); err != nil {
			return err
		}
	}
	if err := s.failure(); err != nil {
		return err
	}
	return b.shared.finish()
}

func (t *sharedTexts) add(text []byte) error {
	inMemory := t.held == t.count && t.hold(text)
	if t.count++; inMemory {
		return nil
	}
	if err := t.content.add(text); err != nil {
		return err
	}
	var end [endSize]byte
	binary.LittleEndian.PutUint64(end[:], t.content.size)
	return t.ends.add(end[:])
}

// hold keeps a text in memory if there is room. A text counts twice, since its page may have as much again to spare.
func (t *sharedTexts) hold(text []byte) bool {
	const endBytes = 4
	size := t.size + 2*(len(text)+endBytes)
	if !t.claim.Fit(size) {
		t.claim.Fit(t.size)
		return false
	}
	if t.held%pageTexts == 0 {
		t.pages = append(t.pages, page{})
	}
	last := &t.pages[len(t.pages)-1]
	last.content = append(last.content, text...)
	last.ends[t.held%pageTexts+1] = uint32(len(last.content))
	t.size = size
	t.held++
	return true
}

func (t *sharedTexts) finish() error {
	if t.held == t.count {
		return nil
	}
	if err := t.content.flush(); err != nil {
		return err
	}
	return t.ends.flush()
}

// at returns a text, whose number is below count. One that is on disk is appended to scratch, and lies at the end of that.
func (t *sharedTexts) at(i int, scratch *[]byte) ([]byte, error) {
	if i < t.held {
		p := &t.pages[i/pageTexts]
		return p.content[p.ends[i%pageTexts]:p.ends[i%pageTexts+1]], nil
	}
	var bounds [2 * endSize]byte
	if err := t.ends.ReadAt(bounds[:], int64(i-t.held)*endSize); err != nil {
		return nil, err
	}
	from := binary.LittleEndian.Uint64(bounds[:])
	size := int(binary.LittleEndian.Uint64(bounds[endSize:]) - from)
	start := len(*scratch)
	*scratch = slices.Grow(*scratch, size)[:start+size]
	return (*scratch)[start:], t.content.ReadAt((*scratch)[start:], int64(from))
}

func (t *sharedTexts) close() {
	t.claim.Release()
	t.content.Close()
	t.ends.Close()
}
