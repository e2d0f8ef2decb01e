"""GloVe's entry in the registry of methods."""

from typing import TYPE_CHECKING

from firth.methods.glove import spec
from firth.methods.method import Method

if TYPE_CHECKING:
    from firth.methods.glove.weights import GloveJob
    from firth.methods.trainer import Trainer


def _on_cpu(job: "GloveJob") -> "Trainer":
    from firth.methods.glove.cpu import CpuGloveTrainer

    return CpuGloveTrainer(job)


def _on_cuda(job: "GloveJob") -> "Trainer":
    from firth.methods.glove.cuda import CudaGloveTrainer

    return CudaGloveTrainer(job)


GLOVE = Method(
    "glove",
    spec.GloveOptions,
    spec.DEFAULTS,
    constants=lambda options, counts: spec.GloveConstants(),
    trainers={"cpu": _on_cpu, "cuda": _on_cuda},
    description="GloVe (Pennington, Socher and Manning, 2014)",
    digest="a8664a2548ead6a1",
    learns_from_counts=True,
    adaptation=spec.ADAPTATION,
    distribution="grid",
    recipes=(spec.PYTORCH_RECIPE,),
)
