"""The paragraph for a paper's methods section."""

import os
from typing import TYPE_CHECKING, Any

from firth._io.files import StrPath
from firth._io.messages import counted
from firth.analysis.change.changes import Comparison
from firth.analysis.change.methods import comparison_test_sentences, regression_test_sentences
from firth.analysis.change.titles import condition_without_paths
from firth.config.options import options_of
from firth.corpus.windows import CONTEXT_REACH
from firth.errors import InputError
from firth.methods.registry import METHODS
from firth.model.intervals import has_intervals
from firth.model.loading import as_model
from firth.model.model import Model

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression
    from firth.analysis.change.timeline.results import Timeline
    from firth.analysis.concepts.trends import Trends

_RULES_TO_NAME = 3


def describe_methods(
    subject: "Model | StrPath | Comparison | Regression | Timeline | Trends",
) -> str:
    """Write the paragraph for a paper that says how a model or a result was made.

    Args:
        subject: A model or its path, or the result of `compare`, `regress`, `timeline`,
            `axis_over_time` or `weat_over_time`.

    Returns:
        A paragraph with the corpus's size, the rules for words, the settings, firth's version and
        whom to cite. It names no file or folder.

    Example:
        >>> sentences = firth.describe_methods(model).split(". ")
        >>> sentences[1]
        'Words were tokenized and lower-cased, and those with at least 5 uses were kept'
    """
    from firth.analysis.change.timeline.results import Timeline
    from firth.analysis.concepts.trends import Trends

    if isinstance(subject, Model | str | os.PathLike):
        sentences = _model_sentences(as_model(subject))
    elif isinstance(subject, Comparison):
        sentences = _comparison_sentences(subject)
    elif isinstance(subject, Timeline | Trends):
        sentences = [*_shared_space_sentences(subject), *subject.method_sentences()]
    else:
        check_is_regression(subject, "describe_methods")
        sentences = _regression_sentences(subject)
    return " ".join(sentences)


def check_is_regression(subject: object, function: str) -> None:
    """Refuse a subject that is no model or comparison, unless it is a regression."""
    from firth.analysis.change.regression import Regression

    if not isinstance(subject, Regression):
        raise InputError(
            f"{function} takes a model, its path, or the result of compare or regress, "
            f"not {type(subject).__name__}."
        )


def listed(items: list[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def _model_sentences(model: Model) -> list[str]:
    if "method" not in model.settings or not model.corpus:
        raise InputError(
            "these vectors have no record of their training, so it cannot be described. "
            "Only a model folder that firth wrote has one."
        )
    if model.settings.get("graph"):
        return [_walks(model), _training(model).replace(" words ", " nodes ", 1)]
    sentences = [_corpus_size(model.corpus), _word_rules(model), _training(model)]
    sentences += _pooling(model)
    if model.settings.get("resamples") and has_intervals(model):
        documents = "the earlier model's documents" if "init" in model.settings else "the documents"
        if "cluster_by" in model.settings:
            documents += f", grouped by {model.settings['cluster_by']}"
        sentences.append(
            f"Intervals come from {model.settings['resamples']} more models, each of a bootstrap "
            f"sample of {documents}."
        )
    return sentences


def _comparison_sentences(result: Comparison) -> list[str]:
    alignment = (
        "The spaces were aligned by orthogonal Procrustes (Hamilton, Leskovec and Jurafsky, 2016), "
        "and a word's change is its cosine distance."
    )
    if not result.documents:  # Models were compared.
        return [alignment]
    sizes = [
        f"{title} ({counted(documents, 'documents')}, {counted(sum(counts.values()), 'tokens')})"
        for title, documents, counts in zip(
            result.titles, result.documents, result.counts, strict=True
        )
    ]
    sentences = [
        f"We compared {listed(sizes)}.",
        "These sizes count only the tokens of words that were frequent enough, in all the texts "
        "together, to be kept.",
        _word_rules(result.models[-1]),
        _training(result.models[-1], "Vectors for each"),
        alignment,
    ]
    return [*sentences, *comparison_test_sentences(result)]


def _shared_space_sentences(result: "Regression | Timeline | Trends") -> list[str]:
    sentences = [_corpus_size(result.corpus)]
    if result.model.corpus.get("fingerprint") == result.corpus["fingerprint"]:
        sentences += [_word_rules(result.model), _training(result.model)]
    else:
        sentences.append(_training(result.model, "The vectors, which came from a separate model,"))
    sentences += _pooling(result.model)
    return sentences


def _regression_sentences(result: "Regression") -> list[str]:
    sentences = _shared_space_sentences(result)
    fields = listed(result.by)
    if result.adjust:
        fields += f", adjusting for {listed(result.adjust)}"
    return [
        *sentences,
        "Each use of a word was given an à la carte vector (Khodak et al., 2018) from the "
        f"{CONTEXT_REACH} words on each side, and these were regressed on {fields} "
        "(Rodriguez, Spirling and Stewart, 2023).",
        *regression_test_sentences(result),
    ]


def _corpus_size(facts: dict[str, Any]) -> str:
    return (
        f"The corpus has {counted(facts['tokens_read'], 'tokens')} in "
        f"{counted(facts['documents'], 'documents')} (fingerprint {facts['fingerprint'][:12]})."
    )


def _walks(model: Model) -> str:
    settings = model.settings
    edges = "directed edges" if settings["directed"] else "undirected edges"
    return (
        f"On a graph of {counted(model.corpus['edges'], edges)}, each node had "
        f"{counted(settings['walks'], 'random walks')} of length {settings['walk_length']}, with "
        f"p {settings['p']:g} and q {settings['q']:g} (Grover and Leskovec, 2016)."
    )


def _word_rules(model: Model) -> str:
    """Say which documents were read, how they were cut into words, and which words were kept."""
    settings, tokenizer = model.settings, model.tokenizer
    steps = ["taken as given" if tokenizer.pretokenized else "tokenized"]
    if settings.get("token") == "lemma":
        steps.append("reduced to lemmas")
    if not tokenizer.pretokenized and not tokenizer.keep_case:
        steps.append("lower-cased")
    if tokenizer.social:
        steps[0] += " (with emoji, hashtags and user names as words)"
    if tokenizer.segmenter:
        steps.append(f"segmented with {tokenizer.segmenter}")
    if tokenizer.phrases:
        steps.append("joined into phrases by normalised PMI")

    text = (
        f"Words were {listed(steps)}, and those with at least "
        f"{counted(settings['min_count'], 'uses')} were kept"
    )
    if "max_vocab" in settings:
        text += f", up to the {settings['max_vocab']:,} most frequent"
    if "init" in settings:
        text += ", as were all the words of an earlier model"
    if settings.get("where"):
        conditions = [condition_without_paths(condition) for condition in settings["where"]]
        text = f"Documents were selected by {listed(conditions)}. {text}"
    return f"{text}."


def _training(model: Model, subject: str | None = None) -> str:
    """Say how the vectors were trained, starting with `subject` if there is one."""
    settings = model.settings
    method = METHODS.get(settings.get("method", ""))
    if not method:
        return f"The vectors, of {model.dim} dimensions, were trained elsewhere."
    names = [*options_of(method.options), "recipe", "workers"]
    if "init" in settings:  # An update keeps the n-grams, but does not train them.
        names = [name for name in names if name != "subwords"]
    values = _setting_texts(settings, names)
    how = f"with firth {model.trained_by} by {method.description} ({', '.join(values)})"
    if "init" in settings:
        return _update(model, how, subject)
    subject = subject or f"Vectors for {len(model):,} words"
    text = f"{subject} were trained {how}"
    if settings.get("subwords"):
        text += ", with character n-grams (Bojanowski et al., 2017)"
    return f"{text}."


def _pooling(model: Model) -> list[str]:
    """Say by which rules a word's forms were pooled, if any were."""
    if not model.pooling:
        return []
    rules = model.pooling.rules
    strongest = listed([str(rule) for rule in rules[:_RULES_TO_NAME]])
    when = "In the earlier model, each" if "init" in model.settings else "Each"
    return [
        f"{when} word's vector was pooled with those of its other forms, by "
        f"{counted(len(rules), 'rules')} for endings that were induced from the corpus (after "
        f"Soricut and Och, 2015), led by {strongest}."
    ]


def _update(model: Model, how: str, subject: str | None) -> str:
    """Say what an update trained, and what it kept from the earlier model."""
    if subject:
        sentences = [f"{subject} came from an earlier model, which was updated {how}."]
    else:
        sentences = [f"That model was updated on this corpus {how}."]
    if "new_words" in model.corpus:  # Older updates have no record of these.
        added = f"The update added {counted(model.corpus['new_words'], 'words')}"
        if model.settings["freeze"]:
            sentences.append(f"{added}; the earlier words kept their vectors.")
        else:
            known = counted(model.corpus["known_words"], "earlier words")
            sentences.append(
                f"{added}, and moved {known} towards the newly trained vectors, each by the share "
                "of its uses that were new; any other words kept their vectors."
            )
    elif model.settings.get("freeze"):
        sentences.append("Only the new words were trained.")
    else:
        sentences.append("Only the words of the new corpus were trained.")
    if model.subwords:
        sentences.append(
            "The earlier model's character n-grams (Bojanowski et al., 2017) were kept unchanged."
        )
    return " ".join(sentences)


def _setting_texts(settings: dict[str, Any], names: list[str]) -> list[str]:
    """Spell out those of the named settings that are in use, such as "window 5"."""
    texts = []
    for name in names:
        value = settings.get(name)
        label = name.replace("_", " ")
        if value is True:
            texts.append(label)
        elif value or (name == "seed" and value == 0):  # For any other setting, 0 means off.
            texts.append(f"{label} {value}")
    return texts
