"""Does `compare` find swapped words, and stay quiet where nothing has changed?"""

import random

import scoring
from measure import print_heading, print_row, timed

import firth

LINES_IN_DOCUMENT, PAIRS = 50, 10
MIDDLING_RANKS = slice(2000, 8000)


def halves(corpus, rng):
    lines = corpus.read_text("utf-8").splitlines()
    documents = [
        "\n".join(lines[at : at + LINES_IN_DOCUMENT])
        for at in range(0, len(lines), LINES_IN_DOCUMENT)
    ]
    rng.shuffle(documents)
    return documents[::2], documents[1::2]


def swapped(document, swaps):
    return "\n".join(
        " ".join(swaps.get(word, word) for word in line.split()) for line in document.split("\n")
    )


if __name__ == "__main__":
    args, rng = scoring.arguments(__doc__).parse_args(), random.Random(1)
    first, second = halves(args.corpus, rng)
    planted = rng.sample(list(firth.vocab(args.corpus))[MIDDLING_RANKS], 2 * PAIRS)
    swaps = dict(zip(planted, planted[::-1], strict=True))
    print_heading(
        "Second half",
        "Seconds",
        "Shared words",
        "Flagged",
        "Of the 20: in the top 30 and significant",
    )
    for name, other in (
        ("ten pairs swapped", [swapped(own, swaps) for own in second]),
        ("unchanged", second),
    ):
        seconds, result = timed(firth.compare, first, other, threads=args.threads, quiet=True)
        found = sum(change.word in swaps and change.significant for change in result.changes(30))
        print_row(
            name, f"{seconds:.0f}", f"{len(result.verdicts):,}", len(result.significant), found
        )
