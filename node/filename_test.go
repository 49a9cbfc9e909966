package node_test

import (
	"os"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
)

func TestARenamedFileChangesTheColumnOfPaths(t *testing.T) {
	for _, format := range []string{"csv", "json", "parquet", "arrow"} {
		p := newProject(t, "in: {type: read_"+format+`, path: in, filename: file}
some: {type: filter, input: in, where: "file like 'in/%'"}
sums: {type: aggregate, input: some, group_by: file, columns: {n: sum(n)}}`)
		same := tableFile(t, format, "n\n1\n2\n")
		p.write("in/k=1/a", same)
		p.write("in/k=1/b", same)
		p.run()
		p.wantSet("sums", "file,n in/k=1/a,3 in/k=1/b,3")
		p.must(os.Rename(p.path("in/k=1/b"), p.path("in/k=1/c")))
		p.run()
		p.wantSet("sums", "file,n in/k=1/a,3 in/k=1/c,3")

		p.edit("in: {type: read_" + format + ", path: in/*/c, filename: file}")
		p.run()
		p.wantRows("in", "n,file,k 1,in/k=1/c,1 2,in/k=1/c,1")
		p.change("filename: file", "filename: file, columns: n")
		p.run()
		p.must(os.Rename(p.path("in/k=1"), p.path("in/k=2")))
		p.wantRan(p.run(), "")

		for settings, cause := range map[string]string{
			"filename: N": `already give a column "N"`, "filename: k": `already give a column "k"`,
			"filename: true": "takes a name", "filename: f, types: {f: int}": "a path is text",
		} {
			p.edit("in: {type: read_" + format + ", path: in, " + settings + "}")
			_, err := p.try(client.Options{})
			texttest.WantError(t, err, cause)
		}
	}
}
