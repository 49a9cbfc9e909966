//go:build linux && !race

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// The new environment borrows pyarrow from the tests' Python, so nothing is downloaded. It is not activated, and has the
// only reprise on the PATH. The wheel's own tools check its RECORD, and pip's its metadata.
const installsWheel = `
"$PYTHON" -m venv --without-pip env
"$PYTHON" -c 'import os, pyarrow; print(os.path.dirname(pyarrow.__path__[0]))' >"$(echo env/lib/python*/site-packages | cut -d' ' -f1)/borrowed.pth"
"$PYTHON" -m wheel unpack -d opened reprise-0.9.9-py3-none-*.whl
"$PYTHON" -c 'import sys, packaging.metadata as m; m.Metadata.from_email(open(sys.argv[1]).read())' opened/*/*.dist-info/METADATA
"$PYTHON" -m pip --isolated --python env/bin/python install --disable-pip-version-check --no-index ./*.whl
find env -name py.typed -o -path '*.dist-info/licenses/LICENSE' -o -path '*.dist-info/licenses/*/memberlist/LICENSE'

mkdir project && cp elsewhere/sales.yaml project && cd project
../env/bin/python -c '
import reprise
run = reprise.run("sales.yaml", params={"top": 2})
print("version", reprise.__version__, run.table("result")["city"].to_pylist(), run.summary)
open("n.csv", "w").write("n\n20\n22\n")
print(reprise.sql("select sum(n) as total from read_csv($path)", params={"path": "n.csv"}).table().to_pylist())
'
PATH=../env/bin reprise run sales.yaml --set top=2
../env/bin/python -m reprise version
`

// checkWheel installs the wheel that the release has left in a folder, where its clone is gone.
func checkWheel(t *testing.T, dir string) {
	script := exec.CommandContext(t.Context(), "sh", "-ec", installsWheel)
	script.Dir = dir
	script.Env = append(os.Environ(), "PYTHON="+testkit.Python(t),
		"PYTHONPATH=", "REPRISE_PROGRAM=", "REPRISE_WAREHOUSE=", "REPRISE_CATALOG=", "REPRISE_CLUSTER=")
	out, err := script.CombinedOutput()
	for _, part := range []string{
		"reprise/py.typed", "licenses/LICENSE", "memberlist/LICENSE",
		"version 0.9.9 ['Lisbon', 'Cork']", "Ran 12 of 12 steps", "[{'total': 42}]", "Ran 0 of 12 steps", "reprise v0.9.9 (",
	} {
		if err != nil || !strings.Contains(string(out), part) {
			t.Fatalf("%v, and looking for %q in\n%s", err, part, out)
		}
	}
}
