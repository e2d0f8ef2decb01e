"""Stages: the results of `encode` and `count`, which later jobs take in place of texts.

This module tells them from other sources, opens them, and has what their folders share.
"""

from pathlib import Path
from typing import Any, NamedTuple

from firth._io.folders import (
    Arrays,
    Contents,
    is_unfinished,
    kind_of,
    read_config,
    read_folder,
    write_folder,
)
from firth._io.spool import Spool
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.config.options import Given, differences, flag, group_of, options_of
from firth.config.paths import usable_path
from firth.corpus.corpus import Corpus
from firth.corpus.encoding.encode import encode
from firth.corpus.options import CorpusSettings, VocabularyOptions, WindowOptions
from firth.corpus.subsets import subset
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import InputError, SettingsError
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.sources.paths import paths_in
from firth.text.words.options import TokenizerOptions
from firth.text.words.tokenizer import Tokenizer

CORPUS = "corpus"
COUNTS = "counts"


class Stage(NamedTuple):
    """What is known of a stage before it is opened."""

    kind: str  # CORPUS or COUNTS.
    name: str
    made_with: dict[str, Any]

    def complete_options(self, given: Given) -> Given:
        """The given options, completed by those that the stage was made with.

        An option that would have made another stage is refused.
        """
        groups: list[type] = [ReadingOptions, TokenizerOptions, VocabularyOptions]
        if self.kind == COUNTS:
            groups.append(WindowOptions)
        asked: dict[str, Any] = {}
        for group in groups:
            values = vars(group_of(group, given))
            asked |= {name: value for name, value in values.items() if name in given}
        if changes := differences({name: self.made_with.get(name) for name in asked}, asked):
            raise SettingsError(
                f"{self.name} was made with {changes}. Make it again, or do without."
            )
        for name in options_of(SelectionOptions):
            can_be_applied = name == "where" and self.kind == CORPUS
            if name in given and not can_be_applied:
                raise SettingsError(
                    f"{flag(name)} cannot be applied to {self.name}. Give it when you make that."
                )
        # The stage's conditions have been applied already.
        stored = {name: value for name, value in self.made_with.items() if name != "where"}
        return {**given, **stored}


def stage_of(source: SourceOrStage) -> Stage | None:
    """The stage that a source is, or None for texts. Other folders of firth's are refused."""
    if isinstance(source, Corpus):
        return Stage(CORPUS, source.name, source.made_with)
    if isinstance(source, Vocabulary):
        return Stage(COUNTS, source.name, source.made_with)
    folders = list(map(usable_path, paths_in(source) or []))
    for folder in folders:
        kind = kind_of(folder)
        if is_unfinished(folder):
            raise InputError(f"{folder} is incomplete: its writing did not end. Make it again.")
        if kind in (CORPUS, COUNTS) and len(folders) == 1:
            with read_config(folder, kind) as config:
                return Stage(kind, str(folder), dict(config["settings"]))
        if kind in (CORPUS, COUNTS):
            raise InputError(f"{folder} is already encoded, so it cannot be read with other paths.")
        if kind:
            raise InputError(f"{folder} is a {kind}, not a corpus.")
    return None


def open_corpus(
    source: SourceOrStage,
    settings: CorpusSettings,
    resources: ResourceOptions,
    budget: Budget,
    keeps_fields: bool = False,
) -> Corpus:
    """Encode a source; or if it is encoded already, open it and apply `--where`."""
    stage = stage_of(source)
    if stage and stage.kind == COUNTS:
        raise SettingsError(
            f"{stage.name} holds counts, which serve only the methods that learn from counts, "
            "without --resamples. Give the corpus, or the output of `encode`."
        )
    if not stage:
        assert not isinstance(source, Vocabulary)
        return encode(source, settings, resources, budget, keeps_fields)
    corpus = source if isinstance(source, Corpus) else _load_corpus(Path(stage.name))
    return subset(corpus, settings, resources, budget) if settings.selecting.where else corpus


def opened_stage(source: SourceOrStage) -> Corpus | None:
    """Open the source if it is an encoded corpus, and return None for texts."""
    stage = stage_of(source)
    if not stage:
        return None
    if stage.kind == COUNTS:
        raise InputError(f"{stage.name} holds counts, and no documents.")
    return source if isinstance(source, Corpus) else _load_corpus(Path(stage.name))


def stage_contents(
    stage: Vocabulary, config: dict[str, Any], arrays: Arrays, stream: Spool
) -> Contents:
    """A stage's folder: its vocabulary, and the config, arrays and stream of its kind."""
    tokenizer, phrases = stage.tokenizer.stored()
    config = {"settings": stage.made_with, "tokenizer": tokenizer, "corpus": stage.facts, **config}
    lists = {"words": stage.words, "phrases": phrases}
    return Contents(config, lists, {"counts": stage.counts, **arrays}, stream)


def stage_vocabulary(folder: Path, contents: Contents) -> tuple[Vocabulary, Spool]:
    """The vocabulary and the stream that `stage_contents` was given."""
    config, lists, arrays, stream, _ = contents
    words = lists["words"]
    counts = arrays["counts"].copy()
    has_a_count_for_each_word = counts.shape == (len(words),) and counts.dtype == "int64"
    if stream is None or not has_a_count_for_each_word or counts.min() < 1:
        raise ValueError("its parts belong to different vocabularies")
    tokenizer = Tokenizer.restored(config["tokenizer"], lists["phrases"])
    facts = dict(config["corpus"])
    made_with = dict(config["settings"])
    return Vocabulary(str(folder), words, counts, tokenizer, facts, made_with), stream


def save_corpus(corpus: Corpus, folder: Path, overwrite: bool) -> None:
    contents = stage_contents(corpus, {}, {"documents": corpus.document_ends}, corpus.ids)
    write_folder(folder, CORPUS, contents._replace(fields=corpus.field_lines), overwrite)


def _load_corpus(folder: Path) -> Corpus:
    with read_folder(folder, CORPUS) as contents:
        vocabulary, ids = stage_vocabulary(folder, contents)
        corpus = Corpus(
            **vocabulary.as_keywords(),
            ids=ids,
            document_ends=contents.arrays["documents"].copy(),
            field_lines=contents.fields,
        )
        corpus.check()
        return corpus
