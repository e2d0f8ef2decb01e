"""The results of `encode` and `count` as sources, and what their folders share."""

from pathlib import Path
from typing import Any, TypeVar

from firth._io.folders import Arrays, Contents, is_unfinished, kind_of, read_folder, write_folder
from firth._io.spool import Spool
from firth._runtime.memory import Budget
from firth.config.options import differences, options_of
from firth.config.settings import COUNTERS, Reading, Saving, Settings
from firth.corpus.corpus import Corpus
from firth.corpus.encode import encode
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError, SettingsError
from firth.text.documents import Source
from firth.text.sources import paths_in
from firth.text.tokenizer import Tokenizer

S = TypeVar("S", bound=Reading)

CORPUS, COUNTS = "corpus", "counts"


def kind_of_stage(source: Source) -> str | None:
    if isinstance(source, Vocabulary):
        return CORPUS if isinstance(source, Corpus) else COUNTS
    folders = list(map(Path, paths_in(source) or []))
    for folder in folders:
        kind = kind_of(folder)
        if is_unfinished(folder):
            raise InputError(f"{folder} is incomplete: its writing did not end. Make it again.")
        if kind in (CORPUS, COUNTS) and len(folders) == 1:
            return kind
        if kind in (CORPUS, COUNTS):
            raise InputError(f"{folder} is already encoded, so it cannot be read with other paths.")
        if kind:
            raise InputError(f"{folder} is a {kind}, not a corpus.")
    return None


def folder_of(source: Source) -> Path:
    return Path(*paths_in(source) or [])


def open_corpus(source: Source, settings: S, budget: Budget) -> tuple[Corpus, S]:
    """The corpus, and the settings with those of the stage, if it is one."""
    kind = kind_of_stage(source)
    if kind == COUNTS:
        raise SettingsError(
            f"{getattr(source, 'name', None) or folder_of(source)} holds counts, which serve only "
            f"to train {' or '.join(COUNTERS)}, without --resamples. Give the corpus, or the "
            "output of `encode`."
        )
    if kind is None and not isinstance(source, Corpus):
        return encode(source, settings, budget), settings
    corpus = source if isinstance(source, Corpus) else _load_corpus(folder_of(source))
    return corpus, adopt(settings, corpus, Reading)


def adopt(settings: S, stage: Vocabulary, scope: type[Settings]) -> S:
    """The settings with those of a stage, which may not contradict what was asked for."""
    fixed = [name for name, spec in options_of(scope).items() if spec.group != "Running"]
    asked = {name: getattr(settings, name) for name in fixed if name in settings.asked}
    if changes := differences({name: stage.made_with.get(name) for name in asked}, asked):
        raise SettingsError(f"{stage.name} was made with {changes}. Make it again, or do without.")
    return settings.replace(**{name: stage.made_with.get(name) for name in fixed})


def stage_contents(
    stage: Vocabulary, config: dict[str, Any], arrays: Arrays, stream: Spool
) -> Contents:
    tokenizer, phrases = stage.tokenizer.stored()
    config = {"settings": stage.made_with, "tokenizer": tokenizer, "corpus": stage.facts, **config}
    lists = {"words": stage.words, "phrases": phrases}
    return Contents(config, lists, {"counts": stage.counts, **arrays}, stream)


def stage_vocabulary(folder: Path, contents: Contents) -> tuple[Vocabulary, Spool]:
    config, lists, arrays, stream = contents
    words, counts = lists["words"], arrays["counts"].copy()
    if (
        stream is None
        or counts.shape != (len(words),)
        or counts.dtype != "int64"
        or counts.min() < 1
    ):
        raise ValueError("its parts belong to different vocabularies")
    tokenizer = Tokenizer.restored(config["tokenizer"], lists["phrases"])
    facts, made_with = dict(config["corpus"]), dict(config["settings"])
    return Vocabulary(str(folder), words, counts, tokenizer, facts, made_with), stream


def save_corpus(corpus: Corpus, settings: Saving) -> None:
    contents = stage_contents(corpus, {}, {"documents": corpus.document_ends}, corpus.ids)
    write_folder(settings.output, CORPUS, contents, settings.overwrite)


def _load_corpus(folder: Path) -> Corpus:
    with read_folder(folder, CORPUS) as contents:
        vocabulary, ids = stage_vocabulary(folder, contents)
        corpus = Corpus(
            **vocabulary.known(), ids=ids, document_ends=contents.arrays["documents"].copy()
        )
        corpus.check()
        return corpus
