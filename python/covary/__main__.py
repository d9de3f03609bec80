"""The `covary` command."""

import signal
import sys

from ._native import command


def main() -> int:
    """Run the command on this process's arguments, and return its exit status."""
    # Python's handler would hold Ctrl-C back until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
