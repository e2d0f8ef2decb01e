"""Time the work that the host does to feed a GPU, with the launches left out. It needs no GPU."""

import os
from unittest import mock

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.common.setups import corpus_parser
from benchmarks.speed.kernels import epoch_seconds
from firth.methods.word2vec.cuda import trainer


def host_seconds(corpus, free_bytes):
    """Return the seconds of an epoch, on a device that has so much room for the corpus."""
    with (
        # With this, firth keeps the device's tensors in this machine's memory.
        mock.patch.dict(os.environ, TRITON_INTERPRET="1"),
        mock.patch.object(trainer, "capture_graph", return_value=lambda: None),
        mock.patch.object(trainer, "free_memory", return_value=free_bytes),
    ):
        seconds, _ = epoch_seconds(corpus, "skipgram", device="cuda")
    return seconds


def main():
    corpus = firth.encode(corpus_parser(__doc__).parse_args().corpus)
    print_heading("The corpus", "Millions of ids a second")
    for case, free_bytes in (("Stays on the GPU", 1 << 60), ("Is sent step by step", 0)):
        print_row(case, f"{corpus.size / host_seconds(corpus, free_bytes) / 1e6:,.0f}")


if __name__ == "__main__":
    main()
