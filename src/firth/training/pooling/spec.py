"""Pooling of word forms: its formula, its option and its constants.

A *rule* is a change of ending that many stems share, and that moves their vectors in much the same
way (Soricut and Och 2015). Let x be a word's centred unit vector. A rule's *offset* is the mean of
x_b - x_a over its pairs (a, b), such as (walk, walked).

A pair's *fit* is the cosine between one word plus the offset and the other, less that of mismatched
pairs. A rule's *quality* q is the mean fit of its pairs. Both are measured in standard deviations
of the cosines of unrelated words, so that the same gates serve for any number of dimensions.

Let m_a and m_b be the means of x_a and x_b over the rule's other pairs, in which those of similar
meaning weigh most. Then a predicts b as p, with the weight w. A word has n uses.

    p = x_a + m_b - m_a - contrast * e^2 * m_a,   where e = |x_a + m_b - m_a - x_b|
    w = q clip((fit - gate) / ramp, 0, 1) n_a / (n_a + lender_uses + rivalry * n_b)

Likewise b predicts a. With all the predictions of it, a word becomes the direction of

    x + pull / sqrt(1 + n / borrower_uses) * sum(w p) / (doubt + sum(w))

So rare words borrow most, frequent forms lend most, and words that only look alike lend nothing.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class PoolingOptions:
    """Whether a word's forms share their evidence."""

    HEADING = "Training"

    pool_forms: Annotated[
        bool | None,
        Option(
            "After training, let each word borrow from its other forms, as walks does from walk "
            "and walked. It is on for the default method, and off for any other that you name.",
            can_be_negated=True,
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class PoolingConstants:
    """Everything that shapes the pooling. Models store these under these names."""

    shortest_stem: int = 3  # In characters.
    longest_ending: int = 4
    fewest_stems: int = 10  # That a rule must have.
    # These three bound the search for rules. The rules then apply to the whole vocabulary.
    words_searched: int = 30_000  # The most frequent ones.
    most_endings_of_stem: int = 24
    most_rules: int = 400

    # In a rule's means, a pair weighs the root of its rarer word's uses, up to this many.
    most_uses_weighed: int = 200
    least_quality: float = 1.5
    # In few dimensions the spread is wide, and no rule reaches a high quality. So it is also enough
    # that its mean fit is this, as a cosine.
    sufficient_cosine: float = 0.45
    # A corpus is pooled only if its leading rules join this many pairs for each of its commonest
    # words. Lemmas, whose endings make new words and not forms, have fewer.
    least_pairs_for_a_word: float = 0.12
    rules_to_judge_by: int = 5
    words_to_judge_by: int = 5000

    # Rare forms may fit loosely, as their vectors are noisy. Frequent words that fit much worse
    # than their rule's other pairs differ in meaning. So if a pair's rarer word has n uses, its
    # gate rises by gate_rise * q * n / (n + gate_uses).
    gate: float = 1
    gate_rise: float = 0.4
    gate_uses: float = 25
    ramp: float = 3

    # In m, another pair's weight is multiplied by 1 + the pairs' cosine, squared this many times.
    likeness_squarings: int = 3
    most_exemplars: int = 512  # Only this many of a rule's pairs, the weightiest, count so.
    overall_weight: float = 400  # That of the rule's plain mean, for a pair that is like no other.
    # Averaging their errors away draws a word's forms together, until they crowd out its other
    # neighbours. So a prediction also leans away from the words of the lender's form.
    contrast: float = 1.1

    lender_uses: float = 20
    rivalry: float = 0.5
    borrower_uses: float = 100
    pull: float = 2.4
    doubt: float = 2.2  # A word whose forms weigh this much together feels half the pull.


USUAL_CONSTANTS = PoolingConstants()
# Shared n-grams make any two words that look alike fit somewhat, so more is asked of a pair.
SUBWORD_CONSTANTS = PoolingConstants(least_quality=3.2, gate=1.5, gate_rise=0.48, borrower_uses=200)
_USUAL_DIM = 100
_LARGEST_TUNED_DIM = 300


def constants_for(dim: int, has_subwords: bool) -> PoolingConstants:
    """Choose the constants for vectors of `dim` dimensions.

    Wider vectors hold finer differences between related words, such as Albania and Albanian, and
    the usual pull would blur those. So they are pulled less, and with more contrast.
    """
    if has_subwords:
        return SUBWORD_CONSTANTS
    growth = min(max(dim, _USUAL_DIM), _LARGEST_TUNED_DIM) / _USUAL_DIM
    return replace(
        USUAL_CONSTANTS,
        pull=USUAL_CONSTANTS.pull / math.sqrt(growth),
        contrast=USUAL_CONSTANTS.contrast * (1 + growth) / 2,
    )
