"""Python loads this at start-up. It stops a worker just as it opens a file to write a result.

The file `hold` or `die` in $SABOTAGE holds the ending of the names at which to wait or be killed.
"""

import os
import signal
import sys
import time
from pathlib import Path

FOLDER = Path(os.environ["SABOTAGE"])


def applies(order, name):
    try:
        return name.endswith((FOLDER / order).read_text() or "?")
    except FileNotFoundError:
        return False


def sabotage(event, arguments):
    if event == "open" and ".partial-" in (name := str(arguments[0])):
        if applies("die", name):
            os.kill(os.getpid(), signal.SIGKILL)
        if applies("hold", name):
            (FOLDER / f"held-{os.getpid()}").touch()
            while applies("hold", name):
                time.sleep(0.05)


if "workers" in sys.orig_argv:
    sys.addaudithook(sabotage)
