package node_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// eachStorage runs a test on a folder with SQLite, and on S3 with PostgreSQL.
func eachStorage(t *testing.T, operators string, test func(p *project)) {
	t.Run("local", func(t *testing.T) { test(newProject(t, operators)) })
	t.Run("servers", func(t *testing.T) {
		p := newProject(t, operators)
		p.config.Warehouse, p.config.Catalog = testkit.S3(t), testkit.Postgres(t)
		p.start()
		test(p)
	})
}

// another returns the project as another node sees it.
func (p *project) another() *project {
	other := &project{T: p.T, dir: p.dir, flow: p.flow, hooks: &hooks{}, config: p.config, types: p.types}
	other.start()
	return other
}

// locations returns those that the warehouse has.
func (p *project) locations() []string {
	p.Helper()
	if !warehouse.IsS3(p.config.Warehouse) {
		locations, err := filepath.Glob(p.warehouse() + "/*/*/*")
		p.must(err)
		return locations
	}
	prefix, err := s3.At(p.config.Warehouse + "/flow")
	p.must(err)
	keys, err := prefix.List(p.Context(), true)
	p.must(err)
	for i, key := range keys {
		keys[i] = filepath.Dir(key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (p *project) wantLocations(want int) {
	p.Helper()
	if got := p.locations(); len(got) != want {
		p.Errorf("the warehouse holds %q, want %d locations", got, want)
	}
}

func (p *project) trim(limit int64) *client.Trimmed {
	p.Helper()
	trimmed, err := p.client.Trim(p.Context(), client.TrimOptions{MaxBytes: &limit})
	p.must(err)
	return trimmed
}

// runAndRelease is a run whose outputs have been read.
func (p *project) runAndRelease(o client.Options) *client.Report {
	p.Helper()
	report := p.runWith(o)
	p.must(p.client.Release(p.Context(), report.Run))
	return report
}

func setN(n int) client.Options { return client.Options{Set: map[string]string{"n": fmt.Sprint(n)}} }

const readsLate = `
	a: {type: range, count: 3, save: true}
	b: {type: range, count: 2}
	h: {type: hook, input: b}
	j: {type: join, left: a, right: h, keys: i}`

func TestWhatALiveRunReadsIsSpared(t *testing.T) {
	for name, clean := range map[string]func(other *project){
		"evict": func(other *project) { other.evict("a") },
		"trim": func(other *project) {
			other.runAndRelease(client.Options{Until: []string{"b"}})
			if trimmed := other.trim(0); trimmed.PinnedBytes == 0 || trimmed.Bytes != trimmed.PinnedBytes+trimmed.SparedBytes {
				other.Errorf("trimmed %+v", trimmed)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachStorage(t, readsLate, func(p *project) {
				p.runAndRelease(client.Options{Until: []string{"a"}})
				run := p.hold()
				clean(p.another())
				close(p.hooks.gate)
				report, err := run.Wait(p.Context())
				p.must(err)
				if p.wantRan(report, "b h j/build j/probe"); len(report.Warnings) > 0 {
					p.Errorf("the run warns %q", report.Warnings)
				}
				if got, err := readCSV(p.Context(), p.client, p.flow, run.ID, "j"); len(got) != len("i\n0\n1\n") {
					p.Errorf("j is %q: %v", got, err)
				}
				p.must(p.client.Release(p.Context(), run.ID))
				if saved := p.saved(); slices.ContainsFunc(saved, func(r client.SavedResult) bool { return r.Port == "a.out" }) {
					p.Error("a is still saved")
				}
				p.wantLocations(len(p.saved()))
			})
		})
	}
}

func TestRunThatLostItsLeaseComputesAgain(t *testing.T) {
	eachStorage(t, "a: {type: range, count: 50000, save: true}\nh: {type: hook, input: a}\nn: {type: aggregate, input: h, columns: {n: count(*)}}", func(p *project) {
		run := p.hold()
		_, err := p.catalog().Exec("UPDATE leases SET expires_at = 0")
		p.must(err)
		other := p.another()
		if report, err := other.client.Attach(run.ID).Status(p.Context()); err != nil || report.State != client.Failed {
			p.Errorf("to others the run is %+v: %v", report, err)
		}
		_, err = other.client.Result(p.Context(), p.flow, "", "n")
		p.wantIn(fmt.Sprint(err), run.ID+" failed")
		if trimmed := other.trim(1 << 30); len(trimmed.Swept) == 0 {
			p.Error("nothing was swept")
		}
		close(p.hooks.gate)
		report, err := run.Wait(p.Context())
		p.must(err)
		p.wantIn(strings.Join(report.Warnings, "\n"), "given up")
		p.wantRows("n", "n 50000")
		checked, err := p.client.Verify(p.Context(), p.flow)
		if p.must(err); slices.ContainsFunc(checked, func(r client.SavedResult) bool { return !r.Usable }) {
			p.Errorf("the catalog has %+v", checked)
		}
		p.wantLocations(len(checked))
	})
}

const counted = "r: {type: range, count: $n}\nparams: {n: 1}"

func TestOutputsStayWhileTheyAreRead(t *testing.T) {
	eachStorage(t, counted, func(p *project) {
		p.trim(0)
		other, first := p.another(), p.runWith(setN(20000))
		other.runAndRelease(setN(2))
		result, err := other.client.Result(p.Context(), p.flow, first.Run, "r")
		p.must(err)
		p.must(p.client.Release(p.Context(), first.Run))
		p.wantLocations(2)
		var rows int64
		for result.Next() {
			rows += result.Record().NumRows()
		}
		if result.Release(); rows != 20000 {
			p.Errorf("read %d rows: %v", rows, result.Err())
		}
		p.wantLocations(1)
		p.wantRows("r", "i 0 1")
	})
}

func TestAnOutputThatIsBeingReadOutlastsItsRunsRelease(t *testing.T) {
	eachStorage(t, counted, func(p *project) {
		p.trim(0)
		first := p.runWith(setN(20000))
		p.another().runAndRelease(setN(2))
		result, err := p.client.Head(p.Context(), first, "r", 15000)
		p.must(err)
		p.must(p.client.Release(p.Context(), first.Run))
		p.wantLocations(2)
		var rows int64
		for result.Next() {
			rows += result.Record().NumRows()
		}
		if result.Release(); rows != 15000 || result.Rows != 20000 || len(result.Warnings) > 0 {
			p.Errorf("read %d of %d rows, with the warnings %q: %v", rows, result.Rows, result.Warnings, result.Err())
		}
		p.wantLocations(1)
	})
}

func TestReadingTheOutputsOfARunThatLingersNeedsNoCatalog(t *testing.T) {
	p := newProject(t, "r: {type: range, count: 3}\ns: {type: split, input: r, where: i > 0}\nn: {type: limit, input: r, count: 1}")
	var calls atomic.Int64
	p.config.Gate = func(call string, do func() error) error {
		if call == "query" || call == "transaction" {
			calls.Add(1)
		}
		return do()
	}
	p.start()
	report := p.run()
	before := calls.Load()
	for port, rows := range map[string]int64{"s.match": 2, "s.rest": 1, "n": 1, "n.out": 1} {
		result, err := p.client.Head(p.Context(), report, port, 1)
		p.must(err)
		if result.Release(); result.Rows != rows {
			t.Errorf("%s has %d rows, want %d", port, result.Rows, rows)
		}
	}
	if now := calls.Load(); before == 0 || now != before {
		t.Errorf("the run called the catalog %d times, and reading %d times", before, now-before)
	}
	_, err := p.client.Head(p.Context(), report, "s", 1)
	p.wantError(err, client.Invalid, "several ports")
}

func TestLimitHoldsAfterEachRun(t *testing.T) {
	eachStorage(t, counted, func(p *project) {
		p.trim(100_000)
		for n := range 5 {
			p.runAndRelease(setN(5000 + n))
		}
		trimmed, err := p.client.Trim(p.Context(), client.TrimOptions{})
		if p.must(err); len(trimmed.Evicted)+len(trimmed.Swept) > 0 || trimmed.Bytes > 100_000 || trimmed.MaxBytes != 100_000 {
			p.Errorf("the runs left %+v", trimmed)
		}
		p.wantLocations(2)
		p.wantRan(p.runWith(setN(5004)), "")
	})
}

func TestOnlyTheLatestUnkeyedOutputsStay(t *testing.T) {
	eachStorage(t, "r: {type: range, count: 2, volatile: true}", func(p *project) {
		for range 3 {
			p.runAndRelease(client.Options{})
		}
		p.wantLocations(1)
		p.wantRows("r", "i 0 1")
		p.evict()
		p.wantLocations(0)
	})
}

func TestFailedRunDoesNotUnspareTheLastAnswer(t *testing.T) {
	p := newProject(t, "r: {type: range, count: 3}\nd: {type: derive, input: r, columns: {x: i * $n}}\nparams: {n: 1}")
	p.trim(0)
	p.runAndRelease(setN(1))
	if _, err := p.try(setN(1 << 62)); err == nil {
		t.Fatal("the run did not overflow")
	}
	p.wantRan(p.runWith(setN(1)), "")
}

// Here the disk stays full whatever is removed.
func TestFullDisk(t *testing.T) {
	p := newProject(t, swept)
	p.write("in.csv", "n\n1\n")
	p.run()
	p.config.Gate = func(call string, do func() error) error {
		if strings.HasPrefix(call, "append") {
			return syscall.ENOSPC
		}
		return do()
	}
	p.start()
	p.write("in.csv", "n\n2\n")
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, "storing its result", syscall.ENOSPC.Error())
	p.wantSaved("top.out") // the rest went in the search for room
	if got := p.read("out.csv"); got != "n\n1\n" {
		t.Errorf("the output is %q", got)
	}

	p.edit("in: {type: read_csv, path: in.csv}\nw: {type: write_csv, input: in, path: out.csv}")
	p.wantIn(strings.Join(p.run().Warnings, "\n"), "in.out was not saved", syscall.ENOSPC.Error())
	if got := p.read("out.csv"); got != "n\n2\n" {
		t.Errorf("without its copy, the run wrote %q", got)
	}
}

func TestServerTroubleDropsNothing(t *testing.T) {
	p := newProject(t, "r: {type: range, count: 3}\nw: {type: write_csv, input: r, path: out.csv}")
	p.config.Warehouse, p.config.Dir = testkit.S3(t), p.dir
	t.Setenv("AWS_MAX_ATTEMPTS", "4")
	var failures atomic.Int64
	testkit.InterceptS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, ".arrow") || failures.Add(-1) < 0 {
			server.ServeHTTP(w, r)
		} else if failures.Load()%2 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	})
	p.start()
	one := client.Options{Workers: 1}
	p.runWith(one)
	failures.Store(1000)
	if _, err := p.try(one); err == nil {
		t.Error("the run passed without its server")
	}
	failures.Store(2)
	report := p.runWith(one)
	if p.wantRan(report, "w"); len(report.Warnings) > 0 || failures.Load() >= 0 {
		t.Errorf("the run warns %q, with %d failures to go", report.Warnings, failures.Load())
	}
}

func TestResultOfANewerFormatIsLeftAlone(t *testing.T) {
	p := newProject(t, counted)
	p.runAndRelease(client.Options{Workers: 1})
	part := p.saved()[0].Files[0]
	manifest, text := filepath.Join(filepath.Dir(part), "manifest.json"), `{"format":2,"result":"of another kind"}`
	p.must(os.WriteFile(manifest, []byte(text), 0o600))
	checked, err := p.client.Verify(t.Context(), p.flow)
	p.must(err)
	p.wantIn(checked[0].Reason, "newer version")
	p.wantSaved("r.out")
	p.wantIn(strings.Join(p.runAndRelease(client.Options{}).Warnings, "\n"), "newer version")
	p.wantRows("r", "i 0")
	p.evict()
	p.trim(0)
	after, _ := os.ReadFile(manifest)
	if _, err := os.Stat(part); err != nil || string(after) != text {
		t.Errorf("the manifest is %q, and the file gives %v", after, err)
	}
}

func TestFailedRunDoesNotShowAnEarlierExecution(t *testing.T) {
	p := newProject(t, "draw: {type: serial, notes: words.txt}\nh: {type: hook, input: draw}")
	p.run()
	p.write("words.txt", "changed")
	p.hooks.onBatch = func() error { return errInjected }
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, errInjected.Error())
	if got, err := readCSV(t.Context(), p.client, p.flow, "", "h"); err == nil || !strings.Contains(err.Error(), "has no result") {
		t.Errorf("the failed run shows %q: %v", got, err)
	}
}

func TestTrimWithTheDefaultCatalogSparesAnothersResults(t *testing.T) {
	p := newProject(t, counted)
	forgetful := p.another()
	p.config.Catalog = p.path("elsewhere.db")
	p.start()
	p.run()
	if swept := forgetful.trim(1 << 30).Swept; len(swept) > 0 {
		t.Errorf("swept %q", swept)
	}
	p.wantRan(p.run(), "")
}

func TestLatestRunAfterTheClockWasSetBack(t *testing.T) {
	eachStorage(t, counted, func(p *project) {
		p.trim(0)
		p.runAndRelease(setN(1))
		_, err := p.catalog().Exec("UPDATE runs SET started_at = started_at + 3600000000000")
		p.must(err)
		p.runAndRelease(setN(2))
		p.wantRows("r", "i 0 1")
	})
}

func TestFileInAFoldersPlace(t *testing.T) {
	p := newProject(t, counted)
	p.runAndRelease(client.Options{Workers: 1})
	location := p.locations()[0]
	p.must(os.RemoveAll(location))
	p.must(os.WriteFile(location, nil, 0o600))
	p.wantIn(strings.Join(p.runAndRelease(client.Options{}).Warnings, "\n"), "missing or damaged")

	p.must(os.RemoveAll(p.path(".reprise/flow")))
	p.write(".reprise/flow", "mine")
	_, err := p.try(setN(2))
	p.wantError(err, client.RunFailed, "storing its result")
	if p.trim(0); p.read(".reprise/flow") != "mine" {
		t.Error("the file has changed")
	}
}
