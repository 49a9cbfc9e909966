package parquet

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// metadata is what is read of a footer. parquet-go's own type cannot tell a count of 0 from a missing one.
type metadata struct {
	Schema  []format.SchemaElement `thrift:"2,required"`
	Rows    int64                  `thrift:"3,required"`
	Groups  []groupMetadata        `thrift:"4,required"`
	Entries []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
	CreatedBy string `thrift:"6,optional"`
	Orders    []struct {
		ByType thrift.Null[format.TypeDefinedOrder] `thrift:"1,optional"`
	} `thrift:"7,optional"`
}

// entry looks a key up in the writer's own metadata.
func (m *metadata) entry(key string) (value string, found bool) {
	for _, e := range m.Entries {
		if e.Key == key {
			return e.Value, true
		}
	}
	return "", false
}

type groupMetadata struct {
	Columns []columnMetadata `thrift:"1,required"`
	Rows    int64            `thrift:"3,required"`
}

type columnMetadata struct {
	Path  string        `thrift:"1,optional"`
	Chunk chunkMetadata `thrift:"3,optional"`
	// IndexAt and IndexSize locate the columnIndex.
	IndexAt    int64                 `thrift:"6,optional"`
	IndexSize  int32                 `thrift:"7,optional"`
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

// columnIndex has the statistics of each page of a chunk.
type columnIndex struct {
	Unbounded []bool   `thrift:"1,required"`
	Mins      []string `thrift:"2,required"`
	Maxes     []string `thrift:"3,required"`
}

type chunkMetadata struct {
	Encodings    []format.Encoding       `thrift:"2,required"`
	Codec        format.CompressionCodec `thrift:"4,required"`
	Entries      int64                   `thrift:"5,required"`
	Size         int64                   `thrift:"7,required"`
	DataAt       int64                   `thrift:"9,required"`
	DictionaryAt int64                   `thrift:"11,optional"`
	Statistics   statistics              `thrift:"12,optional"`
}

type statistics struct {
	// SignedMax and SignedMin are the older bounds, which compare every type as signed.
	SignedMax thrift.Null[string] `thrift:"1,optional"`
	SignedMin thrift.Null[string] `thrift:"2,optional"`
	Nulls     thrift.Null[int64]  `thrift:"3,optional"`
	Max       thrift.Null[string] `thrift:"5,optional"`
	Min       thrift.Null[string] `thrift:"6,optional"`
	MaxExact  bool                `thrift:"7,optional"`
}

// pageHeader is what is read of a page's header. parquet-go's own type has the statistics too, and allocates whatever
// length they claim.
type pageHeader struct {
	Type       format.PageType               `thrift:"1,required"`
	Size       int32                         `thrift:"2,required"`
	StoredSize int32                         `thrift:"3,required"`
	Checksum   int32                         `thrift:"4,optional"`
	V1         thrift.Null[headerV1]         `thrift:"5,optional"`
	Dictionary thrift.Null[dictionaryHeader] `thrift:"7,optional"`
	V2         thrift.Null[headerV2]         `thrift:"8,optional"`
}

// entries returns the entries of a data page, and 0 for any other page.
func (h *pageHeader) entries() int32 {
	switch h.Type {
	case format.DataPage:
		return h.V1.V.Entries
	case format.DataPageV2:
		return h.V2.V.Entries
	}
	return 0
}

type dictionaryHeader struct {
	Entries int32 `thrift:"1,required"`
}

type headerV1 struct {
	Entries     int32           `thrift:"1,required"`
	Encoding    format.Encoding `thrift:"2,required"`
	Definitions format.Encoding `thrift:"3,required"`
	Repetitions format.Encoding `thrift:"4,required"`
}

type headerV2 struct {
	Entries         int32             `thrift:"1,required"`
	Encoding        format.Encoding   `thrift:"4,required"`
	DefinitionsSize int32             `thrift:"5,required"`
	RepetitionsSize int32             `thrift:"6,required"`
	Compressed      thrift.Null[bool] `thrift:"7,optional"`
}

// decodeThrift takes two passes, of which the first decodes nothing. The second allocates whatever length a list claims,
// and running out of memory cannot be caught.
func decodeThrift(encoded []byte, into any) error {
	for _, target := range []any{&struct{}{}, into} {
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(encoded)).Decode(target); err != nil {
			return err
		}
	}
	return nil
}
