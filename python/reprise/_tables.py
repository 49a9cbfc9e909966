"""Opens the Arrow files of a result."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow


def open_table(result: Mapping[str, Any]) -> pyarrow.Table:
    """Returns a table that stays whole when its files are deleted."""
    # It is imported late, so that the command and plans do not wait for it.
    import pyarrow

    # Mapping copies nothing, but Windows cannot delete a file that is mapped.
    open_file = pyarrow.OSFile if sys.platform == "win32" else pyarrow.memory_map
    with contextlib.ExitStack() as files:
        readers = [pyarrow.ipc.open_file(files.enter_context(open_file(path))) for path in result["files"]]
        if "order" not in result:
            return readers[0].read_all()
        return pyarrow.Table.from_batches([readers[file].get_batch(number) for file, number in result["order"]], readers[0].schema)
