"""The contents of the page about a comparison, for its template and its script.

To keep the page small, its data lists each word once, and elsewhere refers to it by its row there.
"""

import itertools
from typing import Any

from firth._io.messages import counted
from firth.analysis.change.changes import Comparison
from firth.analysis.change.titles import reveals_paths
from firth.analysis.change.word_change import Verdict
from firth.analysis.methods_text import describe_methods, listed
from firth.analysis.statistics.placebo import PLACEBO_WORDS, VERDICTS
from firth.model.model import Model, Words
from firth.report import findings
from firth.report.page_parts import (
    quotation,
    rounded,
    spelling_rules,
    two_significant_digits,
    whole_percentile,
)
from firth.report.word_map import word_map
from firth.text.documents import Word

WORDS_ON_MAP = 1500
MOST_ENTRIES = 120_000  # The number of words times the number of slices.
_NEIGHBOURS = 8
_FEWEST_ROWS_AT_FIRST = 100
_MOST_ROWS_AT_FIRST = 1000
_MOST_QUOTED_WORDS = 300


def comparison_contents(result: Comparison, words: Words, top: int | None) -> dict[str, Any]:
    """Gather what the page shows. It opens with `words`, and with `top` rows of its table."""
    asked = [change.word for change in result.paths(words)]
    vocabulary = _words_by_frequency(result)
    rows = {word: row for row, word in enumerate(_words_to_keep(result, vocabulary, asked))}
    page_size = top or min(
        max(len(result.standing_out), _FEWEST_ROWS_AT_FIRST), _MOST_ROWS_AT_FIRST
    )

    subject = _subject(result)
    verdicts = {findings.quoted(word): verdict.level for word, verdict in result.verdicts.items()}
    summary = findings.finding(verdicts, subject)
    if result.caveat:
        summary.append(result.caveat)
    summary.append(_about_the_texts(result))
    why_absent = "is too rare in the texts, or absent from them, so it was not compared."
    if len(rows) < len(vocabulary):
        kept = f"This page keeps {len(rows):,} words: those that differ, then the most frequent."
        summary.append(kept)
        why_absent = f"is too rare to be on this page, or absent from the texts. {kept}"

    return {
        "kind": "comparison",
        "title": f"How words differ {subject}",
        "summary": summary,
        "about_map": f"Words that are used alike in {result.titles[-1]} lie together.",
        "data": {
            "words": list(map(str, rows)),
            "rules": spelling_rules(result.models[-1].tokenizer),
            "whyAbsent": why_absent,
            "subject": subject,
            "aboutEffect": _about_effect(result),
            "verdictNames": findings.verdict_names(),
            "slices": _slices(result, rows),
            "tests": [
                [rows[word], *_test_data(verdict, result.cluster_by)]
                for word, verdict in result.verdicts.items()
                if word in rows
            ],
            "placeboWords": PLACEBO_WORDS,
            "asked": [rows[word] for word in asked],
            "pageSize": page_size,
            "quotations": list(_quotations(result, rows, asked, page_size).items()),
            **_map(result, rows),
        },
        "limits": findings.limits(result.summary().splitlines()[1:]),
        "methods": describe_methods(result),
    }


def _subject(result: Comparison) -> str:
    first, *between, last = result.titles
    return f"from {first} to {last}" if between else f"between {first} and {last}"


def _about_the_texts(result: Comparison) -> str:
    if not result.documents:
        sides = f"Models of {listed(result.titles)} were compared, without their texts."
    else:
        sizes = [
            f"{title} ({counted(size, 'documents')})"
            for title, size in zip(result.titles, result.documents, strict=True)
        ]
        sides = f"The texts are those of {listed(sizes)}."
    return f"{sides} {findings.WHAT_DIFFERING_MEANS}"


def _about_effect(result: Comparison) -> str:
    usual = "chance moves such a word" if result.deals else "a typical word that is as common"
    return (
        f"The size of difference says how much further a word has moved than {usual}. 0 is no "
        "further, on a scale where unrelated words are about 1 apart."
    )


def _test_data(verdict: Verdict, cluster_by: str | None) -> list[Any]:
    carried_by = verdict.carried_by
    if carried_by and reveals_paths(cluster_by or "", [carried_by]):
        carried_by = f"one {cluster_by}"
    return [
        VERDICTS.index(verdict.level),
        rounded(verdict.effect),
        two_significant_digits(verdict.p_value),
        whole_percentile(verdict.percentile),
        verdict.split,
        carried_by,
    ]


def _words_by_frequency(result: Comparison) -> list[Word]:
    """List all the slices' words: each one's most frequent, then each one's second, and so on."""
    by_rank = itertools.zip_longest(*(model.words for model in result.models))
    words = dict.fromkeys(itertools.chain.from_iterable(by_rank))
    return [word for word in words if word is not None]


def _words_to_keep(result: Comparison, vocabulary: list[Word], asked: list[Word]) -> list[Word]:
    """Choose the words that fit: the asked, the changed, then the frequent. Frequent ones lead."""
    room = max(MOST_ENTRIES // len(result.models), len(asked))
    by_priority = list(dict.fromkeys([*asked, *result.significant, *vocabulary]))
    kept = set(by_priority[:room])
    return [word for word in dict.fromkeys([*vocabulary, *asked]) if word in kept]


def _slices(result: Comparison, rows: dict[Word, int]) -> list[dict[str, Any]]:
    """For each slice, list its words' rows, counts, distances and neighbours."""
    distances = {word: result.path(word)[0] for word in rows}
    slices = []
    for index, title in enumerate(result.titles):
        counts = result.counts[index]
        neighbours = _neighbour_rows(result.models[index], rows)
        entries = []
        for word, row in rows.items():
            if word in neighbours or word in counts:
                distance = rounded(distances[word][index])
                entries.append([row, counts.get(word), distance, neighbours.get(word, [])])
        tokens = sum(counts.values()) if result.documents else None
        slices.append({"name": title, "tokens": tokens, "entries": entries})
    return slices


def _neighbour_rows(model: Model, rows: dict[Word, int]) -> dict[Word, list[int]]:
    """Find each word's neighbours among the words of the page, so that each can be a link."""
    words = [word for word in model.words if word in rows]
    rankings = Model(words, model[words]).most_similar_batch(words, _NEIGHBOURS)
    return {
        word: [rows[near] for near, _ in ranking]
        for word, ranking in zip(words, rankings, strict=True)
    }


def _quotations(
    result: Comparison, rows: dict[Word, int], asked: list[Word], page_size: int
) -> dict[int, list[dict[str, Any]]]:
    """Quote the asked words and those at the top of the table, if the text was kept."""
    if not result.quote:
        return {}
    most_changed = [word for word in result.verdicts if word in rows]
    words = [*asked, *most_changed[: min(page_size, _MOST_QUOTED_WORDS)]]
    row_of_spelling = {str(word): rows[word] for word in words}
    titles = dict(zip(result.names, result.titles, strict=True))
    quotations: dict[int, list[dict[str, Any]]] = {}
    for passage in result.quote(list(row_of_spelling)):
        row = row_of_spelling[passage.word]
        quotations.setdefault(row, []).append(quotation(passage, titles[str(passage.slice)]))
    return quotations


def _map(result: Comparison, rows: dict[Word, int]) -> dict[str, Any]:
    """Map the last slice. The words that stand out take up to a third of the places."""
    model, standing_out = result.models[-1], result.standing_out
    candidates = dict.fromkeys([*standing_out[: WORDS_ON_MAP // 3], *model.words])
    words = [word for word in candidates if word in rows and word in model][:WORDS_ON_MAP]
    key = []
    if standing_out:
        key.append({"shape": "dot", "style": "swatch c1", "text": "Words that stand out"})
        key.append({"shape": "dot", "style": "swatch c7", "text": "Other words"})
    layout = word_map(list(map(str, words)), model[words], set(map(str, standing_out)))
    return {"map": layout, "mapKey": key}
