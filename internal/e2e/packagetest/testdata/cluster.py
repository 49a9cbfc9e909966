"""On a cluster, results come over the network, and a run can be cancelled from elsewhere."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import reprise
from checks import DEADLINE, StuckStep, equal, raised

program = os.environ["REPRISE_PROGRAM"]
os.environ["REPRISE_SECRET"] = os.urandom(32).hex()
copies = os.environ["TMPDIR"] = tempfile.mkdtemp(dir=".")
node = subprocess.Popen(
    [program, "node", "--listen", "127.0.0.1:0", "--warehouse", "nodes"],
    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env={**os.environ, "REPRISE_PYTHON": sys.executable},
)
with node, ThreadPoolExecutor() as threads:
    try:
        address = next(found for line in node.stdout if (found := re.search(r"127\.0\.0\.1:\d+", line)))[0]
        run = reprise.sql("select i, $n as n from range(100000) t(i)", params={"n": "1"}, cluster=address)
        equal(run.table().to_pydict(), {"i": list(range(100000)), "n": ["1"] * 100000})
        equal(([name for name in os.listdir(copies) if name.endswith(".arrow")], os.path.exists(".reprise")), ([], False))

        step = StuckStep("stuck")
        with open(step.file, "a") as file:
            file.write("name: stuck\n")
        running = threads.submit(reprise.run, step.file, cluster=address)
        step.await_start()
        (live,) = json.loads(subprocess.check_output([program, "runs", step.file, "--json", "--cluster", address]))
        subprocess.run([program, "cancel", live["run"], "--cluster", address], check=True)
        equal(raised(reprise.Cancelled, running.result, DEADLINE).report["state"], "cancelled")

        os.environ["REPRISE_SECRET"] = os.urandom(32).hex()
        raised(reprise.Unavailable, reprise.sql, "select 1", cluster=address)
    finally:
        node.terminate()
