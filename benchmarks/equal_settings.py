"""firth beside each peer at the same settings, as whole processes."""

from contextlib import suppress
from pathlib import Path

import scoring
from measure import FIRTH, median, print_heading, print_row, run
from peers import run_peer

import firth

WORD2VEC = ["--dim", 100, "--window", 5, "--negatives", 5, "--subsample", 1e-3, "--epochs", 5]
WORD2VEC += ["--negative-exponent", 0.75]
SETTINGS = {
    "skipgram": WORD2VEC,
    "cbow": WORD2VEC,
    "glove": ["--dim", 50, "--window", 15, "--x-max", 10, "--alpha", 0.75, "--epochs", 15],
}


def train(method, corpus, threads, work):
    command = [
        *FIRTH,
        "train",
        corpus,
        "-o",
        work / f"firth-{method}",
        "--overwrite",
        "--method",
        method,
    ]
    return run([*command, *SETTINGS[method], "--threads", threads], work / "firth.log")


def side_by_side(args, work):
    paths = scoring.set_paths(args)
    peers = {"skipgram": ["gensim-skipgram"], "cbow": ["gensim-cbow"]}
    peers["glove"] = ["stanford-50"] * bool(args.stanford) + ["pip-glove"] * args.pip_glove
    print_heading(
        "Trainer", "Seconds", "Times firth's", "Peak MB", *scoring.headings(paths), "Cost"
    )
    for method in SETTINGS:
        cost = median([train(method, args.corpus, args.threads, work) for _ in range(args.runs)])
        model = firth.load(work / f"firth-{method}")
        loss = f"{model.losses[-1]:.4f}" if method == "glove" else ""
        print_row(
            f"**firth {method}**",
            f"{cost.seconds:.1f}",
            "",
            f"{cost.megabytes:.0f}",
            *scoring.shown(scoring.scores(model, paths)),
            loss,
        )
        for name in [] if args.no_peers else peers[method]:
            peer = run_peer(name, args.corpus, work / name, args.threads, stanford=args.stanford)
            own = scoring.scores(scoring.on_words(peer.words, peer.vectors, model.words), paths)
            costs = (
                f"{peer.cost.seconds:.0f}",
                f"{peer.cost.seconds / cost.seconds:.1f}",
                f"{peer.cost.megabytes:.0f}",
            )
            print_row(name, *costs, *scoring.shown(own), f"{peer.loss:.4f}" if peer.loss else "")
            if peer.contexts is not None:
                summed = scoring.on_words(
                    peer.words, scoring.combined(peer.vectors, peer.contexts), model.words
                )
                print_row(
                    "the same, centred and summed",
                    "",
                    "",
                    "",
                    *scoring.shown(scoring.scores(summed, paths)),
                    "",
                )


def one_thread(args, work):
    print_heading("Method", "Seconds on 1 thread", f"Speed-up on {args.threads}", "Same bytes")
    for method in SETTINGS:
        rounds, results = [], set()
        for _ in range(args.runs):
            rounds.append([])
            for threads in (1, args.threads):
                rounds[-1].append(train(method, args.corpus, threads, work).seconds)
                results.add(firth.load(work / f"firth-{method}").matrix.tobytes())
        alone, speed_up = median([own[0] for own in rounds]), median([a / b for a, b in rounds])
        print_row(method, f"{alone:.1f}", f"{speed_up:.2f}", "yes" if len(results) == 1 else "NO")


def stop_before_the_last(epoch):
    if epoch.number == 14:
        raise KeyboardInterrupt


def afresh_and_resumed(args, work):
    options = ["-o", work / "resumed", "--overwrite", "--method", "glove", *SETTINGS["glove"]]
    command = [*FIRTH, "train", args.corpus, *options, "--threads", args.threads]
    afresh = run(command, work / "firth.log").seconds
    with suppress(KeyboardInterrupt):
        settings = {"method": "glove", "dim": 50, "window": 15, "x_max": 10, "epochs": 15}
        stopping = {"callback": stop_before_the_last, "output": work / "resumed", "overwrite": True}
        firth.train(args.corpus, quiet=True, **settings, **stopping)
    return afresh, run([*command, "--resume"], work / "firth.log").seconds


def small_costs(args, work):
    rounds = [afresh_and_resumed(args, work) for _ in range(args.runs)]
    afresh, resumed = map(median, zip(*rounds, strict=True))
    share = median([later / first for first, later in rounds])
    print_heading("Also", "Seconds")
    print_row("GloVe, afresh", f"{afresh:.1f}")
    print_row("GloVe, resumed for its last epoch", f"{resumed:.1f} ({share:.2f} of that)")
    query = [*FIRTH, "similar", work / "firth-skipgram", "the"]
    print_row(
        "`firth similar`",
        f"{median([run(query, work / 'firth.log') for _ in range(9)]).seconds:.2f}",
    )


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument(
        "--stanford", type=Path, help="a folder with Stanford GloVe's four programs"
    )
    parser.add_argument("--pip-glove", action="store_true", help="also run bicleaner-ai-glove")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--runs", type=int, default=3, help="of firth, whose median counts")
    args = parser.parse_args()
    work = scoring.workplace(args)
    side_by_side(args, work)
    one_thread(args, work)
    small_costs(args, work)
