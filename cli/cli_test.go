package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// asProgram makes the test binary act as the command, for tests that need a real process.
const asProgram = "REPRISE_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Main())
	}
	goleak.VerifyTestMain(m, testkit.IdleS3...)
}

type shell struct{ *testing.T }

// newShell moves to an empty folder that holds f.yaml.
func newShell(t *testing.T, workflow string) shell {
	t.Chdir(t.TempDir())
	t.Setenv("REPRISE_WAREHOUSE", "")
	t.Setenv("REPRISE_CATALOG", "")
	t.Setenv("REPRISE_CLUSTER", "")
	s := shell{t}
	s.write("f.yaml", workflow)
	return s
}

func (s shell) write(name, content string) {
	s.Helper()
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		s.Fatal(err)
	}
}

// run runs a command that must end with the given code, and whose output, both streams together, must hold each part.
func (s shell) run(command string, code int, parts ...string) (stdout string) {
	s.Helper()
	var out, errs strings.Builder
	got := Run(s.Context(), strings.Fields(command), &out, &errs)
	if got != code || code != 0 && errs.Len() == 0 {
		s.Fatalf("%s: exit %d, want %d\n%s%s", command, got, code, &out, &errs)
	}
	for _, part := range parts {
		if !strings.Contains(out.String()+errs.String(), part) {
			s.Errorf("%s: no %q in\n%s%s", command, part, &out, &errs)
		}
	}
	return out.String()
}

// decode reads JSON, with the values that differ from run to run replaced by their type.
func (s shell) decode(text string) (document any) {
	s.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		s.Fatalf("%v in %s", err, text)
	}
	var scrub func(any)
	scrub = func(value any) {
		list, _ := value.([]any)
		for _, item := range list {
			scrub(item)
		}
		object, _ := value.(map[string]any)
		for key, item := range object {
			if scrub(item); strings.Contains(key, "seconds") || key == "started" {
				delete(object, key)
			} else if key == "run" && item != "" {
				object[key] = "ID"
			}
		}
	}
	scrub(document)
	return document
}

const late = `name: late-orders
params: {days: 3}
operators:
  orders: {type: read_csv, path: orders.csv}
  late: {type: filter, input: orders, where: shipped - ordered > $days}
`

func lateOrders(t *testing.T) shell {
	s := newShell(t, late)
	s.write("orders.csv", "id,ordered,shipped\n1,2026-01-01,2026-01-02\n2,2026-01-01,2026-01-05\n3,2026-01-01,2026-01-09\n")
	return s
}

func TestJSONReport(t *testing.T) {
	s := lateOrders(t)
	s.run("run f.yaml", 0, "late: 2 rows", "Ran 2 of 2 steps")
	const shape = `
		"links": [{"from": "orders.out", "to": "late.in", "status": "cache_read"}],
		"levels": [[{"id": 1, "skipped": true, "steps": ["orders"]}], [{"id": 0, "skipped": false, "steps": ["late"]}]],
		"workflow": "late-orders", "warnings": []}`
	const orders = `{"id": "orders", "operator": "orders", "status": "skipped", "reason": "saved result is reused", "workers": 0,
		"outputs": [{"port": "orders.out", "name": "orders.out", "required": false, "saved": true, "rows": 3}]`
	const filter = `{"id": "late", "operator": "late", "status": "retained", "reason": "days changed from 3 to 5 (in where of late)", "workers": 2,
		"outputs": [{"port": "late.out", "name": "late.out", "required": true, "stored_because": "it is a required output", "saved": false`
	for _, c := range [][2]string{
		{"plan", `{"steps": [` + orders + `}, ` + filter + `}]}],` + shape},
		{"run", `{"run": "ID", "state": "completed", "workers_started": 2, "restarts": 0,
			"steps": [` + orders + `, "nodes": []}, ` + filter + `, "rows": 1, "bytes": 24}], "rows_in": 3, "bytes_in": 72, "nodes": ["local"], "state": "completed"}],` + shape},
	} {
		if diff := cmp.Diff(s.decode(c[1]), s.decode(s.run(c[0]+" f.yaml --set days=5 --workers 2 --json", 0))); diff != "" {
			t.Errorf("%s: %s", c[0], diff)
		}
	}
}

func TestEditAndRunAgain(t *testing.T) {
	s := lateOrders(t)
	s.run("show f.yaml late", 1, "has not run")
	s.run("plan f.yaml", 0, "Would run 2 of 2 steps")
	var first struct{ Run string }
	if err := json.Unmarshal([]byte(s.run("run f.yaml --json", 0)), &first); err != nil {
		t.Fatal(err)
	}
	s.run("run f.yaml", 0, "reused   late", "Ran 0 of 2 steps")
	s.write("f.yaml", strings.Replace(late, "days: 3", "days: 7", 1))
	s.run("show f.yaml late", 0, "warning: the workflow file has changed", "2026-01-05")
	s.run("run f.yaml", 0, "late: 1 row\n", "days changed from 3 to 7")
	s.run("show f.yaml late --limit 1 --run "+first.Run, 0, "… and 1 more row; for all: reprise show f.yaml late --run "+first.Run+" --format csv\n")
	s.run("runs f.yaml", 0, first.Run+"  completed")
	s.run("status "+first.Run, 0, "of late-orders: completed", "Ran 2 of 2 steps")
	s.run("wait "+first.Run+" --json", 0, `"state": "completed"`)
	s.run("run f.yaml --force orders", 0, "Ran 2 of 2 steps")
	s.run("run f.yaml --no-cache", 0, "Ran 2 of 2 steps")
	s.run("run f.yaml --until orders", 0, "orders: 3 rows", "Ran 0 of 1 step ")
	s.run("show f.yaml late", 1, "was not part of run", "reprise run f.yaml --until late")

	s.run("cache ls f.yaml", 0, "late.out", "2 saved results")
	var saved []struct {
		Port        string
		Rows, Bytes int64
		Files       []string
	}
	if err := json.Unmarshal([]byte(s.run("cache ls f.yaml --json", 0)), &saved); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(saved[1].Files[0]); err != nil || saved[1].Port != "orders.out" || saved[1].Rows != 3 || info.Size() != saved[1].Bytes {
		t.Errorf("listed %+v: %v", saved, err)
	}
	s.run("cache evict f.yaml orders", 0, "Evicted 1 saved result,")
	s.run("show f.yaml orders", 1, "evicted")
	s.run("cache evict f.yaml", 0, "Evicted 1 saved result,")
	if got := s.run("cache ls f.yaml --json", 0); got != "[]\n" {
		t.Errorf("got %s", got)
	}
}

func TestWarehouseChoice(t *testing.T) {
	s := lateOrders(t)
	t.Setenv("REPRISE_WAREHOUSE", "variable")
	s.run("run f.yaml", 0, "Ran 2 of")
	s.run("run f.yaml --warehouse flag", 0, "Ran 2 of")
	s.run("run f.yaml --warehouse flag --catalog other.db", 0, "Ran 2 of")
	s.run("run f.yaml --warehouse variable", 0, "Ran 0 of")
	if _, err := os.Stat(".reprise"); err == nil {
		t.Error("the default warehouse was made")
	}
}

func TestExitCodes(t *testing.T) {
	s := newShell(t, "operators:\n  a: {type: values, columns: {t: text}, rows: [x]}\n  m: {type: split, input: a, where: t = 'x'}\n")
	s.write("bad.yaml", "operators:\n  a: {type: rnage}\n")
	s.write("fails.yaml", "operators:\n  a: {type: values, columns: {t: text}, rows: [x]}\n  b: {type: derive, input: a, columns: {n: t::int}}\n")
	s.run("run f.yaml", 0, "m.match: 1 row", "m.rest: 0 rows")
	for command, message := range map[string]string{
		"run bad.yaml": `bad.yaml:2: operator a: unknown operator type "rnage"`, "plan bad.yaml --json": `"line": 2`,
		"run none.yaml": "cannot read the workflow none.yaml", "run": "FILE is missing", "run f.yaml more": `unexpected argument "more"`,
		"rnu": "Did you mean", "cache lst": "unknown command", "run f.yaml --wrokers 2": "unknown flag",
		"run f.yaml --workers 0": "at least 1", "run f.yaml --workers 9999": "from 1 to 1024", "run f.yaml --set a": "NAME=VALUE",
		"run f.yaml --set a=1": `unknown parameter "a"`, "run f.yaml --until n": `did you mean`, "run f.yaml --force n": "--force",
		"run f.yaml --force m --until a": "leaves that operator out",
		"run f.yaml --detach":            "\n  reprise node\n", "cancel 1": "needs a node", "nodes": "needs a node", "status 1": "no run",
		"show f.yaml m": "m.match or m.rest", "show f.yaml m.mach": `did you mean "m.match"`, "show f.yaml z": "unknown operator",
		"show f.yaml m.rest --format cvs": `did you mean "csv"`, "show f.yaml m.rest --run 1": "no run", "cache evict f.yaml z": "unknown operator",
	} {
		s.run(command, 2, message)
	}
	s.run("show f.yaml a", 1, "view: true", "\n  reprise run f.yaml --until a\n")
	s.run("run fails.yaml", 1, "FAILED", "error: fails.yaml:3: operator b: column n: cannot cast 'x' to int")
	if report := s.decode(s.run("run fails.yaml --json", 1)).(map[string]any); report["state"] != "failed" || report["error"] == nil {
		t.Errorf("got %v", report)
	}
	s.run("show fails.yaml b", 1, "has no result", "failed")
	s.run("version", 0, "reprise ")
	s.run("version --json", 0, `"version"`)
}

func TestShowFormats(t *testing.T) {
	s := newShell(t, `operators:
  v:
    type: values
    columns: {z: text, n: int, d: double, m: "decimal(5,2)", w: "decimal(30,1)", b: boolean, day: date, t: timestamp, tz: timestamptz, raw: bytes}
    rows:
      - ["<é,\e[2J", -1, nan, -1.5, 2, true, 2026-01-02, 2026-01-02 03:04:05.5, 2026-01-02 03:04:05+01, '\x00']
      - ["", null, 1e20, null, null, null, null, null, null, null]
      - [null, 0, null, 0, 0, false, 1970-01-01, null, null, ""]`)
	const csv = "z,n,d,m,w,b,day,t,tz,raw\n" +
		"\"<é,\x1b[2J\",-1,nan,-1.50,2.0,true,2026-01-02,2026-01-02 03:04:05.5,2026-01-02 02:04:05+00,\\x00\n" +
		"\"\",,1e+20,,,,,,,\n,0,,0.00,0.0,false,1970-01-01,,,\"\"\n"
	if table := s.run("run f.yaml", 0, `<é,\x1b[2J`, "NULL", "decimal(5,2)"); strings.Contains(table, "\x1b") {
		t.Error("a cell's escape reached the terminal")
	}
	if got := s.run("show f.yaml v --format csv", 0); got != csv {
		t.Errorf("got\n%s", got)
	}
	if got := s.run("show f.yaml v.out --json --limit 1", 0); got != `{"z":"<é,\u001b[2J","n":-1,"d":"nan","m":-1.50,"w":2.0,"b":true,`+
		`"day":"2026-01-02","t":"2026-01-02T03:04:05.5","tz":"2026-01-02T02:04:05Z","raw":"\\x00"}`+"\n" {
		t.Errorf("got %s", got)
	}

	file, err := ipc.NewFileReader(bytes.NewReader([]byte(s.run("show f.yaml v --format arrow --limit 2", 0))))
	if err != nil {
		t.Fatal(err)
	}
	if record, err := file.Read(); err != nil || record.Column(1).String() != "[-1 (null)]" {
		t.Errorf("got %v: %v", record, err)
	}
	s.write("v.parquet", s.run("show f.yaml v --format parquet", 0))
	s.write("back.yaml", "operators: {v: {type: read_parquet, path: v.parquet}}")
	if s.run("run back.yaml", 0); s.run("show back.yaml v --format csv", 0) != csv {
		t.Error("the Parquet file reads back differently")
	}
}

func TestSuggestionsHoldNoPassword(t *testing.T) {
	s := &session{app: &app{catalog: "postgres://me:hush@db/x?password=hush&sslmode=require"}, file: "my flow.yaml"}
	if got, want := s.suggestion("show", "a"), "reprise show 'my flow.yaml' a --catalog 'postgres://me@db/x?sslmode=require'"; got != want {
		t.Errorf("got %s", got)
	}
}
