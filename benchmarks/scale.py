"""Ten times the corpus under --memory 2GB, and the speed of reading."""

import zipfile
from pathlib import Path

import numpy as np
import scoring
from equal_settings import SETTINGS
from measure import FIRTH, print_heading, print_row, run

import firth

COPIES = 10
SHARE_RESPELLED = 0.25


def write_copies(source, path):
    """In each further copy, a random quarter of all but the top 1,000 words are spelled anew."""
    corpus = firth.encode(source, min_count=1)
    ids = corpus.read()[1:]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(COPIES):
            is_new = np.random.RandomState(copy).rand(len(corpus.words)) < SHARE_RESPELLED * bool(
                copy
            )
            is_new[:1000] = False
            words = [
                f"{word}{copy} " if new else f"{word} "
                for word, new in zip(corpus.words, is_new, strict=True)
            ]
            file.write("".join(np.array([*words, "\n"], object)[ids]))


def reading_speed(name, path, size, args, work):
    seconds = run(
        [*FIRTH, "encode", path, "-o", work / "ids", "--overwrite", "--threads", args.threads],
        work / "firth.log",
    ).seconds
    print_row(name, f"{size / 1e6:,.0f}", f"{seconds:.1f}", f"{size / 1e6 / seconds:.0f}")


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument("--prose", type=Path, help="text with capitals and punctuation")
    parser.add_argument("--korp", type=Path, help="a zip of Korp XML files")
    parser.add_argument("--methods", nargs="*", default=list(SETTINGS))
    args = parser.parse_args()
    work = scoring.workplace(args)
    large = work / "large.txt"
    if not large.exists():
        write_copies(args.corpus, large)

    print_heading("Encoding", "MB", "Seconds", "MB/s")
    for path in filter(None, (args.corpus, large, args.prose)):
        reading_speed(path.name, path, path.stat().st_size, args, work)
    if args.korp:
        for copy in range(COPIES):
            zipfile.ZipFile(args.korp).extractall(work / "korp" / str(copy))
        size = sum(path.stat().st_size for path in (work / "korp").rglob("*.xml"))
        reading_speed("Korp XML", work / "korp", size, args, work)

    print(f"\nTen times the corpus has {len(firth.vocab(large)):,} words.")
    print_heading("Method", "Seconds, 1x", "Seconds, 10x", "Ratio", "Peak MB, 10x")
    for method in args.methods:
        options = [
            "-o",
            work / "scaled",
            "--overwrite",
            "--method",
            method,
            *SETTINGS[method],
            "--memory",
            "2GB",
        ]
        # The short run comes before and after the long one, as the machine's speed drifts.
        *before, big, after, last = (
            run([*FIRTH, "train", path, *options, "--threads", args.threads], work / "firth.log")
            for path in (args.corpus, args.corpus, large, args.corpus, args.corpus)
        )
        small = sum(own.seconds for own in (*before, after, last)) / 4
        times = f"{small:.1f}", f"{big.seconds:.0f}", f"{big.seconds / small:.1f}"
        print_row(method, *times, f"{big.megabytes:,.0f}")
