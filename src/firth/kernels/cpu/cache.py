"""Numba's disk cache, made quicker to load and harmless when it fails.

Numba has no public way to do either, so this file alone uses its private names.
"""

from contextlib import suppress
from typing import Any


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
