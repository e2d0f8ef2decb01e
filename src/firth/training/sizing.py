"""What a corpus's size decides, and what can be refused before training."""

from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth._simd.rows import row_bytes
from firth.config.settings import LEARNERS, SUBSAMPLE, WORD2VEC, Training
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.methods.word2vec.schedule import keep_probabilities
from firth.methods.word2vec.weights import SMALL_CORPUS

# Epochs at the reference size, the power by which they grow as the corpus shrinks, and the fewest.
_EPOCHS = {"skipgram": (10, 0.35, 2), "cbow": (18, 0.25, 3), "glove": (15, 0.25, 10)}
_REFERENCE_TOKENS = 17_000_000
_MOST_EPOCHS = 200
_LEAST_SHARE_KEPT = 0.35  # Of the tokens, by the default subsampling.
_COUNT_TO_THIN = 1600  # A small corpus cannot spare the tokens of rarer words.
_SMALL_CORPUS_RATE = 0.025
_LEAST_CONTEXT = 0.05  # The share of tokens that must have one before them.
_NGRAMS_FOR_A_WORD = 7  # Distinct ones, about.


def sized(settings: Training, counts: Longs) -> Training:
    """The settings, with those defaults that depend on the corpus."""
    if settings.recipe or settings.method not in LEARNERS:
        return settings
    usual, power, fewest = _EPOCHS[settings.method]
    epochs = round(usual * (_REFERENCE_TOKENS / counts.sum()) ** power)
    defaults: dict[str, float] = {"epochs": min(max(epochs, fewest), _MOST_EPOCHS)}
    if settings.method in WORD2VEC:
        subsample = float(
            f"{min(max(_COUNT_TO_THIN / counts.sum(), SUBSAMPLE), 10 * SUBSAMPLE):.1g}"
        )
        while counts @ keep_probabilities(counts, subsample) < _LEAST_SHARE_KEPT * counts.sum():
            subsample *= 2
        defaults["subsample"] = subsample
    if settings.method == "cbow" and counts.sum() < SMALL_CORPUS:
        defaults["learning_rate"] = _SMALL_CORPUS_RATE
    return settings.replace(**defaults | settings.given)


def has_pairs(vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.facts["segments"] < vocabulary.tokens)


def check_feasible(vocabulary: Vocabulary, settings: Training, budget: Budget) -> None:
    tokens = vocabulary.tokens
    if (pairs := tokens - vocabulary.facts["segments"]) < _LEAST_CONTEXT * tokens:
        raise InputError(
            f"of {tokens:,} tokens in {vocabulary.name}, {pairs:,} follow another on their line or "
            "in their row, so there is next to no context, and nothing to learn from. Put the "
            "words or items that belong together in one line, cell or list."
        )
    words, ngrams = len(vocabulary.words), _NGRAMS_FOR_A_WORD * bool(settings.subwords)
    weights = words * row_bytes(settings.dim + 2) * (2 + ngrams) * (1 + bool(settings.recipe))
    result = words * 4 * settings.dim * (1 + ngrams + (settings.resamples or 0))
    what = f"the weights of {words:,} words x {settings.dim}"
    budget.require(weights + 2 * result, what, "lower --dim or --max-vocab")
    if settings.output:  # While a checkpoint is written, the one before it stays.
        budget.require_disk(2 * weights + result, "the model and its checkpoints")
