"""How much memory and disk a run may still use."""

import shutil
import tempfile
from pathlib import Path

from firth._io.files import nearest_existing
from firth._io.spool import Spool
from firth._runtime import machine
from firth.config.sizes import shown_size
from firth.errors import ResourceError

_DEFAULT_SHARE = 0.6
# What a process holds above this when a run starts is the caller's data, and is not counted.
_PYTHON_AND_LIBRARIES = 150_000_000
_RESERVE = 120_000_000  # For compiling, and for small scratch.


def default_memory() -> int:
    return int(_DEFAULT_SHARE * machine.memory())


class Budget:
    """The memory that `--memory` allows a run, and the disk that takes the overflow.

    It decides where data waits and in what portions it is worked on. It never changes a result.
    """

    def __init__(self, memory: int | str | None = None, output: Path | None = None) -> None:
        self.total = int(memory or default_memory())
        # The system's temporary folder may itself live in memory.
        self._folder = nearest_existing(output) if output else Path(tempfile.gettempdir())
        self._callers_memory = max(0, machine.resident_memory() - _PYTHON_AND_LIBRARIES)

    def _used(self) -> int:
        return machine.resident_memory() - self._callers_memory

    def free(self) -> int:
        """How many more bytes the run may allocate."""
        return max(0, self.total - self._used() - _RESERVE)

    def require(self, size: float, what: str, advice: str) -> None:
        """Refuse `what` if its `size` in bytes does not fit, and offer the `advice`."""
        if self._used() + size > self.total:
            raise ResourceError(
                f"{what} would need {shown_size(size)} beside the {shown_size(self._used())} in "
                f"use, and --memory is {shown_size(self.total)}. Raise it, or {advice}."
            )

    def require_disk(self, size: float, what: str) -> None:
        """Refuse `what` if its `size` in bytes does not fit on the disk."""
        free = shutil.disk_usage(self._folder).free
        if size > free:
            raise ResourceError(
                f"{what} would need {shown_size(size)} of disk, and {self._folder} has "
                f"{shown_size(free)} free. Make room, or put the output on another disk."
            )

    def spool(self, share: float) -> Spool:
        """A spool that moves to disk when it outgrows this share of the free memory."""
        room = max(1, int(share * self.free()))
        return Spool(tempfile.SpooledTemporaryFile(room, dir=str(self._folder)), self._folder)
