"""The `reprise` command of a wheel, and `python -m reprise`."""

import os
import signal
import subprocess
import sys

from ._errors import Error
from ._program import environment, program_path


def main() -> None:
    """Becomes the program, with this interpreter as the default for Python steps."""
    try:
        command = [program_path(), *sys.argv[1:]]
    except Error as error:
        sys.exit(f"error: {error}")
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches the program too, which decides when to end.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command, env=environment()))
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(command[0], command, environment())


if __name__ == "__main__":
    main()
