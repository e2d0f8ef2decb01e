"""Public data that firth fetches when it is asked for by name."""

import logging
import os
from pathlib import Path

from firth._io.cache import cache_folder
from firth._io.messages import note
from firth.errors import InputError

_GENSIM_DATA = (
    "https://raw.githubusercontent.com/piskvorky/gensim/"
    "37f90ec121eb7cd401448a947e80953e0c53ccdc/gensim/test/test_data/"
)
_ENGLISH_SETS = {
    "questions-words.txt": "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    "wordsim353.tsv": "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d",
    "simlex999.txt": "d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d",
}
# Each file's address and checksum.
FILES = {
    "text8.zip": ("https://mattmahoney.net/dc/text8.zip", "md5:f26f94c5209bc6159618bad4a559ff81"),
    **{name: (_GENSIM_DATA + name, f"sha256:{digest}") for name, digest in _ENGLISH_SETS.items()},
}
_TIMEOUT = 30  # Seconds.


def fetch(name: str, quiet: bool = False) -> Path:
    """The file's place in the cache, after downloading it if it is missing or damaged."""
    import pooch

    address, digest = FILES[name]
    if mirror := os.environ.get("FIRTH_MIRROR"):
        address = f"{mirror.rstrip('/')}/{name}"
    path = cache_folder() / name
    if not path.exists():
        note(f"downloading {address}", quiet)
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
    try:
        pooch.retrieve(address, digest, name, path.parent, downloader=downloader)
    except OSError as error:
        fault = f"it could not be downloaded ({type(error).__name__})"
    except ValueError:
        fault = "the download has the wrong checksum"
    else:
        return path
    raise InputError(f"{name} is needed, but {fault}. Get {address} and save it as {path}.")


def english_sets() -> list[Path]:
    """Fetch the English analogies and rated pairs that models are usually scored on."""
    return [fetch(name) for name in _ENGLISH_SETS]
