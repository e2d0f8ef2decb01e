"""The jobs that start from a corpus. Each loads the compiled kernels only when it is called."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from firth._io.folders import check_output_folder
from firth._io.options import OutputOptions
from firth._runtime.extras import require_extra
from firth._runtime.interrupts import terminating_cleanly
from firth._runtime.options import ResourceOptions
from firth.analysis.change.options import ComparisonOptions, RegressionOptions
from firth.analysis.options import QueryOptions
from firth.analysis.retrieval.options import PassageOptions
from firth.config.options import Given, Option, flag, group_of, options_of
from firth.config.signatures import Options, takes_options, takes_sides_and_options
from firth.corpus.options import CorpusSettings, VocabularyOptions, WindowOptions
from firth.corpus.vocabulary import SourceOrStage
from firth.errors import SettingsError
from firth.methods.choice import MethodChoiceOptions, RecipeOptions, method_options, with_recipe
from firth.methods.registry import (
    DEFAULT,
    DEFAULT_FOR_COMPARING,
    DEFAULT_FOR_COUNTS,
    EveryMethodsOptions,
)
from firth.model.folder import MODEL
from firth.model.model import Model
from firth.text.documents import Word
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions
from firth.training.settings import (
    BootstrapOptions,
    ClusterOptions,
    RunOptions,
    Settings,
    UpdateOptions,
    check_combinations,
    default_method,
    method_for_comparing,
    resolve,
)

if TYPE_CHECKING:
    from firth._runtime.memory import Budget
    from firth.analysis.change.changes import Comparison
    from firth.analysis.change.regression import Regression
    from firth.analysis.records import Records
    from firth.cooccurrence.counts import Counts
    from firth.corpus.corpus import Corpus
    from firth.text.quoting.concordance import Passage
    from firth.training.backend import Backend


# Each job's keywords are the options of the groups that its class inherits, from the last group on.
@dataclass(frozen=True, kw_only=True)
class _Vocab(
    ResourceOptions, VocabularyOptions, TokenizerOptions, SelectionOptions, ReadingOptions
): ...


@dataclass(frozen=True, kw_only=True)
class _Encode(OutputOptions, _Vocab): ...


@dataclass(frozen=True, kw_only=True)
class _Count(_Encode, WindowOptions): ...


@dataclass(frozen=True, kw_only=True)
class _Train(
    ClusterOptions,
    RunOptions,
    _Encode,
    RecipeOptions,
    BootstrapOptions,
    UpdateOptions,
    EveryMethodsOptions,
    MethodChoiceOptions,
): ...


@dataclass(frozen=True, kw_only=True)
class _Compare(_Vocab, EveryMethodsOptions, MethodChoiceOptions, ComparisonOptions): ...


@dataclass(frozen=True, kw_only=True)
class _Passages(_Vocab, PassageOptions, QueryOptions): ...


@dataclass(frozen=True, kw_only=True)
class _Regress(
    _Vocab, EveryMethodsOptions, MethodChoiceOptions, RegressionOptions, QueryOptions
): ...


def _with_default(options: dict[str, Option], name: str, value: object, shown: object) -> Options:
    """The options, with another default for one of them."""
    option = dataclasses.replace(options[name], default=value, shown_default=str(shown))
    return options | {name: option}


_COUNTING_WINDOW = DEFAULT_FOR_COUNTS.defaults["window"]
_COMPARING_METHOD = f"{DEFAULT_FOR_COMPARING.name}, or {DEFAULT.name} for an option that it lacks"


@takes_options(_Train, options_of(_Train) | method_options())
def train(source: SourceOrStage, given: Given) -> Model:
    """Train word vectors.

    `source` is a file, folder or pattern, or several; a table; an iterable of texts or of token
    lists, which is read once; or the result of `encode` or `count`.
    """
    from firth.corpus.stages import COUNTS, stage_of
    from firth.training.run import train_model
    from firth.training.updating.inheritance import inherit

    check_combinations(given)
    _check_output(given, MODEL)
    given = with_recipe(given)
    stage = stage_of(source)
    if stage:
        given = stage.complete_options(given)
    inheritance = None
    if "init" in given:
        inheritance = inherit(source, given, stage)
        source, given = inheritance.source, inheritance.options
    default = DEFAULT_FOR_COUNTS if stage and stage.kind == COUNTS else default_method(given)
    settings = resolve(given, default, inheritance)
    with terminating_cleanly(), _backend_for(settings) as backend:
        return train_model(source, settings, backend)


@takes_options(_Vocab, options_of(_Vocab))
def vocab(source: SourceOrStage, given: Given) -> dict[Word, int]:
    """The words that training would see, with their counts, most frequent first."""
    corpus = _corpus(source, given, _budget(given))
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


@takes_options(_Encode, options_of(_Encode))
def encode(source: SourceOrStage, given: Given) -> "Corpus":
    """Turn a corpus into word ids, once, for any number of runs."""
    from firth.corpus.stages import CORPUS, save_corpus

    destination = _check_output(given, CORPUS)
    corpus = _corpus(source, given, _budget(given), keeps_fields=True)
    if destination.folder:
        save_corpus(corpus, destination.folder, destination.overwrite)
    return corpus


@takes_options(
    _Count, _with_default(options_of(_Count), "window", _COUNTING_WINDOW, _COUNTING_WINDOW)
)
def count(source: SourceOrStage, given: Given) -> "Counts":
    """Count how often words occur near each other: the sum of 1/distance for each pair."""
    from firth._runtime.threads import ThreadPool
    from firth.cooccurrence.counts import count_corpus, open_counts, save_counts
    from firth.corpus.stages import COUNTS

    destination = _check_output(given, COUNTS)
    given = _with_stage_options(source, given)
    budget = _budget(given)
    with ThreadPool(given.get("threads")) as pool:
        counts = open_counts(source) or count_corpus(
            _corpus(source, given, budget), given.get("window", _COUNTING_WINDOW), pool, budget
        )
    if destination.folder:
        save_counts(counts, destination.folder, destination.overwrite)
    return counts


@takes_sides_and_options(
    _Compare,
    _with_default(options_of(_Compare) | method_options(), "method", None, _COMPARING_METHOD),
)
def compare(sides: tuple[Any, ...], given: Given) -> "Comparison":
    """Compare corpora, or models; or with `by`, the slices of one corpus.

    One dict of sides gives them names. Models take no option but `labels` and `quiet`.
    """
    from firth.analysis.change.comparison import compare_sides

    return compare_sides(sides, given)


@takes_options(_Passages, options_of(_Passages))
def passages(source: SourceOrStage, given: Given) -> "Records[Passage]":
    """Each use of these words in its context; or with `by`, each slice's most typical uses."""
    from firth.analysis.records import Records
    from firth.analysis.retrieval.passages import find_passages

    return Records(find_passages(source, given))


@takes_options(
    _Regress,
    _with_default(options_of(_Regress) | method_options(), "method", None, _COMPARING_METHOD),
)
def regress(source: SourceOrStage, given: Given) -> "Regression":
    """Test whether the contexts of words differ with the fields of their documents."""
    from firth.analysis.change.regression import regress_words

    words = _required(given, "words")
    _required(given, "by")
    if "model" in given:
        _refuse_training_options(given)
    settings = resolve(_with_stage_options(source, given), method_for_comparing(given))
    return regress_words(source, words, group_of(RegressionOptions, given), settings)


def _required(given: Given, name: str) -> Any:
    if name not in given:
        raise SettingsError(f"{flag(name)} is needed.")
    return given[name]


def _refuse_training_options(given: Given) -> None:
    for name in ("method", *method_options()):
        if name in given and name != "seed":  # The seed also decides a test's permutations.
            raise SettingsError(
                f"{flag(name)} applies to training, and --model is trained already."
            )


def _check_output(given: Given, kind: str) -> OutputOptions:
    """Refuse an output that cannot be written, before any work is done."""
    destination = group_of(OutputOptions, given)
    if destination.folder:
        check_output_folder(
            destination.folder, kind, destination.overwrite or bool(given.get("resume"))
        )
    return destination


def _budget(given: Given) -> "Budget":
    from firth._runtime.memory import Budget

    return Budget(given.get("memory"), given.get("output"))


def _with_stage_options(source: SourceOrStage, given: Given) -> Given:
    """If the source is the result of `encode` or `count`, add the options it was made with."""
    from firth.corpus.stages import stage_of

    stage = stage_of(source)
    return stage.complete_options(given) if stage else given


def _corpus(
    source: SourceOrStage, given: Given, budget: "Budget", keeps_fields: bool = False
) -> "Corpus":
    from firth.corpus.stages import open_corpus

    settings = CorpusSettings.of(_with_stage_options(source, given))
    return open_corpus(source, settings, group_of(ResourceOptions, given), budget, keeps_fields)


def _backend_for(settings: Settings) -> "Backend":
    common = (settings.choice, settings.resources, settings.output.folder)
    if settings.cluster.cluster is not None:
        require_extra("ray", "--cluster")
        from firth.cluster.backend import ClusterBackend

        return ClusterBackend(*common, settings.cluster)
    if settings.choice.recipe:
        require_extra("torch", "--recipe")
        from firth.torch.recipes import RecipeBackend

        return RecipeBackend(*common, settings.steps)
    from firth.training.backend import Backend

    return Backend(*common)
