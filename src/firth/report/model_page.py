"""The contents of the page about a model, for its template and its script."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.messages import counted
from firth._runtime.arrays import Floats
from firth.analysis.evaluate.evaluation import Score, evaluate
from firth.analysis.methods_text import describe_methods, listed
from firth.model.model import Model
from firth.model.search import unit
from firth.report.drawing.curve import loss_points
from firth.report.findings import corpus_size, quoted
from firth.report.model_facts import about_scores, fact_tables
from firth.report.packing import pack_vectors
from firth.report.page_parts import spelling_rules
from firth.report.word_map import word_map
from firth.text.options import is_grouped

WORDS_ON_MAP = 3000
# These two keep the page to about 12 MB.
MOST_NUMBERS = 7_000_000
MOST_WORDS = 100_000
_EXAMPLES = 5
_EXAMPLES_IN_FINDING = 3
_COMMONEST_WORDS = 100  # Such as "the" and "of", which make poor examples.
_LETTERS_OF_STEM = 4


def model_contents(
    model: Model, sets: Iterable[StrPath], scoring: dict[str, Any]
) -> dict[str, Any]:
    """Gather what the page shows. The model is scored on `sets`, with the options `scoring`."""
    scores = _scores(model, sets, scoring)
    kept = min(len(model), MOST_NUMBERS // model.dim, MOST_WORDS)
    words = list(map(str, model.words[:kept]))
    on_map = min(kept, WORDS_ON_MAP)
    layout = word_map(words[:on_map], model.matrix[:on_map])
    examples = _examples(words, layout)
    return {
        "kind": "model",
        "title": "Which words are used alike",
        "summary": [
            _finding(words, model.matrix[:kept], examples[:_EXAMPLES_IN_FINDING]),
            *_about_the_texts(model, kept),
        ],
        "data": {
            "words": words,
            "counts": model.counts[:kept].tolist(),
            "dim": model.dim,
            "rules": spelling_rules(model.tokenizer),
            "whyAbsent": _why_absent(model, kept),
            "examples": examples,
            "usualSimilarity": _usual_similarity(model.matrix[:kept]),
            "map": layout,
            "training": _training_curve(model),
        },
        "vectors": pack_vectors(model.matrix[:kept]),
        "scores": scores,
        "about_scores": about_scores(scores),
        "tables": fact_tables(model),
        "methods": describe_methods(model) if model.corpus and "method" in model.settings else "",
    }


def _examples(words: list[str], layout: dict[str, Any]) -> list[str]:
    """Choose frequent words that are typical of different regions of the map."""
    typical = {region["words"][0] for region in layout["regions"]}
    candidates = words[min(_COMMONEST_WORDS, len(words) // 4) : len(layout["points"])]
    return sorted(candidates, key=lambda word: word not in typical)[:_EXAMPLES]


def _finding(words: list[str], matrix: Floats, examples: list[str]) -> str:
    """Name two near neighbours of each example, passing over what look like its other forms."""
    frequent = Model(words[:WORDS_ON_MAP], matrix[:WORDS_ON_MAP])
    clauses: list[str] = []
    for word in examples:
        ranked = [str(other) for other, _ in frequent.most_similar(word)]
        first_of_stem: dict[str, str] = {}
        for other in [word, *ranked]:
            first_of_stem.setdefault(other[:_LETTERS_OF_STEM], other)
        near = list(first_of_stem.values())[1:] or ranked
        verb = "like" if clauses else "is used like"
        clauses.append(f"{quoted(word)} {verb} {listed(list(map(quoted, near[:2])))}")
    if len(frequent) < 2 or not clauses:
        return "There are too few words to compare."
    return f"In these texts, {'; '.join(clauses)}."


def _about_the_texts(model: Model, kept: int) -> list[str]:
    words = counted(len(model), "different words")
    if "new_words" in model.corpus:
        source = f"A model of {words} was last updated with {corpus_size(model.corpus)}."
    elif model.corpus:
        source = f"The texts are {corpus_size(model.corpus)}. From them, a program learned how "
        source += f"{words} are used."
    else:
        source = f"This is a model of {words}. It has no record of the texts that it learned from."
    if kept < len(model):
        source += f" This page keeps the {kept:,} most frequent."
    if model.settings.get("graph"):
        source += " Here a “word” is a node of a graph, and a “document” a random walk through it."
    elif is_grouped(model.settings):
        source += " Here a “word” is an item, and its surroundings are the items that go with it."
    meaning = (
        "Two words are “used alike” if the same kinds of words stand around them. That tells how "
        "these texts use a word, which may not be what a dictionary says."
    )
    if model.pooling and model.pooling.rules:
        forms = listed(list(map(quoted, model.pooling.rules[0].example)))
        meaning += f" A word's forms, such as {forms}, were learned together, so they are alike."
    return [source, meaning]


def _why_absent(model: Model, kept: int) -> str:
    """Say why a word that the reader seeks is not on the page. The sentence follows the word."""
    rule = f"has only the {counted(kept, 'most frequent words')}"
    if model.corpus and kept == len(model) and "max_vocab" not in model.settings:
        least = model.settings.get("min_count", 1)
        if least == 1:
            return "does not occur in the texts."
        rule = f"has only the words that occur at least {least:,} times"
    return f"is too rare in the texts, or absent from them. This page {rule}."


def _usual_similarity(matrix: Floats) -> float:
    """Give the mean cosine of all pairs of different words."""
    directions = unit(matrix)
    total = directions.sum(axis=0, dtype=np.float64)
    with_themselves = np.count_nonzero(directions.any(axis=1))
    pairs = max(len(matrix) * (len(matrix) - 1), 1)
    return round(float(total @ total - with_themselves) / pairs, 2)


def _scores(model: Model, sets: Iterable[StrPath], options: dict[str, Any]) -> list[Score]:
    scores = []
    for number, path in enumerate(sets, 1):
        score = evaluate(model, path, **options)
        if not Path(path).is_file():  # Baskets may come in a folder, which a page does not name.
            score = dataclasses.replace(score, name=f"set {number}")
        scores.append(score)
    return scores


def _training_curve(model: Model) -> dict[str, list[float]] | None:
    if not model.loss_curve:
        return None
    steps, losses = loss_points(model.loss_curve)
    return {
        "percents": (100 * steps / len(model.loss_curve)).round(2).tolist(),
        "losses": [float(f"{loss:.5g}") for loss in losses],
    }
