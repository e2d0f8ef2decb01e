"""AdaGrad that touches only the rows of the batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT


class RowAdagrad(torch.optim.Optimizer):
    """The steps of `torch.optim.Adagrad`, fast for embeddings that were made with `sparse=True`.

    A row with no gradient does not move under AdaGrad, so leaving it out changes nothing.
    """

    def __init__(self, parameters: ParamsT, lr: float = 0.01, eps: float = 1e-10) -> None:
        super().__init__(parameters, {"lr": lr, "eps": eps})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(param_group)
        for weights in self.param_groups[-1]["params"]:
            self.state[weights]["sum"] = torch.zeros_like(weights)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weights in group["params"]:
                    if weights.grad is not None:
                        self._step_rows(weights, *_by_row(weights.grad), group)
        return loss

    def _step_rows(
        self, weights: Tensor, rows: Tensor, gradient: Tensor, group: dict[str, Any]
    ) -> None:
        weights, sums = torch.atleast_1d(weights, self.state[weights]["sum"])
        own = sums.index_select(0, rows).addcmul_(gradient, gradient)
        sums.index_copy_(0, rows, own)
        weights.index_add_(0, rows, gradient / own.sqrt_().add_(group["eps"]), alpha=-group["lr"])


def _by_row(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The rows that have a gradient, and each one's."""
    if not gradient.is_sparse or gradient.sparse_dim() > 1:
        dense = torch.atleast_1d(gradient.to_dense())
        return torch.arange(len(dense), device=dense.device), dense
    rows, places = gradient._indices()[0].unique(return_inverse=True)
    values = gradient._values()
    return rows, values.new_zeros(len(rows), *values.shape[1:]).index_add_(0, places, values)
