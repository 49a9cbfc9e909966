"""Starts watching, then loads pyarrow and the user's code, and reports whatever ends it."""

from __future__ import annotations

import faulthandler
import functools
import gc
import importlib
import os
import sys

from . import audit, clock, failure, files, mentions, native, network, own_text, spare, tracing, variables
from .children import Address, Children, Uplink
from .imports import Imports
from .notes import Notes
from .program import Names, Program, choose_names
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
    notes.tell("prefix", sys.prefix, sys.base_prefix)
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


def watch(notes: Notes, imports: Imports, relay: Address | None) -> Children:
    imports.watch()
    files.watch(notes)
    audit.watch(notes)
    variables.watch(notes)
    clock.watch(notes)
    imports.after("socket", functools.partial(network.watch_servers, notes))
    if not notes.traced:
        native.watch(notes, imports.afterwards)
    return Children(notes, imports, relay)


def install(setup: Setup, notes: Notes, imports: Imports, children: Children, names: Names) -> Program:
    """Makes the code importable here, and in the processes that this one starts. A spare process gets it only now."""
    program = Program(setup, imports, names)
    program.install()
    own_text.watch(notes, {setup.file, *setup.attached})
    if setup.spare and isinstance(notes.wire, Wire):
        spare.warm_up(notes.wire, setup)
    program.remember_lines()
    children.legacy = setup.payload, notes.start, notes.traced, tuple(names)
    return program


def in_child(relay: Address, payload: bytes, start: str, traced: bool, names: tuple[str, dict[str, str]]) -> None:
    importlib.import_module("multiprocessing.connection")
    setup = Setup(payload)
    notes = Notes(Uplink(relay), setup.folder, start, setup.attached, traced)
    imports = Imports(notes, setup.attached, setup.roots)
    install(setup, notes, imports, watch(notes, imports, relay), Names(*names))
    if traced:
        tracing.signal("hello")
    gc.enable()


def run(wire: Wire, preloaded: frozenset[str]) -> None:
    setup = Setup(bytes(wire.receive()[1]))
    notes = Notes(wire, setup.folder, os.getcwd(), setup.attached, False)
    report_interpreter(notes)
    notes.traced = setup.filter is not None and tracing.start(setup.filter)
    imports = Imports(notes, setup.attached, setup.roots)
    children = watch(notes, imports, None)
    require_pyarrow()
    calls, modes, tables = (importlib.import_module(f"{__package__}.{name}") for name in ("calls", "modes", "tables"))
    wire.allocate = sys.modules["pyarrow"].allocate_buffer
    gc.freeze()
    gc.enable()

    sys.argv = [setup.file]
    program = install(setup, notes, imports, children, choose_names(setup, imports, preloaded))
    mentions.report(notes, list(mentions.in_value(setup.args)))
    mentions.report_code(notes, setup.code)
    arguments = {**setup.args, **tables.receive(wire, setup)}
    function = calls.Function(program.load(), arguments, setup, wire)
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
