"""The test sets, and the arguments that the benchmarks share."""

import argparse
from pathlib import Path

import numpy as np

import firth

ENGLISH = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt")
SWEDISH = ("sweanalogy_test.tsv", "supersim-superlim-relatedness_test.tsv")
TOP_FOR_ANALOGIES = 30_000


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="lower-case text, with spaces between tokens")
    parser.add_argument(
        "--sets", type=Path, help="the folder of test sets; English ones are fetched"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--work", type=Path, default=Path("benchmark-work"), help="a scratch folder"
    )
    return parser


def workplace(args) -> Path:
    folder = args.work / args.corpus.stem
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def set_paths(args):
    from firth._io.downloads import english_sets

    names = SWEDISH if getattr(args, "swedish", False) else ENGLISH
    return [args.sets / name for name in names] if args.sets else english_sets()


def held_out(paths, folder):
    """Copies of the sets with every second item. The hybrid was tuned on the others."""
    for path in paths:
        lines = path.read_text("utf-8").splitlines(keepends=True)
        items = [at for at, line in enumerate(lines) if not line.startswith((":", "#"))]
        tuned = set(
            items[path.name in SWEDISH :: 2] if "supersim" not in path.name else items[2::2]
        )
        kept = (line for at, line in enumerate(lines) if at not in tuned)
        (folder / path.name).write_text("".join(kept), "utf-8")
    return [folder / path.name for path in paths]


def shared_neighbours(first, second):
    """Of the ten nearest, over the 5,000 most frequent words."""
    lists = (own.most_similar_batch(first.words[:5000], 10) for own in (first, second))
    return np.mean([len(dict(one).keys() & dict(other)) for one, other in zip(*lists, strict=True)])


def scores(model, paths):
    """Analogies in %, the semantic ones alone, then each word-pair set."""
    analogies = firth.evaluate(model, paths[0], top=TOP_FOR_ANALOGIES)
    semantic = [
        part for part in analogies.sections if part.answered and not part.name.startswith("gram")
    ]
    right = np.average(
        [part.score for part in semantic], weights=[part.answered for part in semantic]
    )
    return np.array(
        [
            100 * analogies.score,
            100 * right,
            *(firth.evaluate(model, path).score for path in paths[1:]),
        ]
    )


def shown(runs):
    """The mean of each score, with half its range if there are several runs."""
    runs = np.atleast_2d(runs)
    cells = []
    for at, column in enumerate(runs.T):
        digits = 1 if at < 2 else 3
        spread = f" ±{np.ptp(column) / 2:.{digits}f}" if len(runs) > 1 else ""
        cells.append(f"{column.mean():.{digits}f}{spread}")
    return cells


def headings(paths):
    return "Analogies", "Semantic", *(path.stem.split("-")[0] for path in paths[1:])


def on_words(words, vectors, ours):
    """A peer's vectors for firth's words in firth's order, so that both meet the same questions."""
    rows = {word: row for row, word in enumerate(words)}
    shared = [word for word in ours if word in rows]
    return firth.Model(shared, vectors[[rows[word] for word in shared]])


def combined(vectors, contexts):
    """What firth makes of its own two matrices."""
    sides = [side - side.mean(axis=0) for side in (vectors, contexts)]
    first, second = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in sides)
    return first + second / 2
