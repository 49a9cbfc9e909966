"""Brings the bridge, and the operator's code, to the Python processes that the code forks or starts with multiprocessing or joblib.

Their notes go by way of this process.
"""

from __future__ import annotations

import importlib
import os
import sys
import threading
from contextlib import suppress
from types import ModuleType
from typing import Any

from .imports import Imports
from .notes import Notes
from .tracing import signal
from .wire import joined

# A new interpreter unpickles what get_preparation_data gives before it runs anything of the user's.
SPAWNERS = ("multiprocessing.spawn", "joblib.externals.loky.backend.spawn")
# The name with which the fork server asks. It has no bridge, so it must not find local modules in place of standard ones.
FORK_SERVER = "ignore"
SECRET_BYTES = 32
# A port on this machine's loopback, and the secret that a connection begins with.
Address = tuple[int, bytes]


class Uplink:
    """A child's way to the relay."""

    connected = True

    def __init__(self, address: Address) -> None:
        self._address, self._asking = address, threading.Lock()
        self._connection: Any = None

    def ask(self, *words: str) -> bool:
        with self._asking:
            if self._connection is None:
                self._connection = sys.modules["multiprocessing.connection"].Client(("127.0.0.1", self._address[0]))
                self._connection.send_bytes(self._address[1])
            self._connection.send_bytes(joined(words))
            return bool(self._connection.recv_bytes())


class Heritage:
    """Unpickling it starts the bridge."""

    def __init__(self, *inherited: object) -> None:
        sources = getattr(__spec__.loader, "sources")
        self._recipe = exec, (sources["boot"], {"sources": sources, "inherited": inherited})

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


class Children:
    """Opens the relay once there is a child."""

    def __init__(self, notes: Notes, imports: Imports, address: Address | None) -> None:
        self._notes, self._address, self._opening = notes, address, threading.Lock()
        self._roots = imports.roots
        # What start.in_child takes after the relay's address.
        self.legacy: tuple[object, ...] = ()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._open, after_in_child=self._adopt)
        for name in SPAWNERS:
            imports.after(name, self._bequeath)
        if sys.version_info >= (3, 11):
            imports.after("multiprocessing.util", keep_path_safe)

    def _open(self) -> Address:
        with self._opening, self._notes.quiet():
            connections = importlib.import_module("multiprocessing.connection")
            if self._address is None:
                listener = connections.Listener(("127.0.0.1", 0), backlog=128)
                self._address = listener.address[1], os.urandom(SECRET_BYTES)
                threading.Thread(target=self._accept, args=(listener, self._address[1]), daemon=True).start()
            return self._address

    def _accept(self, listener: Any, secret: bytes) -> None:
        with self._notes.quiet():
            while True:
                threading.Thread(target=self._relay, args=(listener.accept(), secret), daemon=True).start()

    def _relay(self, child: Any, secret: bytes) -> None:
        with child, suppress(EOFError, OSError):  # a child may end at any time
            if child.recv_bytes(SECRET_BYTES) == secret:
                while True:
                    child.send_bytes(b"y" * self._notes.tell(*map(os.fsdecode, child.recv_bytes().split(b"\0"))))

    def _adopt(self) -> None:
        self._opening = threading.Lock()
        self._notes.wire = Uplink(self._open())
        if self._notes.traced:
            signal("hello")

    def _bequeath(self, spawner: ModuleType) -> None:
        plain = spawner.get_preparation_data

        def prepare(name: str, *args: Any, **options: Any) -> Any:
            with self._notes.quiet():
                data = plain(name, *args, **options)
                if name == FORK_SERVER:
                    data["sys_path"] = [folder for folder in data["sys_path"] if folder not in self._roots]
                return {**data, "reprise": Heritage(self._open(), *self.legacy)}

        setattr(spawner, "get_preparation_data", prepare)


def keep_path_safe(utilities: ModuleType) -> None:
    """Keeps the current folder off the path of the interpreters that multiprocessing starts, where a local token.py would break them."""
    plain = utilities._args_from_interpreter_flags
    setattr(utilities, "_args_from_interpreter_flags", lambda: [*plain(), "-P"])
