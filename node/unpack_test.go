package node_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// zipOf returns a zip archive of some files, given as names and contents in turn.
func (p *project) zipOf(files ...string) string {
	folder := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	zipped, _ := p.archives(folder)
	return zipped
}

func TestBzip2IsUnpacked(t *testing.T) {
	const (
		first  = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xfa\x11\x8f\xff\x00\x00\x01\xc9\x00\x00\x10\x20\x00\x00\x01\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x0f\xa1\x18\xff\xf0" // n, 1
		second = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x40\xc2\x7e\x6e\x00\x00\x00\xc8\x00\x00\x10\x10\x00\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x04\x0c\x27\xe6\xe0"                 // 2
	)
	p := newProject(t, `in: {type: sql, query: "from 'in.csv.bz2'"}`)
	p.write("in.csv.bz2", first)
	p.run()
	p.wantRows("in", "n 1")
	p.write("in.csv.bz2", first+second)
	p.run()
	p.wantRows("in", "n 1 2")
	p.write("in.csv.bz2", first+second[:20])
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "the bzip2 data is damaged or cut short")
}

func TestAZipOfOneFileIsUnpacked(t *testing.T) {
	p := newProject(t, "in: {type: read_json, path: in.zip}")
	p.write("in.zip", p.zipOf("data/a.jsonl", `{"n": 7}`, "__MACOSX/data/a", "x", "data/.DS_Store", "x"))
	p.run()
	p.wantRows("in", "n 7")

	p.edit("in: {type: read_csv, path: in.zip}")
	one := p.zipOf("a.csv", "n\n1\n")
	p.write("in.zip", one)
	p.run()
	p.wantRows("in", "n 1")
	entry := strings.Index(one, "PK\x01\x02")
	patched := func(at int) string { return one[:entry+at] + string([]byte{one[entry+at] ^ 1}) + one[entry+at+1:] }
	const flags, method, checksum = 8, 10, 16
	for _, c := range []struct{ content, cause string }{
		{one + p.zipOf("b.csv", "n\n2\n3\n"), "several are joined"},
		{p.zipOf("a.csv", "n\n1\n", "b.csv", "n\n2\n"), `holds 2 files, such as "a.csv" and "b.csv"`},
		{p.zipOf(), "holds no file"}, {one[:entry], "damaged or cut short"},
		{patched(flags), "encrypted"}, {patched(method), "method 9"}, {patched(checksum), "checksum"},
	} {
		p.write("in.zip", c.content)
		_, err := p.try(client.Options{})
		texttest.WantError(t, err, c.cause)
	}
}

func TestALargeZipOnS3(t *testing.T) {
	const rows = 150_000
	var text strings.Builder
	text.WriteString("n,noise\n")
	for i := range uint64(rows) {
		fmt.Fprintf(&text, "%d,x%x\n", i, i*i*0x9e3779b97f4a7c15)
	}
	bucket := testkit.NewBucket(t)
	p := newProject(t, "in: {type: read_csv, path: s3://bucket/in.zip}\nall: {type: aggregate, input: in, columns: {n: sum(n)}}")
	bucket.Put("in.zip", p.zipOf("a.csv", text.String()))
	p.run()
	p.change("n: sum(n)", "n: sum(n), m: count(noise)") // This run has no text left from examining the file.
	p.runWith(client.Options{NoCache: true})
	p.wantRows("all", fmt.Sprintf("n,m %d,%d", rows*(rows-1)/2, rows))
}
