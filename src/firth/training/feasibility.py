"""What can be refused before training."""

from firth._kernels.rows import row_bytes
from firth._runtime.memory import Budget
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.methods.choice import Setup

_LEAST_CONTEXT = 0.05  # The share of tokens that must have one before them.


def has_pairs(vocabulary: Vocabulary) -> bool:
    """Whether any token has a neighbour."""
    return bool(vocabulary.facts["segments"] < vocabulary.tokens)


def check_context(vocabulary: Vocabulary) -> None:
    """Refuse a corpus in which nearly every token stands alone."""
    tokens = vocabulary.tokens
    pairs = tokens - vocabulary.facts["segments"]
    if pairs < _LEAST_CONTEXT * tokens:
        raise InputError(
            f"of {tokens:,} tokens in {vocabulary.name}, {pairs:,} follow another on their line or "
            "in their row, so there is next to no context, and nothing to learn from. Put the "
            "words or items that belong together in one line, cell or list; or for a table of "
            "events, name the column of baskets or sessions with --group-by."
        )


def check_room(words: int, setup: Setup, resamples: int, is_saved: bool, budget: Budget) -> None:
    """Refuse a run whose weights and results would not fit in memory, or on the disk."""
    dim = setup.options.dim
    rows = setup.choice.method.rows_for_a_word(setup.options)
    weights = words * row_bytes(dim + 2) * (1 + rows)
    if setup.choice.recipe:  # PyTorch's optimisers keep their state beside each weight.
        weights *= 2
    result = words * 4 * dim * (rows + resamples)
    what = f"the weights of {words:,} words x {dim}"
    budget.require(weights + 2 * result, what, "lower --dim or --max-vocab")
    if is_saved:  # While a checkpoint is written, the one before it stays.
        budget.require_disk(2 * weights + result, "the model and its checkpoints")
