package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/gunzip"
	"github.com/reprise-flow/reprise/internal/format/parquet/snappy"
)

// likelyRatio is the compression ratio up to which a page's stated size is allocated at once. Beyond it, memory grows
// only as data is decompressed, so that a damaged size cannot exhaust it. Snappy and LZ4 never exceed this ratio.
const likelyRatio = 256

// codec decompresses src into dst, and returns how many bytes came out. It never allocates room for more.
type codec func(dst, src []byte) (int, error)

// errNoRoom is how a codec says that more would come out.
var errNoRoom = errors.New("it holds more than its header says")

var codecs = map[format.CompressionCodec]codec{
	format.Snappy: decodeSnappy,
	format.Zstd:   decodeZstd,
	format.Gzip:   streaming(func() decompressor { return new(gzipPage) }),
	format.Brotli: streaming(func() decompressor { return brotli.NewReader(nil) }),
	format.Lz4Raw: decodeLZ4,
	format.Lz4:    decodeOldLZ4,
}

// decompress returns the size bytes that src holds.
func (c codec) decompress(src []byte, size int, memory *buffers) ([]byte, error) {
	if size == 0 { // some writers then store nothing, which no codec accepts
		return nil, nil
	}
	for room := min(size, likelyRatio*(len(src)+1)); ; room = min(size, 8*room) {
		dst := memory.borrow(room)
		n, err := c(dst, src)
		switch {
		case errors.Is(err, errNoRoom) && room < size:
		case err != nil:
			return nil, columnar.Damaged("a page cannot be decompressed: %w", err)
		case n != size:
			return nil, columnar.Damaged("a page decompresses to %d bytes, but its header says %d", n, size)
		default:
			return dst, nil
		}
	}
}

func decodeSnappy(dst, src []byte) (int, error) {
	size, err := snappy.DecodedLen(src)
	if err != nil {
		return 0, err
	}
	if size > len(dst) {
		return 0, errNoRoom
	}
	return size, snappy.Decode(dst[:size], src)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || len(out) > len(dst) {
		return 0, errNoRoom
	}
	return len(out), err
}

// decompressor reads one compressed stream after another.
type decompressor interface {
	io.Reader
	Reset(src io.Reader) error
}

type gzipPage struct {
	gunzip.Reader
	buffered bufio.Reader
}

func (g *gzipPage) Reset(src io.Reader) error {
	g.buffered.Reset(src)
	return g.Reader.Reset(&g.buffered)
}

func streaming(newDecompressor func() decompressor) codec {
	unused := sync.Pool{New: func() any { return newDecompressor() }}
	return func(dst, src []byte) (int, error) {
		r := unused.Get().(decompressor)
		if err := r.Reset(bytes.NewReader(src)); err != nil {
			return 0, err
		}
		// One byte of the padding shows whether the stream goes on.
		n, err := 0, error(nil)
		for room := dst[:len(dst)+1]; err == nil && n < len(room); {
			var more int
			more, err = r.Read(room[n:])
			n += more
		}
		if n > len(dst) {
			return 0, errNoRoom
		}
		if !errors.Is(err, io.EOF) {
			return 0, err
		}
		unused.Put(r)
		return n, nil
	}
}

var errLZ4 = errors.New("it is not valid LZ4 of the size that its header says")

func decodeLZ4(dst, src []byte) (int, error) {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return 0, errLZ4
	}
	return n, nil
}

// decodeOldLZ4 reads the deprecated LZ4 codec. Java's writers put Hadoop's framing around the blocks, others wrote a
// bare block, and the footer does not say which.
func decodeOldLZ4(dst, src []byte) (int, error) {
	if fillFromHadoopFrames(dst, src) {
		return len(dst), nil
	}
	return decodeLZ4(dst, src)
}

// fillFromHadoopFrames reports whether src is frames that fill dst exactly. A frame is its decompressed size and then
// blocks, each after its own compressed size.
func fillFromHadoopFrames(dst, src []byte) bool {
	for len(src) >= 4 {
		size := int(binary.BigEndian.Uint32(src))
		if size > len(dst) {
			return false
		}
		frame := dst[:size]
		dst = dst[size:]
		src = src[4:]
		for len(frame) > 0 {
			block, rest, ok := cutPrefixed(src, binary.BigEndian)
			if !ok {
				return false
			}
			n, err := lz4.UncompressBlock(block, frame)
			if err != nil {
				return false
			}
			frame = frame[n:]
			src = rest
		}
	}
	return len(dst) == 0 && len(src) == 0
}

// cutPrefixed splits off the front of src some bytes that are preceded by their 32-bit length.
func cutPrefixed(src []byte, order binary.ByteOrder) (content, rest []byte, ok bool) {
	if len(src) < 4 {
		return nil, nil, false
	}
	end := 4 + int(order.Uint32(src))
	if end > len(src) {
		return nil, nil, false
	}
	return src[4:end], src[end:], true
}
