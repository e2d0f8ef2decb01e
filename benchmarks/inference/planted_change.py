"""Check that `compare` finds words that were swapped, and finds nothing where nothing has changed.

The corpus is cut into documents, which are split at random into two halves. In the second half,
some pairs of words trade places.
"""

import random

import firth
from benchmarks.common.measure import print_heading, print_row, timed
from benchmarks.common.setups import corpus_parser

LINES_IN_DOCUMENT = 50
SWAPPED_WORDS = 20
MIDDLING_RANKS = slice(2000, 8000)  # The swapped words are neither frequent nor rare.


def random_halves(corpus, rng):
    lines = corpus.read_text("utf-8").splitlines()
    documents = [
        "\n".join(lines[start : start + LINES_IN_DOCUMENT])
        for start in range(0, len(lines), LINES_IN_DOCUMENT)
    ]
    rng.shuffle(documents)
    return documents[::2], documents[1::2]


def swap_words(document, partners):
    def swap_in_line(line):
        return " ".join(partners.get(word, word) for word in line.split())

    return "\n".join(map(swap_in_line, document.split("\n")))


def main():
    args = corpus_parser(__doc__).parse_args()
    rng = random.Random(1)
    first_half, second_half = random_halves(args.corpus, rng)
    planted = rng.sample(list(firth.vocab(args.corpus))[MIDDLING_RANKS], SWAPPED_WORDS)
    partners = dict(zip(planted, reversed(planted), strict=True))
    trials = {
        "ten pairs swapped": [swap_words(document, partners) for document in second_half],
        "unchanged": second_half,
    }

    print_heading(
        "Second half",
        "Seconds",
        "Shared words",
        "Flagged",
        f"Of the {SWAPPED_WORDS}: in the top 30 and significant",
    )
    for name, other_half in trials.items():
        seconds, comparison = timed(
            firth.compare, first_half, other_half, threads=args.threads, quiet=True
        )
        shared_words = len(comparison.verdicts)
        flagged = len(comparison.significant)
        top_changes = comparison.changes(30)
        found = sum(change.word in partners and change.significant for change in top_changes)
        print_row(name, f"{seconds:.0f}", f"{shared_words:,}", flagged, found)


if __name__ == "__main__":
    main()
