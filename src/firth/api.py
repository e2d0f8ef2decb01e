"""The jobs that start from a corpus. Each loads the compiled kernels only when it is called."""

from typing import TYPE_CHECKING

from firth._io.folders import check_output_folder
from firth.config.settings import Counting, Reading, Saving, Training, takes_options
from firth.model.model import Model
from firth.text.documents import Source, Word

if TYPE_CHECKING:
    from firth.cooccurrence.counts import Counts
    from firth.corpus.corpus import Corpus


@takes_options(Training)
def train(source: Source, settings: Training) -> Model:
    """Train word vectors.

    `source` is a file, folder or pattern, or several; a table; an iterable of texts or of token
    lists, which is read once; or the result of `encode` or `count`. The options are those of
    `firth train`, with underscores.
    """
    from firth.training.run import train_model

    return train_model(source, settings)


@takes_options(Saving)
def encode(source: Source, settings: Saving) -> "Corpus":
    """Strata a corpus into word ids, once, for any number of runs."""
    from firth._runtime.memory import Budget
    from firth.corpus import stages

    if settings.output:
        check_output_folder(settings.output, stages.CORPUS, settings.overwrite)
    corpus, settings = stages.open_corpus(source, settings, Budget(settings))
    if settings.output:
        stages.save_corpus(corpus, settings)
    return corpus


@takes_options(Counting)
def count(source: Source, settings: Counting) -> "Counts":
    """Count how often words occur near each other, as GloVe sees it."""
    from firth._runtime.memory import Budget
    from firth._runtime.threads import ThreadPool
    from firth.cooccurrence import counts
    from firth.corpus import stages

    if settings.output:
        check_output_folder(settings.output, stages.COUNTS, settings.overwrite)
    if stages.kind_of_stage(source) == stages.COUNTS:
        result, settings = counts.open_counts(source, settings)
    else:
        budget = Budget(settings)
        corpus, settings = stages.open_corpus(source, settings, budget)
        with ThreadPool(settings.threads) as pool:
            result = counts.count_corpus(corpus, settings, pool, budget)
    if settings.output:
        counts.save_counts(result, settings)
    return result


@takes_options(Reading)
def vocab(source: Source, settings: Reading) -> dict[Word, int]:
    """The words that training would see, with their counts, most frequent first."""
    from firth._runtime.memory import Budget
    from firth.corpus.stages import open_corpus

    corpus, _ = open_corpus(source, settings, Budget(settings))
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
