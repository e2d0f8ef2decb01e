"""A made-up language whose words inflect, and vectors for it whose truth is known."""

import functools
import itertools
import random

import numpy as np

ENDINGS = ("", "s", "ed")
STEMS = ["".join(letters) for letters in itertools.product("bdfgk", "aeiou", "lmnp")]
TOPICS = 10
_PARTICLES = {"": "to", "s": "he", "ed": "had"}  # The word that comes before each form.


def topic_of(word):
    return STEMS.index(word[:3]) % TOPICS


@functools.cache
def inflected_lines(count=2500):
    """Return lines that each have one topic's stems. The forms in -ed are rare."""
    draw = random.Random(0).random

    def phrase(topic):
        stem = STEMS[topic + TOPICS * int(draw() * len(STEMS) / TOPICS)]
        chance = draw()
        ending = "ed" if chance < 0.05 else ENDINGS[chance < 0.5]
        return f"{_PARTICLES[ending]} {stem}{ending}"

    return [" ".join(phrase(number % TOPICS) for _ in range(5)) for number in range(count)]


def noisy_forms(stems=STEMS, endings=ENDINGS, dim=40):
    """Return words, their counts, their true vectors, and those with noise that falls with use.

    A true vector is that of its stem plus that of its ending. Each ending is rarer than the last.
    """
    rng = np.random.RandomState(0)
    words = [stem + ending for ending in endings for stem in stems]
    counts = np.repeat([5 + 1000 // 20**rank for rank in range(len(endings))], len(stems))
    meanings, grammar = rng.randn(len(stems), dim), 0.4 * rng.randn(len(endings), 1, dim)
    truth = (meanings + grammar).reshape(-1, dim)
    noise = 2.5 * rng.randn(*truth.shape) / np.sqrt(counts)[:, None]
    return words, counts, truth, (truth + noise).astype(np.float32)
