package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A page ends with the row that takes it to either of these.
const (
	pageEntries = 32 << 10
	pageBytes   = 1 << 20
)

var errLongRow = errors.New("a row holds more than the 2 GiB that a page can")

// chunkEncoder encodes one column chunk at a time.
type chunkEncoder struct {
	codec compress.Codec
	// These are reused from page to page, and pages from chunk to chunk.
	body, encoded, packed, pages []byte
}

// encodedChunk is a column chunk whose offsets count from its own start. Any dictionary page comes first.
type encodedChunk struct {
	format.ColumnMetaData
	pages []byte
}

func (e *chunkEncoder) encode(l shreddedLeaf) (encodedChunk, error) {
	e.pages = e.pages[:0]
	chunk, err := e.addPages(l)
	return encodedChunk{chunk, bytes.Clone(e.pages)}, err
}

func (e *chunkEncoder) addPages(l shreddedLeaf) (format.ColumnMetaData, error) {
	chunk := format.ColumnMetaData{
		Type: physicalType(l.values.Type), PathInSchema: l.path, Codec: e.codec.CompressionCodec(),
		Encoding: []format.Encoding{format.Plain, format.RLE}, NumValues: int64(len(l.definitions)),
	}
	distinct, codes := buildDictionary(l.values)
	if distinct.Type == vec.Interval {
		if err := checkIntervals(distinct); err != nil {
			return chunk, fmt.Errorf("column %q: %w", l.path[0], err)
		}
	}
	chunk.Statistics = chunkStatistics(distinct, len(l.definitions)-l.values.Len)
	if codes != nil {
		chunk.Encoding = append(chunk.Encoding, format.RLEDictionary)
		e.body = appendPlain(e.body[:0], distinct)
		described := format.DictionaryPageHeader{NumValues: int32(distinct.Len), Encoding: format.Plain}
		if err := e.addPage(&chunk, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(described)}); err != nil {
			return chunk, err
		}
	}
	chunk.DataPageOffset = int64(len(e.pages))
	for from, first := 0, 0; from < len(l.definitions); {
		to := l.pageEnd(from, first, codes == nil)
		last := first + bytes.Count(l.definitions[from:to], []byte{l.defined})
		described := format.DataPageHeader{
			NumValues: int32(to - from), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: int64(to - from - (last - first))},
		}
		var err error
		e.body = e.body[:0]
		if l.repetitions != nil {
			err = e.addLevels(l.repetitions[from:to], l.repeated)
		}
		if err = errors.Join(err, e.addLevels(l.definitions[from:to], l.defined)); err != nil {
			return chunk, err
		}
		if codes == nil {
			e.body = appendPlain(e.body, l.values.Slice(first, last))
		} else {
			if e.encoded, err = parquet.RLEDictionary.EncodeInt32(e.encoded, codes[first:last]); err != nil {
				return chunk, err
			}
			e.body = append(e.body, e.encoded...)
			described.Encoding = format.RLEDictionary
		}
		if err := e.addPage(&chunk, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(described)}); err != nil {
			return chunk, err
		}
		from, first = to, last
	}
	return chunk, nil
}

// pageEnd returns the entry after a page that begins at some entry and value.
func (l shreddedLeaf) pageEnd(from, value int, plain bool) int {
	to := min(from+pageEntries, len(l.definitions))
	if offsets := l.values.Offsets; plain && offsets != nil && offsets[min(value+pageEntries, l.values.Len)] >= offsets[value]+pageBytes {
		for i, full := from, offsets[value]+pageBytes; i < to; i++ {
			value += vec.Bit(l.definitions[i] == l.defined)
			if offsets[value] >= full {
				to = i + 1
			}
		}
	}
	for to < len(l.repetitions) && l.repetitions[to] > 0 {
		to++
	}
	return to
}

func (e *chunkEncoder) addLevels(levels []byte, most byte) (err error) {
	e.encoded, err = (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(e.encoded, levels)
	e.body = append(binary.LittleEndian.AppendUint32(e.body, uint32(len(e.encoded))), e.encoded...)
	return err
}

// addPage compresses the body, and counts it in the chunk.
func (e *chunkEncoder) addPage(chunk *format.ColumnMetaData, header format.PageHeader) (err error) {
	if len(e.body) > math.MaxInt32 {
		return errLongRow
	}
	if e.packed, err = e.codec.Encode(e.packed[:0], e.body); err != nil {
		return err
	}
	if len(e.packed) > math.MaxInt32 {
		return errLongRow
	}
	header.UncompressedPageSize = int32(len(e.body))
	header.CompressedPageSize = int32(len(e.packed))
	header.CRC = int32(crc32.ChecksumIEEE(e.packed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	chunk.TotalUncompressedSize += int64(len(encoded) + len(e.body))
	chunk.TotalCompressedSize += int64(len(encoded) + len(e.packed))
	e.pages = append(append(e.pages, encoded...), e.packed...)
	return nil
}
