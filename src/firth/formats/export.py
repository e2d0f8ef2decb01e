"""Writing a model in another tool's format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from firth._io.archives import compress, is_packed
from firth._io.files import whole_file, whole_folder
from firth._io.messages import warn
from firth.errors import InputError, SettingsError
from firth.formats import fasttext, model2vec, parquet, projector, word2vec
from firth.formats.vectors import WordVectors

_NOT_UNICODE = r"[\ud800-\udfff]"


class Format(NamedTuple):
    write: Callable[[WordVectors, Path], None]
    unfit: str = _NOT_UNICODE  # Matches the words that it cannot hold.
    files: tuple[str, ...] = ()  # If it is a folder.


_SPACED = rf"[ \t\n\r\f\v]|\A\Z|{_NOT_UNICODE}"
FORMATS = {
    "word2vec": Format(word2vec.write_text, _SPACED),
    "word2vec-binary": Format(word2vec.write_binary, _SPACED),
    "glove": Format(word2vec.write_glove, _SPACED + r"|\A\ufeff"),
    "fasttext": Format(fasttext.write, r"[\x00\ud800-\udc7f\udd00-\udfff]"),
    "parquet": Format(parquet.write),
    "projector": Format(projector.write, rf"[\t\n\r]|\A\s*\Z|{_NOT_UNICODE}", projector.FILES),
    "model2vec": Format(model2vec.write, files=model2vec.FILES),
}


def export(source: WordVectors, path: Path, name: str, top: int | None, overwrite: bool) -> None:
    name = name.lower()
    if name not in FORMATS:
        raise SettingsError(f"--format must be one of {', '.join(FORMATS)}, not {name!r}.")
    if top is not None and top < 1:
        raise SettingsError(f"--top must be at least 1, not {top}.")
    write, unfit, files = FORMATS[name]
    words = source.words[:top] if name == "parquet" else list(map(str, source.words[:top]))
    for word in filter(re.compile(unfit).search, map(str, words)):
        other = "fasttext" if re.search(_NOT_UNICODE, word) else "parquet"
        raise InputError(
            f"the format {name} cannot hold the word {word!r:.60}. Try --format {other}."
        )
    for loss in _losses(source, name):
        warn(f"in the format {name}, {loss}.")
    source = source._replace(words=words, matrix=source.matrix[:top], counts=source.counts[:top])
    with whole_folder(path, files, overwrite) if files else whole_file(path, overwrite) as partial:
        write(source, partial)
        if is_packed(path.name) and not files:
            compress(partial, path.name)


def _losses(source: WordVectors, name: str) -> Iterator[str]:
    if not isinstance(source.words[0], str) and name != "parquet":
        yield "integer ids become text"
    if source.subwords and name == "fasttext":
        yield "a word's vector is a mean with its n-grams, so its last bits change"
    elif source.subwords:
        yield "n-grams are left out, so unseen words get no vector"
    if source.tokenizer.segmenter and name == "model2vec":
        yield "texts are not segmented, so put spaces between their words first"
    if source.tokenizer.phrases and name == "model2vec":
        yield "phrases keep their rows, but its tokenizer does not join them"
