"""Watches the files that any thread opens, looks for, lists or writes."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, FrameType
from typing import Any

from .notes import Notes

# Modules that only pass a question about a path on, and their functions that ask for more than its presence.
RELAYS = ("pathlib", "genericpath", "posixpath", "ntpath")
MEASURES = ("stat", "lstat", "getsize", "getmtime", "getctime")
# These list every folder on the search path to find installed packages.
SURVEYS = ("importlib.metadata", "importlib_metadata", "pkg_resources")
WORD = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s'"=<>|;&()]+)""")


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


class Watched:
    """A function that reports its path first. Like a built-in one, it does not become a method in a class."""

    def __init__(self, function: Callable[..., Any], notes: Notes) -> None:
        self.__wrapped__, self.__name__, self._notes = function, function.__name__, notes

    def __call__(self, path: Any, *args: Any, **options: Any) -> Any:
        if self._notes.active and options.get("dir_fd") is None:
            frame, asked = sys._getframe(1), self.__name__
            while module_of(frame).startswith(RELAYS) and frame.f_back:
                frame, asked = frame.f_back, frame.f_code.co_name
            verb = "read" if asked in MEASURES and self._notes.local(frame) else "folder" if asked in ("isdir", "is_dir") else "look"
            if (module_of(frame), frame.f_code.co_name) != ("os", "makedirs") and asked != "mkdir":  # the folder is there afterwards either way
                self._notes.use("link" if self.__name__ == "readlink" else verb, path)
        return self.__wrapped__(path, *args, **options)


class Auditor:
    """Turns the interpreter's audit events into notes."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.rename": self._rename,
            "os.remove": lambda path, *_: notes.use("alter", path),
            "os.utime": lambda path, *_: notes.use("alter", path),
            "tempfile.mkstemp": lambda path: notes.use("scratch", path),
            "tempfile.mkdtemp": lambda path: notes.use("scratch", path),
            "sqlite3.connect": self._connect,
            "subprocess.Popen": lambda _, command, folder, __: self._start(command, folder),
            "os.system": lambda command: self._start(command, None),
        }

    def _open(self, path: object, mode: object, flags: int) -> None:
        if module_of(sys._getframe(2)) == "shutil" and mode is None:
            return  # rmtree opens folders by their names inside others
        if flags & os.O_EXCL:
            self._notes.use("look", path)  # if the file is there, it stays as it is
            with self._notes.quiet():
                if isinstance(path, (str, bytes, os.PathLike)) and os.path.lexists(path):
                    return
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._notes.use("replace", path)
        elif flags & (os.O_WRONLY | os.O_APPEND):
            self._notes.use("alter", path)
        if not flags & os.O_WRONLY:
            self._notes.use("read", path)

    def _list(self, path: object) -> None:
        if not (caller := module_of(sys._getframe(2))).startswith(SURVEYS):
            self._notes.use("site" if caller == "site" else "list", os.curdir if path is None else path)

    def _connect(self, database: Any) -> None:
        path = os.fsdecode(database)
        if path.startswith("file:"):
            urls = importlib.import_module("urllib.parse")
            path = urls.unquote(urls.urlsplit(path).path)
        if path not in ("", ":memory:"):
            self._notes.use("read", path)
            # While another program has the database open, what it commits is only here.
            self._notes.use("journal", os.path.realpath(path) + "-wal")

    def _start(self, command: Any, folder: Any) -> None:
        """Reports the files that are an argument of a program, or a word in one."""
        for argument in map(os.fsdecode, command if isinstance(command, (list, tuple)) else [command]):
            with self._notes.quiet():
                paths = {os.path.join(os.fsdecode(folder or ""), word) for word in (argument, *map("".join, WORD.findall(argument)))}
                files = sorted(filter(os.path.isfile, paths))
            for path in files:
                self._notes.use("pass", path)

    def _rename(self, source: Any, target: Any, *_: object) -> None:
        self._notes.use("read", source)
        self._notes.use("alter", source)
        self._notes.use("replace", target)


def watch(notes: Notes) -> None:
    handlers = Auditor(notes).handlers

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in handlers and notes.active:
            handlers[event](*args)

    sys.addaudithook(hook)
    # Asking about a path raises no event.
    for module, names in (os, "stat lstat access readlink"), (os.path, "exists lexists isfile isdir"):
        for name in names.split():
            if isinstance(plain := getattr(module, name), BuiltinFunctionType):
                setattr(module, name, watched := Watched(plain, notes))
                for able in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids:
                    if plain in able:
                        able.add(watched)
    # Up to Python 3.10, pathlib keeps the functions that it found when it was imported.
    if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
        accessor.stat, accessor.lstat, accessor.readlink = os.stat, os.lstat, os.readlink
