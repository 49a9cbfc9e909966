package cli

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

const reportScript = `SET VARIABLE least = 8;
CREATE VIEW big AS SELECT id, cust, amount FROM 'orders*.csv' WHERE amount > $least;
CREATE VIEW unused AS SELECT 1 AS one;
WITH renamed AS (SELECT cust AS who, amount AS "Paid Up" FROM big),
  joined AS (SELECT region, "Paid Up" AS paid FROM renamed JOIN 'customers.csv' c ON c.cust = who)
SELECT region, sum(paid) AS total FROM joined GROUP BY region HAVING sum(paid) > 1 ORDER BY region;
`

const withSQLOperator = `operators:
  orders: {type: read_csv, path: orders.csv}
  count: {type: aggregate, input: orders, columns: {n: count(*)}}
  totals: {type: sql, file: totals.sql}
`

// newScriptShell moves to a folder that holds r.sql, f.yaml with a sql operator, and the files that they read.
func newScriptShell(t *testing.T) shell {
	s := newShell(t, withSQLOperator)
	s.write("r.sql", reportScript)
	s.write("totals.sql", "WITH large AS (SELECT amount AS paid FROM orders WHERE amount > 20) SELECT sum(paid) AS total FROM large")
	s.write("orders.csv", "id,cust,amount\n1,1,10\n2,1,30\n3,2,50\n4,3,5\n")
	s.write("customers.csv", "cust,region\n1,north\n2,south\n3,north\n")
	return s
}

// lists checks the first two words of the lines of a summary, and that it names no part.
func (s shell) lists(out string, want ...string) {
	s.Helper()
	var got []string
	for _, line := range regexp.MustCompile(`(?m)^(ran|run|reused?|skip|skipped|FAILED) +(\S+)`).FindAllStringSubmatch(out, -1) {
		got = append(got, line[1]+" "+line[2])
	}
	if !slices.Equal(got, want) || regexp.MustCompile(`\w:[a-z]`).MatchString(out) {
		s.Errorf("want %q, and no part, in\n%s", want, out)
	}
}

func (s shell) prints(command, want string) {
	s.Helper()
	if got := s.run(command, 0); got != want {
		s.Errorf("%s printed %q, want %q", command, got, want)
	}
}

func TestASummaryHasALineForEachQuery(t *testing.T) {
	s := newScriptShell(t)
	s.lists(s.run("plan r.sql", 0, "Would run 4 of 5 steps"), "skip unused", "run big", "run renamed", "run joined", "run result")
	out := s.run("run r.sql", 0)
	s.lists(out, "skipped unused", "ran big", "ran renamed", "ran joined", "ran result")
	s.shows(out, "ran big 3 rows 1 ms it has not run before\nran result 2 rows 1 ms it has not run before")
	s.lists(s.run("run r.sql", 0), "skipped unused", "skipped big", "skipped renamed", "skipped joined", "reused result")

	s.write("r.sql", strings.Replace(reportScript, "> 1 ", "> 45 ", 1))
	s.run("plan r.sql", 0, "reuses its grouping, and runs the rest")
	s.lists(s.run("run r.sql", 0, "its filter changed from `", "> 45`; reused its grouping, and ran the rest"),
		"skipped unused", "skipped big", "skipped renamed", "skipped joined", "ran result")
	s.run("plan r.sql --set least=20", 0, "least changed from 8 to 20", "it is below big, which changed")

	s.write("orders2.csv", "id,cust,amount\n5,2,70\n")
	s.run("run r.sql", 0, "file orders2.csv was added", "1 of 2 files is new")
	id := strings.Fields(s.run("runs r.sql", 0))[5]
	s.lists(s.run("status "+id, 0), "skipped unused", "ran big", "ran renamed", "ran joined", "ran result")

	s.run("plan r.sql --explain", 0, "joined:join/probe")
	s.run("plan r.sql --json", 0, `"id": "joined:join/probe"`)
	s.lists(s.run("run f.yaml", 0), "ran orders", "ran count/partial", "ran count/final", "ran large", "ran totals")
}

func TestAFailureNamesItsQuery(t *testing.T) {
	s := newScriptShell(t)
	s.write("r.sql", "WITH bad AS (SELECT cast(region AS int) + 1 AS n FROM 'customers.csv' ORDER BY n) SELECT sum(n) FROM bad")
	s.run("run r.sql", exitFailed, "operator bad: ", "FAILED")
}

func TestADrawingHasABoxForEachQuery(t *testing.T) {
	s := newScriptShell(t)
	s.prints("plan r.sql --format mermaid", mermaid.head+`    s0(["unused<br>skip"]):::skipped
    s1["big<br>run"]
    s2["renamed<br>run"]
    s3["joined<br>run"]
    s4["result<br>run"]
  s1 --> s2
  s2 --> s3
  s3 --> s4
`)
	s.run("plan f.yaml --format dot", 0, `s3 [label="large\nrun"]`, "s0 -> s3", "s3 -> s4")
}

func TestShowComputesAViewOrCTE(t *testing.T) {
	s := newScriptShell(t)
	s.prints("show r.sql unused --format csv", "one\n1\n")
	s.run("run r.sql --set least=20", 0)
	first := strings.Fields(s.run("runs r.sql", 0))[5]
	const result = "region,total\nnorth,30\nsouth,50\n"
	s.prints("show r.sql result --format csv", result)
	if runs := s.decode(s.run("runs r.sql --json", 0)).([]any); len(runs) != 2 {
		t.Errorf("there were %d runs, although the answer of a whole run needs none", len(runs))
	}
	s.prints("show r.sql RENAMED --format csv", "who,Paid Up\n1,30\n2,50\n")
	s.prints("show r.sql big --format csv", "id,cust,amount\n2,1,30\n3,2,50\n")
	s.prints("show r.sql result --format csv", result)
	s.run("cache evict r.sql", 0)
	s.prints("show r.sql result --format csv", result)

	s.run("show r.sql renamed --run "+first, exitFailed, "renamed was not stored in run "+first+"; run with --until renamed")
	s.run("show r.sql joind", exitUsage, `"joined"`)
	s.run("run r.sql", 0)
	s.prints("show r.sql renamed --format csv", "who,Paid Up\n1,10\n1,30\n2,50\n")
	s.write("orders2.csv", "id,cust,amount\n5,2,70\n")
	s.run("show r.sql renamed", 0, "70") // which was stored for the old files
	s.run("show r.sql joined", 0, "70")
	s.prints("show r.sql result --format csv", "region,total\nnorth,40\nsouth,120\n")

	s.run("run f.yaml", 0)
	s.prints("show f.yaml large --format csv", "paid\n30\n50\n")
	s.prints("show f.yaml count --format csv", "n\n4\n")
	s.write("totals.sql", "WITH large AS (FROM orders), small AS (SELECT min(amount) AS least FROM large) FROM small")
	s.prints("show f.yaml small --format csv", "least\n5\n")
	s.prints("__complete show f.yaml l", "orders\ncount\ntotals\nlarge\nsmall\n:4\n")
	s.prints("__complete run r.sql --until j", "big\nunused\nresult\nrenamed\njoined\n:4\n")
}

func TestForceAndEvictCoverAllParts(t *testing.T) {
	s := newScriptShell(t)
	s.run("run r.sql", 0)
	s.run("plan r.sql --force joined", 0, "--force names it", "it is below joined, which --force names")
	for _, step := range s.report("plan r.sql --force joined --json").Steps {
		if step.Owner == "joined" && step.Status != client.Retained {
			t.Errorf("%s is not forced", step.ID)
		}
	}
	s.run("plan r.sql --force unused", exitUsage, "no work of its own")
	s.run("plan r.sql --force joind", exitUsage, `"joined"`)

	s.run("cache ls r.sql", 0, "NAME ", "\nresult  ", "\nresult (aggregate/final)  ", "\njoined (customers)  ")
	s.run("cache evict r.sql result", 0, "result (aggregate/final)")
	if left := s.run("cache ls r.sql", 0, "\njoined ("); strings.Contains(left, "\nresult") {
		t.Errorf("left are\n%s", left)
	}
	s.run("cache evict r.sql joined --upstream", 0, "joined (customers)", "big (")
	s.run("cache ls r.sql", 0, "0 saved results")
}

func (s shell) report(command string) (report client.Report) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.run(command, 0)), &report); err != nil {
		s.Fatal(err)
	}
	return report
}

func TestWatchingAScript(t *testing.T) {
	s := newScriptShell(t)
	r := s.start("run r.sql --watch")
	s.shows(r.await("Watching "), "north 40")
	s.write("r.sql", strings.Replace(reportScript, "> 1 ", "> 45 ", 1))
	s.shows(r.await("Watching "), "result: 1 row\nreused its grouping")
	s.write("orders2.csv", "id,cust,amount\n5,3,70\n")
	s.shows(r.await("Watching "), "north 110")
}
