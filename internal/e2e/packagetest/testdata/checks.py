"""What the scripts share."""

import os
import select
from pathlib import Path

DEADLINE = 60


def equal(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


def holds(text, *parts):
    for part in parts:
        assert part in str(text), f"no {part!r} in\n{text}"


def raised(kind, call, *args, **options):
    """Returns the exception of exactly that kind which a call must raise."""
    try:
        call(*args, **options)
    except kind as error:
        equal(type(error), kind)
        return error
    raise AssertionError(f"no {kind.__name__} for {args} {options}")


def write(name, text):
    Path(name).write_text(text)
    return name


def has_no_child():
    raised(ChildProcessError, os.waitpid, -1, os.WNOHANG)


class StuckStep:
    """A workflow whose Python step never returns. It holds a named pipe open, which tells when it begins and ends."""

    def __init__(self, name):
        os.mkfifo(f"{name}.pipe")
        self.pipe = os.open(f"{name}.pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.file = write(f"{name}.yaml", f"""
operators:
  stuck:
    type: python
    returns: {{n: int}}
    code: |
      import os, signal
      def main():
          os.write(os.open("{name}.pipe", os.O_WRONLY), b"!")
          signal.pause()
""")

    def _next(self):
        assert select.select([self.pipe], [], [], DEADLINE)[0], "the step gave no sign"
        return os.read(self.pipe, 1)

    def await_start(self):
        equal(self._next(), b"!")

    def await_end(self):
        equal(self._next(), b"")
