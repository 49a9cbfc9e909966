"""Turns the interpreter's audit events into notes. Most are needed only where system calls are not traced."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

from . import mentions, network
from .files import module_of
from .notes import Notes

# The events of starting a program, and the modules that only pass that on.
STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile")
LAUNCHERS = ("subprocess", "asyncio", "os", "pty")
# The letters by which notes.go knows the flags of an open, whose numbers differ between systems.
FLAGS = {"w": os.O_WRONLY, "+": os.O_RDWR, "a": os.O_APPEND, "c": os.O_CREAT, "t": os.O_TRUNC, "x": os.O_EXCL}


def is_plain(*folders: int | None) -> bool:
    """Whether a call's paths start from the current folder, and not from one that is open."""
    return all(folder in (None, -1) for folder in folders)


class Auditor:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.handlers: dict[str, Callable[..., object]] = dict.fromkeys(STARTS, self._start)
        self.handlers.update(network.handlers(notes))
        self.handlers["open"] = self._open
        self.handlers["shutil.rmtree"] = lambda path, folder=None: is_plain(folder) and notes.use("clear", path)
        if not notes.traced:
            self.handlers.update(
                {
                    "os.listdir": self._list,
                    "os.scandir": self._list,
                    "os.rename": self._rename,
                    "os.link": self._link,
                    "os.mkdir": lambda path, _, folder: is_plain(folder) and notes.use("make folder", path),
                    "os.remove": self._remove,
                    "os.rmdir": self._remove,
                    "os.symlink": lambda _, path, folder: is_plain(folder) and notes.use("make link", path),
                    "os.truncate": lambda path, _: notes.use("open", path, "w"),
                    "sqlite3.connect": self._connect,
                    "ctypes.dlopen": lambda name: name is not None and notes.tell("unseen"),
                    "cpython.PyInterpreterState_New": lambda: notes.tell("unseen"),
                }
            )

    def _start(self, *given: object) -> None:
        frame = sys._getframe(2)
        while frame.f_back and module_of(frame).partition(".")[0] in LAUNCHERS:
            frame = frame.f_back
        if self._notes.local(frame):
            self._notes.tell("environment", "")  # the program gets a copy, and what it uses of that cannot be seen
            if not self._notes.traced:
                self._notes.tell("own text")  # nor whether it reads the code's files
        if not self._notes.traced:
            self._notes.tell("unseen")
            mentions.report_command(self._notes, given)

    def _open(self, path: Any, mode: object, flags: int) -> None:
        if flags & os.O_EXCL and self._notes.local(sys._getframe(2)):
            self._notes.use("look", path)  # the code's way depends on whether the file is there
        if self._notes.traced or (mode is None and module_of(sys._getframe(2)) == "shutil"):
            return  # rmtree opens folders by their names inside others
        with self._notes.quiet():
            # The event does not tell when a path starts from an open folder.
            is_folder = mode is None and not flags & (os.O_WRONLY | os.O_RDWR) and os.path.isdir(path)
        if is_folder:
            self._notes.tell("unseen")
        self._notes.use("open", path, "".join(letter for letter, flag in FLAGS.items() if flags & flag))

    def _list(self, path: object) -> None:
        if not module_of(sys._getframe(2)).endswith("_bootstrap_external"):
            self._notes.use("list", os.curdir if path is None else path)

    def _remove(self, path: object, folder: int | None) -> None:
        if is_plain(folder):
            self._notes.use("remove", path)

    def _rename(self, source: Any, target: Any, *folders: int | None) -> None:
        if is_plain(*folders):
            self._notes.tell("rename", *(self._notes.spell(os.fsdecode(path)) for path in (source, target)))

    def _link(self, source: object, target: object, *folders: int | None) -> None:
        if is_plain(*folders):
            self._notes.use("read", source)
            self._notes.use("open", target, "wcx")

    def _connect(self, database: Any) -> None:
        path = os.fsdecode(database)
        if path.startswith("file:"):
            urls = importlib.import_module("urllib.parse")
            path = urls.unquote(urls.urlsplit(path).path)
        if path not in ("", ":memory:"):
            self._notes.use("open", path, "+c")
            # While another program has the database open, what it commits is only here.
            self._notes.use("journal", os.path.realpath(path) + "-wal")
        self._notes.tell("unseen")  # it may attach others


def watch(notes: Notes) -> None:
    handlers = Auditor(notes).handlers

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in handlers and notes.active:
            handlers[event](*args)

    sys.addaudithook(hook)
