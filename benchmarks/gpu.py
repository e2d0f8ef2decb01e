"""The GPU's kernels beside this machine's CPU cores and plain PyTorch loops."""

import kernels
import scoring
import torch
from measure import FIRTH, print_heading, print_row, run, timed
from torch_loops import dense_glove_pace, pace, plain_steps

import firth
from firth import torch as ft
from firth.config.options import flag
from firth.methods.gpu import find_gpu

DIMS = {"skipgram": 100, "cbow": 100, "glove": 300}
BATCH = 8192


def bandwidth(device):
    source = torch.ones(1 << 28, device=device)
    return 2 * source.nbytes / min(timed(lambda: source.clone()[0].item())[0] for _ in range(5))


def plain_speed(corpus, method, device):
    """Cells or tokens a second. Like the kernels, it reaches three words each way on average."""
    if method == "glove":
        return 2048 / dense_glove_pace(firth.count(corpus, window=15), device, steps=200)
    kind, examples = (
        (ft.CBOW, ft.Windows(corpus, 3)) if method == "cbow" else (ft.SkipGram, ft.Pairs(corpus, 3))
    )
    module, negatives = (
        kind(len(corpus.words), DIMS[method]).to(device),
        ft.Negatives(corpus, device=device),
    )
    batches = (
        (*batch, negatives.draw(len(batch[1]), 5))
        for batch in examples.batches(BATCH, device=device)
    )
    seconds = pace(
        plain_steps(module, torch.optim.Adagrad(module.parameters(), 0.05), batches), 200, device
    )
    return BATCH / seconds * corpus.tokens / len(examples)


if __name__ == "__main__":
    args = scoring.arguments(__doc__).parse_args()
    corpus, paths, work = (
        firth.encode(args.corpus),
        scoring.set_paths(args),
        scoring.workplace(args),
    )
    gpu = find_gpu()
    peak = bandwidth(gpu)
    print_heading(
        "Method",
        "Device",
        "Epochs alone",
        "Row traffic / bandwidth",
        "Whole command, s",
        "Same bytes",
        *scoring.headings(paths),
    )
    for method, dim in DIMS.items():
        flags = [
            part
            for name, value in (kernels.SETTINGS[method] | {"dim": dim}).items()
            for part in (flag(name), value)
        ]
        for device in ("cuda", "cpu"):
            seconds, trainer = kernels.epoch_seconds(corpus, method, dim=dim, device=device)
            traffic = kernels.work_in_epoch(corpus, trainer, method, dim)[1] / seconds / peak
            command = [
                *FIRTH,
                "train",
                args.corpus,
                "--overwrite",
                "--method",
                method,
                *flags,
                "--device",
                device,
                "-o",
            ]
            cost = min(run([*command, work / name], work / "firth.log") for name in "ab")
            first, second = firth.load(work / "a"), firth.load(work / "b")
            speed = f"{trainer.work_per_epoch / seconds / 1e6:.0f}M {trainer.unit}/s"
            same = "yes" if (first.matrix == second.matrix).all() else "NO"
            print_row(
                method,
                device,
                speed,
                f"{traffic:.0%}" * (device == "cuda"),
                f"{cost.seconds:.1f}",
                same,
                *scoring.shown(scoring.scores(first, paths)),
            )
        print_row(
            method,
            "plain PyTorch",
            f"{plain_speed(corpus, method, gpu) / 1e6:.2f}M {trainer.unit}/s",
            *[""] * 7,
        )
    kernels.thread_table(corpus)
