"""GloVe (Pennington, Socher and Manning 2014): its formula, options, defaults and constants.

X_ij counts how often context j occurs near word i. A word has a vector w and a bias b, and as a
context it has another vector c and bias b'. They minimise half of the paper's equation 8:

    J = 1/2 sum over X_ij > 0 of  f(X_ij) (w_i . c_j + b_i + b'_j - ln X_ij)^2
    f(x) = min(1, (x / x_max)^alpha)

A word's vector in the result is w_i + c_i.
"""

import math
from dataclasses import dataclass
from typing import Annotated

from firth._kernels.rows import LANES
from firth.config.options import Option
from firth.methods.declarations import Adaptation, GradientOptions, Recipe, epochs_by_corpus


@dataclass(frozen=True, kw_only=True)
class GloveOptions(GradientOptions):
    """The options of GloVe."""

    x_max: Annotated[
        float,
        Option(
            "The co-occurrence count from which a pair has its full weight in the loss.",
            positive=True,
        ),
    ] = 15.0
    alpha: Annotated[
        float,
        Option(
            "Below --x-max, a pair's weight grows as its count to this power. It is not a learning "
            "rate.",
            least=0,
            most=10,
        ),
    ] = 0.75


DEFAULTS = {
    "window": 40,
    "epochs": epochs_by_corpus(15, 0.25, fewest=10, usual_neighbours=80),
    "learning_rate": 0.175,
}


@dataclass(frozen=True)
class GloveConstants:
    """Everything besides the options that shapes a model. Models store these under these names."""

    initial_range: float = 0.5  # The weights start no further from zero than this over `dim`.
    accumulator_for_a_column: float = 20.0  # AdaGrad's accumulators start at this times `dim`.
    # A step removes at most this times --learning-rate of the errors that it came from. If that
    # product reached 2, the errors would grow.
    most_error_removed: float = 7.5
    packet_cells: int = LANES  # For the record only: the kernels are written for this value.
    # Ctrl-C waits for a training step to end. So its cells are bounded, and its cells times `dim`.
    step_cells: int = 1 << 24
    step_numbers: int = 1 << 31

    def first_accumulator(self, options: GloveOptions) -> float:
        return self.accumulator_for_a_column * options.dim

    def first_rate(self, options: GloveOptions) -> float:
        """Return the AdaGrad rate at which a first step is --learning-rate times the gradient."""
        return options.learning_rate * math.sqrt(self.first_accumulator(options))

    def clipping(self, options: GloveOptions) -> float:
        """Return the factor that enforces `most_error_removed`, as `reference.step` uses it."""
        return self.first_accumulator(options) / self.most_error_removed**2


ADAPTATION = Adaptation(trained_length=2.0)
PYTORCH_RECIPE = Recipe(
    "glove-pytorch",
    {
        "pretokenized": True,
        "max_tokens": 10_000_000,
        "min_count": 1,
        "window": 5,
        "dim": 300,
        "x_max": 100.0,
        "alpha": 0.75,
        "learning_rate": 0.05,
        "epochs": 100,
    },
    batch_size=2048,
)
