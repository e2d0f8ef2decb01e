"""The `glove-pytorch` recipe beside the dense loop that people write."""

import itertools
import time

import numpy as np
import scoring
import torch
from measure import print_heading, print_row

import firth
from firth import torch as ft
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose, with_recipe
from firth.torch.recipes import RecipeBackend

WARM_UP = 5


def pace(steps, count, device="cpu"):
    """Seconds for each of `count` steps, after a few."""
    for _ in itertools.islice(steps, WARM_UP):
        pass
    torch.get_device_module(device).synchronize()
    start = time.perf_counter()
    done = sum(1 for _ in itertools.islice(steps, count))
    torch.get_device_module(device).synchronize()
    return (time.perf_counter() - start) / done


def plain_steps(module, optimizer, batches):
    for batch in batches:
        optimizer.zero_grad()
        module(*batch).backward()
        optimizer.step()
        yield


def dense_glove_pace(counts, device="cpu", steps=20):
    module = ft.GloVe(len(counts.words), 300).to(device)
    optimizer = torch.optim.Adagrad(module.parameters(), lr=0.05)
    return pace(
        plain_steps(module, optimizer, ft.Cells(counts).batches(2048, device=device)), steps, device
    )


if __name__ == "__main__":
    args = scoring.arguments(__doc__).parse_args()
    torch.set_num_threads(args.threads)
    choice = choose(with_recipe({"recipe": "glove-pytorch"}))
    backend = RecipeBackend(choice, ResourceOptions(), output=None, steps=None)
    counts = firth.count(
        args.corpus, pretokenized=True, max_tokens=10_000_000, min_count=1, window=5
    )
    recipe, losses = (
        backend.trainer(backend.job(counts, choice.for_corpus(counts.counts), None)),
        [],
    )
    ours = pace((losses.append(recipe.step(0, step)().mean) for step in range(700)), 700)
    print_heading(
        "Words",
        "Full batches",
        "Loss at 100",
        "at 400",
        "at 700",
        "ms a batch",
        "Dense loop, ms",
        "Ratio",
    )
    del recipe
    dense, means = (
        dense_glove_pace(counts),
        (f"{np.mean(losses[at - 20 : at]):.3f}" for at in (100, 400, 700)),
    )
    print_row(
        f"{len(counts.words):,}",
        f"{counts.size // 2048:,}",
        *means,
        f"{1e3 * ours:.1f}",
        f"{1e3 * dense:.0f}",
        f"{dense / ours:.0f}",
    )
