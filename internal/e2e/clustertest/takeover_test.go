//go:build unix

package clustertest

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	pb "github.com/reprise-flow/reprise/proto"
)

func newPostgresCluster(t *testing.T) *cluster {
	c := newCluster(t)
	c.usePostgres()
	return c
}

// ask returns the one value that a query of a PostgreSQL database gives.
func ask(t *testing.T, url, query string, args ...any) (value string) {
	t.Helper()
	db, err := sql.Open("pgx", url)
	must(t, err)
	defer db.Close()
	must(t, db.QueryRowContext(t.Context(), query, args...).Scan(&value))
	return value
}

// catalogHolds reports whether some text is in any row of the catalog.
func (c *cluster) catalogHolds(text string) bool {
	c.t.Helper()
	for table := range strings.FieldsSeq(ask(c.t, c.catalog, "SELECT string_agg(tablename, ' ') FROM pg_tables WHERE schemaname = current_schema()")) {
		if ask(c.t, c.catalog, "SELECT count(*) FROM "+table+" r WHERE strpos(r::text, $1) > 0", hex.EncodeToString([]byte(text))) != "0" {
			return true
		}
	}
	return false
}

func (c *cluster) wantEmptyQueue() {
	c.t.Helper()
	if left := ask(c.t, c.catalog, "SELECT count(*) FROM live_runs"); left != "0" {
		c.t.Errorf("%s requests are left in the catalog", left)
	}
}

func (n *node) status(run string) client.Report {
	n.t.Helper()
	return decode[client.Report](n.command("status", run, "--json"), 0)
}

func TestAnotherNodeTakesOverOnPostgres(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a, b, third := c.startThree()
	s := startShuffle(a, "--force", "squares")
	relayed := third.command("wait", s.run, "--json")
	third.awaitRows(s.run, "grouped/partial", 0) // any node answers about any run
	a.kill()

	r := completed(s.client) // which was given only the dead node's address
	if waited := completed(relayed); r.Run != s.run || r.Takeovers != 1 || waited.Takeovers != 1 {
		t.Errorf("run %s ended as %s after %d takeovers, and for `wait` after %d", s.run, r.Run, r.Takeovers, waited.Takeovers)
	}
	if taken := b.metric("reprise_runs_taken_over_total") + third.metric("reprise_runs_taken_over_total"); taken != 1 {
		t.Errorf("%.0f nodes took the run", taken)
	}
	s.controller = b
	s.wantBuildReused(r, "b", "c")
	c.wantEmptyQueue()
}

// lateWriter takes four seconds, unless it is given a higher rate, and then writes one row. Its name and its writer are left open.
const lateWriter = `
name: %s
params: {version: 1, rate: 100}
operators:
  numbers: {type: range, count: 400}
  paced:   {type: throttle, input: numbers, rows_per_second: $rate, workers: 1}
  stamped: {type: derive, input: paced, columns: {version: $version}}
  result:  {type: aggregate, input: stamped, group_by: version, columns: {n: count(*)}}
  out:     {input: result, %s}
`

func TestFrozenControllerThatWakesIsFencedOff(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	database := testkit.Postgres(t)
	files := []string{
		c.file("file.yaml", fmt.Sprintf(lateWriter, "file", "type: write_csv, path: out.csv")),
		c.file("table.yaml", fmt.Sprintf(lateWriter, "table", fmt.Sprintf("type: write_database, url: %q, table: t", database))),
	}
	// With one worker, all of a run is on its controller's node, and goes on when that wakes.
	follower := a.command("run", files[0], "--workers", "1", "--json")
	runs := []string{a.awaitRun("file"), a.detach(files[1], "--workers", "1")}
	for _, run := range runs {
		a.awaitRows(run, "stamped", 0)
	}
	a.signal(syscall.SIGSTOP)
	for i, run := range runs {
		completed(b.command("wait", run, "--json"))
		b.run(files[i], "--set", "version=2", "--set", "rate=100000")
	}
	const saved = "SELECT string_agg(encode(location, 'escape'), ' ' ORDER BY location) FROM operator_port_cache"
	before := ask(t, c.catalog, saved)

	a.signal(syscall.SIGCONT)
	if r := completed(follower); r.Takeovers != 1 {
		t.Errorf("the frozen node's client saw %d takeovers", r.Takeovers)
	}
	a.awaitMetric("reprise_runs_live", 0)
	if ended := a.metric("reprise_runs_ended_total"); ended != 0 || a.status(runs[1]).State != client.Completed {
		t.Errorf("the woken node has ended %.0f runs, and says that one is %s", ended, a.status(runs[1]).State)
	}
	written, err := os.ReadFile(c.dir + "/out.csv")
	must(t, err)
	wantText(t, "the newer run's file", string(written), "version,n\n2,400\n")
	wantText(t, "the newer run's table", ask(t, database, "SELECT version FROM t"), "2")
	wantText(t, "the saved results", ask(t, c.catalog, saved), before)
}

// stampedWithNow is slow until an update. Its text and a parameter hold passwords.
const stampedWithNow = `
name: stamped # password-in-the-text
params: {version: 1, rate: 1, url: ""}
operators:
  ids:     {type: range, count: 3000}
  slow:    {type: throttle, input: ids, rows_per_second: $rate, workers: 1}
  stamped: {type: derive, input: slow, columns: {version: $version, at: now()}}
  result:  {type: aggregate, input: stamped, group_by: [version, at], columns: {n: count(*)}}
  counted: {type: aggregate, input: ids, columns: {n: count(*)}}
  out:     {type: write_database, input: counted, url: $url, table: t}
`

func TestATakeoverKeepsPauseUpdatesAndNowAndStoresNoPassword(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	file := c.file("stamped.yaml", stampedWithNow)
	database := testkit.Postgres(t)
	separator := map[bool]string{true: "&", false: "?"}[strings.Contains(database, "?")]
	run := a.detach(file, "--set", "url="+database+separator+"application_name=password-in-a-parameter")
	a.awaitRows(run, "stamped", 0)
	a.command("pause", run).wantExit(0)
	a.command("update", run, file, "--set", "version=2").wantExit(0)
	started := a.status(run).Started
	if !c.catalogHolds("version changed from 1 to 2") || c.catalogHolds("password-in") {
		t.Error("the catalog must hold the update, and no password")
	}
	a.kill()

	if r := b.status(run); r.State != client.Paused || r.Takeovers != 1 || len(r.Updates) != 1 {
		t.Errorf("after the takeover, the run is %+v", r.Progress)
	}
	b.command("update", run, file, "--set", "rate=1000000").wantExit(0)
	if r := b.status(run); r.State != client.Paused || r.WorkersStarted != 0 {
		t.Errorf("the paused run is %+v", r.Progress)
	}
	b.command("resume", run).wantExit(0)
	completed(b.command("wait", run, "--json"))
	want := "version,at,n\n2," + started.Format("2006-01-02 15:04:05.999999")
	if got := strings.Replace(b.result(file), "T", " ", 1); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, ",3000\n") {
		t.Errorf("the result is %q, of a run that started at %s", got, started.Format(time.RFC3339Nano))
	}
	wantText(t, "the table", ask(t, database, "SELECT n FROM t"), "3000")
	if c.wantEmptyQueue(); c.catalogHolds("password-in") {
		t.Error("the catalog holds a password")
	}
}

func TestATakeoverKeepsRememberedCallsAndTheLogGoesOn(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	service := testkit.NewService(t)
	file := c.paidFlow(service, "calls_per_second: 20")
	code := readFile(t, c.dir+"/project/ask.py")
	c.file("project/ask.py", strings.Replace(code, "def main(row):", "def main(row):\n    print('asking about', row['i'], flush=True)", 1))
	a := c.start("a")
	c.start("b", "--join", a.address)
	dialled, err := client.Dial(a.context(), a.address, client.DialOptions{Secret: c.secret})
	must(t, err)
	defer dialled.Close()

	var last *client.Report
	for last, err = range dialled.Attach(a.detach(file)).Follow(a.context()) {
		if must(t, err); len(last.Log) >= 40 && !a.hasEnded() {
			a.kill()
		}
	}
	printed := map[string]bool{}
	for i, line := range last.Log {
		if printed[line.Text] = true; line.Number != int64(i+1) {
			t.Fatalf("line %d has the number %d", i+1, line.Number)
		}
	}
	// Only the calls of the last moment before the kill are made again. Without remembered calls, there would be 100.
	if calls := len(service.Take()); last.Takeovers != 1 || len(printed) < 55 || calls < 60 || calls > 90 {
		t.Errorf("after %d takeovers, there were %d calls and %d different lines", last.Takeovers, calls, len(printed))
	}
}

func TestRunsThatAreNotTakenOverEndClearly(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	paid := c.paidFlow(testkit.NewService(t), "calls_per_second: 1")
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	database := testkit.Postgres(t)
	a.run(c.file("fill.yaml", fmt.Sprintf(lateWriter, "fill", fmt.Sprintf("type: write_database, url: %q, table: t", database))), "--set", "rate=100000")
	counting := a.detach(c.file("count.yaml", fmt.Sprintf(`
name: count
operators:
  old:  {type: read_database, url: %q, table: t}
  more: {type: derive, input: old, columns: {n: n + 1}}
  out:  {type: write_database, input: more, url: %[1]q, table: t}
  ids:  {type: range, count: 1000}
  slow: {type: throttle, input: ids, rows_per_second: 1, workers: 1}`, database)))
	limited := a.detach(paid, "--max-calls", "100")
	a.awaitStep(limited, "result", func(_ *pb.Report, s *pb.StepReport) bool { return s.State == pb.StepState_STEP_STATE_RUNNING })
	deadly := a.detach(c.file("endless.yaml", endlessWorkflow))
	ask(t, c.catalog, "UPDATE live_runs SET losses = 2 WHERE id = $1 RETURNING losses", []byte(deadly))
	unreadable := a.detach(c.file("stamped.yaml", stampedSlowly))
	ask(t, c.catalog, "UPDATE live_runs SET request = 'damaged' WHERE id = $1 RETURNING losses", []byte(unreadable))
	c.file("rows.csv", "i\n1\n")
	sourceless := a.detach(c.file("read.yaml", "name: read\noperators:\n  rows: {type: read_csv, path: rows.csv}"))
	must(t, os.Remove(c.dir+"/rows.csv")) // the run is still queued
	eventually(t, func() error {
		if n := ask(t, database, "SELECT n FROM t"); n != "401" {
			return fmt.Errorf("the count is %s", n)
		}
		return nil
	})
	a.kill()

	wantFailed(b, counting, "out may have written its table already")
	wantFailed(b, limited, "could pass --max-calls")
	wantFailed(b, deadly, "lost 3 controllers")
	wantFailed(b, sourceless, "rows.csv")
	wantFailed(b, unreadable, "another secret")
	wantText(t, "the count", ask(t, database, "SELECT n FROM t"), "401")
}

func TestTheQueueIsTheClustersOnPostgres(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	slow := c.file("slow.yaml", stampedSlowly)
	working := []string{a.detach(slow), b.detach(slow), a.detach(slow), b.detach(slow)}
	first, second, third := b.detach(slow), a.detach(slow), a.detach(c.file("sums.yaml", sumsWorkflow))
	wantQueued := func(want bool, runs ...string) {
		t.Helper()
		for _, run := range runs {
			if r := b.status(run); r.Queued != want || want && r.WorkersStarted > 0 {
				t.Errorf("want queued: %v, of %+v", want, r.Progress)
			}
		}
	}
	wantQueued(false, working...)
	wantQueued(true, first, second, third)

	// A place that comes free on one node goes to the next in line, on another.
	b.command("cancel", working[0]).wantExit(0)
	b.awaitRows(first, "stamped", 0)
	wantQueued(true, second, third)

	// A dead node's runs keep their order, and can be cancelled before any node has taken them.
	a.kill()
	b.command("cancel", working[2]).wantExit(0)
	b.awaitRows(second, "stamped", 0)
	wantQueued(true, third)
	b.command("cancel", second).wantExit(0)
	completed(b.command("wait", third, "--json"))
}
