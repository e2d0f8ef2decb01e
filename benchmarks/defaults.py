"""firth beside its peers, each at its own defaults."""

import scoring
from measure import FIRTH, median, print_heading, print_row, run
from peers import run_peer

import firth

RUNS = {
    "default": [],
    "subwords": ["--subwords"],
    "glove": ["--method", "glove"],
    "svd": ["--method", "svd"],
    "skipgram": ["--method", "skipgram"],
    "cbow": ["--method", "cbow"],
}


def as_tokens(args, work):
    """The corpus as firth tokenizes it, so that the peers see the same words."""
    corpus = firth.encode(args.corpus, min_count=1, max_tokens=args.max_tokens)
    spellings = [f"{word} " for word in corpus.words] + ["\n"]
    (work / "tokens.txt").write_text(
        "".join(map(spellings.__getitem__, corpus.read()[1:].tolist())), "utf-8"
    )
    return work / "tokens.txt"


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument("--swedish", action="store_true", help="score on the Swedish sets")
    parser.add_argument("--max-tokens", type=int)
    parser.add_argument(
        "--runs", nargs="*", choices=RUNS, default=["default", "subwords", "glove", "svd"]
    )
    parser.add_argument(
        "--peers", nargs="*", default=["gensim-skipgram", "fasttext-skipgram", "fasttext-cbow"]
    )
    parser.add_argument("--peer-seeds", type=int, default=1)
    args = parser.parse_args()
    work, paths = scoring.workplace(args) / str(args.max_tokens or ""), scoring.set_paths(args)
    work.mkdir(exist_ok=True)
    corpus = as_tokens(args, work)
    halves = scoring.held_out(paths, work)
    print_heading("Trainer", "Seconds", "Peak MB", *scoring.headings(paths), "Shared of ten")
    for name in args.runs:
        costs, models = [], []
        for seed in (1, 2, 3):
            command = [
                *FIRTH,
                "train",
                corpus,
                "-o",
                work / f"{name}-{seed}",
                "--overwrite",
                "--seed",
                seed,
                *RUNS[name],
            ]
            costs.append(run([*command, "--threads", args.threads], work / "firth.log"))
            models.append(firth.load(work / f"{name}-{seed}"))
        print_row(
            f"`{' '.join(['firth train', *RUNS[name]])}`",
            f"{median(costs).seconds:.1f}",
            f"{median(costs).megabytes:.0f}",
            *scoring.shown([scoring.scores(own, paths) for own in models]),
            f"{scoring.shared_neighbours(*models[:2]):.1f}",
        )
        if name in ("default", "subwords"):
            print_row(
                "held-out half",
                "",
                "",
                *scoring.shown([scoring.scores(own, halves) for own in models]),
                "",
            )
    words = list(firth.vocab(corpus))
    for name in args.peers:
        folders = [
            work / (f"{name}-{seed}" if seed > 1 else name)
            for seed in range(1, args.peer_seeds + 1)
        ]
        peers = [
            run_peer(name, corpus, folder, args.threads, seed)
            for seed, folder in enumerate(folders, 1)
        ]
        scores = [
            scoring.scores(scoring.on_words(peer.words, peer.vectors, words), paths)
            for peer in peers
        ]
        cost = median([peer.cost for peer in peers])
        print_row(name, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}", *scoring.shown(scores), "")
