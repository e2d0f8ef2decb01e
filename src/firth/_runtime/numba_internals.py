"""The only uses of Numba's undocumented flags and private names.

They stop reference counting, and make its disk cache quicker to load and harmless when it fails.
There is no public way to do either.
"""

from contextlib import suppress
from typing import Any

# With reference counting on, threads fight over the counts of the arrays that they share.
KERNEL_FLAGS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
HELPER_FLAGS = KERNEL_FLAGS | {"no_cpython_wrapper": True}


def enable_cache(dispatcher: Any) -> None:
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # No folder can be written, as in a locked-down container.
        return
    cache = dispatcher._cache
    # The public `load_overload` first imports all that compiling needs, for half a second.
    load, save = cache._load_overload, cache.save_overload

    def load_or_discard(signature: Any, context: Any) -> Any:
        try:
            return load(signature, context)
        except Exception:  # A damaged file can fail in any way.
            with suppress(OSError):
                cache.flush()
            return None

    def save_if_possible(signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The disk may be full, and the index then still damaged.
            save(signature, compiled)

    cache.load_overload, cache.save_overload = load_or_discard, save_if_possible
