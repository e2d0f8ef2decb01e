"""The hybrid's entry in the registry of methods."""

from typing import TYPE_CHECKING

from firth.methods.hybrid import spec
from firth.methods.method import Method
from firth.methods.svd.method import SVD
from firth.methods.word2vec.method import CBOW

if TYPE_CHECKING:
    from firth.methods.hybrid.cpu import HybridJob
    from firth.methods.trainer import Trainer

_EXTRA_ROWS = 1  # For each word, so that the estimate of memory covers the parts of the blend.


def _on_cpu(job: "HybridJob") -> "Trainer":
    from firth.methods.hybrid.cpu import HybridTrainer

    return HybridTrainer(job)


HYBRID = Method(
    "hybrid",
    CBOW.options,
    spec.DEFAULTS,
    constants=spec.constants,
    trainers={"cpu": _on_cpu},
    description=f"a blend of {CBOW.description} and {SVD.description}",
    digest="a511cc18ca2dbb77",
    pools_forms=True,
    rows_for_a_word=lambda options: CBOW.rows_for_a_word(options) + _EXTRA_ROWS,
)
