"""Compare the time, memory and scores of firth and its peers, each at its own defaults."""

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run
from benchmarks.common.peers import PEER_DIM, run_peer
from benchmarks.common.scoring import (
    as_model,
    score_cells,
    score_headings,
    set_paths,
    shared_neighbours,
    write_held_out_halves,
)
from benchmarks.common.setups import corpus_parser, train_arguments, work_folder

FLAGS_OF_RUN = {
    "default": [],
    "plain": ["--no-pool-forms"],
    "subwords": ["--subwords"],
    "glove": ["--method", "glove"],
    "svd": ["--method", "svd"],
    "skipgram": ["--method", "skipgram"],
    "cbow": ["--method", "cbow"],
}
TUNED_RUNS = ("default", "subwords")  # These use the hybrid, which was tuned on half of each set.
_IDS_AT_ONCE = 1_000_000


def write_tokens(source, max_tokens, path):
    """Write the corpus as firth tokenizes it, so that the peers see the same words."""
    corpus = firth.encode(source, min_count=1, max_tokens=max_tokens)
    spellings = [f"{word} " for word in corpus.words]
    spellings.append("\n")  # A break has the id -1.
    ids = corpus.read()
    with path.open("w", encoding="utf-8") as file:
        for start in range(1, len(ids), _IDS_AT_ONCE):
            batch = ids[start : start + _IDS_AT_ONCE].tolist()
            file.write("".join([spellings[word_id] for word_id in batch]))


def print_firth_rows(name, corpus, sets, args, work):
    flags = FLAGS_OF_RUN[name]
    costs, models = [], []
    for seed in range(1, args.seeds + 1):
        output = work / f"{name}-{seed}"
        arguments = train_arguments(corpus, output, dim=args.dim, seed=seed, threads=args.threads)
        costs.append(run([*FIRTH, *arguments, *flags], work / "firth.log"))
        models.append(firth.load(output))
    cost = median(costs)
    print_row(
        f"`{' '.join(['firth train', *flags])}`",
        f"{cost.seconds:.1f}",
        f"{cost.megabytes:.0f}",
        *score_cells(models, sets),
        f"{shared_neighbours(models[0], models[1]):.1f}" if args.seeds > 1 else "",
    )
    if name in TUNED_RUNS:
        halves = write_held_out_halves(sets, work)
        print_row("held-out half", "", "", *score_cells(models, halves), "")


def print_peer_row(name, corpus, sets, args, work):
    firth_words = list(firth.vocab(corpus))
    costs, models = [], []
    for seed in range(1, args.peer_seeds + 1):
        folder = work / (name if seed == 1 else f"{name}-{seed}")
        peer = run_peer(name, corpus, folder, args.threads, seed, dim=args.dim)
        costs.append(peer.cost)
        models.append(as_model(peer.words, peer.vectors, firth_words))
    cost = median(costs)
    print_row(name, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}", *score_cells(models, sets), "")


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--swedish", action="store_true", help="score on the Swedish sets")
    parser.add_argument("--max-tokens", type=int)
    parser.add_argument("--dim", type=int, default=PEER_DIM, help="for firth and its peers alike")
    parser.add_argument("--seeds", type=int, default=3, help="how many runs of firth to average")
    parser.add_argument(
        "--runs", nargs="*", choices=FLAGS_OF_RUN, default=["default", "subwords", "glove", "svd"]
    )
    parser.add_argument(
        "--peers", nargs="*", default=["gensim-skipgram", "fasttext-skipgram", "fasttext-cbow"]
    )
    parser.add_argument("--peer-seeds", type=int, default=1)
    args = parser.parse_args()
    sets = set_paths(args)
    work = work_folder(args)
    if args.max_tokens:  # The peers' results are kept, so each size has a folder.
        work /= str(args.max_tokens)
    if args.dim != PEER_DIM:
        work /= f"dim-{args.dim}"
    work.mkdir(parents=True, exist_ok=True)
    corpus = work / "tokens.txt"
    write_tokens(args.corpus, args.max_tokens, corpus)

    print_heading("Trainer", "Seconds", "Peak MB", *score_headings(sets), "Shared of ten")
    for name in args.runs:
        print_firth_rows(name, corpus, sets, args, work)
    for name in args.peers:
        print_peer_row(name, corpus, sets, args, work)


if __name__ == "__main__":
    main()
