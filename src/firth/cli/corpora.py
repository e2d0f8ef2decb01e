"""Commands that read a corpus."""

import time
from contextlib import suppress
from typing import Any

import firth
from firth.cli.options import AsJson, CorpusPaths, Output, addresses, options_in, with_options
from firth.cli.output import print_json, print_table


def _saved(what: str, start: float, options: dict[str, Any]) -> None:
    from firth._io.messages import note

    with suppress(BrokenPipeError):  # The work is done.
        note(f"saved {what} after {time.monotonic() - start:.1f} s", options["quiet"])


@with_options(options_in(firth.train), without=("output", "callback"))
def train(corpus: CorpusPaths, output: Output, **options: Any) -> None:
    """Train word vectors, and save them as a model folder."""
    start = time.monotonic()
    model = firth.train(addresses(corpus), output=output, **options)
    _saved(f"{output} ({len(model):,} words x {model.dim})", start, options)


@with_options(options_in(firth.vocab))
def vocab(corpus: CorpusPaths, as_json: AsJson = False, **options: Any) -> None:
    """List the words that training would see, with their counts."""
    counts = firth.vocab(addresses(corpus), **options)
    if as_json:
        print_json(counts)
    else:
        print_table(counts.items(), "<>")


@with_options(options_in(firth.encode), without=("output",))
def encode(corpus: CorpusPaths, output: Output, **options: Any) -> None:
    """Turn a corpus into word ids, which `train` and `count` can reuse."""
    start = time.monotonic()
    encoded = firth.encode(addresses(corpus), output=output, **options)
    _saved(f"{output} ({encoded.tokens:,} tokens, {len(encoded.words):,} words)", start, options)


@with_options(options_in(firth.count), without=("output",))
def count(corpus: CorpusPaths, output: Output, **options: Any) -> None:
    """Count co-occurrences, which `train` can reuse for GloVe and SVD."""
    start = time.monotonic()
    counts = firth.count(addresses(corpus), output=output, **options)
    _saved(f"{output} ({len(counts.words):,} words, {counts.size:,} cells)", start, options)
