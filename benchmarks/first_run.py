"""A folder of texts at each tool's defaults, and what compiling adds: first_run.py speeches/."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import scoring
from against_release import arguments, both_firths
from measure import print_heading, print_row, run

# Its fastest way in is one file of tokens, so it is handed that ready made.
GENSIM = (
    "import gensim, sys; gensim.models.Word2Vec(corpus_file=sys.argv[1], workers={}).save({!r})"
)
LONGEST_SENTENCE = 10_000  # gensim drops the rest.


def write_tokens(corpus, path):
    from gensim.utils import simple_preprocess

    with path.open("w", encoding="utf-8") as file:
        for text in sorted(corpus.iterdir()):
            words = simple_preprocess(text.read_text("utf-8"))
            for at in range(0, len(words), LONGEST_SENTENCE):
                print(*words[at : at + LONGEST_SENTENCE], file=file)


def seconds(firth, args, work):
    """A first run, a second, and what the first run of a new width takes more than its second."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["env", f"FIRTH_CACHE={cache}", f"NUMBA_CACHE_DIR={cache}", *firth, "train"]
        command += [
            args.corpus,
            "-o",
            Path(cache, "model"),
            "--overwrite",
            "--threads",
            args.threads,
        ]
        widths = [], [], ["--dim", 64], ["--dim", 64]
        first, second, new, again = (run(command + own, work / "log").seconds for own in widths)
    return second, first - second, new - again


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    work = scoring.workplace(args).absolute()
    write_tokens(args.corpus, work / "tokens.txt")
    script = GENSIM.format(args.threads, str(work / "gensim.model"))
    rounds, peer = [], []
    for _ in range(args.runs):
        rounds.append([seconds(firth, args, work) for firth in both_firths(args.commit, work)])
        peer.append(run([sys.executable, "-c", script, work / "tokens.txt"], work / "log").seconds)
    print_heading("", "Seconds", "An empty cache adds", "A new width adds")
    for name, own in zip((args.commit, "now"), np.median(rounds, axis=0), strict=True):
        print_row(f"firth, {name}", *(f"{value:.2f}" for value in own))
    print_row("gensim", f"{np.median(peer):.2f}", "", "")
