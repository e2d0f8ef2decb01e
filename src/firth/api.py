"""The jobs that start from a corpus. Each loads the compiled kernels only when it is called."""

from typing import TYPE_CHECKING

from firth.corpus.document import Source, Word
from firth.model.model import Model
from firth.settings import Counting, Reading, Training, takes_options

if TYPE_CHECKING:
    from firth.cooccurrence.counts import Counts


@takes_options(Training)
def train(source: Source, settings: Training) -> Model:
    """Train word vectors.

    `source` is a file or folder, several of them, or an iterable of texts or of token lists,
    which is read once. The options are those of `firth train`, with underscores.
    """
    from firth.training.run import train_model

    return train_model(source, settings)


@takes_options(Counting)
def count(source: Source, settings: Counting) -> "Counts":
    """Count how often words occur near each other, as GloVe sees it."""
    from firth.cooccurrence.counts import count_matrix
    from firth.corpus.encode import encode
    from firth.kernels.cpu.team import Team

    corpus = encode(source, settings)
    with Team(settings.threads) as team:
        return count_matrix(corpus, settings.window, team)


@takes_options(Reading)
def vocab(source: Source, settings: Reading) -> dict[Word, int]:
    """The words that training would see, with their counts, most frequent first."""
    from firth.corpus.encode import encode

    corpus = encode(source, settings)
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
