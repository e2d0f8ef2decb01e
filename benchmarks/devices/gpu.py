"""Compare the GPU's kernels with this machine's CPU cores, and with plain PyTorch loops."""

import numpy as np
import torch

import firth
from benchmarks.common.measure import FIRTH, fastest_of, print_heading, print_row, run
from benchmarks.common.scoring import score_cells, score_headings, set_paths
from benchmarks.common.setups import SETTINGS, corpus_parser, train_arguments, work_folder
from benchmarks.devices.torch_loops import (
    GLOVE_BATCH,
    dense_glove_seconds,
    plain_steps,
    seconds_per_step,
)
from benchmarks.speed.kernels import epoch_seconds, print_scaling, work_in_epoch
from firth.methods.gpu import find_gpu
from firth.torch import CBOW, Negatives, Pairs, SkipGram, Windows

DIMS = {"skipgram": 100, "cbow": 100, "glove": 300}
PLAIN_STEPS = 200
PLAIN_BATCH = 8192
PLAIN_WINDOW = 3  # The kernels draw their windows from 1 to 5, which is 3 on average.


def memory_bandwidth(gpu):
    """Return the bytes a second that a large copy reads and writes."""
    source = torch.ones(1 << 28, device=gpu)
    seconds = fastest_of(5, lambda: source.clone()[0].item())  # Reading an item waits for the GPU.
    return 2 * source.nbytes / seconds


def plain_loop_speed(corpus, method, gpu):
    """Return the cells or tokens a second of a loop over one of `firth.torch`'s modules."""
    if method == "glove":
        counts = firth.count(corpus, window=SETTINGS["glove"]["window"])
        return GLOVE_BATCH / dense_glove_seconds(counts, gpu, PLAIN_STEPS)
    if method == "cbow":
        module = CBOW(len(corpus.words), DIMS[method]).to(gpu)
        examples = Windows(corpus, PLAIN_WINDOW)
    else:
        module = SkipGram(len(corpus.words), DIMS[method]).to(gpu)
        examples = Pairs(corpus, PLAIN_WINDOW)
    negatives = Negatives(corpus, device=gpu)
    batches = (
        (input_ids, targets, negatives.draw(len(targets), 5))
        for input_ids, targets in examples.batches(PLAIN_BATCH, device=gpu)
    )
    optimizer = torch.optim.Adagrad(module.parameters(), 0.05)
    seconds = seconds_per_step(plain_steps(module, optimizer, batches), PLAIN_STEPS, gpu)
    examples_per_token = len(examples) / corpus.tokens
    return PLAIN_BATCH / seconds / examples_per_token


def train_twice(path, method, device, work):
    """Run the whole command twice. Return the faster run's seconds, and the two models."""
    options = SETTINGS[method] | {"method": method, "dim": DIMS[method], "device": device}
    seconds, models = [], []
    for output in (work / "first", work / "second"):
        command = [*FIRTH, *train_arguments(path, output, **options)]
        seconds.append(run(command, work / "firth.log").seconds)
        models.append(firth.load(output))
    return min(seconds), *models


def main():
    args = corpus_parser(__doc__).parse_args()
    gpu = find_gpu()
    bandwidth = memory_bandwidth(gpu)
    corpus = firth.encode(args.corpus)
    sets = set_paths(args)
    work = work_folder(args)

    headings = ["Method", "Device", "Epochs alone", "Row traffic / bandwidth", "Whole command, s"]
    headings += ["Same bytes", *score_headings(sets)]
    print_heading(*headings)
    for method, dim in DIMS.items():
        for device in ("cuda", "cpu"):
            seconds, trainer = epoch_seconds(corpus, method, dim=dim, device=device)
            speed = f"{trainer.work_per_epoch / seconds / 1e6:.0f}M {trainer.unit}/s"
            row_bytes = work_in_epoch(corpus, trainer, method, dim).row_bytes
            traffic = f"{row_bytes / seconds / bandwidth:.0%}" if device == "cuda" else ""
            command_seconds, first, second = train_twice(args.corpus, method, device, work)
            same = "yes" if np.array_equal(first.matrix, second.matrix) else "NO"
            scores = score_cells([first], sets)
            print_row(method, device, speed, traffic, f"{command_seconds:.1f}", same, *scores)
        speed = f"{plain_loop_speed(corpus, method, gpu) / 1e6:.2f}M {trainer.unit}/s"
        blanks = [""] * (len(headings) - 3)
        print_row(method, "plain PyTorch", speed, *blanks)
    print_scaling(corpus)


if __name__ == "__main__":
    main()
