"""A model's settings, corpus and scores, each with what it means."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from firth.analysis.evaluate.evaluation import Score
from firth.config.options import options_of
from firth.corpus.options import GraphOptions, VocabularyOptions
from firth.methods.choice import MethodChoiceOptions, RecipeOptions, method_options
from firth.model.model import Model
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions
from firth.training.pooling.spec import PoolingOptions
from firth.training.settings import BootstrapOptions, ClusterOptions, UpdateOptions

_LONGEST_VALUE = 16  # It shortens fingerprints.
_GROUPS_OF_SETTINGS = (
    *(ReadingOptions, SelectionOptions, TokenizerOptions, VocabularyOptions),
    *(MethodChoiceOptions, RecipeOptions, BootstrapOptions, UpdateOptions, ClusterOptions),
    *(PoolingOptions, GraphOptions),
)
_CORPUS_FACTS = {
    "fingerprint": "A code that changes if the texts do.",
    "tokens_read": "The length of the texts, in words.",
    "tokens": "The same, without the words that were too rare to keep.",
    "segments": "How many lines or paragraphs there are. A word's surroundings end with its own.",
    "documents": "How many documents there are.",
    "known_words": "How many words of the last update the model had already.",
    "new_words": "How many words the last update added.",
}
# By the first word of a score's measure.
_MEASURES = {
    "accuracy": "Accuracy is the share of a test's analogies whose best guess is the right word.",
    "spearman": (
        "Spearman says how well the model agrees with people who rated pairs for similarity: 1 is "
        "the same order of pairs, and 0 is no agreement."
    ),
    "hit": (
        "The hit rate is the share of baskets in which a hidden item was among the first guesses. "
        "NDCG, also from 0 to 1, gives more for an earlier guess. The other rows score simpler "
        "ways of guessing, for comparison."
    ),
}


class Fact(NamedTuple):
    """A row of a table."""

    name: str
    value: str
    meaning: str


def fact_tables(model: Model) -> dict[str, list[Fact]]:
    """Give the tables of the settings and of the corpus, by their headings."""
    options = dict(method_options())
    for group in _GROUPS_OF_SETTINGS:
        options |= options_of(group)
    helps = {name: option.help for name, option in options.items()}
    return {
        "The model's settings": _facts(model.settings, helps),
        "The size of the texts": _facts(model.corpus, _CORPUS_FACTS),
    }


def about_scores(scores: list[Score]) -> list[str]:
    """Explain each measure that is in use, and the conditions of its test."""
    sentences = []
    for score in scores:
        measure = _MEASURES.get(score.measure.split()[0], "")
        sentences.append(f"{measure} The test's conditions: {score.protocol}")
    return list(dict.fromkeys(sentences))


def _facts(values: Mapping[str, Any], meanings: Mapping[str, str]) -> list[Fact]:
    # The conditions of --where may name folders. The methods paragraph gives those that do not.
    return [
        Fact(name.replace("_", " "), _cell(value), meanings.get(name, ""))
        for name, value in values.items()
        if name != "where"
    ]


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return str(value)[:_LONGEST_VALUE]
