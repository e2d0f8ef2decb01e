"""What `regress` and `timeline` do alike with the words that they test."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth.analysis.statistics.placebo import VERDICTS
from firth.errors import InputError
from firth.model.model import Model

FEWEST_USES = 20
MOST_REASONS_SHOWN = 10
_NEIGHBOURS = 8


def too_few_uses(count: int) -> str:
    """Give the reason for not testing a word that has under `FEWEST_USES`."""
    return f"too few uses: {count}, where a test needs {FEWEST_USES}"


def report_untested(reasons: Mapping[str, str], is_any_tested: bool) -> None:
    """Name the words that were not tested, each with its reason. If none was, that is an error."""
    untested = [f'"{word}" ({reason})' for word, reason in reasons.items()]
    listed = some_of(untested, MOST_REASONS_SHOWN)
    if not is_any_tested:
        raise InputError(f"nothing can be tested: {listed or f'no word has {FEWEST_USES} uses'}.")
    if untested:
        warn(f"not tested: {listed}.")


def place_in_list(
    verdict: str, effect: float, p_value: float, significant: bool
) -> tuple[int, float, float]:
    """Give the key that sorts words: by verdict, and then by effect or by evidence."""
    # A rare word gets a large effect by chance. So one without a star goes by its evidence.
    doubt = 0 if significant else p_value
    return VERDICTS.index(verdict), doubt, -effect


def neighbours_by_group(
    model: Model, words: Sequence[str], groups: Sequence[Sequence[str]], means: Sequence[np.ndarray]
) -> list[dict[str, list[Any]]]:
    """For each word, find the other words that are nearest to its mean use in each of its groups.

    `groups` has the names of each word's groups, and `means` a matrix with a row for each of those.
    """
    queries = np.concatenate(means, dtype=np.float32)
    rankings = iter(model.most_similar_batch(queries, _NEIGHBOURS + 1))
    return [
        {
            name: [near for near, _ in next(rankings) if str(near) != word][:_NEIGHBOURS]
            for name in names
        }
        for word, names in zip(words, groups, strict=True)
    ]
