package filewriter

import (
	"io"
	"runtime"

	"github.com/klauspost/compress/zstd"

	"github.com/reprise-flow/reprise/internal/format/filetype"
)

// These bound the memory for zstd, whose goroutines each take four windows of text at a time.
const zstdWindow, zstdGoroutines = 512 << 10, 4

// packer compresses what is written to it, on several cores.
type packer interface {
	io.WriteCloser
	// abandon makes sure that nothing more reaches the output. It may follow Close.
	abandon()
}

// newPacker returns the packer that a name's extension asks for.
func newPacker(w io.Writer, name string) (packer, error) {
	switch _, compression := filetype.CutCompression(name); compression {
	case nil:
		return unpacked{w}, nil
	case filetype.Zstd:
		// With one goroutine the library would cut the text otherwise, and the file's bytes would depend on the machine.
		// On rows of text its fastest level packs about as well as the default, in two thirds of the time.
		encoder, err := zstd.NewWriter(w, zstd.WithZeroFrames(true), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(zstdWindow),
			zstd.WithConcurrentBlocks(true), zstd.WithEncoderConcurrency(min(max(runtime.GOMAXPROCS(0), 2), zstdGoroutines)))
		return zstdPacker{encoder}, err
	}
	return newGzipPacker(w)
}

type unpacked struct{ io.Writer }

func (unpacked) Close() error { return nil }
func (unpacked) abandon()     {}

type zstdPacker struct{ *zstd.Encoder }

func (p zstdPacker) abandon() { p.Reset(nil) }
