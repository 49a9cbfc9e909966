package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// sql runs `reprise sql`, which must end with the given code.
func (s shell) sql(code int, args ...string) (stdout, stderr string) {
	s.Helper()
	var out, errs strings.Builder
	if got := Run(s.Context(), append([]string{"sql"}, args...), &out, &errs); got != code {
		s.Fatalf("%q: exit %d, want %d\n%s%s", args, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func TestSQLCommand(t *testing.T) {
	s := newScriptShell(t)
	const top = "SELECT id FROM 'orders.csv' WHERE amount > 20 ORDER BY id"
	for _, c := range []struct {
		args        []string
		code        int
		out, advice string
	}{
		{args: []string{top}, out: " id\nint\n---\n  2\n  3\n"},
		{args: []string{top, "--format", "csv"}, out: "id\n2\n3\n"},
		{args: []string{top, "--json"}, out: "{\"id\":2}\n{\"id\":3}\n"},
		{args: []string{top, "--limit", "1"}, out: " id\nint\n---\n  2\n… and 1 more row; for all: add --format csv\n"},
		{args: []string{"SELECT $n + 1 AS m", "--set", "n=2", "--format", "csv"}, out: "m\n3\n"},
		{args: []string{"-- a note\nSELECT 1 AS a", "--format", "csv"}, out: "a\n1\n"},
		{args: []string{"CREATE VIEW v AS SELECT 1 AS a; FROM v; SELECT a + 1 AS b FROM v; SELECT 3 AS c"}, out: "  a\nint\n---\n  1\n\n  b\nint\n---\n  2\n\n  c\nint\n---\n  3\n"},
		{args: []string{"SELECT 1 AS a; SELECT 2 AS b", "--format", "csv"}, out: "b\n2\n", advice: "only the last of the 2 queries"},
		{args: []string{"COPY (" + top + ") TO 'top.csv'"}, advice: "Wrote top.csv."},
		{args: []string{"CREATE TABLE result AS SELECT 1"}, advice: "there is no SELECT to print"},
		{args: []string{"SELECT id,\n  amont FROM 'orders.csv'"}, code: exitUsage, advice: "<query>:2:3: unknown column \"amont\""},
		{args: []string{"SELECT nope FROM 'orders.csv'"}, code: exitUsage, advice: "\n  SELECT nope FROM 'orders.csv'\n         ^\n"},
		{args: []string{"SELECT cast(region AS int) FROM 'customers.csv'"}, code: exitFailed, advice: "operator result: "},
		{args: []string{top, "--format", "xml"}, code: exitUsage, advice: "xml"},
		{args: []string{"SELECT", "1"}, code: exitUsage, advice: "put the whole query in double quotes"},
		{args: []string{"r.sql"}, code: exitUsage, advice: "reprise run r.sql"},
		{code: exitUsage, advice: "standard input"},
	} {
		if out, errs := s.sql(c.code, c.args...); out != c.out || !strings.Contains(errs, c.advice) || c.advice == "" && errs != "" {
			t.Errorf("%q printed %q and %q, want %q and %q", c.args, out, errs, c.out, c.advice)
		}
	}
	if written, _ := os.ReadFile("top.csv"); string(written) != "id\n2\n3\n" {
		t.Errorf("COPY wrote %q", written)
	}
	for format, magic := range map[string]string{"parquet": "PAR1", "arrow": "ARROW1"} {
		if out, _ := s.sql(0, top, "--format", format); !strings.HasPrefix(out, magic) || !strings.HasSuffix(out, magic) {
			t.Errorf("as %s it printed %q", format, out)
		}
	}
}

func TestSQLCommandReusesWhatAnEarlierOneSaved(t *testing.T) {
	s := newScriptShell(t)
	s.sql(0, "SELECT sum(amount) AS total FROM 'orders.csv'")
	program := exec.Command(os.Args[0], "sql", "-", "--format", "csv")
	program.Env = append(os.Environ(), asProgram+"=1")
	program.Stdin = strings.NewReader("-- the same again\nselect SUM(amount) as total\nfrom 'orders.csv';\n")
	if out, err := program.CombinedOutput(); err != nil || string(out) != "total\n95\n" {
		t.Fatalf("from standard input it printed %q, and ended with %v", out, err)
	}
	s.write("sql.sql", "-- name: sql\nSELECT 1")
	runs := strings.Fields(s.run("runs sql.sql", 0))
	s.lists(s.run("status "+runs[5], 0), "reused result")
}
