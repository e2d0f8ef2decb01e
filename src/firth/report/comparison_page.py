"""What the page about a comparison holds."""

import itertools
from typing import Any

from firth._io.messages import counted
from firth.analysis.change.changes import Comparison
from firth.analysis.methods_text import describe_methods, listed
from firth.model.model import Model, Words
from firth.report.page_parts import quotation, rules_of, significant_digits, word_map

WORDS_ON_MAP = 1500
MOST_ENTRIES = 120_000  # Words times slices.
_NEIGHBOURS, _FEWEST_ROWS, _MOST_ROWS, _MOST_QUOTED = 8, 100, 1000, 300


def about_comparison(result: Comparison, asked: Words, top: int | None) -> dict[str, Any]:
    chosen, flagged = [change.word for change in result.paths(asked)], result.significant
    by_frequency = itertools.chain.from_iterable(
        itertools.zip_longest(*(own.words for own in result.models))
    )
    frequent = [word for word in dict.fromkeys(by_frequency) if word is not None]
    most = MOST_ENTRIES // len(result.models)
    kept = set(list(dict.fromkeys([*chosen, *flagged, *frequent]))[: max(most, len(chosen))])
    words = [word for word in dict.fromkeys([*frequent, *chosen]) if word in kept]
    rows, last = {word: row for row, word in enumerate(words)}, result.models[-1]
    paths = {word: result.path(word) for word in words}
    on_map = [
        word for word in dict.fromkeys([*flagged[: WORDS_ON_MAP // 3], *last.words]) if word in kept
    ]
    on_map, shown = on_map[:WORDS_ON_MAP], top or min(max(len(flagged), _FEWEST_ROWS), _MOST_ROWS)
    summary = result.summary().split("\n")
    summary.insert(1, _sides(result))
    summary += [f"This page keeps {len(words):,} words: the changed, then the most frequent."] * (
        len(words) < len(frequent)
    )
    quoted: dict[int, list[dict[str, Any]]] = {}
    if result.quote:
        first = [word for word in result.verdicts if word in kept][: min(shown, _MOST_QUOTED)]
        spellings = {str(word): rows[word] for word in [*chosen, *first]}
        titles = dict(zip(result.names, result.titles, strict=True))
        for passage in result.quote(list(spellings)):
            quoted.setdefault(spellings[passage.word], []).append(
                quotation(passage) | {"slice": titles[str(passage.slice)]}
            )
    return {
        "kind": "comparison",
        "title": f"How words differ from {result.titles[0]} to {result.titles[-1]}",
        "summary": summary,
        "is_tested": bool(result.deals),
        "about_map": f"Words that are used alike in {result.titles[-1]} lie together"
        + (", and those that changed are orange." if flagged else "."),
        "data": {
            "words": list(map(str, words)),
            "rules": rules_of(last.tokenizer),
            "slices": [
                {"name": title, "entries": _entries(result, at, rows, paths)}
                for at, title in enumerate(result.titles)
            ],
            "verdicts": [
                [rows[word], round(score or 0, 2), significant_digits(p_value), is_significant]
                for word, (score, p_value, is_significant) in result.verdicts.items()
                if word in kept
            ],
            "asked": [rows[word] for word in chosen],
            "pageSize": shown,
            "quotations": list(quoted.items()),
            "map": word_map(list(map(str, on_map)), last[on_map], set(map(str, flagged))),
        },
        "methods": describe_methods(result),
    }


def _sides(result: Comparison) -> str:
    if not result.documents:
        return f"The vectors of {listed(result.titles)} were compared."
    sizes = zip(result.titles, result.documents, strict=True)
    named = [f"{title} ({counted(size, 'documents')})" for title, size in sizes]
    return (
        f"This compares {listed(named)}. A word counts as changed if it keeps other company, "
        "which may mean a new sense or only a new topic."
    )


def _entries(result: Comparison, at: int, rows: dict[Any, int], paths: dict[Any, Any]) -> list[Any]:
    """For each word that a slice has: its row, count, distance, band and neighbours."""
    model, counts = result.models[at], result.counts[at]
    known = [word for word in model.words if word in rows]
    rankings = Model(known, model[known]).most_similar_batch(known, _NEIGHBOURS)
    near = {
        word: [rows[other] for other, _ in own] for word, own in zip(known, rankings, strict=True)
    }
    return [
        [
            row,
            counts.get(word),
            *(own[at] and round(own[at], 3) for own in paths[word]),
            near.get(word, []),
        ]
        for word, row in rows.items()
        if word in near or counts.get(word)
    ]
