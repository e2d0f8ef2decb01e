"""The commands that read a corpus, to train on it or to prepare for that."""

import time
from pathlib import Path
from typing import Annotated, Any

import firth
from firth.cli.options import AsJson, CorpusPaths, addresses, output_option, with_options
from firth.cli.output import note_saved, print_json, print_table
from firth.config.signatures import options_in


@with_options(
    options_in(firth.train),
    first=("method", "dim", "window", "epochs", "min_count", "column"),
    without=("output", "callback"),
)
def train(
    corpus: CorpusPaths,
    output: Annotated[Path, output_option("FOLDER", "Where to save the model.")],
    **options: Any,
) -> None:
    """Train word vectors on a corpus, and save them as a model.

    The defaults suit most corpora, so begin with none of the options but -o.

    Examples:
        firth train speeches/ -o model
        firth train reviews.csv --column body -o reviews --method glove --dim 50
        firth train edges.csv --graph -o nodes
    """
    start = time.monotonic()
    model = firth.train(addresses(corpus), output=output, **options)
    keys = "nodes" if options["graph"] else "words"
    note_saved(output, f"{len(model):,} {keys} x {model.dim}", start, options["quiet"])


@with_options(options_in(firth.vocab), first=("min_count", "max_vocab", "column"))
def vocab(corpus: CorpusPaths, as_json: AsJson = False, **options: Any) -> None:
    """List the words that training would see, with their counts, most frequent first.

    Use it to check that a corpus is read as you expect.

    Examples:
        firth vocab speeches/ --max-vocab 20
    """
    counts = firth.vocab(addresses(corpus), **options)
    if as_json:
        print_json(counts)
    else:
        print_table(counts.items(), "<>")


@with_options(options_in(firth.encode), first=("min_count", "column"), without=("output",))
def encode(
    corpus: CorpusPaths,
    output: Annotated[Path, output_option("FOLDER", "Where to save the encoded corpus.")],
    **options: Any,
) -> None:
    """Turn a corpus into word ids, which `train` and `count` take in place of the text.

    Examples:
        firth encode speeches/ -o encoded
        firth train encoded -o small --dim 50
    """
    start = time.monotonic()
    encoded = firth.encode(addresses(corpus), output=output, **options)
    size = f"{encoded.tokens:,} tokens, {len(encoded.words):,} words"
    note_saved(output, size, start, options["quiet"])


@with_options(options_in(firth.count), first=("window", "min_count", "column"), without=("output",))
def count(
    corpus: CorpusPaths,
    output: Annotated[Path, output_option("FOLDER", "Where to save the counts.")],
    **options: Any,
) -> None:
    """Count how often words occur near each other. `train` takes the counts for GloVe and SVD.

    Examples:
        firth count speeches/ -o counts --window 10
        firth train counts -o glove
    """
    start = time.monotonic()
    counts = firth.count(addresses(corpus), output=output, **options)
    size = f"{len(counts.words):,} words, {counts.size:,} cells"
    note_saved(output, size, start, options["quiet"])
