"""Time the `glove-pytorch` recipe beside the usual tutorial's loop, which has dense gradients."""

import itertools
import time

import numpy as np
import torch

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.common.setups import corpus_parser, trainer_on
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose, with_recipe
from firth.torch import Cells, GloVe
from firth.torch.recipes import RecipeBackend

GLOVE_BATCH = 2048
WARM_UP_STEPS = 5
RECIPE_STEPS = 700
STEPS_WITH_LOSS = (100, 400, 700)  # The loss shown is the mean of the 20 steps up to each.


def seconds_per_step(steps, count, device="cpu"):
    """Time up to `count` steps, after a few untimed ones. `steps` takes one for each `next`."""
    wait_for_device = torch.get_device_module(device).synchronize
    for _ in itertools.islice(steps, WARM_UP_STEPS):
        pass
    wait_for_device()
    start = time.perf_counter()
    taken = sum(1 for _ in itertools.islice(steps, count))
    wait_for_device()
    return (time.perf_counter() - start) / taken


def plain_steps(module, optimizer, batches):
    """Run the plain training loop, and pause after each step."""
    for batch in batches:
        optimizer.zero_grad()
        module(*batch).backward()
        optimizer.step()
        yield


def dense_glove_seconds(counts, device="cpu", steps=20):
    """Return the seconds for a batch with `torch.optim.Adagrad`, which touches every row."""
    module = GloVe(len(counts.words), 300).to(device)
    optimizer = torch.optim.Adagrad(module.parameters(), lr=0.05)
    batches = Cells(counts).batches(GLOVE_BATCH, device=device)
    return seconds_per_step(plain_steps(module, optimizer, batches), steps, device)


def recipe_seconds_and_losses(counts):
    """Return the recipe's seconds for a batch, and the loss of each of its first batches."""
    choice = choose(with_recipe({"recipe": "glove-pytorch"}))
    backend = RecipeBackend(choice, ResourceOptions(), output=None, steps=None)
    trainer = trainer_on(backend, counts)
    losses = []

    def recipe_steps():
        for number in range(RECIPE_STEPS):
            epoch, step = divmod(number, trainer.steps_per_epoch)
            pending = trainer.step(epoch, step)
            losses.append(pending().mean)
            yield

    return seconds_per_step(recipe_steps(), RECIPE_STEPS), losses


def main():
    args = corpus_parser(__doc__).parse_args()
    torch.set_num_threads(args.threads)
    counts = firth.count(
        args.corpus, pretokenized=True, max_tokens=10_000_000, min_count=1, window=5
    )
    recipe_seconds, losses = recipe_seconds_and_losses(counts)
    dense_seconds = dense_glove_seconds(counts)

    loss_headings = [f"Loss at {step}" for step in STEPS_WITH_LOSS]
    print_heading("Words", "Full batches", *loss_headings, "ms a batch", "Dense loop, ms", "Ratio")
    print_row(
        f"{len(counts.words):,}",
        f"{counts.size // GLOVE_BATCH:,}",
        *(f"{np.mean(losses[step - 20 : step]):.3f}" for step in STEPS_WITH_LOSS),
        f"{1e3 * recipe_seconds:.1f}",
        f"{1e3 * dense_seconds:.0f}",
        f"{dense_seconds / recipe_seconds:.0f}",
    )


if __name__ == "__main__":
    main()
