package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
)

const (
	// readBufferSize serves page headers and small pages. Larger pages are read past the buffer, without a copy.
	readBufferSize = 16 << 10
	// dictionaryHeaderSize is more than the header of a dictionary page takes.
	dictionaryHeaderSize = 100
)

var readBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, readBufferSize) }}

// pageReader reads the pages of one chunk in order. It checks each size and count in a header against the footer and the
// bytes that exist, which parquet-go's own reader does not.
type pageReader struct {
	levels
	physical
	// codec is nil if the chunk is not compressed.
	codec codec
	// compressesAll says that the writer compressed also the pages that it marked as uncompressed.
	compressesAll bool

	input    chunkInput
	buffered *bufio.Reader
	headers  *thrift.Decoder
	// size is the chunk's bytes, and unread the entries that the footer promises in the pages still to come.
	size, unread int64
	begun        bool
	// dictionary is nil until the dictionary page has been passed.
	dictionary *page
}

// chunkInput reads a chunk's bytes. It records an I/O error, which the decoders would otherwise report as damage.
type chunkInput struct {
	section *io.SectionReader
	offset  int64
	failure error
}

func (in *chunkInput) Read(into []byte) (int, error) {
	n, err := in.section.Read(into)
	in.offset += int64(n)
	if system, ok := errors.AsType[*fs.PathError](err); ok {
		in.failure = system.Err
	} else if err != nil && !errors.Is(err, io.EOF) {
		in.failure = err
	}
	return n, err
}

func (f *footer) pages(handle source.Handle, stored *chunkMetadata, l *leaf) (*pageReader, error) {
	decompress, known := codecs[stored.Codec]
	if !known && stored.Codec != format.Uncompressed {
		return nil, fmt.Errorf("the %s compression is not supported; write the file with Snappy or Zstandard", stored.Codec)
	}
	start, length := stored.DataAt, stored.Size
	if stored.DictionaryAt > 0 && (stored.DictionaryAt < start || start == 0) {
		start = stored.DictionaryAt
	}
	if start < 0 || length < 0 || length > f.size-start {
		return nil, columnar.Damaged("the column's pages lie outside the file")
	}
	if f.writer.omitsDictionaryHeader() {
		length += dictionaryHeaderSize
	}
	r := &pageReader{
		levels: l.levels, physical: physicalOf(l.element), codec: decompress, compressesAll: f.writer.compressesAllPages(),
		input:    chunkInput{section: io.NewSectionReader(handle.Stretch(start, length), start, length)},
		buffered: readBuffers.Get().(*bufio.Reader),
		size:     stored.Size, unread: stored.Entries,
	}
	r.buffered.Reset(&r.input)
	r.headers = thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(r.buffered))
	return r, nil
}

func (r *pageReader) close() {
	if r.dictionary != nil {
		r.dictionary.release()
	}
	r.buffered.Reset(nil)
	readBuffers.Put(r.buffered)
}

// position counts the chunk's bytes that have been taken.
func (r *pageReader) position() int64 { return r.input.offset - int64(r.buffered.Buffered()) }

// next returns the next data page that has entries, or nil after the last. Outside of lists, it first passes over the pages
// that hold only some unwanted rows, by their headers alone, and returns how many rows those had.
func (r *pageReader) next(unwanted int) (_ *page, passed int, err error) {
	for r.position() < r.size {
		p := &page{defined: byte(r.defined)}
		header, err := r.readHeader()
		if err != nil {
			return nil, 0, cmp.Or(r.input.failure, err)
		}
		if rows := header.entries(); r.repeated == 0 && rows > 0 && int(rows) <= unwanted-passed {
			if err := cmp.Or(r.claim(p, rows), r.discard(int(header.StoredSize))); err != nil {
				return nil, 0, err
			}
			passed += int(rows)
			continue
		}
		if err := r.readPage(p, header); err != nil {
			return nil, 0, err
		}
		if p.left > 0 && p != r.dictionary {
			return p, passed, nil
		}
	}
	return nil, passed, nil
}

func (r *pageReader) readHeader() (*pageHeader, error) {
	header := &pageHeader{}
	if err := r.headers.Decode(header); err != nil {
		return nil, columnar.Damaged("a page's header: %w", err)
	}
	if header.Size < 0 || header.StoredSize < 0 || int64(header.StoredSize) > r.input.section.Size()-r.position() {
		return nil, columnar.Damaged("a page lies outside its column")
	}
	return header, nil
}

// discard moves on by some bytes, without reading those that are not in the buffer yet.
func (r *pageReader) discard(size int) (err error) {
	if size <= r.buffered.Buffered() {
		_, err = r.buffered.Discard(size)
		return err
	}
	r.input.offset, err = r.input.section.Seek(r.position()+int64(size), io.SeekStart)
	r.buffered.Reset(&r.input)
	return err
}

// readPage reads and decodes what follows a header.
func (r *pageReader) readPage(p *page, header *pageHeader) error {
	body := p.stored.borrow(int(header.StoredSize))
	_, err := io.ReadFull(r.buffered, body)
	switch {
	case r.input.failure != nil:
		return r.input.failure
	case err != nil:
		return columnar.Damaged("a page is cut short")
	case header.Checksum != 0 && uint32(header.Checksum) != crc32.ChecksumIEEE(body):
		return columnar.Damaged("a page does not match its checksum")
	case header.Type == format.DictionaryPage && header.Dictionary.Valid && r.dictionary == nil:
		r.dictionary = p
		return r.decodeDictionary(p, header, body)
	case header.Type == format.DataPage && header.V1.Valid:
		return r.decodeV1(p, header, body)
	case header.Type == format.DataPageV2 && header.V2.Valid:
		return r.decodeV2(p, header, body)
	case header.Type != format.IndexPage:
		return columnar.Damaged("a page is of no kind that belongs there")
	}
	return nil
}
