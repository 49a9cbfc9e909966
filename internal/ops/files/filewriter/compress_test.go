package filewriter

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"go.uber.org/goleak"
)

func sampleText(size int) (text []byte) {
	for r := rand.New(rand.NewPCG(1, 2)); len(text) < size; {
		text = fmt.Appendf(text, "%d,some words that repeat in every row of the file\n", r.IntN(1000))
	}
	return text[:size]
}

func TestPackedTextIsOneStreamHoweverItIsWritten(t *testing.T) {
	for name, unpack := range map[string]func(io.Reader) (io.Reader, error){
		"a.gz": func(packed io.Reader) (io.Reader, error) {
			r, err := gzip.NewReader(packed)
			if err == nil {
				r.Multistream(false)
			}
			return r, err
		},
		"a.zst": func(packed io.Reader) (io.Reader, error) {
			return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1))
		},
	} {
		for _, size := range []int{0, 1, gzipSection, 5*gzipSection + 3} {
			text := sampleText(size)
			var packed [2]bytes.Buffer
			for i, pieceSize := range []int{size + 1, 70_001} {
				p, err := newPacker(&packed[i], name)
				for piece := range slices.Chunk(text, pieceSize) {
					_, failure := p.Write(piece)
					err = errors.Join(err, failure)
				}
				if err = errors.Join(err, p.Close()); err != nil {
					t.Fatal(err)
				}
			}
			r, err := unpack(bytes.NewReader(packed[0].Bytes()))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, text) || !bytes.Equal(packed[0].Bytes(), packed[1].Bytes()) {
				t.Errorf("%s of %d bytes gave %d and %v, from %d or %d", name, size, len(got), err, packed[0].Len(), packed[1].Len())
			}
		}
	}
}

// fullDisk takes a few bytes.
type fullDisk struct{}

func (fullDisk) Write(p []byte) (int, error) {
	if len(p) > 100 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestPackersPassFailuresOnAndCanBeAbandoned(t *testing.T) {
	defer goleak.VerifyNone(t)
	text := sampleText(5 * gzipSection)
	for _, name := range []string{"a.gz", "a.zst"} {
		failing, _ := newPacker(fullDisk{}, name)
		if _, err := failing.Write(text); !errors.Is(errors.Join(err, failing.Close()), io.ErrShortWrite) {
			t.Errorf("%s hides a failure", name)
		}
		failing.abandon()
		open, _ := newPacker(io.Discard, name)
		_, _ = open.Write(text)
		open.abandon()
	}
}
