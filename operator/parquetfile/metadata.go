package parquetfile

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// metadata is what is read of a footer. parquet-go's own type cannot tell a count of 0 from a missing one.
type metadata struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	Groups    []groupMetadata        `thrift:"4,required"`
	CreatedBy string                 `thrift:"6,optional"`
	Orders    []struct {
		ByType thrift.Null[format.TypeDefinedOrder] `thrift:"1,optional"`
	} `thrift:"7,optional"`
}

type groupMetadata struct {
	Columns []struct {
		Path  string        `thrift:"1,optional"`
		Chunk chunkMetadata `thrift:"3,optional"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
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
