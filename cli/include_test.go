package cli

import (
	"os"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// newIncludingShell is newShell with the folder lib.
func newIncludingShell(t *testing.T, workflow string) shell {
	s := newShell(t, workflow)
	if err := os.Mkdir("lib", 0o777); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCommandsTakeIncludedOperators(t *testing.T) {
	s := newIncludingShell(t, `params: {n: 4}
include:
  twice: {file: lib/loop.yaml, params: {times: 2}, inputs: {rows: numbers}}
  q: {file: lib/sums.sql, params: {above: $n}, inputs: {numbers: twice_end}}
operators:
  numbers: {type: range, count: $n}`)
	s.write("lib/loop.yaml", `params: {times: 1}
operators:
  start: {type: loop_start, input: rows}
  step: {type: derive, input: start, columns: {i: i + $iteration * $times}}
  end: {type: loop_end, input: step, start: start, iterations: $times}`)
	s.write("lib/add.csv", "more\n100\n")
	s.write("lib/sums.sql", `SET VARIABLE above = 0;
CREATE VIEW unused AS FROM 'missing.csv';
CREATE VIEW high AS FROM numbers WHERE numbers.i > $above + 3;
SELECT sum(i + more) AS total FROM high, 'add.csv';`)
	s.run("run f.yaml", 0)
	s.prints("show f.yaml q_result --format csv", "total\n217\n")
	s.prints("show f.yaml q_high --format csv", "i\n8\n9\n")

	s.write("f.yaml", "include: {a: lib/a.yaml}")
	s.write("lib/a.yaml", "operators:\n  in: {type: read_csv, path: add.csv}\n  top: {type: sort, input: in, by: more}")
	s.run("run f.yaml --until a_in", 0, "of 1 step")
	s.run("run f.yaml", 0, "Ran 1 of 2")
	s.run("run f.yaml --force a_in", 0, "Ran 2 of 2")
	s.run("cache evict f.yaml a_top", 0)
	s.run("run f.yaml", 0, "Ran 1 of 2")
}

func TestWatchFollowsIncludedFiles(t *testing.T) {
	s := newIncludingShell(t, "name: watched\ninclude: {a: lib/a.yaml}")
	s.onANode()
	w := s.start("run f.yaml --watch")
	w.round("cannot read the file lib/a.yaml")
	s.write("lib/a.csv", "n\n1\n")
	s.write("lib/a.yaml", "operators:\n  in: {type: read_csv, path: a.csv}")
	w.round("a_in: 1 row")
	s.write("lib/a.csv", "n\n1\n2\n")
	w.round("a_in: 2 rows")
	s.write("lib/a.yaml", "operators:\n  in: {type: range, count: 3}")
	w.round("a_in: 3 rows")
}

func TestIncludedPythonRunsInItsOwnFolder(t *testing.T) {
	t.Setenv("REPRISE_PYTHON", testkit.Python(t))
	s := newIncludingShell(t, `include: {a: lib/a.yaml}
operators:
  copy:
    type: python
    input: a_word
    adds: {copied: text}
    code: |
      def main(row):
          return {"copied": open("lib/made.txt").read()}`)
	s.write("lib/a.yaml", "operators:\n  word: {type: python, file: word.py, returns: {word: text}}")
	s.write("lib/word.py", `def main():
    word = open("word.txt").read()
    with open("made.txt", "w") as made:
        made.write(word.upper())
    yield {"word": word}`)
	s.write("word.txt", "wrong")
	s.write("lib/word.txt", "one")
	s.run("run f.yaml", 0)
	s.prints("show f.yaml copy --format csv", "word,copied\none,ONE\n")

	if err := os.Remove("lib/made.txt"); err != nil {
		t.Fatal(err)
	}
	s.write("word.txt", "still wrong")
	s.run("run f.yaml", 0, "Ran 0 of 2", "made.txt is restored")
	s.stat("lib/made.txt")
	s.write("lib/word.txt", "two")
	s.run("run f.yaml", 0, "Ran 2 of 2")
	s.prints("show f.yaml copy --format csv", "word,copied\ntwo,TWO\n")
}
