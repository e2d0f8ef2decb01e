"""Changes to Ray's settings that last only while firth starts or joins a cluster.

Ray reads these settings from the environment once, as it is imported. A program may have imported
Ray before firth runs, and there is no public way to change them then. So this file, and no other,
uses Ray's private names.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple


class Setting(NamedTuple):
    """A value for one of Ray's settings, and the two places that must hold it."""

    variable: str  # The environment variable, which the processes that Ray starts will read.
    constant: str | None  # The name under which Ray has already stored it in this process, if any.
    value: int


# Ray swaps a loopback address for the machine's public one, unless it is told not to.
LOOPBACK = Setting("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "ENABLE_RAY_CLUSTER", 0)
NO_USAGE_REPORTS = Setting("RAY_USAGE_STATS_ENABLED", None, 0)
# Under `uv run`, Ray would send the working folder, corpus and all, to the cluster.
NO_UPLOAD = Setting("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "RAY_ENABLE_UV_RUN_RUNTIME_ENV", 0)
# If some other program answers at the cluster's address, Ray would keep trying for minutes.
ONE_TRY = Setting("RAY_NUM_REDIS_GET_RETRIES", "NUM_REDIS_GET_RETRIES", 1)
# These shorten each try. They take effect only if they are set as Ray is imported.
SHORT_WAITS = (
    Setting("RAY_gcs_rpc_server_connect_timeout_s", None, 1),
    Setting("RAY_py_gcs_connect_timeout_s", None, 4),
)


@contextmanager
def applied(*settings: Setting) -> Iterator[None]:
    """Apply the settings within a `with` block, and then restore the earlier values."""
    with ExitStack() as undo:
        for variable, constant, value in settings:
            if variable in os.environ:
                undo.callback(os.environ.update, {variable: os.environ[variable]})
            else:
                undo.callback(os.environ.pop, variable)
            os.environ[variable] = str(value)
            if constant:
                ray_constants = sys.modules["ray._private.ray_constants"]
                undo.callback(setattr, ray_constants, constant, getattr(ray_constants, constant))
                setattr(ray_constants, constant, value)
        yield
