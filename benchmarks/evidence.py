"""Whether `regress` and the bands of paths are calibrated: evidence.py speeches/.

Each file's name starts with its year.
"""

import numpy as np
import scoring
from measure import FIRTH, median, print_heading, print_row, run

import firth

WORDS, DEALS, SWAPPED, FEWEST_USES = 200, 5, 50, 200


def records(texts, **fields):
    columns = {"text": texts, **fields}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def share_found(source, words, **options):
    effects = firth.regress(source, words=words, by="group", passages=0, quiet=True, **options)
    return np.mean([own.p_value < 0.05 for own in effects]), effects


def unrelated_pairs(model, words):
    free = list(words)
    while len(free) > 1:
        first = free.pop()
        second = next(own for own in free if model.similarity(first, own) < 0.2)
        free.remove(second)
        yield first, second


def swapped(texts, model, pairs, is_chosen):
    other = dict(pairs) | {second: first for first, second in pairs}
    return [
        " ".join(other.get(word, word) for word in model.tokenizer.tokenize(text)) if own else text
        for text, own in zip(texts, is_chosen, strict=True)
    ]


def calibration(folder):
    paths, random = sorted(folder.iterdir()), np.random.RandomState(0)
    texts = [path.read_text("utf-8") for path in paths]
    years = np.array([int(path.name[:4]) for path in paths])
    model = firth.train(texts, method="svd", quiet=True)
    frequent = model.words[100 : int(np.sum(model.counts >= FEWEST_USES))]
    words = random.choice(frequent, WORDS, replace=False).tolist()

    def dealt(chance=0.5):
        return np.where(random.rand(len(texts)) < chance, "a", "b").tolist()

    runs = [share_found(records(texts, group=dealt()), words, model=model) for _ in range(DEALS)]
    shares, effects = [own[0] for own in runs], [own for _, found in runs for own in found]
    print_heading("Trial", "Result")
    print_row(
        "Groups at random: p < .05",
        f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})",
    )
    print_row(
        "The same: intervals that hold 0", f"{np.mean([e.low <= 0 <= e.high for e in effects]):.1%}"
    )

    pairs, groups = list(unrelated_pairs(model, words[:SWAPPED])), dealt()
    is_chosen = (np.array(groups) == "a") & (random.rand(len(texts)) < 0.5)
    share, _ = share_found(
        records(swapped(texts, model, pairs, is_chosen), group=groups), words[:SWAPPED]
    )
    print_row("Words swapped in half of a group: p < .05", f"{share:.0%}")

    by_year = [
        records(
            texts,
            group=dealt(0.1 + 0.8 * (years - years.min()) / np.ptp(years)),
            year=years.tolist(),
        )
        for _ in range(3)
    ]
    for name, adjust in (("not adjusted", None), ("adjusted", "year")):
        shares = [share_found(own, words, model=model, adjust=adjust)[0] for own in by_year]
        print_row(
            f"Groups that follow the year, {name}: p < .05",
            ", ".join(f"{own:.1%}" for own in shares),
        )

    slices = random.randint(4, size=len(texts)).tolist()
    changes = firth.compare(records(texts, slice=slices), by="slice", quiet=True).changes()
    steps = [own for change in changes for own in change.beyond_chance if own is not None]
    print_row("Four slices at random: steps inside the band", f"{1 - np.mean(steps):.1%}")
    return words[:10]


def speed(args, words):
    work, asked = scoring.workplace(args), ["--words", ",".join(words)]
    jobs = {
        "train": ["-o", work / "model", "--overwrite"],
        "regress": [*asked, "--names", "{year:d}{}", "--by", "year:1900"],
        "vocab": [],
        "passages": asked,
    }
    rounds = [
        [run([*FIRTH, name, args.corpus, *own], work / "log").seconds for name, own in jobs.items()]
        for _ in range(3)
    ]
    print_heading("Command", "Seconds")
    for name, seconds in zip(jobs, zip(*rounds, strict=True), strict=True):
        print_row(name, f"{median(seconds):.2f}")


if __name__ == "__main__":
    arguments = scoring.arguments(__doc__).parse_args()
    speed(arguments, calibration(arguments.corpus))
