"""One-core workers of a private Ray cluster beside one machine's two threads."""

import time
from unittest import mock

import numpy as np
import scoring
from kernels import SETTINGS
from measure import print_heading, print_row

import firth
from firth._kernels.rows import row_bytes
from firth.cluster import backend
from firth.cluster.replicas import ReplicaTrainer


def timed_run(corpus, **options):
    """Seconds from the cluster's start-up to the last epoch's end; an epoch's; and the model."""
    times = [time.perf_counter()]

    def when_ready(*_):
        times[0] = time.perf_counter()

    with mock.patch.object(backend, "note", when_ready):
        model = firth.train(
            corpus, quiet=True, callback=lambda _: times.append(time.perf_counter()), **options
        )
    return times[-1] - times[0], np.median(np.diff(times[1:])), model


def word2vec_traffic(corpus, workers):
    """The bytes of weights and changes that workers take from each other in an epoch."""
    sizes, step = [], ReplicaTrainer.step

    def watched(trainer, *place):
        pending = step(trainer, *place)
        changes = sum(
            own.nbytes
            for changed in trainer.changes
            for pair in trainer.actors.get(list(changed))
            for own in pair
        )
        sizes.append((workers - 1) * (trainer.table.memory.nbytes + changes / workers))
        return pending

    with mock.patch.object(ReplicaTrainer, "step", watched):
        firth.train(
            corpus,
            quiet=True,
            cluster="local",
            workers=workers,
            threads=1,
            **SETTINGS["skipgram"] | {"epochs": 1},
            method="skipgram",
        )
    return sum(sizes), len(sizes)


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument("--workers", type=int, nargs="*", default=[2, 4, 8])
    parser.add_argument("--methods", nargs="*", default=list(SETTINGS))
    args = parser.parse_args()
    paths = scoring.set_paths(args)
    print_heading(
        "Method",
        "Workers",
        "Seconds",
        "Times one machine's",
        "An epoch, s",
        "Same bytes",
        *scoring.headings(paths),
    )
    for method in args.methods:
        options = SETTINGS[method] | {"method": method}
        alone, epoch, first = timed_run(args.corpus, threads=2, **options)
        print_row(
            method,
            "one machine",
            f"{alone:.1f}",
            "",
            f"{epoch:.2f}",
            "",
            *scoring.shown(scoring.scores(first, paths)),
        )
        for workers in args.workers if method == "skipgram" else args.workers[:1]:
            seconds, epoch, model = timed_run(
                args.corpus, cluster="local", workers=workers, threads=1, **options
            )
            same = "yes" if (model.matrix == first.matrix).all() else "no"
            print_row(
                method,
                workers,
                f"{seconds:.1f}",
                f"{seconds / alone:.2f}",
                f"{epoch:.2f}",
                same,
                *scoring.shown(scoring.scores(model, paths)),
            )
    sent, merges = word2vec_traffic(args.corpus, 2)
    print(f"\nTwo skip-gram workers exchange {sent / 1e6:,.0f} MB an epoch, in {merges} merges.")
    print(f"GloVe's context rows are {len(first) * row_bytes(52) / 1e6:.0f} MB.")
