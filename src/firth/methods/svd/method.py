"""The SVD's entry in the registry of methods."""

from typing import TYPE_CHECKING

from firth.methods.declarations import MethodOptions
from firth.methods.method import Method
from firth.methods.svd import spec

if TYPE_CHECKING:
    from firth.methods.svd.cpu import SvdJob
    from firth.methods.trainer import Trainer


def _on_cpu(job: "SvdJob") -> "Trainer":
    from firth.methods.svd.cpu import SvdTrainer

    return SvdTrainer(job)


SVD = Method(
    "svd",
    MethodOptions,
    spec.DEFAULTS,
    constants=lambda options, counts: spec.SvdConstants(),
    trainers={"cpu": _on_cpu},
    description="the SVD of positive PMI (Levy, Goldberg and Dagan, 2015)",
    digest="c844bf7a4ec06bf3",
    learns_from_counts=True,
)
