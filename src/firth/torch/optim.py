"""A sparse AdaGrad, whose steps take time for the rows of the batch and not for the vocabulary."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT


class RowAdagrad(torch.optim.Optimizer):
    """AdaGrad that touches only the rows that have a gradient.

    It takes the same steps as `torch.optim.Adagrad`, under which a row without a gradient does not
    move. It is fast for embeddings that were made with `sparse=True`, and takes dense layers too.

    Args:
        parameters: The tensors to train, or groups of them, as for any of PyTorch's optimisers.
        lr: The learning rate.
        eps: What is added to the divisor, to keep it above zero.

    Example:
        >>> import torch
        >>> from firth.torch import RowAdagrad
        >>> layer = torch.nn.Embedding.from_pretrained(torch.zeros(3, 1), freeze=False, sparse=True)
        >>> optimizer = RowAdagrad(layer.parameters(), lr=0.5)
        >>> layer(torch.tensor([1])).sum().backward()
        >>> optimizer.step()
        >>> layer.weight.tolist()
        [[0.0], [-0.5], [0.0]]
    """

    def __init__(self, parameters: ParamsT, lr: float = 0.01, eps: float = 1e-10) -> None:
        super().__init__(parameters, {"lr": lr, "eps": eps})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add tensors to train. Each gets a sum of squared gradients, which starts at zero."""
        super().add_param_group(param_group)
        for weights in self.param_groups[-1]["params"]:
            self.state[weights]["sum"] = torch.zeros_like(weights)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update the weights from their gradients.

        Args:
            closure: A function that computes the gradients and returns the loss. It is optional.

        Returns:
            The closure's result, or None without one.
        """
        with torch.enable_grad():
            loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weights in group["params"]:
                    if weights.grad is not None:
                        self._update(weights, weights.grad, group["lr"], group["eps"])
        return loss

    def _update(self, weights: Tensor, gradient: Tensor, lr: float, eps: float) -> None:
        """Do `sum += g²` and then `weights -= lr g / (√sum + eps)`, in the rows that have a g."""
        rows, row_gradients = _gradients_by_row(gradient)
        weights, sums = torch.atleast_1d(weights, self.state[weights]["sum"])
        row_sums = sums.index_select(0, rows).addcmul_(row_gradients, row_gradients)
        sums.index_copy_(0, rows, row_sums)
        divisors = row_sums.sqrt_().add_(eps)
        weights.index_add_(0, rows, row_gradients / divisors, alpha=-lr)


def _gradients_by_row(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """Return the numbers of the rows that have a gradient, and the gradient of each."""
    if not gradient.is_sparse or gradient.sparse_dim() > 1:
        dense = torch.atleast_1d(gradient.to_dense())
        return torch.arange(len(dense), device=dense.device), dense
    # A row has an entry for each time that it occurs in the batch, and these must be added up.
    entries = gradient._values()
    rows, row_of_entry = gradient._indices()[0].unique(return_inverse=True)
    totals = entries.new_zeros(len(rows), *entries.shape[1:])
    return rows, totals.index_add_(0, row_of_entry, entries)
