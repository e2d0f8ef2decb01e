"""The command's entry. It loads nothing heavy before it can catch Ctrl-C."""

import os
import sys
import warnings
from typing import NoReturn

from firth.errors import FirthError, FirthWarning


def main() -> None:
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


_INTERRUPTED = 130


def _interrupted() -> NoReturn:
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(_INTERRUPTED)  # Without waiting for a thread that is compiling.


if __name__ == "__main__":
    main()
