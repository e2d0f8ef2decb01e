"""The paragraph for a paper's methods section."""

import os
from typing import TYPE_CHECKING, Any

from firth._io.files import StrPath
from firth._io.messages import counted
from firth.analysis.change.changes import Comparison
from firth.analysis.change.titles import condition_without_paths
from firth.analysis.statistics.control import BAND, FALSE_DISCOVERY_RATE
from firth.config.options import options_of
from firth.corpus.windows import CONTEXT_REACH
from firth.errors import InputError
from firth.methods.registry import METHODS
from firth.model.loading import as_model
from firth.model.model import Model

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression

_CONTROL = (
    f"the false discovery rate was held at {FALSE_DISCOVERY_RATE:.0%} "
    "(Benjamini and Hochberg, 1995)"
)


def describe_methods(subject: "Model | StrPath | Comparison | Regression") -> str:
    """A paragraph for a paper: the corpus, the settings, the version, and whom to cite."""
    if isinstance(subject, str | os.PathLike):
        subject = as_model(subject)
    if isinstance(subject, Model):
        if "method" not in subject.settings:
            raise InputError("these vectors have no record of their training to describe.")
        sentences = [_corpus(subject.corpus), _words(subject), _training(subject)]
    elif isinstance(subject, Comparison):
        sentences = _comparison(subject)
    else:
        sentences = _regression(subject)
    return " ".join(filter(None, sentences))


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _corpus(facts: dict[str, Any]) -> str:
    return (
        f"The corpus has {counted(facts['tokens_read'], 'tokens')} in "
        f"{counted(facts['documents'], 'documents')} (fingerprint {facts['fingerprint'][:12]})."
    )


def _words(model: Model) -> str:
    settings, tokenizer = model.settings, model.tokenizer
    steps = ["taken as given" if tokenizer.pretokenized else "tokenized"]
    steps += ["reduced to lemmas"] * (settings.get("token") == "lemma")
    steps += ["lower-cased"] * (not tokenizer.pretokenized and not tokenizer.keep_case)
    steps += [f"segmented with {tokenizer.segmenter}"] * bool(tokenizer.segmenter)
    steps += ["joined into phrases by normalised PMI"] * bool(tokenizer.phrases)
    conditions = list(map(condition_without_paths, settings.get("where", ())))
    where = f"Documents were selected by {listed(conditions)}. " * bool(conditions)
    limit = (
        f", up to the {settings['max_vocab']:,} most frequent" if "max_vocab" in settings else ""
    )
    return (
        f"{where}Words were {listed(steps)}, and those with at least "
        f"{counted(settings['min_count'], 'uses')} were kept{limit}."
    )


def _training(model: Model, what: str = "") -> str:
    settings = model.settings
    if not (method := METHODS.get(settings.get("method", ""))):
        return f"The vectors, of {model.dim} dimensions, were trained elsewhere."
    what = what or f"Vectors for {len(model):,} words"
    values = [
        name.replace("_", " ") + ("" if settings[name] is True else f" {settings[name]}")
        for name in (*options_of(method.options), "recipe", "workers")
        if settings.get(name) not in (None, False) or (name == "seed" and name in settings)
    ]
    sentence = (
        f"{what} were trained with firth {model.trained_by} by "
        f"{method.description} ({', '.join(values)})"
    )
    sentence += ", with character n-grams (Bojanowski et al., 2017)" * bool(
        settings.get("subwords")
    )
    sentence += ", starting from earlier vectors" * ("init" in settings)
    if resamples := settings.get("resamples"):
        sentence += (
            f". Intervals come from {resamples} more models, of documents drawn with replacement"
        )
    return f"{sentence}."


def _comparison(result: Comparison) -> list[str]:
    last = result.models[-1]
    aligned = (
        "The spaces were aligned by orthogonal Procrustes (Hamilton, Leskovec and Jurafsky, 2016), "
        "and a word's change is its cosine distance."
    )
    if not result.documents:
        return [aligned]
    sizes = [
        f"{name} ({counted(size, 'documents')}, {counted(sum(counts.values()), 'tokens')})"
        for name, size, counts in zip(result.titles, result.documents, result.counts, strict=True)
    ]
    tested = (
        f"It was judged against words of like frequency and spread in {result.deals} random deals "
        f"of the documents, which also give the {BAND:.0%} bands, and {_CONTROL}."
    )
    training = _training(last, "Vectors for each")
    return [
        f"We compared {listed(sizes)}.",
        _words(last),
        training,
        aligned,
        tested * bool(result.deals),
    ]


def _regression(result: "Regression") -> list[str]:
    model, is_own = result.model, result.model.corpus == result.corpus
    adjusted = f", adjusting for {listed(result.adjust)}" * bool(result.adjust)
    return [
        _corpus(result.corpus),
        _words(model) if is_own else "",
        _training(model, "" if is_own else "Vectors from another corpus"),
        f"Each use of a word was given an à la carte vector (Khodak et al., 2018) from the "
        f"{CONTEXT_REACH} words on each side, and these were regressed on {listed(result.by)}"
        f"{adjusted} (Rodriguez, Spirling and Stewart, 2023). Effects are squared distances, "
        "corrected for bias (Green et al., 2025). Intervals come from a jackknife over documents, "
        f"and p-values from flipping the sign of each document's score. Over the "
        f"{counted(len(result), 'tests')}, {_CONTROL}.",
    ]
