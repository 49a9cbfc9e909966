package parquet

import (
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/lz4"
	"github.com/parquet-go/parquet-go/compress/snappy"
)

// DefaultCompression is the one that every reader knows.
const DefaultCompression = "snappy"

var compressors = map[string]compress.Codec{
	"snappy": new(quickSnappy), "zstd": &parquet.Zstd, "gzip": &parquet.Gzip, "brotli": &parquet.Brotli,
	"lz4": &lz4.Codec{Level: lz4.Fastest}, "none": &parquet.Uncompressed,
}

// quickSnappy searches for repeats about as hard as other writers do. The library's codec takes twice as long.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	if s2.MaxEncodedLen(len(src)) < 0 {
		return nil, errLongRow
	}
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}
