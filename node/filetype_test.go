package node_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
)

const twoRows = "in: {type: values, columns: {n: int, s: text}, rows: [[1, x], [2, y]]}\n"

func TestWarningsOfReadersAreInEveryReport(t *testing.T) {
	p := newProject(t, "in: {type: read_csv, path: in.csv}")
	p.write("in.csv", "Stock\n\nitem,n\nnut,4\n")
	first, planned, again := p.run(), p.plan(client.Options{}), p.run()
	if again.Steps[0].Status != client.Skipped {
		t.Errorf("the second run did not reuse: %+v", again.Steps[0])
	}
	for _, report := range []*client.Report{first, planned, again} {
		texttest.WantWarnings(t, report.Warnings, "flow.yaml:2: operator in: in.csv: skipped lines 1 to 2 as a title")
	}
}

func TestWrittenFilesAreWhatTheirNamesSay(t *testing.T) {
	const gzip, zstd = "\x1f\x8b", "\x28\xb5\x2f\xfd"
	p := newProject(t, "")
	for _, c := range []struct{ format, name, start string }{
		{"csv", "o.csv.zst", zstd}, {"csv", "o.tsv.GZ", gzip}, {"csv", "o.tsv", "n\ts\n"}, {"csv", "o.psv", "n|s\n"},
		{"csv", "o.txt", "n,s\n"}, {"json", "o.json.zst", zstd}, {"json", "o.jsonl.gzip", gzip},
		{"parquet", "o.zst.parquet", "PAR1"}, {"arrow", "o.feather", "ARROW1"},
	} {
		p.edit(twoRows + fmt.Sprintf("out: {type: write_%s, input: in, path: %s}", c.format, c.name))
		p.run()
		if got := p.read(c.name); !strings.HasPrefix(got, c.start) {
			t.Errorf("%s begins %.20q", c.name, got)
		}
		p.edit(fmt.Sprintf("back: {type: read_%s, path: %s}", c.format, c.name))
		p.run()
		p.wantRows("back", "n,s 1,x 2,y")
	}

	p.write("cut.zst", p.read("o.csv.zst")[:12])
	p.edit("back: {type: read_csv, path: cut.zst}")
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "the zstd data is damaged or cut short")

	for _, c := range []struct{ format, name, cause string }{
		{"csv", "x.xlsx", "workbook"}, {"csv", "x.csv.bz2", "ends in .gz or .zst"}, {"csv", "x.tar.gz", "tar archive"},
		{"csv", "x.parquet", "use write_parquet"}, {"csv", "x.json.gz", "use write_json"}, {"json", "x.CSV", "use write_csv"},
		{"json", "x.zip", "zip archive"}, {"parquet", "x.parquet.gz", "`compression`"}, {"parquet", "x.feather", "use write_arrow"},
		{"arrow", "x.arrow.zst", "zstd"}, {"arrow", "x.arrows", "stream"}, {"arrow", "x.duckdb", "database"},
	} {
		p.edit(twoRows + fmt.Sprintf("out: {type: write_%s, input: in, path: %s}", c.format, c.name))
		_, err := p.try(client.Options{})
		texttest.WantError(t, err, "cannot write "+c.name, c.cause)
		if _, err := os.Stat(p.path(c.name)); !os.IsNotExist(err) {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

// archives returns a zip and a tar archive of a folder.
func (p *project) archives(files fs.FS) (zipped, tarred string) {
	var z, t bytes.Buffer
	zipWriter, tarWriter := zip.NewWriter(&z), tar.NewWriter(&t)
	p.must(zipWriter.AddFS(files))
	p.must(zipWriter.Close())
	p.must(tarWriter.AddFS(files))
	p.must(tarWriter.Close())
	return z.String(), t.String()
}

func TestReadersSayWhatAFileIs(t *testing.T) {
	p := newProject(t, twoRows+"a: {type: write_parquet, input: in, path: p}\nb: {type: write_arrow, input: in, path: a}")
	p.run()
	p.write("plain/in.csv", "n\n1\n")
	p.write("plain/more.csv", "n\n2\n")
	p.write("book/xl/workbook.xml", "<workbook/>")
	zipped, tarred := p.archives(os.DirFS(p.path("plain")))
	workbook, _ := p.archives(os.DirFS(p.path("book")))
	for content, want := range map[string]string{
		zipped: "zip archive", tarred: "a tar archive; unpack it", workbook: "a workbook",
		"\xfd7zXZ\x00\x00\x04": "xz", "BZh91AY&SY\x01": "bzip2", "7z\xbc\xaf\x27\x1c\x00\x04": "7z",
		"SQLite format 3\x00\x10\x00": "a SQLite database", "checksumDUCK\x40\x00\x00\x00\x00": "a DuckDB database",
		p.read("p"): "use read_parquet", p.read("a"): "use read_arrow",
	} {
		p.write("in", content)
		for _, reader := range []string{"read_csv", "read_csv, encoding: latin1", "read_json", "read_parquet", "read_arrow"} {
			if strings.HasSuffix(want, reader) {
				continue
			}
			p.edit("in: {type: " + reader + ", path: in}")
			_, err := p.try(client.Options{})
			if texttest.WantError(t, err, want); strings.Contains(err.Error(), "encoding") {
				t.Errorf("%s blames the encoding: %v", reader, err)
			}
		}
	}

	p.edit("in: {type: read_csv, path: in}")
	p.write("in", texttest.Packed(tarred))
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "a tar archive")
	p.write("in", "PAR1,ab,DUCKS\nx,y,z\n")
	p.run()
	p.wantRows("in", "PAR1,ab,DUCKS x,y,z")
}
