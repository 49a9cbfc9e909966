package filetype

import "strings"

// Type is a file format.
type Type struct {
	// Name fits after "the file is".
	Name string
	// Reader and Writer are the operators for the format, if there are any.
	Reader, Writer string
	// cure says how to get at the rows of a format that has no reader.
	cure       string
	extensions []string
	// signatures are the ways in which a file may begin, with ? for any byte. None is a likely start of text.
	signatures []string
}

const (
	unpack     = "unpack it first"
	saveSheet  = "use read_excel if it is .xlsx, or else save it as that first"
	exportRows = "export its rows as CSV or Parquet first"
)

// The formats that operators read or write.
var (
	CSV = &Type{
		Name: "CSV", Reader: "read_csv", Writer: "write_csv",
		extensions: []string{".csv", ".tsv", ".tab", ".psv"},
	}
	JSON = &Type{
		Name: "JSON", Reader: "read_json", Writer: "write_json",
		extensions: []string{".json", ".jsonl", ".ndjson"},
	}
	Parquet = &Type{
		Name: "a Parquet file", Reader: "read_parquet", Writer: "write_parquet",
		extensions: []string{".parquet", ".parq", ".pq"}, signatures: []string{"PAR1\x15"},
	}
	Arrow = &Type{
		Name: "an Arrow file", Reader: "read_arrow", Writer: "write_arrow",
		extensions: []string{".arrow", ".feather", ".ipc"}, signatures: []string{"ARROW1\x00\x00", "FEA1\x00"},
	}
	// Excel has no signature, since other office documents begin in the same way.
	Excel = &Type{Name: "an Excel workbook", Reader: "read_excel", Writer: "write_excel", extensions: []string{".xlsx"}}
	Gzip  = &Type{
		Name: "compressed with gzip", cure: unpack,
		extensions: []string{".gz", ".gzip"}, signatures: []string{"\x1f\x8b"},
	}
	Zstd = &Type{
		Name: "compressed with zstd", cure: unpack,
		extensions: []string{".zst", ".zstd"}, signatures: []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"},
	}
)

// The formats that text readers unpack, and that no operator writes.
var (
	Zip   = &Type{Name: "a zip archive", cure: unpack, extensions: []string{".zip"}, signatures: []string{"PK\x03\x04", "PK\x05\x06"}}
	Bzip2 = &Type{Name: "compressed with bzip2", cure: unpack, extensions: []string{".bz2"}, signatures: []string{"BZh?1AY&SY", "BZh?\x17rE8P\x90"}}
)

// at returns the signature of some bytes at an offset.
func at(offset int, magic string) string { return strings.Repeat("?", offset) + magic }

// zipOf returns the signature of a zip archive whose first member's name begins so.
func zipOf(member string) string { return "PK\x03\x04" + at(26, member) }

// all has a format before any that it is a special case of.
var all = []*Type{
	CSV, JSON, Parquet, Arrow, Excel, Gzip, Zstd,
	{
		Name: "an Arrow stream", Reader: "read_arrow",
		extensions: []string{".arrows"}, signatures: []string{"\xff\xff\xff\xff"},
	},
	{
		Name: "a workbook or another office document", cure: saveSheet,
		extensions: []string{".xlsm", ".xlsb", ".xls", ".ods", ".numbers", ".docx"},
		signatures: []string{
			zipOf("[Content_Types].xml"), zipOf("_rels/"), zipOf("docProps/"), zipOf("xl/"),
			zipOf("mimetypeapplication/vnd.oasis"), "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
		},
	},
	Zip,
	{
		Name: "a tar archive", cure: unpack,
		extensions: []string{".tar", ".tgz", ".tbz2", ".txz"},
		signatures: []string{at(257, "ustar\x00"), at(257, "ustar  \x00")},
	},
	{Name: "a 7z archive", cure: unpack, extensions: []string{".7z"}, signatures: []string{"7z\xbc\xaf\x27\x1c"}},
	{Name: "a RAR archive", cure: unpack, extensions: []string{".rar"}, signatures: []string{"Rar!\x1a\x07"}},
	{Name: "compressed with xz", cure: unpack, extensions: []string{".xz", ".lzma"}, signatures: []string{"\xfd7zXZ\x00"}},
	Bzip2,
	{Name: "compressed with LZ4", cure: unpack, extensions: []string{".lz4"}, signatures: []string{"\x04\x22\x4d\x18"}},
	{Name: "compressed with Snappy", cure: unpack, extensions: []string{".snappy", ".sz"}, signatures: []string{"\xff\x06\x00\x00sNaPpY"}},
	{Name: "compressed with Brotli", extensions: []string{".br"}},
	{
		Name: "a SQLite database", cure: exportRows,
		extensions: []string{".sqlite", ".sqlite3"}, signatures: []string{"SQLite format 3\x00"},
	},
	{
		Name: "a DuckDB database", cure: exportRows,
		extensions: []string{".duckdb", ".ddb"}, signatures: []string{at(8, "DUCK?\x00\x00\x00")},
	},
	{Name: "a database", extensions: []string{".db"}},
	{Name: "an Avro file", cure: exportRows, extensions: []string{".avro"}, signatures: []string{"Obj\x01"}},
	{Name: "an ORC file", extensions: []string{".orc"}},
	{Name: "an HDF5 file", cure: exportRows, extensions: []string{".h5", ".hdf5"}, signatures: []string{"\x89HDF\r\n"}},
	{Name: "a Python pickle", extensions: []string{".pkl", ".pickle"}},
	{Name: "a PDF document", cure: exportRows, extensions: []string{".pdf"}, signatures: []string{"%PDF-?.?"}},
	{Name: "XML or HTML", extensions: []string{".xml", ".html", ".htm"}},
}
