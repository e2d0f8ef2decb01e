"""What can be refused before training."""

from firth._kernels.rows import row_bytes
from firth._runtime.memory import Budget
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.methods.choice import Setup

_LEAST_CONTEXT = 0.05  # The share of tokens that must have one before them.


def has_pairs(vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.facts["segments"] < vocabulary.tokens)


def check_context(vocabulary: Vocabulary) -> None:
    tokens = vocabulary.tokens
    if (pairs := tokens - vocabulary.facts["segments"]) < _LEAST_CONTEXT * tokens:
        raise InputError(
            f"of {tokens:,} tokens in {vocabulary.name}, {pairs:,} follow another on their line or "
            "in their row, so there is next to no context, and nothing to learn from. Put the "
            "words or items that belong together in one line, cell or list; or for a table of "
            "events, name the column of baskets or sessions with --group-by."
        )


def check_room(words: int, setup: Setup, resamples: int, is_saved: bool, budget: Budget) -> None:
    dim, rows = setup.options.dim, setup.choice.method.rows_for_a_word(setup.options)
    weights = words * row_bytes(dim + 2) * (1 + rows) * (1 + bool(setup.choice.recipe))
    result = words * 4 * dim * (rows + resamples)
    what = f"the weights of {words:,} words x {dim}"
    budget.require(weights + 2 * result, what, "lower --dim or --max-vocab")
    if is_saved:  # While a checkpoint is written, the one before it stays.
        budget.require_disk(2 * weights + result, "the model and its checkpoints")
