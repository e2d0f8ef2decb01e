"""The command's entry. It loads nothing heavy before it can catch Ctrl-C."""

import atexit
import gc
import os
import sys
import warnings
from typing import NoReturn

from firth.errors import FirthError, FirthWarning

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def main() -> None:
    # Imports and vocabularies make many objects and no garbage, which the collector would sift.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    warnings.simplefilter("always", FirthWarning)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        from firth.cli.app import app

        app(prog_name="firth")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:  # Typer has caught it.
            _interrupted()
        raise
    except KeyboardInterrupt:
        _interrupted()
    except MemoryError as error:
        sys.exit(f"Error: out of memory. {error}")
    except (FirthError, OSError) as error:
        sys.exit(f"Error: {error}")


def _interrupted() -> NoReturn:
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(_INTERRUPTED)  # Without waiting for a thread that is compiling.


if __name__ == "__main__":
    main()
