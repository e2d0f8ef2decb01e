"""The command's entry. It loads nothing heavy before it can catch Ctrl-C."""

import atexit
import gc
import os
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

from firth._runtime.interrupts import terminating_cleanly
from firth.errors import FirthError, FirthWarning

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def main() -> None:
    # Imports and vocabularies make many objects and no garbage, which the collector would sift.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(_skip_last_collection)
    warnings.simplefilter("always", FirthWarning)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in filter(None, (sys.stdout, sys.stderr)):  # A pipe would get cp1252.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from firth.cli.app import app

        with terminating_cleanly():
            # Click would expand patterns on Windows, but a pattern may be one side of a comparison.
            app(prog_name="firth", windows_expand_args=False)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:  # Typer has caught it.
            _fail("Interrupted.", _INTERRUPTED)
        raise
    except KeyboardInterrupt:
        _fail("Interrupted.", _INTERRUPTED)
    except MemoryError as error:
        _fail(f"Error: out of memory. {error}")
    except (FirthError, OSError) as error:
        _fail(f"Error: {error}")


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # Its bindings would report every uncollected object as a leak.
        gc.freeze()


def _fail(message: str, status: int = 1) -> NoReturn:
    with suppress(OSError):
        if sys.stderr:
            print(message, file=sys.stderr, flush=True)
    sys.exit(status)


if __name__ == "__main__":
    main()
