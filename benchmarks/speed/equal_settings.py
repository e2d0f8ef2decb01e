"""Compare firth with each peer at the same settings, timing whole processes in turns.

It also measures what a second thread gains, what resuming costs, and how long a query takes.
"""

import shutil
from contextlib import suppress
from pathlib import Path

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run
from benchmarks.common.peers import run_peer
from benchmarks.common.scoring import (
    as_model,
    centre_and_sum,
    score_cells,
    score_headings,
    set_paths,
)
from benchmarks.common.setups import (
    SETTINGS,
    TRIALS,
    WARM_UP,
    corpus_parser,
    train_arguments,
    work_folder,
)


def model_folder(method, work):
    return work / f"firth-{method}"


def train_command(corpus, output, method, threads):
    options = SETTINGS[method] | {"method": method, "threads": threads}
    return [*FIRTH, *train_arguments(corpus, output, **options)]


def train(corpus, method, threads, work):
    command = train_command(corpus, model_folder(method, work), method, threads)
    return run(command, work / "firth.log")


def peers_of(method, args):
    """Return the name of each peer of a method, with the path of its program if it needs one."""
    if method == "glove":
        peers = {"stanford": args.stanford} if args.stanford else {}
        return peers | ({"pip-glove": None} if args.pip_glove else {})
    peers = {} if args.no_gensim else {f"gensim-{method}": None}
    if method == "skipgram" and args.pword2vec:
        peers["pword2vec"] = args.pword2vec
    return peers


def compare_with_peers(args, work):
    sets = set_paths(args)
    print_heading("Trainer", "Seconds", "Times firth's", "Peak MB", *score_headings(sets), "Cost")
    for method, dim in TRIALS:
        peers = peers_of(method, args)
        if not peers or (args.only and f"{method}-{dim}" not in args.only):
            continue
        command = train_command(args.corpus, model_folder(method, work), method, args.threads)
        command += ["--dim", dim]
        run([*command, *WARM_UP], work / "firth.log")
        costs, peer_runs = [], {name: [] for name in peers}
        for _ in range(args.runs):
            costs.append(run(command, work / "firth.log"))
            for name, program in peers.items():
                folder = work / name
                shutil.rmtree(folder, ignore_errors=True)  # Or the last result would be reused.
                result = run_peer(name, args.corpus, folder, args.threads, dim=dim, program=program)
                peer_runs[name].append(result)

        model, cost = firth.load(model_folder(method, work)), median(costs)
        cells = [f"{cost.seconds:.1f}", "", f"{cost.megabytes:.0f}", *score_cells([model], sets)]
        loss = f"{model.losses[-1]:.4f}" if method == "glove" else ""
        print_row(f"**firth {method}, d {dim}**", *cells, loss)
        for name, results in peer_runs.items():
            print_peer_rows(name, results, costs, model.words, sets)


def print_peer_rows(name, results, firth_costs, firth_words, sets):
    """Print a peer's median time, the median of its ratios to firth's, and its last scores."""
    seconds, megabytes = median([result.cost for result in results])
    turns = zip(results, firth_costs, strict=True)
    ratio = median([result.cost.seconds / cost.seconds for result, cost in turns])
    peer = results[-1]
    model = as_model(peer.words, peer.vectors, firth_words)
    costs = [f"{seconds:.0f}", f"{ratio:.1f}", f"{megabytes:.0f}"]
    print_row(name, *costs, *score_cells([model], sets), f"{peer.loss:.4f}" if peer.loss else "")
    if peer.contexts is not None:
        summed = as_model(peer.words, centre_and_sum(peer.vectors, peer.contexts), firth_words)
        print_row("the same, centred and summed", "", "", "", *score_cells([summed], sets), "")


def compare_with_one_thread(args, work):
    print_heading("Method", "Seconds on 1 thread", f"Speed-up on {args.threads}", "Same bytes")
    for method in SETTINGS:
        serial_seconds, speed_ups = [], []
        distinct_results = set()
        for _ in range(args.runs):
            seconds = {}
            for threads in (1, args.threads):
                seconds[threads] = train(args.corpus, method, threads, work).seconds
                distinct_results.add(firth.load(model_folder(method, work)).matrix.tobytes())
            serial_seconds.append(seconds[1])
            speed_ups.append(seconds[1] / seconds[args.threads])
        same = "yes" if len(distinct_results) == 1 else "NO"
        print_row(method, f"{median(serial_seconds):.1f}", f"{median(speed_ups):.2f}", same)


def train_glove_but_for_its_last_epoch(corpus, output):
    def interrupt(epoch):
        if epoch.number == SETTINGS["glove"]["epochs"] - 1:
            raise KeyboardInterrupt

    options = SETTINGS["glove"] | {"method": "glove", "quiet": True}
    with suppress(KeyboardInterrupt):
        firth.train(corpus, output=output, overwrite=True, callback=interrupt, **options)


def time_resuming_and_a_query(args, work):
    log = work / "firth.log"
    output = work / "resumed"
    command = train_command(args.corpus, output, "glove", args.threads)
    afresh, resumed, shares = [], [], []
    for _ in range(args.runs):
        afresh.append(run(command, log).seconds)
        train_glove_but_for_its_last_epoch(args.corpus, output)
        resumed.append(run([*command, "--resume"], log).seconds)
        shares.append(resumed[-1] / afresh[-1])
    query = [*FIRTH, "similar", model_folder("skipgram", work), "the"]
    query_seconds = [run(query, log).seconds for _ in range(9)]

    print_heading("Also", "Seconds")
    print_row("GloVe, afresh", f"{median(afresh):.1f}")
    print_row(
        "GloVe, resumed for its last epoch", f"{median(resumed):.1f} ({median(shares):.2f} of that)"
    )
    print_row("`firth similar`", f"{median(query_seconds):.2f}")


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "--stanford", type=Path, help="a folder with Stanford GloVe's four programs"
    )
    parser.add_argument("--pip-glove", action="store_true", help="also run bicleaner-ai-glove")
    parser.add_argument("--pword2vec", type=Path, help="Intel's pWord2Vec, built with MKL")
    parser.add_argument("--no-gensim", action="store_true")
    parser.add_argument("--only", nargs="*", help="run only these peers' rows, as in cbow-300")
    parser.add_argument("--runs", type=int, default=5, help="how many turns; the median counts")
    args = parser.parse_args()
    work = work_folder(args)
    compare_with_peers(args, work)
    if not args.only:
        compare_with_one_thread(args, work)
        time_resuming_and_a_query(args, work)


if __name__ == "__main__":
    main()
