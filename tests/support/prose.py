"""Made-up sentences and paragraphs, with capitals and punctuation."""

import random

WORDS = "a of the and state people liberty opinion government individual is not by which".split()


def sentence(draw):
    words = [
        word + "," * (draw.random() < 0.1) for word in draw.choices(WORDS, k=draw.randint(5, 30))
    ]
    return " ".join(words).capitalize().rstrip(",") + "."


def paragraphs(seed=0, count=30):
    draw = random.Random(seed)
    return [" ".join(sentence(draw) for _ in range(draw.randint(1, 6))) for _ in range(count)]
