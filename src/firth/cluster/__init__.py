"""Training across several machines, with Ray.

The *driver* is the process that the user started. It runs the usual training loop, and holds the
vocabulary and the weights. The corpus and the co-occurrence counts stay in Ray's object store,
spread over the *nodes*. Ray schedules the work, moves the data and repeats what fails. The readers
and the kernels are those that one machine uses.

`backend.py` is the place to start. A run goes through these modules:

1. `connection.py` joins the cluster, and `actors.py` starts a process for each worker.
2. `corpus.py` encodes the corpus in parallel, from the shards that `shards.py` cuts and reads.
3. `replicas.py` trains skip-gram and CBOW by data parallelism, with a `replica.py` in each worker.
   `timetable.py` says when a row is exchanged, `changes.py` in what form, and `merging.py` how the
   replicas' changes are combined.
4. Or `grid.py` trains GloVe, with the counts and the weights divided among the workers.
"""

from firth.cluster.ray_settings import SHORT_WAITS, applied

with applied(*SHORT_WAITS):
    import ray  # noqa: F401
