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

	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/vec"
)

// pages opens one chunk, to be read through the handle, and returns the decoder of its values.
//
// parquet-go misreads two kinds of chunk, so each is described to it anew, as the only one of a file:
//   - It decompresses every chunk of a column with the first one's codec.
//   - DuckDB packs the deltas of an INT32 column in up to 33 bits, and parquet-go gives wrong values for those without
//     an error. Decoded as INT64, the low halves are right.
func (f *footer) pages(handle source.Handle, group int, l leaf) (_ *parquet.FilePages, _ decoder, err error) {
	defer catch(&err)
	metadata := f.file.Metadata()
	stored := metadata.RowGroups[group].Columns[l.index].MetaData
	if stored.Codec == format.LZO || stored.Codec == format.Lz4 {
		return nil, nil, fmt.Errorf("the %s compression is not supported; write the file with Snappy or Zstandard", stored.Codec)
	}
	element, decode := *l.element, l.decode
	longDeltas := strings.HasPrefix(metadata.CreatedBy, "DuckDB") && element.Type.V == format.Int32 &&
		slices.Contains(stored.Encoding, format.DeltaBinaryPacked)
	if longDeltas {
		element = format.SchemaElement{Name: element.Name, RepetitionType: element.RepetitionType, Type: thrift.New(format.Int64)}
		stored.Type, decode = format.Int64, lowHalves(decode)
	}

	from, index := f.file, l.index
	if longDeltas || stored.Codec != metadata.RowGroups[0].Columns[l.index].MetaData.Codec {
		if from, err = describeAlone(element, stored); err != nil {
			return nil, nil, damaged("%w", err)
		}
		group, index = 0, 0
	}
	start := stored.DataPageOffset
	if stored.DictionaryPageOffset != 0 {
		start = stored.DictionaryPageOffset
	}
	r := handle.Stretch(start, stored.TotalCompressedSize)
	return from.RowGroups()[group].ColumnChunks()[index].(*parquet.FileColumnChunk).PagesFrom(r), decode, nil
}

// describeAlone returns a file that is only a footer, with one chunk that lies in another file.
func describeAlone(element format.SchemaElement, stored format.ColumnMetaData) (*parquet.File, error) {
	content, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Schema:    []format.SchemaElement{{NumChildren: thrift.New[int32](1)}, element},
		RowGroups: []format.RowGroup{{Columns: []format.ColumnChunk{{MetaData: stored}}}},
	})
	if err != nil {
		return nil, err
	}
	content = append(binary.LittleEndian.AppendUint32(content, uint32(len(content))), magic...)
	return parse(bytes.NewReader(content), int64(len(content)))
}

func lowHalves(decode decoder) decoder {
	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		return decode(encoding.Int32Values(convert[int32](values.Int64()[from:to])), 0, to-from)
	}
}
