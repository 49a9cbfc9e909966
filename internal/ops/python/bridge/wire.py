"""Frames to and from the node, on what were standard input and output. wire.go describes them."""

from __future__ import annotations

import os
import struct
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

HEADER = struct.Struct("<cQQQ")
SMALL = 4096
GREETING = b"\nreprise bridge ready\n"
SETUP, ROWS, CALL, ANSWER, END = b"S", b"R", b"C", b"A", b"E"
NOTE, WARM, READY, DONE, RAISED, FAILED = b"N", b"W", b"Y", b"D", b"X", b"F"


def encoded(word: str) -> bytes:
    try:
        return os.fsencode(word)
    except UnicodeEncodeError:
        return word.encode(errors="replace")  # native libraries spell a path in UTF-8 in any locale


def joined(words: tuple[str, ...]) -> bytes:
    return b"\0".join(map(encoded, words))


class Wire:
    """Takes over the standard streams, so that nothing the user's code prints or reads can touch a frame."""

    def __init__(self) -> None:
        self._in = open(os.dup(0), "rb", buffering=0)
        self._out = open(os.dup(1), "wb", buffering=0)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        streams: tuple[Any, ...] = (sys.stdout, sys.stderr)
        for stream in streams:
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self._open, self._thread = True, threading.local()
        # pyarrow's allocator, which replaces this one, does not spend time on zeroes.
        self.allocate: Callable[[int], Any] = bytearray
        self._orders: deque[tuple[bytes, memoryview, int]] = deque()
        self._asked, self._answered, self._answer = 0, 0, 0
        self._reading, self._arrival = False, threading.Condition()
        self._sending, self._asking = threading.Lock(), threading.Lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._disconnect)
        self._out.write(GREETING)

    @property
    def connected(self) -> bool:
        """Not so for a finalizer or a signal handler that interrupts a frame, since it would wait for its own thread."""
        return self._open and not getattr(self._thread, "busy", False)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        before, self._thread.busy = getattr(self._thread, "busy", False), True
        try:
            yield
        finally:
            self._thread.busy = before

    def _disconnect(self) -> None:
        self._open = False
        self._in.close()
        self._out.close()

    def _fill(self, data: Any) -> memoryview:
        whole = rest = memoryview(data)
        while rest:
            got = self._in.readinto(rest)
            if not got:
                os._exit(1)  # the node is gone
            rest = rest[got:]
        return whole.toreadonly()

    def _read_frame(self) -> None:
        kind, number, size, call = HEADER.unpack(self._fill(bytearray(HEADER.size)))
        if kind == ANSWER:
            self._answer = number
            self._answered += 1
        else:
            self._orders.append((kind, self._fill(self.allocate(size)), call))

    def _await(self, arrived: Callable[[], object]) -> None:
        """Waits for a frame. One of the threads that wait reads for all of them."""
        while True:
            with self._arrival:
                while self._reading and not arrived():
                    self._arrival.wait()
                if arrived():
                    return
                self._reading = True
            try:
                self._read_frame()
            finally:
                with self._arrival:
                    self._reading = False
                    self._arrival.notify_all()

    def receive(self) -> tuple[bytes, memoryview, int]:
        """Returns the kind and the payload of the next order, and the number of its call."""
        with self._busy():
            self._await(lambda: self._orders)
        return self._orders.popleft()

    def send(self, kind: bytes, number: int = 0, *parts: Any, call: int = 0) -> None:
        pieces = [HEADER.pack(kind, number, sum(map(len, parts)), call), *parts]
        # Only the last part may be large. The others are quicker to copy than to write apart.
        large = [pieces.pop()] if len(pieces[-1]) > SMALL else []
        views = [memoryview(piece) for piece in (b"".join(pieces), *large)]
        with self._busy(), self._sending:
            for rest in views:
                while rest:
                    rest = rest[self._out.write(rest) :]

    def ask_number(self, *words: str) -> int:
        """Sends a note, and waits until the node has looked at what it names."""
        with self._busy(), self._asking:
            self.send(NOTE, 0, joined(words))
            self._asked += 1
            self._await(lambda: self._answered >= self._asked)
            return self._answer

    def ask(self, *words: str) -> bool:
        return bool(self.ask_number(*words))
