"""Writing a model in another tool's format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from firth._io.archives import compress, is_packed
from firth._io.files import whole_file, whole_folder
from firth._io.messages import warn
from firth.errors import InputError, SettingsError
from firth.formats import fasttext, model2vec, parquet, projector, word2vec
from firth.formats.vectors import WordVectors

_SURROGATE = r"[\ud800-\udfff]"  # It stands for a byte that is not UTF-8, in a word of fastText's.


class Format(NamedTuple):
    """How to write one format, and what it cannot hold."""

    write: Callable[[WordVectors, Path], None]
    unfit_words: str = _SURROGATE  # Matches the words that it cannot hold.
    files: tuple[str, ...] = ()  # The names inside, if it is a folder.


_SPACED_OR_EMPTY = rf"[ \t\n\r\f\v]|\A\Z|{_SURROGATE}"
FORMATS = {
    "word2vec": Format(word2vec.write_text, _SPACED_OR_EMPTY),
    "word2vec-binary": Format(word2vec.write_binary, _SPACED_OR_EMPTY),
    "glove": Format(word2vec.write_glove, _SPACED_OR_EMPTY + r"|\A\ufeff"),
    "fasttext": Format(fasttext.write, r"[\x00\ud800-\udc7f\udd00-\udfff]"),
    "parquet": Format(parquet.write),
    "projector": Format(projector.write, rf"[\t\n\r]|\A\s*\Z|{_SURROGATE}", projector.FILES),
    "model2vec": Format(model2vec.write, files=model2vec.FILES),
}


def export(source: WordVectors, path: Path, name: str, top: int | None, overwrite: bool) -> None:
    """Write the first `top` words, or all, in the format of this name."""
    name = name.lower()
    if name not in FORMATS:
        raise SettingsError(f"--format must be one of {', '.join(FORMATS)}, not {name!r}.")
    target = FORMATS[name]
    words = source.words[:top] if name == "parquet" else list(map(str, source.words[:top]))
    _refuse_unfit_words(words, name)
    for loss in _losses(source, name):
        warn(f"in the format {name}, {loss}.")
    source = source._replace(words=words, matrix=source.matrix[:top], counts=source.counts[:top])
    if target.files:
        with whole_folder(path, target.files, overwrite) as partial:
            target.write(source, partial)
    else:
        with whole_file(path, overwrite) as partial:
            target.write(source, partial)
            if is_packed(path.name):
                compress(partial, path.name)


def _refuse_unfit_words(words: list[Any], name: str) -> None:
    is_unfit = re.compile(FORMATS[name].unfit_words).search
    word = next(filter(is_unfit, map(str, words)), None)
    if word is not None:
        other = "fasttext" if re.search(_SURROGATE, word) else "parquet"
        raise InputError(
            f"the format {name} cannot hold the word {word!r:.60}. Try --format {other}."
        )


def _losses(source: WordVectors, name: str) -> Iterator[str]:
    """What this format will not keep of these vectors."""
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
