//go:build unix

package pythontest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestOrderIsKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		ids: {type: range, count: 3000}
		some: {type: filter, input: ids, where: i < 1000 or i >= 1500}
		repeated: {type: python, input: some, file: f.py, function: repeat, adds: {k: int}}
		result: {type: python, input: repeated, file: f.py, function: negate, mode: batch, adds: {i: int}}`, "f.py", `
		import time, pyarrow.compute as pc
		def repeat(row):
			time.sleep(0.3 * (row["i"] == 2000))
			for row["k"] in range(250 if row["i"] == 7 else row["i"] % 3):
				yield row
		def negate(batch):
			return {"i": pc.negate(batch["i"])}`)
	p.options = client.Options{Workers: 2, BatchRows: 100}
	p.run()
	want := "i,k"
	for i := range 3000 {
		for k := 0; (i < 1000 || i >= 1500) && (k < i%3 || i == 7 && k < 250); k++ {
			want += fmt.Sprintf(" %d,%d", -i, k)
		}
	}
	p.wantRows("result", want)
}

// No call returns until three processes are in one, so this ends only if the workers share the one batch.
func TestWorkersShareOneBatchAndEachBuildsTheClassOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: range, count: 100}
		p: {type: python, input: rows, file: f.py, function: Meeting, args: {size: 3}, mode: batch, batch_size: 7}`, "f.py", `
		import time
		class Meeting:
			def __init__(self, size):
				self.size = size
				with open("built", "a") as log:
					log.write("x")
			def __call__(self, batch):
				while len(open("built").read()) < self.size:
					time.sleep(0.01)
				print(batch.num_rows, "rows")
				return batch`)
	p.options.Workers = 3
	if log := logOf(p.run()); p.read("built") != "xxx" || strings.Count(log, "p: 7 rows") != 14 {
		t.Errorf("built %q, with the log\n%s", p.read("built"), log)
	}
}

// Pieces grow to whole batches, of which two are then on their way at once, and one column never travels back.
func TestAFastBatchFunctionKeepsItsRows(t *testing.T) {
	t.Parallel()
	const flow = `
		rows: {type: range, count: 300_000}
		p: {type: python, input: rows, file: f.py, mode: batch, returns: {twice: int, i: int}}
		last: {type: limit, input: p, offset: 299_998, count: 5}
		wrong: {type: filter, input: p, where: twice != 2 * i}`
	p := newProject(t, flow, "f.py", `
		import pyarrow.compute as pc
		def main(batch):
			return {"i": batch["i"], "twice": pc.add(batch["i"], batch["i"])}`)
	p.options = client.Options{Workers: 3, BatchRows: 500}
	p.run()
	p.wantRows("last", "twice,i 599996,299998 599998,299999")
	p.wantRows("wrong", "twice,i")

	p.edit(strings.NewReplacer("300_000", "1_000_000_000_000", "wrong:", "#").Replace(flow))
	p.run()
	p.wantRows("last", "twice,i 599996,299998 599998,299999 600000,300000 600002,300001 600004,300002")
}

func TestNoRowsStartNoProcess(t *testing.T) {
	t.Parallel()
	p := newProject(t, "rows: {type: range, count: 0}\np: {type: python, input: rows, code: pass, python: ./absent, adds: {n: int}}")
	p.run()
	p.wantRows("p", "i,n")
}

func TestATableWithoutOrderComesSortedByValue(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: values, columns: {k: text}, rows: [[c], [a], [d], [b], [a]]}
		each: {type: distinct, input: rows}
		p: {type: python, input: each, mode: table, code: "def main(t): return {'n': range(t.num_rows)}", adds: {n: int}}`)
	p.options = client.Options{Workers: 3, BatchRows: 1}
	p.run()
	p.wantRows("p", "k,n a,0 b,1 c,2 d,3")
}

func TestALimitStopsAnEndlessGenerator(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: range, count: 1}
		p: {type: python, input: rows, code: "import itertools\ndef main(row): return ({'i': i} for i in itertools.count())"}
		first: {type: limit, input: p, count: 3}`)
	p.options.Workers = 2
	p.run()
	p.wantRows("first", "i 0 1 2")
}

func TestRetriesDoubleNoRow(t *testing.T) {
	t.Parallel()
	const flow = "rows: {type: range, count: 2}\np: {type: python, input: rows, file: f.py, retries: 2}"
	p := newProject(t, flow, "f.py", `
		failures = 0
		def main(row):
			global failures
			row["i"] += 10
			yield row
			if row["i"] == 11 and (failures := failures + 1) < 3:
				raise TimeoutError("busy")
			yield row`)
	p.options.BatchRows = 1
	log := logOf(p.run())
	var waits [2]float64
	_, err := fmt.Sscanf(log, "p: TimeoutError: busy; retry 1 of 2 in %f s\np: TimeoutError: busy; retry 2 of 2 in %f s\n", &waits[0], &waits[1])
	if err != nil || waits[0] < 0.12 || waits[0] > 0.38 || waits[1] < 0.25 || waits[1] > 0.75 {
		t.Errorf("the waits are not within half of 0.25 and 0.5 s: %q", log)
	}
	p.wantRows("p", "i 10 10 11 11")
	p.edit(strings.Replace(flow, "retries: 2", "retries: 1", 1))
	p.options.Force = []string{"p"}
	p.wantFailure("TimeoutError: busy")
}

func TestPrintsReachTheLog(t *testing.T) {
	t.Parallel()
	p := newProject(t, "rows: {type: range, count: 1}\np: {type: python, input: rows, file: f.py, mode: batch}", "f.py", `
		import atexit, ctypes, os, sys
		atexit.register(print, "at exit", end="")
		async def main(batch):
			print("é", sys.stdin.read() == "")
			os.write(2, b"raw\n")
			ctypes.CDLL(None).puts(b"native")
			return batch`)
	if log := logOf(p.run()); log != "p: é True\np: raw\np: native\np: at exit\n" {
		t.Errorf("the log is %q", log)
	}
	p.wantRows("p", "i 0")
}

func TestAnExceptionShowsTheUsersTraceback(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		p:
		  type: python
		  returns: {n: int}
		  code: |
		    import helper
		    def main():
		        return helper.ratio(0)`, "helper.py", "def ratio(n):\n    return 1 / n\n")
	message := p.wantFailure("operator p: the Python code raised ZeroDivisionError", `flow.yaml", line 8, in main`, "return helper.ratio(0)",
		`helper.py", line 2, in ratio`, "return 1 / n")
	if strings.Count(message, "File ") != 2 {
		t.Errorf("the traceback has other frames:\n%s", message)
	}
}

func TestFailuresSayWhatHappened(t *testing.T) {
	for settings, want := range map[string]string{
		`code: "import os\nprint('last words')\nos._exit(3)"`:    "ended in the middle of its work (exit status 3); it last printed:\nlast words",
		`code: "import os\ndef main(): os.kill(os.getpid(), 9)"`: "(signal: killed); it may have run out of memory",
		`code: "import sys\ndef main(): sys.exit(0)"`:            "the Python code called exit(0)",
		`code: "import ctypes\ndef main(): ctypes.string_at(0)"`: `line 2 in main`,
		`code: "def mian(): pass"`:                               `no function or class "main"; did you mean "mian"?`,
		`code: "def main(:"`:                                     "SyntaxError",
		`code: pass, python: python0.1`:                          "cannot find the Python interpreter python0.1",
		`code: pass, python: ./bare`:                             "lacks pyarrow; install it with",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			newProject(t, "p: {type: python, returns: {n: int}, "+settings+"}",
				"bare", "#!/bin/sh\nexec \"${REPRISE_PYTHON:-python3}\" -I -S \"$@\"").wantFailure(want)
		})
	}
}

func TestAGeneratorMayBeAsync(t *testing.T) {
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, returns: {n: int}}", "f.py", `
		import asyncio
		async def main():
			for n in 1, 2:
				yield {"n": await asyncio.sleep(0, n)}`)
	p.run()
	p.wantRows("p", "n 1 2")
}

func TestPlainValuesNeedNoPandas(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: range, count: 20}
		p: {type: python, input: rows, file: f.py, workers: 1, adds: {n: int, x: double, t: text, loaded: boolean}}
		kept: {type: filter, input: p, where: "i in (1, 18, 19)"}`, "f.py", `
		import sys
		def main(row):
			i = row["i"]
			if i == 18:
				return dict.fromkeys(["n", "x", "t", "loaded"])
			return None if i == 2 else {"n": -i, "x": i / 2, "t": "é" * (i % 3), "loaded": "pandas" in sys.modules}`)
	p.run()
	p.wantRows("kept", "i,n,x,t,loaded 1,-1,0.5,é,false 18,,,, 19,-19,9.5,é,false")
}

// The collector runs a finalizer, such as a temporary file's, wherever it happens to start.
func TestAFinalizerMayUseFilesAtAnyTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, "rows: {type: range, count: 3}\np: {type: python, input: rows, file: f.py}", "f.py", `
		import gc, itertools, os
		names = itertools.count()
		def main(row):
			gc.callbacks[:] = [lambda *_: os.path.exists(str(next(names)))]
			gc.set_threshold(1, 1000, 1000)
			return row`)
	p.run()
	p.wantRows("p", "i 0 1 2")
}
