package node_test

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// outFiles returns the files at any depth in the folder out, by their paths from it.
func (p *project) outFiles() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	p.must(fs.WalkDir(os.DirFS(p.path("out")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != ".reprise-partitions" {
			files[name], err = entry.Info()
		}
		return err
	}))
	return files
}

// wantWritten runs the workflow, and checks which files of the folder out it made or replaced, and which it left.
func (p *project) wantWritten(written, left string) *client.Report {
	p.Helper()
	p.must(os.MkdirAll(p.path("out"), 0o777))
	before, report := p.outFiles(), p.run()
	after := p.outFiles()
	same := map[bool][]string{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		is := before[name] != nil && os.SameFile(before[name], after[name]) && before[name].ModTime().Equal(after[name].ModTime())
		same[is] = append(same[is], strings.TrimSuffix(name, "/data_0"+filepath.Ext(name)))
	}
	if strings.Join(same[false], " ") != written || strings.Join(same[true], " ") != left {
		p.Errorf("wrote %q and left %q, want %q and %q", same[false], same[true], written, left)
	}
	return report
}

func TestANewDayRewritesOnePartition(t *testing.T) {
	for _, format := range []string{"csv", "json", "parquet"} {
		p := newProject(t, `in: {type: read_csv, path: in}
sums: {type: aggregate, input: in, group_by: [day, shop], columns: {total: sum(n)}}
out: {type: write_`+format+`, input: sums, path: out/, partition_by: day}`)
		p.write("in/day=1/a.csv", "shop,n\nb,1\na,2\nb,3\n")
		p.write("in/day=2/a.csv", "shop,n\na,5\n")
		p.wantWritten("day=1 day=2", "")
		if !p.step(p.wantWritten("", "day=1 day=2"), "out").Untouched {
			t.Error("the report does not say that the folder is untouched")
		}
		p.write("in/day=3/a.csv", "shop,n\nc,7\n")
		p.wantWritten("day=3", "day=1 day=2")
		p.write("in/day=2/a.csv", "shop,n\na,6\n")
		p.wantWritten("day=2", "day=1 day=3")
		p.must(os.RemoveAll(p.path("in/day=3")))
		if p.step(p.wantWritten("", "day=1 day=2"), "out").Untouched {
			t.Error("the report says that the folder is untouched, although a partition is gone")
		}
		if _, err := os.Stat(p.path("out/day=3")); !os.IsNotExist(err) {
			t.Errorf("the empty folder: %v", err)
		}
		p.edit("back: {type: read_" + format + ", path: out}")
		p.run()
		p.wantRows("back", "shop,total,day a,2,1 b,4,1 a,6,2")
	}
}

func TestAPartitionedWriterRemovesOnlyItsOwn(t *testing.T) {
	p := newProject(t, `in: {type: values, columns: {a: int, b: text, n: int}, rows: [[1, x, 1], [2, y, 2]]}
some: {type: filter, input: in, where: n > 0}
out: {type: write_csv, input: some, path: out, partition_by: [a, b]}`)
	p.write("out/a=2/b=y/data_0.csv", "theirs")
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "cannot write out", "a=2/b=y/data_0.csv is there already")
	if len(p.outFiles()) != 1 || p.read("out/a=2/b=y/data_0.csv") != "theirs" {
		t.Errorf("a refused run left %v", p.outFiles())
	}
	p.must(os.Rename(p.path("out/a=2"), p.path("out/a=9")))
	p.write("out/a=1/notes", "theirs")
	p.wantWritten("a=1/b=x a=2/b=y", "a=1/notes a=9/b=y")
	p.change("[a, b]", "b")
	p.wantWritten("b=x b=y", "a=1/notes a=9/b=y")
	p.change("n > 0", "n > 5")
	p.wantWritten("", "a=1/notes a=9/b=y")

	p.write("out/.reprise-partitions", "a=1/notes\n")
	_, err = p.try(client.Options{})
	texttest.WantError(t, err, `"a=1/notes", which is no partition's file`)
}

func TestPartitionsOnS3(t *testing.T) {
	root := testkit.S3(t)
	p := newProject(t, `in: {type: values, columns: {k: text, n: int}, rows: [[a/b é, 1], [A, 2], [a, 3], [theirs, 4]]}
some: {type: filter, input: in, where: n < 4}
out: {type: write_csv, input: some, path: `+root+`/out, partition_by: k}`)
	testkit.PutS3(t, root+"/out/k=theirs/data_0.csv", []byte("n\n9\n"))
	testkit.PutS3(t, root+"/out/k=a/more.csv", []byte("n\n8\n"))
	wantFolder := func(want string) {
		t.Helper()
		back := newProject(t, "back: {type: read_csv, path: "+root+"/out}")
		back.run()
		back.wantLines("back", false, strings.Split(want, ";"))
	}
	p.run()
	wantFolder("1,a/b é;2,A;3,a;8,a;9,theirs")

	p.change("n < 4", "n < 5")
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "k=theirs/data_0.csv is there already")

	puts := testkit.CountS3(t, http.MethodPut)
	p.change("n < 5", "n = 1")
	p.run()
	if puts.Load() != 2 {
		t.Errorf("%d objects were written, where only the writer's token and the manifest have changed", puts.Load())
	}
	wantFolder("1,a/b é;8,a;9,theirs")

	p.edit("in: {type: read_csv, path: " + root + "/out/*/*.csv}\nout: {type: write_csv, input: in, path: " + root + "/out, partition_by: k}")
	_, err = p.try(client.Options{})
	texttest.WantError(t, err, "the workflow's own source")
}

func TestWhatCannotBePartitioned(t *testing.T) {
	p := newProject(t, "")
	p.write("file", "")
	for _, c := range []struct{ value, settings, cause string }{
		{"1", "path: out, partition_by: nope", `unknown column "nope"`},
		{"1", "path: out, partition_by: []", "partition_by is empty"},
		{"1", "path: out, partition_by: [k, i]", "leaves none"},
		{"1", "path: file, partition_by: k", "it is a file"},
		{"[1]", "path: out, partition_by: k", "cannot name a folder"},
		{"repeat('x', 254 * i)", "path: out, partition_by: k", "the limit is 255"},
		{"'__HIVE_DEFAULT_PARTITION__'", "path: out, partition_by: k", "stands for null"},
	} {
		p.edit(fmt.Sprintf("r: {type: range, count: 2}\nin: {type: derive, input: r, columns: {k: %q}}\nout: {type: write_csv, input: in, %s}", c.value, c.settings))
		_, err := p.try(client.Options{})
		texttest.WantError(t, err, c.cause)
	}
	p.edit("r: {type: range, count: 100001}\nin: {type: derive, input: r, columns: {k: i}}\nout: {type: write_csv, input: in, path: out, partition_by: k}")
	_, err := p.try(client.Options{})
	texttest.WantError(t, err, "limit of 100000 partitions")
	if _, err := os.Stat(p.path("out")); !os.IsNotExist(err) {
		t.Errorf("a refused run made the folder: %v", err)
	}

	p.write("out/k=1/a.csv", "n\n1\n")
	p.edit("in: {type: read_csv, path: out/*/*.csv}\nout: {type: write_csv, input: in, path: out, partition_by: k}")
	_, err = p.try(client.Options{})
	texttest.WantError(t, err, "out/k=1/a.csv", "the workflow's own source")
}

func TestPartitionsKeepTheirOrderBeyondMemory(t *testing.T) {
	const rows = 30_000
	p := newProject(t, fmt.Sprintf(`r: {type: range, count: %d}
in: {type: derive, input: r, columns: {k: i %% 3, i: -i}}
out: {type: write_csv, input: in, path: out.gz, partition_by: k}`, rows))
	p.wantSpilled(p.runWith(client.Options{Workers: 3, BatchRows: 500, Memory: 200_000}), true, "out")
	if !p.step(p.run(), "out").Untouched {
		t.Error("the bytes depend on memory or workers")
	}
	var want []string
	for k := range 3 {
		for i := k; i < rows; i += 3 {
			want = append(want, fmt.Sprintf("%d,%d", -i, k))
		}
	}
	p.edit("back: {type: read_csv, path: out.gz/*/data_0.csv.gz}")
	p.run()
	p.wantLines("back", true, want)
}

const readBackElsewhere = `
import importlib.util, json
import pyarrow as pa, pyarrow.dataset as ds
want = [json.loads(line) for line in open("in.jsonl", encoding="utf-8")]
for kind in "csv", "json", "parquet":
    hive = ds.partitioning(pa.schema([("clé k", pa.string())]), flavor="hive")
    got = ds.dataset(kind, format=kind, partitioning=hive).to_table().sort_by("n").to_pylist()
    assert got == want, ("pyarrow", kind, got)
    if importlib.util.find_spec("duckdb"):
        import duckdb
        got = duckdb.sql(f"from '{kind}/*/*.{kind}' order by n")
        assert [dict(zip(got.columns, row)) for row in got.fetchall()] == want, ("DuckDB", kind, got)
`

func TestAnyValueNamesAFolder(t *testing.T) {
	p := newProject(t, `in: {type: read_json, path: in.jsonl}
a: {type: write_csv, input: in, path: csv, partition_by: clé k}
b: {type: write_json, input: in, path: json, partition_by: clé k}
c: {type: write_parquet, input: in, path: parquet, partition_by: clé k}`)
	var rows strings.Builder
	for n, k := range []string{`null`, `""`, `"NULL"`, `".."`, `"../../x"`, `"a=b"`, `"50%"`, `"%41"`, `"a b+c"`, `"é 日本"`, `"*?[{:\\\"'"`, `"x\ny"`, `"_temporary"`} {
		fmt.Fprintf(&rows, `{"n":%d,"clé k":%s}`+"\n", n, k)
	}
	p.write("in.jsonl", rows.String())
	p.run()
	if !p.step(p.run(), "a").Untouched {
		t.Error("the second run did not know its own files")
	}
	for _, format := range []string{"csv", "json", "parquet"} {
		p.edit(fmt.Sprintf("in: {type: read_%s, path: %[1]s}\ns: {type: sort, input: in, by: n}\nout: {type: write_json, input: s, path: back.jsonl}", format))
		if p.run(); p.read("back.jsonl") != rows.String() {
			t.Errorf("%s came back as\n%s", format, p.read("back.jsonl"))
		}
	}
	python := exec.CommandContext(t.Context(), testkit.Python(t), "-c", readBackElsewhere)
	python.Dir = p.dir
	if out, err := python.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestRunsThatWriteOneFolderNeverMixTheirPartitions(t *testing.T) {
	for _, place := range []string{"disk", "S3"} {
		t.Run(place, func(t *testing.T) {
			root := t.TempDir()
			if place == "S3" {
				root = testkit.S3(t)
			}
			var group sync.WaitGroup
			failures := make([]error, 3)
			for run := range failures {
				p := newProject(t, fmt.Sprintf(`n: {type: range, count: 40}
rows: {type: derive, input: n, columns: {run: %d}}
out: {type: write_csv, input: rows, path: %s/out, partition_by: i}`, run, root))
				group.Go(func() { _, failures[run] = p.try(client.Options{}) })
			}
			group.Wait()
			for _, err := range failures {
				if err != nil && (place == "disk" || !strings.Contains(err.Error(), "another run has begun")) {
					t.Error(err)
				}
			}
			if place == "S3" && slices.ContainsFunc(failures, func(err error) bool { return err != nil }) {
				return // a run has said so, and may have had one last file under way
			}
			back := newProject(t, "in: {type: read_csv, path: "+root+"/out}\nback: {type: aggregate, input: in, columns: {runs: count(distinct run), n: count(*)}}")
			back.run()
			back.wantLines("back", false, []string{"1,40"})
		})
	}
}
