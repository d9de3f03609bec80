"""Where the progress bar goes."""

import contextlib
import sys


def draw(text: str, wanted: bool | None) -> None:
    """Write to standard error if `wanted`, or by default if it is a terminal or a notebook."""
    # A closed or missing stream is no reason to lose the work.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        if wanted is None:
            wanted = "ipykernel" in sys.modules or sys.stderr.isatty()
        if wanted:
            sys.stderr.write(text)
            sys.stderr.flush()
