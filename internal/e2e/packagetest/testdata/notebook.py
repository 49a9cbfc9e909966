"""A real kernel shows progress and the summary, and its interrupt cancels a run."""

import os
import signal

from checks import DEADLINE, StuckStep, equal, holds, write
from jupyter_client.manager import start_new_kernel

os.environ.update(IPYTHONDIR=os.path.abspath("ipython"), JUPYTER_DATA_DIR=os.path.abspath("jupyter"))
manager, client = start_new_kernel(startup_timeout=DEADLINE)


def outputs(code):
    """Runs a cell, and yields the kind and the content of each of its outputs."""
    cell = client.execute(code)
    while True:
        message = client.get_iopub_msg(timeout=DEADLINE)
        kind, content = message["msg_type"], message["content"]
        if message["parent_header"].get("msg_id") != cell or kind == "execute_input":
            continue
        if kind != "status":
            yield kind, content
        elif content["execution_state"] == "idle":
            return


try:
    write("<b>.csv", "<i>\n<script>\n")
    write("f.yaml", "operators:\n  rows: {type: read_csv, path: <b>.csv}\n  copy: {type: write_csv, input: rows, path: <u>.csv}\n  all: {type: limit, input: rows, count: 5}")
    *shown, (kind, value) = outputs("import os, reprise\nreprise.run('f.yaml')")
    equal(kind, "execute_result")
    equal([kind for kind, _ in shown], ["display_data"] + ["update_display_data"] * (len(shown) - 1))
    holds(shown[-1][1]["data"]["text/html"], "Ran 3 of 3 steps", "&lt;u&gt;.csv")
    holds(value["data"]["text/html"], "all: 1 row", "&lt;i&gt;", "&lt;script&gt;", "&lt;u&gt;.csv")
    ((_, plan),) = outputs("reprise.plan('f.yaml')")
    holds(plan["data"]["text/html"], "Would run", "&lt;u&gt;.csv")
    equal(list(outputs("quiet = reprise.run('f.yaml', progress=False)")), [])

    step = StuckStep("stuck")
    cell = outputs(f"reprise.run({step.file!r})")
    next(content for _, content in cell if "running  stuck" in content["data"]["text/html"])
    step.await_start()
    os.kill(manager.provisioner.pid, signal.SIGINT)
    equal([content["ename"] for kind, content in cell if kind == "error"], ["KeyboardInterrupt"])
    step.await_end()
    client.stop_channels()
finally:
    manager.shutdown_kernel(now=True)
