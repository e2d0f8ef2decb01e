"""The entries of skip-gram and CBOW in the registry of methods."""

import dataclasses
from typing import TYPE_CHECKING

from firth.methods.method import Method
from firth.methods.word2vec import spec

if TYPE_CHECKING:
    from firth.methods.trainer import Trainer
    from firth.methods.word2vec.weights import Word2VecJob

_NGRAM_ROWS_PER_WORD = 7  # About how many distinct n-grams a vocabulary has for each word.


def _on_cpu(job: "Word2VecJob") -> "Trainer":
    from firth.methods.word2vec.cpu import CpuWord2VecTrainer

    return CpuWord2VecTrainer(job)


def _on_cuda(job: "Word2VecJob") -> "Trainer":
    from firth.methods.word2vec.cuda.trainer import CudaWord2VecTrainer

    return CudaWord2VecTrainer(job)


def _rows_for_a_word(options: spec.Word2VecOptions) -> int:
    return 1 + _NGRAM_ROWS_PER_WORD if options.subwords else 1


SKIPGRAM = Method(
    "skipgram",
    spec.Word2VecOptions,
    spec.SKIPGRAM_DEFAULTS,
    constants=spec.SKIPGRAM_CONSTANTS.for_run,
    trainers={"cpu": _on_cpu, "cuda": _on_cuda},
    description="skip-gram with negative sampling (Mikolov et al., 2013b)",
    digest="67cb1084b1d05445",
    for_baskets=spec.BASKET_DEFAULTS,
    rows_for_a_word=_rows_for_a_word,
    adaptation=spec.SKIPGRAM_ADAPTATION,
    distribution="replicas",
    recipes=(spec.SOFTMAX_RECIPE,),
)
CBOW = dataclasses.replace(
    SKIPGRAM,
    name="cbow",
    description="CBOW with negative sampling (Mikolov et al., 2013a, 2013b)",
    defaults=spec.CBOW_DEFAULTS,
    digest="478ee9c27f9f6f4a",
    constants=spec.CBOW_CONSTANTS.for_run,
    adaptation=spec.CBOW_ADAPTATION,
)
