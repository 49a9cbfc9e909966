//go:build unix

package pythontest

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// testdata/released is a project whose warehouse the first release wrote, and is never edited. So that it holds on any
// machine, that run had no variable but PATH, and what Python read outside the project was kept from it. The project's
// interpreter fails if it is started.
func TestAReleasedPythonResultIsReused(t *testing.T) {
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "project")}
	p.must(os.CopyFS(p.dir, os.DirFS("testdata/released")))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "") // which brings it back afterwards
		p.must(os.Unsetenv(name))
	}
	t.Setenv("PATH", "/usr/bin:/bin")
	var err error
	p.flow, err = workflow.Load(p.path("flow.yaml"))
	p.must(err)
	p.start()

	checked, err := p.node.Client().Verify(t.Context(), p.flow)
	if p.must(err); len(checked) != 3 {
		t.Errorf("it holds %+v", checked)
	}
	for _, result := range checked {
		if !result.Usable {
			t.Errorf("%+v is damaged", result)
		}
	}
	p.wantRows("p", `id,day,price,text,score 1,2026-03-01,9.5,"good, even great",103 2,2026-03-02,,poor,101 3,2026-03-03,12.25,great,102`)
	if report := p.run(); report.WorkersStarted != 0 {
		t.Errorf("an unchanged run started workers: %+v", report.Steps)
	}
	p.options = client.Options{Set: map[string]string{"least": "103"}}
	p.run()
	p.wantRows("kept", `id,day,price,text,score 1,2026-03-01,9.5,"good, even great",103`)
	p.wantNoticed("words.txt", "passed.txt", "override.txt", "site-packages/gadget.py")

	p.write("score.py", "# Scores reviews.\n"+p.read("score.py"), "flow.yaml", strings.Replace(p.read("flow.yaml"), "adds:", "retries: 3, adds:", 1))
	p.flow, err = workflow.Load(p.path("flow.yaml"))
	p.must(err)
	p.options = client.Options{}
	p.wantNothingRun()
	p.options.Force = []string{"reviews"}
	p.wantIn(p.reason(), "--force")
}

// forgetWrites makes the saved executions what the first release would have recorded.
func (p *project) forgetWrites() {
	p.rewriteExecutions(func(x *pb.Execution) {
		x.Files = nil
		x.Observations = slices.DeleteFunc(x.Observations, func(o *pb.Observation) bool { return o.Kind == string(observe.Home) })
	})
}

// rewriteExecutions changes each saved execution in the catalog.
func (p *project) rewriteExecutions(change func(*pb.Execution)) {
	db, err := sql.Open("sqlite", p.path("results/catalog.db"))
	p.must(err)
	defer db.Close()
	var count int
	p.must(db.QueryRow("SELECT count(*) FROM operator_port_cache").Scan(&count))
	for i := range count {
		var key string
		var stored []byte
		var list pb.ExecutionList
		p.must(db.QueryRow("SELECT port_key, draws FROM operator_port_cache ORDER BY port_key LIMIT 1 OFFSET ?", i).Scan(&key, &stored))
		p.must(proto.Unmarshal(stored, &list))
		for _, x := range list.Executions {
			change(x)
		}
		stored, err = proto.Marshal(&list)
		p.must(err)
		_, err = db.Exec("UPDATE operator_port_cache SET draws = ? WHERE port_key = ?", stored, key)
		p.must(err)
	}
}

func TestAReleasedResultIsNotPairedWithAnotherRunsFile(t *testing.T) {
	t.Parallel()
	for _, releasedRuns := range []int{1, 2} {
		p := way{t, true}.newHandover(`open("model", "w").write(k)`, "model")
		for run, k := range []string{"one", "two"} {
			p.runWith(k, "ts")
			if run < releasedRuns {
				p.forgetWrites()
				p.runWith(k, "")
			}
		}
		p.wantIn(p.runWith("one", "t").Steps[0].Reason, "the version that saved it")
	}
}

func TestAReleasedResultOfDuckDBIsNotTrusted(t *testing.T) {
	t.Parallel()
	p := newReader(t, `import site; site.addsitedir("site-packages"); import duckdb`, "site-packages/duckdb.py", "",
		"site-packages/duckdb-1.dist-info/RECORD", "duckdb.py,,\n", "site-packages/duckdb-1.dist-info/METADATA", "Name: duckdb\nVersion: 1\n")
	p.forgetWrites()
	p.wantIn(p.reason(), "could not see all that duckdb reads")
}
