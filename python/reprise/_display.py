"""Shows progress and summaries. The program words them, and they are only placed here."""

from __future__ import annotations

import html
import os
import sys
from typing import Any

STDERR = 2


def preformatted(text: str) -> str:
    """Returns HTML that shows a text as it is. The classes keep MathJax from reading a pair of $ as a formula."""
    return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</pre>'


class Display:
    """Shows only what the workflow's code prints."""

    def log(self, text: str) -> None:
        """Adds lines that the workflow's code has printed."""
        sys.stderr.write(text)

    def progress(self, text: str) -> None:
        """Replaces the progress that was shown before."""

    def finish(self, summary: str) -> None:
        """Ends the progress. The summary is empty if the run was interrupted or never planned."""


class Notebook(Display):
    """Keeps one output of the current cell up to date, and leaves the summary in it."""

    def __init__(self, ipython: Any) -> None:
        self._ipython = ipython
        self._handle: Any = None
        self._shown = ""

    def progress(self, text: str) -> None:
        if text == self._shown:
            return
        self._shown = text
        bundle = {"text/plain": text, "text/html": preformatted(text)}
        if self._handle is None:
            self._handle = self._ipython.display.display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)

    def finish(self, summary: str) -> None:
        self.progress(summary)


class Terminal(Display):
    """Keeps the totals on one line of standard error, and erases that at the end."""

    def __init__(self) -> None:
        self._width = 0

    def log(self, text: str) -> None:
        self.finish("")
        super().log(text)

    def progress(self, text: str) -> None:
        columns = os.get_terminal_size(STDERR).columns or 80  # a terminal may not know its size
        line = text.partition("\n")[0][: columns - 1]
        sys.stderr.write(line.ljust(self._width) + "\r")
        sys.stderr.flush()
        self._width = len(line)

    def finish(self, summary: str) -> None:
        if self._width:
            self.progress("")


def choose_display(wanted: bool) -> Display:
    """Returns the display for where this process runs."""
    if not wanted:
        return Display()
    # In a notebook IPython is loaded already, and elsewhere loading it would only take time.
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return Notebook(ipython)
    return Terminal() if os.isatty(STDERR) and sys.stderr is sys.__stderr__ else Display()
