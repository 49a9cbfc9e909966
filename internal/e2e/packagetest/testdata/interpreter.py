"""Python steps use the caller's interpreter, unless the user or the workflow has chosen one."""

import contextlib
import io
import os
import shlex
import subprocess
import sys

import reprise
from checks import equal, holds, write


def wrapper(name):
    """Makes an interpreter that tells the code its name."""
    write(name, f'#!/bin/sh\nCHOSEN={name} exec {shlex.quote(sys.executable)} "$@"\n')
    os.chmod(name, 0o755)
    return os.path.abspath(name)


step = """
    type: python
    returns: {chosen: text}
    code: |
      import os, sys
      def main():
          print("hello")
          return [{"chosen": os.environ.get("CHOSEN", sys.executable)}]
"""
flow = write("f.yaml", f"operators:\n  plain:{step}  own:{step}    python: {wrapper('workflows')}\n")
# The program's own default would be this one.
os.environ["PATH"] = os.path.dirname(wrapper("python3")) + os.pathsep + os.environ["PATH"]


def chosen(run):
    return [run.table(name)["chosen"][0].as_py() for name in ("plain", "own")]


with contextlib.redirect_stderr(io.StringIO()) as printed:
    equal(chosen(reprise.run(flow)), [sys.executable, "workflows"])
holds(printed.getvalue(), "[plain] hello\n")
holds(subprocess.check_output([sys.executable, "-m", "reprise", "plan", flow], text=True), "Would run 0 of")
equal(subprocess.run([sys.executable, "-m", "reprise", "plan", "missing.yaml"]).returncode, 2)
os.environ["REPRISE_PYTHON"] = wrapper("users")
equal(chosen(reprise.run(flow)), ["users", "workflows"])
