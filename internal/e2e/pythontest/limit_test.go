//go:build unix

package pythontest

import (
	"fmt"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestALimitFailsOnlyIfItReachesTheRowThatRaises(t *testing.T) {
	const code = `
		import itertools
		def row(row):
			return {"i": row["i"] + 0 // (row["i"] - 20)}
		def batch(batch):
			return [row(r) for r in batch.to_pylist()]
		def source():
			return (row({"i": i}) for i in itertools.count())`
	const ids = "\nids: {type: range, count: 1000000000000}"
	for name, step := range map[string]string{
		"row":    "input: ids, function: row}" + ids,
		"batch":  "input: ids, function: batch, mode: batch, batch_size: 8}" + ids,
		"source": "function: source, returns: {i: int}}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flow := "result: {type: limit, input: p, offset: 18, count: %d}\np: {type: python, file: f.py, " + step
			p := newProject(t, fmt.Sprintf(flow, 2), "f.py", code)
			p.options = client.Options{Workers: 2, BatchRows: 50}
			p.run()
			p.wantRows("result", "i 18 19")
			p.wantReused()
			p.edit(fmt.Sprintf(flow, 3))
			p.wantFailure("operator p: ", "ZeroDivisionError")
		})
	}
}
