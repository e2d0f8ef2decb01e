"""Compare a private Ray cluster, whose workers have one core each, with one process on two."""

import time
from typing import NamedTuple
from unittest import mock

import numpy as np
from measure import print_heading, print_row
from scoring import score_cells, score_headings, set_paths
from setups import SETTINGS, corpus_parser

import firth
from firth._kernels.rows import row_bytes
from firth.cluster import backend
from firth.cluster.replicas import ReplicaTrainer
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


def skipgram_traffic(corpus, workers):
    """Return the bytes that the workers fetch from each other, for each merge of an epoch."""
    bytes_of_merges = []
    plain_step = ReplicaTrainer.step

    def measured_step(trainer, epoch, step):
        pending = plain_step(trainer, epoch, step)
        changed_bytes = 0
        for changes_of_replica in trainer.changes:
            for row_numbers, contents in trainer.actors.get(changes_of_replica):
                changed_bytes += row_numbers.nbytes + contents.nbytes
        # Each worker fetches the others' shards of the weights, and their changes to its own.
        weight_bytes = trainer.table.memory.nbytes
        bytes_of_merges.append((workers - 1) * (weight_bytes + changed_bytes / workers))
        return pending

    options = SETTINGS["skipgram"] | {"method": "skipgram", "epochs": 1, "quiet": True}
    with mock.patch.object(ReplicaTrainer, "step", measured_step):
        firth.train(corpus, cluster="local", workers=workers, threads=1, **options)
    return bytes_of_merges


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "--workers", type=int, nargs="*", default=[2, 4, 8], help="only skip-gram tries them all"
    )
    parser.add_argument("--methods", nargs="*", default=list(SETTINGS))
    args = parser.parse_args()
    sets = set_paths(args)

    headings = ["Method", "Workers", "Seconds", "Times one machine's", "An epoch, s", "Same bytes"]
    print_heading(*headings, *score_headings(sets))
    for method in args.methods:
        options = SETTINGS[method] | {"method": method}
        alone = timed_run(args.corpus, threads=2, **options)
        times = [f"{alone.seconds:.1f}", "", f"{alone.epoch_seconds:.2f}"]
        print_row(method, "one machine", *times, "", *score_cells([alone.model], sets))
        worker_counts = args.workers if method == "skipgram" else args.workers[:1]
        for workers in worker_counts:
            run = timed_run(args.corpus, cluster="local", workers=workers, threads=1, **options)
            ratio = run.seconds / alone.seconds
            times = [f"{run.seconds:.1f}", f"{ratio:.2f}", f"{run.epoch_seconds:.2f}"]
            same = "yes" if np.array_equal(run.model.matrix, alone.model.matrix) else "no"
            print_row(method, workers, *times, same, *score_cells([run.model], sets))

    merges = skipgram_traffic(args.corpus, workers=2)
    sent = sum(merges) / 1e6
    print(f"\nTwo skip-gram workers exchange {sent:,.0f} MB an epoch, in {len(merges)} merges.")
    context_bytes = len(alone.model) * row_bytes(SETTINGS["glove"]["dim"] + EXTRA_COLUMNS)
    print(f"GloVe's context rows are {context_bytes / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
