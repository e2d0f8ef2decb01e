"""Check the dates, intervals and p-values of `timeline`, and those of concepts over time.

The corpus is a folder of texts. The State of the Union addresses, whose names are such as
1790_george_washington_n.txt, keep their years and presidents. In any other folder a name is such
as SWE31100_Hansson.txt, which ends in its author, and the years are made up: the authors follow
one another at random, and each text is cut into `--parts` documents of one year each.

With `--time`, it only times the timeline of every frequent word against training.
"""

from typing import NamedTuple

import numpy as np

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run
from benchmarks.common.setups import corpus_parser, train_arguments, work_folder
from firth.analysis.concepts.periods import PeriodStudy
from firth.analysis.shared_space import SharedSpace

NAMES_OF_SPEECHES = "{year:d}_{president}_{party:l}.txt"
FEWEST_USES = 200
COMMONEST_WORDS = 100  # These are mostly function words, and are left alone.
SWAPPED_PAIRS = 75
MANY_AUTHORS = 5
UNRELATED = 0.2  # A cosine.
FIRST_MADE_UP_YEAR = 1700


class Text(NamedTuple):
    """One document."""

    words: list[str]
    author: str
    year: int


def has_years(folder):
    return all(path.name[:4].isdecimal() for path in folder.iterdir())


def read_texts(folder, parts, rng):
    """Return the documents in order of year."""
    tokenizer = firth.encode(["a b"], min_count=1).tokenizer
    texts = []
    for path in sorted(folder.iterdir()):
        words = tokenizer.tokenize(path.read_text("utf-8"))
        first, *rest = path.stem.split("_")
        if has_years(folder):
            texts.append(Text(words, "_".join(rest[:-1]), int(first)))
        else:
            length = len(words) // parts + 1
            starts = range(0, len(words), length)
            texts += [Text(words[start : start + length], rest[-1], 0) for start in starts]
    return texts if has_years(folder) else with_authors_shuffled(texts, rng)


def with_new_years(texts):
    return [text._replace(year=FIRST_MADE_UP_YEAR + index) for index, text in enumerate(texts)]


def with_documents_shuffled(texts, rng):
    return with_new_years([texts[index] for index in rng.permutation(len(texts))])


def with_authors_shuffled(texts, rng):
    authors = rng.permutation(sorted({text.author for text in texts})).tolist()
    return with_new_years(sorted(texts, key=lambda text: authors.index(text.author)))


def encoded(texts):
    records = [
        {"text": " ".join(text.words), "author": text.author, "year": text.year} for text in texts
    ]
    return firth.encode(records, quiet=True)


def frequent_words(model):
    return model.words[COMMONEST_WORDS : int(np.sum(model.counts >= FEWEST_USES))]


def check_no_change(name, corpus, model, **options):
    """Time says nothing here, so every finding is false."""
    shifts = firth.timeline(corpus, by="year", model=model, passages=0, quiet=True, **options)
    share = np.mean([shift.p_value < 0.05 for shift in shifts])
    stars = sum(shift.significant for shift in shifts)
    print_row(f"{name}: p < .05", f"{share:.1%} of {len(shifts):,} words; {stars} significant")


def swapped(texts, model, rng):
    """Swap pairs of unrelated words, each from its own year on. Also return each word's year."""
    candidates = rng.permutation(frequent_words(model)).tolist()
    partners, years = {}, {}
    while len(partners) < 2 * SWAPPED_PAIRS:
        word, other = candidates.pop(), candidates.pop()
        if model.similarity(word, other) < UNRELATED:
            partners |= {word: other, other: word}
            years[word] = years[other] = texts[
                rng.randint(len(texts) // 5, len(texts) * 4 // 5)
            ].year
    changed = []
    for text in texts:
        swaps = {word: other for word, other in partners.items() if text.year >= years[word]}
        changed.append(text._replace(words=[swaps.get(word, word) for word in text.words]))

    return changed, years


def users_on_each_side(texts, years):
    """For each word, list the documents that use it before its year, and those from then on."""
    sides = {word: ([], []) for word in years}
    for text in texts:
        for word in years.keys() & set(text.words):
            sides[word][text.year >= years[word]].append(text)
    return sides


def check_swapped_words(name, texts, model, rng):
    changed, years = swapped(texts, model, rng)
    sides = users_on_each_side(changed, years)
    # A word that is all but absent from one side has no change to find.
    years = {word: year for word, year in years.items() if min(map(len, sides[word])) >= 3}
    widespread = [
        word
        for word in years
        if all(len({text.author for text in side}) >= MANY_AUTHORS for side in sides[word])
    ]
    shifts = firth.timeline(encoded(changed), by="year", words=list(years), passages=0, quiet=True)
    found = [shift for shift in shifts if shift.significant]
    all_years = [text.year for text in texts]
    errors = [
        np.ptp(np.searchsorted(all_years, [shift.when, years[shift.word]])) for shift in found
    ]
    covered = np.mean([shift.low <= years[shift.word] <= shift.high for shift in found])
    widespread_found = sum(shift.word in widespread for shift in found) / len(widespread)
    print_row(
        f"{len(years)} words swapped, {name}",
        f"{len(found) / len(years):.0%} found ({widespread_found:.0%} of those that {MANY_AUTHORS} "
        f"authors use on each side); median error {np.median(errors):g}, "
        f"{np.mean(np.equal(errors, 0)):.0%} exact; intervals cover {covered:.0%}",
    )


def check_concepts(texts, model, rng, rounds=3):
    """With the authors shuffled, no word has a trend, and all periods have one true position."""
    axis_p_values, weat_p_values, covered = [], [], []
    words = frequent_words(model)[:300]
    for _ in range(rounds):
        shuffled = with_authors_shuffled(texts, rng)
        cuts = [shuffled[len(texts) * quarter // 4].year for quarter in (1, 2, 3)]
        by = "year:" + ",".join(map(str, cuts))
        poles = rng.choice(words, (2, 3), replace=False).tolist()
        with SharedSpace(encoded(shuffled), {"model": model}) as space:
            study = PeriodStudy(space, by, None, poles)
        trends = [trend for trend in study.axis_trends(words) if trend.p_value is not None]
        axis_p_values += [trend.p_value for trend in trends]
        complete = [trend for trend in trends if all(cell.low for cell in trend.periods)]
        for trend in complete:
            values = [cell.value for cell in trend.periods]
            overall = np.average(values, weights=[cell.uses for cell in trend.periods])
            covered += [cell.low <= overall <= cell.high for cell in trend.periods]
        for _ in range(100):
            x, y = rng.choice([trend.word for trend in complete], (2, 4), replace=False).tolist()
            weat_p_values.append(study.weat_trend(x, y)[0].p_value)
    print_row(
        "Authors shuffled, trends on an axis: p < .05",
        f"{np.mean(np.less(axis_p_values, 0.05)):.1%}",
    )
    print_row("The same: 95% intervals that hold the overall position", f"{np.mean(covered):.1%}")
    print_row("The same, trends of a WEAT: p < .05", f"{np.mean(np.less(weat_p_values, 0.05)):.1%}")


def time_commands(args):
    work = work_folder(args)
    corpus, names = args.corpus, NAMES_OF_SPEECHES
    if not has_years(corpus):
        corpus, names = work / "dated", "{year:d}_{author}.txt"
        corpus.mkdir(exist_ok=True)
        for text in read_texts(args.corpus, args.parts, np.random.RandomState(0)):
            (corpus / f"{text.year}_{text.author}.txt").write_text(" ".join(text.words), "utf-8")
    jobs = {
        "train": train_arguments(corpus, work / "model"),
        "timeline": ["timeline", corpus, "--names", names, "--by", "year"],
    }
    seconds = {name: [] for name in jobs}
    for _ in range(3):
        for name, arguments in jobs.items():
            command = [*FIRTH, *arguments, "--threads", args.threads]
            seconds[name].append(run(command, work / "log").seconds)
    print_heading("Command", "Seconds")
    for name in jobs:
        print_row(name, f"{median(seconds[name]):.2f}")


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--parts", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", action="store_true")
    args = parser.parse_args()
    if args.time:
        time_commands(args)
        return
    rng = np.random.RandomState(args.seed)
    texts = read_texts(args.corpus, args.parts, rng)
    model = firth.train(encoded(texts), method="svd", quiet=True)

    print_heading("Trial", "Result")
    check_swapped_words("in order", texts, model, rng)
    check_swapped_words("documents shuffled", with_documents_shuffled(texts, rng), model, rng)
    check_no_change("Documents shuffled", encoded(with_documents_shuffled(texts, rng)), model)
    by_author = encoded(with_authors_shuffled(texts, rng))
    check_no_change("Authors shuffled", by_author, model)
    check_no_change("The same, with `--cluster-by none`", by_author, model, cluster_by="none")
    check_concepts(texts, model, rng)


if __name__ == "__main__":
    main()
