"""Time encoding, and then training on ten times the corpus under `--memory 2GB`."""

import zipfile
from pathlib import Path

import numpy as np

import firth
from benchmarks.common.measure import FIRTH, print_heading, print_row, run
from benchmarks.common.setups import SETTINGS, corpus_parser, train_arguments, work_folder

COPIES = 10
# So that the vocabulary grows as a real one would, each further copy spells some words anew.
SHARE_RESPELLED = 0.25
TOP_WORDS_NEVER_RESPELLED = 1000


def write_copies(source, path):
    corpus = firth.encode(source, min_count=1)
    ids = corpus.read()[1:]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(COPIES):
            share = 0 if copy == 0 else SHARE_RESPELLED
            is_respelled = np.random.RandomState(copy).rand(len(corpus.words)) < share
            is_respelled[:TOP_WORDS_NEVER_RESPELLED] = False
            spellings = [
                f"{word}{copy} " if respelled else f"{word} "
                for word, respelled in zip(corpus.words, is_respelled, strict=True)
            ]
            spellings.append("\n")  # A break has the id -1.
            file.write("".join(np.array(spellings, object)[ids]))


def time_encoding(name, path, size, threads, work):
    command = [*FIRTH, "encode", path, "-o", work / "ids", "--overwrite", "--threads", threads]
    seconds = run(command, work / "firth.log").seconds
    print_row(name, f"{size / 1e6:,.0f}", f"{seconds:.1f}", f"{size / 1e6 / seconds:.0f}")


def unpack_copies(archive_path, folder):
    """Unpack a zip of XML files ten times, and return the total size in bytes."""
    with zipfile.ZipFile(archive_path) as archive:
        for copy in range(COPIES):
            archive.extractall(folder / str(copy))
    return sum(path.stat().st_size for path in folder.rglob("*.xml"))


def time_training(method, small_corpus, large_corpus, threads, work):
    options = SETTINGS[method] | {"method": method, "memory": "2GB", "threads": threads}

    def train(corpus):
        arguments = train_arguments(corpus, work / "scaled", **options)
        return run([*FIRTH, *arguments], work / "firth.log")

    # Short runs come both before and after the long one, as the machine's speed drifts.
    before = [train(small_corpus).seconds for _ in range(2)]
    large = train(large_corpus)
    after = [train(small_corpus).seconds for _ in range(2)]
    small_seconds = np.mean(before + after)
    times = [f"{small_seconds:.1f}", f"{large.seconds:.0f}", f"{large.seconds / small_seconds:.1f}"]
    print_row(method, *times, f"{large.megabytes:,.0f}")


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--prose", type=Path, help="text with capitals and punctuation")
    parser.add_argument("--korp", type=Path, help="a zip of Korp XML files")
    parser.add_argument("--methods", nargs="*", default=list(SETTINGS))
    args = parser.parse_args()
    work = work_folder(args)
    large_corpus = work / "large.txt"
    if not large_corpus.exists():
        write_copies(args.corpus, large_corpus)

    print_heading("Encoding", "MB", "Seconds", "MB/s")
    for path in (args.corpus, large_corpus, args.prose):
        if path:
            time_encoding(path.name, path, path.stat().st_size, args.threads, work)
    if args.korp:
        size = unpack_copies(args.korp, work / "korp")
        time_encoding("Korp XML", work / "korp", size, args.threads, work)

    print(f"\nTen times the corpus has {len(firth.vocab(large_corpus)):,} words.")
    print_heading("Method", "Seconds, 1x", "Seconds, 10x", "Ratio", "Peak MB, 10x")
    for method in args.methods:
        time_training(method, args.corpus, large_corpus, args.threads, work)


if __name__ == "__main__":
    main()
