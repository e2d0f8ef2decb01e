"""Time a folder of texts at firth's and gensim's defaults, and what compiling adds to a run."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from gensim.utils import simple_preprocess

from benchmarks.common.measure import print_heading, print_row, run
from benchmarks.common.setups import train_arguments, work_folder
from benchmarks.speed.against_release import commit_parser, old_and_new

# gensim's fastest input is one file of tokens, so it is handed that ready made.
TRAIN_GENSIM = """
import sys, gensim
tokens, output, threads = sys.argv[1:]
gensim.models.Word2Vec(corpus_file=tokens, workers=int(threads)).save(output)
"""
LONGEST_SENTENCE = 10_000  # gensim drops the rest of a longer line.


def write_tokens(folder, path):
    with path.open("w", encoding="utf-8") as file:
        for text_path in sorted(folder.iterdir()):
            words = simple_preprocess(text_path.read_text("utf-8"))
            for start in range(0, len(words), LONGEST_SENTENCE):
                print(*words[start : start + LONGEST_SENTENCE], file=file)


def time_version(version, args, log):
    """Return the seconds of a usual run, and what an empty cache and a new `--dim` add to one."""
    with tempfile.TemporaryDirectory() as cache:
        with_cache = ["env", f"FIRTH_CACHE={cache}", f"NUMBA_CACHE_DIR={cache}"]

        def seconds_to_train(**options):
            output = Path(cache, "model")
            arguments = train_arguments(args.corpus, output, threads=args.threads, **options)
            return run([*with_cache, *version.command, *arguments], log).seconds

        first = seconds_to_train()
        second = seconds_to_train()
        first_at_new_width = seconds_to_train(dim=64)
        second_at_new_width = seconds_to_train(dim=64)
    return second, first - second, first_at_new_width - second_at_new_width


def main():
    args = commit_parser(__doc__).parse_args()
    work = work_folder(args)
    log = work / "log"
    tokens = work / "tokens.txt"
    write_tokens(args.corpus, tokens)
    gensim = [sys.executable, "-c", TRAIN_GENSIM, tokens, work / "gensim.model", args.threads]
    old, new = old_and_new(args.commit, work)

    old_times, new_times, gensim_times = [], [], []
    for _ in range(args.runs):
        old_times.append(time_version(old, args, log))
        new_times.append(time_version(new, args, log))
        gensim_times.append(run(gensim, log).seconds)

    print_heading("", "Seconds", "An empty cache adds", "A new width adds")
    for name, times in ((args.commit, old_times), ("now", new_times)):
        print_row(f"firth, {name}", *(f"{seconds:.2f}" for seconds in np.median(times, axis=0)))
    print_row("gensim", f"{np.median(gensim_times):.2f}", "", "")


if __name__ == "__main__":
    main()
