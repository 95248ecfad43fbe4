"""The `postproc` program: the command line, in a process that is set up for one short run."""

import gc
import os
import sys
from contextlib import suppress

from postproc._limits import MEGABYTE


def run() -> None:
    # A run keeps nearly all that it builds, from the imports on, so the collector's default pace only rescans it.
    gc.set_threshold(1_000_000, 50, 100)
    # Once glibc has freed a block this large it keeps freed memory, which spares each page's tree its page faults.
    bytes(16 * MEGABYTE)
    from postproc._cli.main import main

    status = main()
    # Python would free every object on its way out, although the system takes the memory back at once.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    run()
