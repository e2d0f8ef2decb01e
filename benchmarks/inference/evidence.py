"""Check that the p-values and intervals of `regress` and `compare` are calibrated, and time them.

The corpus is a folder of texts whose names start with their year, such as the State of the Union
addresses. Where the groups are drawn at random, about 5% of the tests should find an effect.
"""

import numpy as np

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run
from benchmarks.common.setups import corpus_parser, train_arguments, work_folder

TESTED_WORDS = 200
SWAPPED_WORDS = 50
FEWEST_USES = 200
RANDOM_GROUPINGS = 5


def records(texts, **fields):
    """Return a record for each text. Each field is a list with a value for every text."""
    columns = {"text": texts, **fields}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def random_groups(texts, rng, chance_of_a=0.5):
    return np.where(rng.rand(len(texts)) < chance_of_a, "a", "b").tolist()


def effects_of_group(source, words, **options):
    return firth.regress(source, words=words, by="group", passages=0, quiet=True, **options)


def significant_share(effects):
    return np.mean([effect.p_value < 0.05 for effect in effects])


def check_random_groups(texts, model, words, rng):
    """There is no effect, so every finding is a false positive."""
    shares, holds_zero = [], []
    for _ in range(RANDOM_GROUPINGS):
        source = records(texts, group=random_groups(texts, rng))
        effects = effects_of_group(source, words, model=model)
        shares.append(significant_share(effects))
        holds_zero += [effect.low <= 0 <= effect.high for effect in effects]
    print_row(
        "Groups at random: p < .05",
        f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})",
    )
    print_row("The same: intervals that hold 0", f"{np.mean(holds_zero):.1%}")


def unrelated_partners(model, words):
    """Pair each word with one of unlike meaning. Return a dict that holds both directions."""
    partners = {}
    unpaired = list(words)
    while len(unpaired) > 1:
        word = unpaired.pop()
        unrelated = (other for other in unpaired if model.similarity(word, other) < 0.2)
        partner = next(unrelated, unpaired[0])  # The last few words may have no choice.
        unpaired.remove(partner)
        partners[word] = partner
        partners[partner] = word
    return partners


def check_swapped_words(texts, model, words, rng):
    """Plant an effect in every word, to measure the test's power."""
    partners = unrelated_partners(model, words)
    groups = random_groups(texts, rng)
    is_altered = (np.array(groups) == "a") & (rng.rand(len(texts)) < 0.5)
    altered = list(texts)
    for index in np.flatnonzero(is_altered):
        tokens = model.tokenizer.tokenize(texts[index])
        altered[index] = " ".join(partners.get(token, token) for token in tokens)
    effects = effects_of_group(records(altered, group=groups), words)
    print_row("Words swapped in half of a group: p < .05", f"{significant_share(effects):.0%}")


def check_confounded_groups(texts, years, model, words, rng):
    """The groups have no effect but follow the year, which `adjust` should make up for."""
    chance_of_a = 0.1 + 0.8 * (years - years.min()) / np.ptp(years)
    sources = [
        records(texts, group=random_groups(texts, rng, chance_of_a), year=years.tolist())
        for _ in range(3)
    ]
    for name, adjust in (("not adjusted", None), ("adjusted", "year")):
        shares = [
            significant_share(effects_of_group(source, words, model=model, adjust=adjust))
            for source in sources
        ]
        print_row(
            f"Groups that follow the year, {name}: p < .05",
            ", ".join(f"{share:.1%}" for share in shares),
        )


def check_random_slices(texts, rng):
    """Nothing changes between random slices, so a word's steps should stay within chance."""
    slices = rng.randint(4, size=len(texts)).tolist()
    comparison = firth.compare(records(texts, slice=slices), by="slice", quiet=True)
    verdicts = []
    for change in comparison.changes():
        verdicts += [is_beyond for is_beyond in change.beyond_chance if is_beyond is not None]
    print_row("Four slices at random: steps inside the band", f"{1 - np.mean(verdicts):.1%}")


def time_commands(corpus, words, work):
    """Time `regress` beside training, and `passages` beside merely reading the corpus."""
    asked = ["--words", ",".join(words)]
    jobs = {
        "train": train_arguments(corpus, work / "model"),
        "regress": ["regress", corpus, *asked, "--names", "{year:d}{}", "--by", "year:1900"],
        "vocab": ["vocab", corpus],
        "passages": ["passages", corpus, *asked],
    }
    seconds = {name: [] for name in jobs}
    for _ in range(3):
        for name, arguments in jobs.items():
            seconds[name].append(run([*FIRTH, *arguments], work / "log").seconds)
    print_heading("Command", "Seconds")
    for name in jobs:
        print_row(name, f"{median(seconds[name]):.2f}")


def main():
    args = corpus_parser(__doc__).parse_args()
    rng = np.random.RandomState(0)
    paths = sorted(args.corpus.iterdir())
    texts = [path.read_text("utf-8") for path in paths]
    years = np.array([int(path.name[:4]) for path in paths])
    model = firth.train(texts, method="svd", quiet=True)
    frequent_words = model.words[: int(np.sum(model.counts >= FEWEST_USES))]
    content_words = frequent_words[100:]
    words = rng.choice(content_words, TESTED_WORDS, replace=False).tolist()

    print_heading("Trial", "Result")
    check_random_groups(texts, model, words, rng)
    check_swapped_words(texts, model, words[:SWAPPED_WORDS], rng)
    check_confounded_groups(texts, years, model, words, rng)
    check_random_slices(texts, rng)
    time_commands(args.corpus, words[:10], work_folder(args))


if __name__ == "__main__":
    main()
