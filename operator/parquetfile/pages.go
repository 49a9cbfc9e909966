package parquetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/lossless"
	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator/typedfile"
)

// readBufferSize serves page headers and small pages. Larger pages are read past the buffer, without a copy.
const readBufferSize = 16 << 10

// pages opens one chunk, to be read through the handle, and returns the decoder of its values.
//
// parquet-go is told of each chunk as the only one of a file, and without annotations. It would else misread some:
//   - It decompresses every chunk of a column with the first one's codec.
//   - DuckDB packs the deltas of an INT32 column in up to 33 bits, and parquet-go gives wrong values for those without
//     an error. Decoded as INT64, the low halves are right.
func (f *footer) pages(handle source.Handle, stored *chunkMetadata, l *leaf) (*parquet.FilePages, decoder, error) {
	if stored.Codec == format.LZO || stored.Codec == format.Lz4 {
		return nil, nil, fmt.Errorf("the %s compression is not supported; write the file with Snappy or Zstandard", stored.Codec)
	}
	physical, decode := l.element.Type.V, l.decode
	if strings.HasPrefix(f.CreatedBy, "DuckDB") && physical == format.Int32 && slices.Contains(stored.Encodings, format.DeltaBinaryPacked) {
		physical, decode = format.Int64, lowHalves(decode)
	}
	start := stored.DataAt
	if stored.DictionaryAt != 0 {
		start = stored.DictionaryAt
	}
	alone, err := describeAlone(l, format.ColumnMetaData{
		Type: physical, Encoding: stored.Encodings, Codec: stored.Codec, NumValues: stored.Entries,
		TotalCompressedSize: stored.Size, DataPageOffset: stored.DataAt, DictionaryPageOffset: stored.DictionaryAt,
	})
	if err != nil {
		return nil, nil, typedfile.Damaged("%w", err)
	}
	return alone.RowGroups()[0].ColumnChunks()[0].(*parquet.FileColumnChunk).PagesFrom(handle.Stretch(start, stored.Size)), decode, nil
}

// describeAlone returns a file that is only a footer, with one chunk that has the leaf's levels and lies in another file.
func describeAlone(l *leaf, stored format.ColumnMetaData) (*parquet.File, error) {
	one := thrift.New[int32](1)
	schema := []format.SchemaElement{{NumChildren: one}}
	for level := range l.defined {
		repetition := format.Optional
		if level < l.repeated {
			repetition = format.Repeated
		}
		schema = append(schema, format.SchemaElement{Name: l.element.Name, NumChildren: one, RepetitionType: thrift.New(repetition)})
	}
	if l.defined == 0 {
		schema = append(schema, format.SchemaElement{Name: l.element.Name, RepetitionType: thrift.New(format.Required)})
	}
	last := &schema[len(schema)-1]
	last.NumChildren, last.Type, last.TypeLength = thrift.Null[int32]{}, thrift.New(stored.Type), l.element.TypeLength
	content, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Schema: schema, RowGroups: []format.RowGroup{{Columns: []format.ColumnChunk{{MetaData: stored}}}},
	})
	if err != nil {
		return nil, err
	}
	content = append(binary.LittleEndian.AppendUint32(content, uint32(len(content))), magic...)
	return parquet.OpenFile(bytes.NewReader(content), int64(len(content)), parquet.SkipMagicBytes(true),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBufferSize))
}

func lowHalves(decode decoder) decoder {
	return func(s stretch) (*vec.Vector, error) {
		return decode(stretch{encoding.Int32Values(lossless.Numbers[int32](s.Int64()[s.from:s.to])), 0, s.len(), s.goal})
	}
}
