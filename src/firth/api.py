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
from firth.analysis.shared_space import TRAINING_OPTIONS, SharedSpaceOptions
from firth.config.options import Given, Option, flag, group_of, options_of
from firth.config.signatures import takes_options, takes_sides_and_options
from firth.corpus.options import CorpusSettings, GraphOptions, VocabularyOptions, WindowOptions
from firth.corpus.vocabulary import SourceOrStage
from firth.errors import SettingsError
from firth.methods.choice import MethodChoiceOptions, RecipeOptions, method_options, with_recipe
from firth.methods.registry import (
    DEFAULT_FOR_COUNTS,
    EveryMethodsOptions,
)
from firth.model.folder import MODEL
from firth.model.model import Model
from firth.text.documents import Word
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions
from firth.training.pooling.spec import PoolingOptions
from firth.training.settings import (
    BootstrapOptions,
    ClusterOptions,
    RunOptions,
    Settings,
    UpdateOptions,
    check_combinations,
    default_method,
    resolve,
    with_pooling,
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


# These classes are the functions' signatures, as `config/signatures.py` explains. A class lists the
# options of its last group first.
@dataclass(frozen=True, kw_only=True)
class _CorpusOptions(
    ResourceOptions, VocabularyOptions, TokenizerOptions, SelectionOptions, ReadingOptions
): ...


@dataclass(frozen=True)
class _VocabParameters(_CorpusOptions):
    source: SourceOrStage


@dataclass(frozen=True)
class _EncodeParameters(OutputOptions, _CorpusOptions):
    source: SourceOrStage


@dataclass(frozen=True)
class _CountParameters(OutputOptions, _CorpusOptions, WindowOptions):
    source: SourceOrStage


@dataclass(frozen=True)
class _TrainParameters(
    ClusterOptions,
    RecipeOptions,
    RunOptions,
    OutputOptions,
    GraphOptions,
    _CorpusOptions,
    UpdateOptions,
    BootstrapOptions,
    PoolingOptions,
    EveryMethodsOptions,
    MethodChoiceOptions,
):
    source: SourceOrStage


@dataclass(frozen=True)
class _CompareParameters(
    EveryMethodsOptions, MethodChoiceOptions, _CorpusOptions, ComparisonOptions
): ...


@dataclass(frozen=True)
class _PassagesParameters(_CorpusOptions, PassageOptions, QueryOptions):
    source: SourceOrStage


@dataclass(frozen=True)
class _RegressParameters(SharedSpaceOptions, RegressionOptions, QueryOptions):
    source: SourceOrStage


def _with_default(group: type, name: str, default: object, shown: str) -> dict[str, Option]:
    """Return one of a group's options, with another default."""
    option = dataclasses.replace(options_of(group)[name], default=default, shown_default=shown)
    return {name: option}


_COUNTING_WINDOW = DEFAULT_FOR_COUNTS.defaults["window"]
_WINDOW_FOR_COUNTING = _with_default(
    WindowOptions, "window", _COUNTING_WINDOW, str(_COUNTING_WINDOW)
)


@takes_options(_TrainParameters, method_options())
def train(source: SourceOrStage, *, given: Given) -> Model:
    """Train word vectors on a corpus.

    Args:
        source: A file, folder or pattern, or several; a table; an iterable of texts or of token
            lists, which is read once; or the result of `encode` or `count`. With `graph`, it is
            a file, table or list of edges, a sparse matrix of SciPy, or a graph of networkx.

    Returns:
        The model. With `output`, it is also saved in that folder.

    Example:
        >>> texts = ["The navy needs more ships.", "The army needs more horses."] * 50
        >>> firth.train(texts, dim=8, epochs=2)
        <firth.Model: 7 words, 8 dimensions>
    """
    from firth.corpus.stages import COUNTS, stage_of
    from firth.training.graphs import with_walks
    from firth.training.run import train_model
    from firth.training.updating.inheritance import inherit

    check_combinations(given)
    _check_output(given, MODEL)
    source, given = with_walks(source, given)
    given = with_recipe(given)
    stage = stage_of(source)
    if stage:
        given = stage.complete_options(given)
    inheritance = None
    if "init" in given:
        inheritance = inherit(source, given, stage)
        source, given = inheritance.source, inheritance.options
    default = DEFAULT_FOR_COUNTS if stage and stage.kind == COUNTS else default_method(given)
    settings = resolve(with_pooling(given, default), default, inheritance)
    with terminating_cleanly(), _backend_for(settings) as backend:
        return train_model(source, settings, backend)


@takes_options(_VocabParameters)
def vocab(source: SourceOrStage, *, given: Given) -> dict[Word, int]:
    """Count the words that training would see, to check how a corpus is read.

    Args:
        source: The corpus, in any form that `train` takes.

    Returns:
        Each word's count, most frequent first.

    Example:
        >>> firth.vocab(["The cat saw the dog.", "The dog ran."], min_count=2)
        {'the': 3, 'dog': 2}
    """
    corpus = _corpus(source, given, _budget(given))
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


@takes_options(_EncodeParameters)
def encode(source: SourceOrStage, *, given: Given) -> "Corpus":
    """Turn a corpus into word ids, so that several runs need read it only once.

    Args:
        source: The corpus, in any form that `train` takes.

    Returns:
        The encoded corpus, which `train` and `count` take in place of the text. With `output`, it
        is also saved in that folder.

    Example:
        >>> corpus = firth.encode(["The cat saw the dog.", "The dog ran."], min_count=2)
        >>> corpus.words, corpus.tokens
        (['the', 'dog'], 5)
    """
    from firth.corpus.stages import CORPUS, save_corpus

    destination = _check_output(given, CORPUS)
    corpus = _corpus(source, given, _budget(given), keeps_fields=True)
    if destination.folder:
        save_corpus(corpus, destination.folder, destination.overwrite)
    return corpus


@takes_options(_CountParameters, _WINDOW_FOR_COUNTING)
def count(source: SourceOrStage, *, given: Given) -> "Counts":
    """Count how often words occur near each other. Each meeting adds 1/distance to its pair.

    Args:
        source: The corpus, in any form that `train` takes.

    Returns:
        The counts, which `train` takes for GloVe and SVD. With `output`, they are also saved in
        that folder.

    Example:
        >>> counts = firth.count([["a", "b", "c"]], window=2, min_count=1)
        >>> counts.matrix.toarray()[0].tolist()
        [0.0, 1.0, 0.5]
    """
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


@takes_sides_and_options(_CompareParameters, TRAINING_OPTIONS)
def compare(*sides: Any, given: Given) -> "Comparison":
    """Find the words that are used differently in one corpus than in another.

    Each side gets a model. A word has changed if its vector moved further between the sides
    than it does when the documents, or their authors, are shuffled between them.

    Args:
        *sides: Two or more corpora, in order; or one corpus, which `by` cuts into slices; or two
            or more models or their paths. One dict of sides gives them names. Models have no
            documents to shuffle, so their words are ranked but not tested, and they take no
            option but `labels` and `quiet`.

    Returns:
        The comparison. Start with its `summary()` and `changes()`.

    Example:
        >>> comparison = firth.compare(
        ...     speeches, names="{year:d}{}", by="year:1900", dim=20, deals=1
        ... )
        >>> "economy" in comparison.significant
        True
    """
    from firth.analysis.change.comparison import compare_sides

    return compare_sides(sides, given)


@takes_options(_PassagesParameters)
def passages(source: SourceOrStage, *, given: Given) -> "Records[Passage]":
    """Find each use of some `words` in its context, or with `by` each slice's most typical uses.

    Args:
        source: The corpus, in any form that `train` takes, except an encoded one.

    Returns:
        The passages, word by word, in a list that also has `to_pandas()` and `to_polars()`.

    Example:
        >>> (use,) = firth.passages(["Give me Liberty or give me death."], words="liberty")
        >>> use.before, use.match, use.after
        ('Give me ', 'Liberty', ' or give me death.')
    """
    from firth.analysis.records import Records
    from firth.analysis.retrieval.passages import find_passages

    return Records(find_passages(source, given))


@takes_options(_RegressParameters, TRAINING_OPTIONS)
def regress(source: SourceOrStage, *, given: Given) -> "Regression":
    """Test whether some `words` are used in other contexts by one group of documents than another.

    `by` names the fields that make the groups. Unlike `compare`, this needs only one model for the
    whole corpus, so it works for small groups, and it can hold other fields constant. Without
    `words`, it screens the whole vocabulary.

    Args:
        source: The corpus, in any form that `train` takes.

    Returns:
        A list with an `Effect` for each word and term.

    Example:
        >>> (effect,) = firth.regress(
        ...     speeches, words="economy", names="{year:d}{}", by="year:1900", model=model
        ... )
        >>> effect.significant
        True
    """
    from firth.analysis.change.regression import regress_words

    _required(given, "by")
    return regress_words(source, given)


def _required(given: Given, name: str) -> Any:
    if name not in given:
        raise SettingsError(f"{flag(name)} is needed.")
    return given[name]


def _check_output(given: Given, kind: str) -> OutputOptions:
    """Refuse an output that cannot be written, before any work is done."""
    destination = group_of(OutputOptions, given)
    if destination.folder:
        may_exist = destination.overwrite or bool(given.get("resume"))
        check_output_folder(destination.folder, kind, may_exist)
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
