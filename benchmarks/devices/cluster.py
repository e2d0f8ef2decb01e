"""Compare a private Ray cluster, whose workers have one core each, with one process on two."""

import time
from typing import NamedTuple
from unittest import mock

import numpy as np

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.common.scoring import score_cells, score_headings, set_paths
from benchmarks.common.setups import SETTINGS, corpus_parser
from firth._kernels.rows import row_bytes
from firth.cluster import backend
from firth.cluster.actors import ActorPool
from firth.methods.glove.weights import EXTRA_COLUMNS


class Run(NamedTuple):
    model: firth.Model
    seconds: float  # From when any cluster is ready to the end of the last epoch.
    epoch_seconds: float


def timed_run(corpus, **options):
    starts = [time.perf_counter()]
    epoch_ends = []

    def restart_clock(*_):
        starts.append(time.perf_counter())

    def note_end(epoch):
        epoch_ends.append(time.perf_counter())

    with mock.patch.object(backend, "note", restart_clock):  # Its one note is "cluster ready".
        model = firth.train(corpus, quiet=True, callback=note_end, **options)
    return Run(model, epoch_ends[-1] - starts[-1], np.median(np.diff(epoch_ends)))


def skipgram_traffic(corpus):
    """Return the bytes of the changes that two workers send each other in an epoch."""
    sizes = []
    plain_call = ActorPool.call_in_background

    def measured_merge(actors, owner, method, step, *messages):
        merged = plain_call(actors, owner, method, step, *messages)
        other_replica = 1 - owner
        for message in actors.get([messages[other_replica], merged]):
            sizes.extend(array.nbytes for changes in message for array in changes)
        return merged

    options = SETTINGS["skipgram"] | {"method": "skipgram", "epochs": 1, "quiet": True}
    with mock.patch.object(ActorPool, "call_in_background", measured_merge):
        firth.train(corpus, cluster="local", workers=2, threads=1, **options)
    return sum(sizes)


def timed_runs(args, method, **options):
    """Return a run for each seed. GloVe has the same bytes on any cluster, so one is enough."""
    seeds = args.seeds[:1] if method == "glove" else args.seeds
    options |= SETTINGS[method] | {"method": method}
    return [timed_run(args.corpus, seed=seed, **options) for seed in seeds]


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "--workers", type=int, nargs="*", default=[2, 4, 8], help="only skip-gram tries them all"
    )
    parser.add_argument("--methods", nargs="*", default=list(SETTINGS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    sets = set_paths(args)

    def print_runs(method, workers, runs, alone):
        seconds = np.median([run.seconds for run in runs])
        ratio = seconds / np.median([run.seconds for run in alone])
        epoch_seconds = np.median([run.epoch_seconds for run in runs])
        times = [f"{seconds:.1f}", f"{ratio:.2f}", f"{epoch_seconds:.2f}"]
        same = "yes" if np.array_equal(runs[0].model.matrix, alone[0].model.matrix) else "no"
        print_row(method, workers, *times, same, *score_cells([run.model for run in runs], sets))

    headings = ["Method", "Workers", "Seconds", "Times one machine's", "An epoch, s", "Same bytes"]
    print_heading(*headings, *score_headings(sets))
    for method in args.methods:
        alone = timed_runs(args, method, threads=2)
        print_runs(method, "one machine", alone, alone)
        worker_counts = args.workers if method == "skipgram" else args.workers[:1]
        for workers in worker_counts:
            runs = timed_runs(args, method, cluster="local", workers=workers, threads=1)
            print_runs(method, workers, runs, alone)

    sent = skipgram_traffic(args.corpus) / 1e6
    print(f"\nTwo skip-gram workers exchange {sent:,.0f} MB an epoch.")
    context_bytes = len(alone[0].model) * row_bytes(SETTINGS["glove"]["dim"] + EXTRA_COLUMNS)
    print(f"GloVe's context rows are {context_bytes / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
