"""AdaGrad that touches only the rows of the batch."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class RowAdagrad(torch.optim.Optimizer):
    """The steps of `torch.optim.Adagrad`, for embeddings that were made with `sparse=True`.

    A row with no gradient does not move under AdaGrad, so leaving it out changes nothing.
    """

    def __init__(self, parameters: Iterable[Tensor], lr: float = 0.01, eps: float = 1e-10) -> None:
        super().__init__(parameters, {"lr": lr, "eps": eps})
        for weights in self.param_groups[0]["params"]:
            self.state[weights]["sum"] = torch.zeros_like(weights)

    @torch.no_grad()
    def step(self, closure: None = None) -> Any:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    rows, places = weights.grad._indices()[0].unique(return_inverse=True)
                    gradient = weights.new_zeros(len(rows), weights.shape[1])
                    gradient.index_add_(0, places, weights.grad._values())
                    sums = self.state[weights]["sum"]
                    own = sums.index_select(0, rows).addcmul_(gradient, gradient)
                    sums.index_copy_(0, rows, own)
                    gradient.div_(own.sqrt_().add_(group["eps"]))
                    weights.index_add_(0, rows, gradient, alpha=-group["lr"])
