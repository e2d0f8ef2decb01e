"""Made-up sentences and paragraphs, with capitals and punctuation."""

import random
import textwrap

WORDS = "a of the and state people liberty opinion government individual is not by which".split()


def sentence(rng):
    """Make up a sentence in which about one word in ten has a comma after it."""
    words = rng.choices(WORDS, k=rng.randint(5, 30))
    with_commas = [f"{word}," if rng.random() < 0.1 else word for word in words]
    return " ".join(with_commas).capitalize().rstrip(",") + "."


def paragraphs(seed=0, count=30):
    """Make up paragraphs of one to six sentences."""
    rng = random.Random(seed)
    return [" ".join(sentence(rng) for _ in range(rng.randint(1, 6))) for _ in range(count)]


def wrapped(texts, width=70, between="\n\n", **options):
    """Wrap paragraphs as a text file has them. The options are `textwrap`'s."""
    return between.join(textwrap.fill(text, width, **options) for text in texts) + "\n"
