"""The building blocks with which each method declares its options and defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from firth._runtime.arrays import Longs
from firth.config.options import BY_METHOD, Option
from firth.corpus.options import WindowOptions

_REFERENCE_TOKENS = 17_000_000
_MOST_EPOCHS = 200


@dataclass(frozen=True, kw_only=True)
class MethodOptions(WindowOptions):
    """The options of every method."""

    dim: Annotated[int, Option("How many numbers each vector has.", least=1, most=2048)] = 100
    seed: Annotated[
        int,
        Option(
            "The seed of all random choices. The same seed gives exactly the same result.", least=0
        ),
    ] = 1


@dataclass(frozen=True, kw_only=True)
class GradientOptions(MethodOptions):
    """The options of every method that trains by gradient descent."""

    HEADING = "Tuning a method"

    epochs: Annotated[
        int,
        Option(
            "How many times to go through the corpus. The defaults are for "
            f"{_REFERENCE_TOKENS // 10**6} million tokens: a smaller corpus gets more, and a very "
            "wide window fewer.",
            least=1,
            most=100_000,
        ),
    ] = BY_METHOD
    learning_rate: Annotated[
        float, Option("How large the first steps of training are.", least=0, most=1e12)
    ] = BY_METHOD
    vectors: Annotated[
        str | None,
        Option(
            "Return the vectors as they were trained: the input vectors, or their sum with the "
            "output vectors. If you name no method, it is then cbow. "
            "The hybrid would still blend the chosen vectors with its counts.",
            choices=("input", "sum"),
        ),
    ] = None
    keep_contexts: Annotated[
        bool, Option("Also keep the output (context) vectors in the model.")
    ] = False


class CorpusProfile(NamedTuple):
    """What a default may depend on."""

    counts: Longs  # Of each word.
    neighbours: float = 0  # Of a token, on average, with the run's window.
    dim: int = MethodOptions.dim  # Of the run's vectors.
    has_subwords: bool = False

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())


class ByCorpus(NamedTuple):
    """A default that a rule computes from the corpus. Help texts show its description."""

    rule: Callable[[CorpusProfile], Any]
    description: str

    def __str__(self) -> str:
        return self.description


def epochs_by_corpus(usual: int, power: float, fewest: int, usual_neighbours: int) -> ByCorpus:
    """Return a default for --epochs that follows the work of an epoch.

    A corpus of the reference size gets the `usual` epochs. As a corpus shrinks, they grow by the
    given power of the ratio. Where a token has more than `usual_neighbours`, an epoch takes longer
    and teaches more, so they fall in proportion.
    """

    def rule(corpus: CorpusProfile) -> int:
        epochs: float = min(usual * (_REFERENCE_TOKENS / corpus.tokens) ** power, _MOST_EPOCHS)
        if corpus.neighbours > usual_neighbours:
            epochs *= usual_neighbours / corpus.neighbours
        return min(max(round(epochs), fewest), _MOST_EPOCHS)

    return ByCorpus(rule, str(usual))


@dataclass(frozen=True, eq=False)
class Recipe:
    """A classic tutorial's way to train a method, in PyTorch."""

    name: str
    defaults: Mapping[str, Any]  # It takes only these of its method's options, and the seed.
    batch_size: int


@dataclass(frozen=True)
class Adaptation:
    """How a method goes on training the vectors of --init. Models store these names."""

    trained_length: float  # The earlier vectors are scaled to this, the length that its own reach.
    # A known word's AdaGrad accumulator starts this many times higher, so it takes smaller steps.
    known_damping: float = 10
    # A linear map returns the trained vectors to the earlier space. Its ridge penalty pulls it
    # towards the identity, as strongly as this many words would.
    ridge_words: float = 10
