"""Starts watching, then loads pyarrow and the user's code, and reports whatever ends it."""

from __future__ import annotations

import faulthandler
import gc
import importlib
import os
import sys

from . import failure, files, native, strings, variables
from .children import Address, Children, Uplink
from .imports import Imports
from .notes import Notes
from .program import Program
from .setup import Setup
from .wire import FAILED, READY, Wire

# An executable below this size only loads a shared library, which then holds the version.
STUB_BYTES = 1 << 20


def report_interpreter(notes: Notes) -> None:
    folder = os.path.dirname(sys.executable)
    own = [sys.executable, os.path.join(folder, "pyvenv.cfg"), os.path.join(os.path.dirname(folder), "pyvenv.cfg")]
    if os.path.getsize(sys.executable) < STUB_BYTES:
        major, minor = sys.version_info[:2]
        libraries = f"{sys.platlibdir}/libpython{major}.{minor}.so.1.0", f"lib/libpython{major}.{minor}.dylib", f"python{major}{minor}.dll"
        own += [os.path.join(sys.base_prefix, library) for library in libraries]
    notes.tell("interpreter", *map(notes.spell, own))
    notes.tell("site", *map(notes.spell, notes.sites))


def require_pyarrow() -> None:
    try:
        importlib.import_module("pyarrow")
    except ModuleNotFoundError as error:
        if error.name != "pyarrow":
            raise
        raise failure.Misfit(
            f"the Python interpreter {sys.executable} lacks pyarrow; install it with `{sys.executable} -m pip install pyarrow`, "
            "or name another interpreter with the setting `python` or the variable REPRISE_PYTHON"
        ) from None


def watch(notes: Notes, imports: Imports, relay: Address | None) -> None:
    imports.watch()
    files.watch(notes)
    variables.watch(notes)
    native.watch(notes, imports)
    Children(notes, imports, relay)


def in_child(relay: Address, folder: str, start: str) -> None:
    importlib.import_module("multiprocessing.connection")
    notes = Notes(Uplink(relay), folder, start, ())
    watch(notes, Imports(notes, {}, []), relay)
    gc.enable()


def run(wire: Wire, preloaded: frozenset[str]) -> None:
    setup = Setup(wire.receive()[1])
    notes = Notes(wire, setup.folder, os.getcwd(), setup.attached)
    report_interpreter(notes)
    imports = Imports(notes, setup.attached, setup.roots)
    watch(notes, imports, None)
    require_pyarrow()
    calls, modes = (importlib.import_module(f"{__package__}.{name}") for name in ("calls", "modes"))
    wire.allocate = sys.modules["pyarrow"].allocate_buffer
    gc.freeze()
    gc.enable()

    strings.report(notes, strings.in_value(setup.args))
    strings.report_code(notes, setup.code)
    sys.argv = [setup.file]
    function = calls.Function(Program(setup, imports, preloaded).load(), setup)
    wire.send(READY)
    modes.serve(wire, setup, function)


def main(preloaded: frozenset[str]) -> None:
    wire = Wire()
    if sys.version_info >= (3, 14):
        faulthandler.enable(c_stack=False)
    else:
        faulthandler.enable()
    try:
        run(wire, preloaded)
    except BaseException as error:
        if not wire.connected:
            raise  # this is a process that the code forked
        wire.send(FAILED, 0, failure.describe(error).encode(errors="backslashreplace"))
