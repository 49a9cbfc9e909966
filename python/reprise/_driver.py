"""One exchange with `reprise drive`: a request goes in, and events come out."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any

from ._display import Display
from ._errors import Error, WorkflowWarning, error_of
from ._program import environment, program_path
from ._tables import open_table

if TYPE_CHECKING:
    import pyarrow

# How long the program gets to stop in good order before it is killed.
STOP_SECONDS = 10


class Driver:
    """Starts the program. It keeps the folder and the variables that it was made with, so that a later request finds the
    same warehouse whatever the caller has changed since."""

    def __init__(self, flags: Mapping[str, str | os.PathLike[str] | None]) -> None:
        given = [f"--{name}={os.fspath(value)}" for name, value in flags.items() if value is not None]
        self._command = [program_path(), "drive", *given]
        self._folder = os.getcwd()
        self._environment = environment()

    def ask(self, request: Mapping[str, object], display: Display) -> tuple[dict[str, Any], dict[str, pyarrow.Table]]:
        """Returns the last event and the tables that it names, or raises its error. The program has ended either way."""
        line = json.dumps(request, ensure_ascii=False).encode() + b"\n"
        end: dict[str, Any] = {}
        tables: dict[str, pyarrow.Table] = {}
        with tempfile.TemporaryFile() as complaints:
            try:
                with self._start(complaints) as (requests, events):
                    _send(requests, line)
                    for event in map(json.loads, events):
                        if event["event"] == "progress":
                            display.progress(event["text"])
                        elif event["event"] == "log":
                            display.log(event["text"])
                        elif event["event"] == "end":
                            end = event
                            tables = {result["name"]: open_table(result) for result in end.get("results", ())}
                            _send(requests, b"\n")
            finally:
                display.finish(end.get("summary", ""))
            if not end:
                complaints.seek(0)
                raise Error(f"the program ended without an answer\n{complaints.read().decode(errors='replace')}".strip())
        for warning in end.get("warnings", ()):
            warnings.warn(warning, WorkflowWarning, stacklevel=3)
        if "error" in end:
            raise error_of(end)
        return end, tables

    @contextlib.contextmanager
    def _start(self, complaints: IO[bytes]) -> Iterator[tuple[IO[bytes], Iterator[bytes]]]:
        """Yields the program's input and its lines of output. However the block ends, so does the program."""
        process = subprocess.Popen(
            self._command, cwd=self._folder, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints
        )
        assert process.stdin and process.stdout
        try:
            # A program that is killed may leave half a line.
            yield process.stdin, (line for line in process.stdout if line.endswith(b"\n"))
        finally:
            try:
                process.stdout.close()
                # Closing alone would not do if a fork of this process holds the pipe too.
                _send(process.stdin, b"\n")
                with contextlib.suppress(OSError):
                    process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_SECONDS)
            finally:
                process.kill()  # does nothing unless the wait ran out or was interrupted
                process.wait()


def _send(requests: IO[bytes], line: bytes) -> None:
    # If the program has ended, its output tells why.
    with contextlib.suppress(OSError):
        requests.write(line)
        requests.flush()
