"""However the caller is stopped, the run is cancelled and its processes end."""

import json
import os
import signal
import subprocess
import sys

from checks import DEADLINE, StuckStep, equal

CALLER = """
import os, signal, sys, reprise
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    reprise.run(sys.argv[1])
except KeyboardInterrupt:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        print("interrupted, with no child left")
"""

# A terminal signals the whole group.
for name, send, number in (("alone", os.kill, signal.SIGINT), ("group", os.killpg, signal.SIGINT), ("killed", os.kill, signal.SIGKILL)):
    step = StuckStep(name)
    with subprocess.Popen([sys.executable, "-c", CALLER, step.file], stdout=subprocess.PIPE, text=True, start_new_session=True) as caller:
        try:
            step.await_start()
            send(caller.pid, number)
            printed, _ = caller.communicate(timeout=DEADLINE)
        finally:
            caller.kill()
    step.await_end()
    if number == signal.SIGINT:
        equal(printed, "interrupted, with no child left\n")
        runs = json.loads(subprocess.check_output([os.environ["REPRISE_PROGRAM"], "runs", step.file, "--json"]))
        equal([run["state"] for run in runs], ["cancelled"])
