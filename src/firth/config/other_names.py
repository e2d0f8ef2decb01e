"""Names that users type for firth's options, from habit with gensim, and what to type instead."""

from collections.abc import Callable, Container
from typing import NamedTuple


class Replacement(NamedTuple):
    """The option of ours that does another name's job, and a sentence that says so."""

    option: str
    advice: str = "For gensim's {theirs}, use {ours}."


_CORPUS_FIRST = "In place of gensim's {theirs}, give the corpus as the first argument."
_FIXED_SUBWORDS = "gensim's {theirs} is fixed in firth. {ours} turns character n-grams on."

_REPLACEMENTS = {
    "vector_size": Replacement("dim"),
    "size": Replacement("dim"),
    "iter": Replacement("epochs"),
    "alpha": Replacement("learning_rate"),
    "workers": Replacement("threads"),
    "negative": Replacement("negatives"),
    "ns_exponent": Replacement("negative_exponent"),
    "sample": Replacement("subsample"),
    "max_final_vocab": Replacement("max_vocab"),
    "max_vocab_size": Replacement("max_vocab"),
    "restrict_vocab": Replacement("max_vocab"),
    "callbacks": Replacement("callback", "For gensim's {theirs}, give one function as {ours}."),
    "case_insensitive": Replacement(
        "case_sensitive", "For gensim's {theirs}, use its opposite, {ours}."
    ),
    "sg": Replacement("method", "For gensim's {theirs}, set {ours} to skipgram or cbow."),
    "hs": Replacement(
        "negatives", "firth has no hierarchical softmax. It uses negative sampling: see {ours}."
    ),
    "min_alpha": Replacement(
        "learning_rate", "firth has no final learning rate to set. {ours} sets the first."
    ),
    "compute_loss": Replacement("epochs", "firth always computes the loss of each epoch."),
    "min_n": Replacement("subwords", _FIXED_SUBWORDS),
    "max_n": Replacement("subwords", _FIXED_SUBWORDS),
    "bucket": Replacement("subwords", _FIXED_SUBWORDS),
    # The jobs whose first argument is a corpus are those that have min_count.
    "sentences": Replacement("min_count", _CORPUS_FIRST),
    "corpus_file": Replacement("min_count", _CORPUS_FIRST),
    "corpus_iterable": Replacement("min_count", _CORPUS_FIRST),
    "binary": Replacement("format", "For gensim's {theirs}, set {ours} to word2vec-binary."),
    # Only `compare` has deals. Its command takes --words, but its function does not.
    "words": Replacement("deals", "Every word is compared. Pick some with result.paths(words)."),
    # This one is firth's own name for how many results to list.
    "top": Replacement("max_vocab", "To use only the most frequent words, give {ours}."),
}

# By an option's name and a value that it does not take.
ADVICE_FOR_VALUES = {
    ("method", "word2vec"): "word2vec's two methods are skipgram and cbow.",
    ("method", "fasttext"): "For fastText's method, give skipgram or cbow with --subwords.",
}


def advice_for(name: str, options: Container[str], spell: Callable[[str], str] = str) -> str:
    """Say what to type in place of `name`, or return "" if none of `options` does its job.

    `spell` writes an option's name as the user would type it.
    """
    replacement = _REPLACEMENTS.get(name)
    if replacement is None or replacement.option not in options:
        return ""
    return replacement.advice.format(theirs=name, ours=spell(replacement.option))
