"""Commands that read a corpus."""

import time
from typing import Any

import firth
from firth.cli.options import AsJson, CorpusPaths, Output, Overwrite, with_options
from firth.cli.output import print_json, print_table
from firth.folders import check_output_folder
from firth.model import storage
from firth.settings import Reading, Training


@with_options(Training)
def train(corpus: CorpusPaths, output: Output, overwrite: Overwrite = False, **options: Any) -> None:
    """Train word vectors, and save them as a model folder."""
    from firth.progress import note

    start = time.monotonic()
    check_output_folder(output, storage.KIND, overwrite)
    model = firth.train(corpus, **options)
    model.save(output, overwrite=overwrite)
    size = f"{len(model):,} words x {model.dim}"
    note(f"saved {output} ({size}) after {time.monotonic() - start:.1f} s", options["quiet"])


@with_options(Reading)
def vocab(corpus: CorpusPaths, as_json: AsJson = False, **options: Any) -> None:
    """List the words that training would see, with their counts."""
    counts = firth.vocab(corpus, **options)
    if as_json:
        print_json(counts)
    else:
        print_table(counts.items(), "<>")
