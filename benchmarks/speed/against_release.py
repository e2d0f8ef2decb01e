"""Time whole commands of this checkout and of an earlier commit, taking turns."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.common.measure import median, print_heading, print_row, run
from benchmarks.common.setups import (
    SETTINGS,
    TRIALS,
    WARM_UP,
    corpus_parser,
    train_arguments,
    work_folder,
)

ROOT = Path(__file__).parents[2]


class Version(NamedTuple):
    """One of the two versions of firth."""

    command: list
    folder: Path  # Each has its own, as the older may not open what the newer writes.


def old_and_new(commit, work, avx2=False):
    """Return the version of that commit, and that of this checkout."""
    old_folder = work / f"firth-{commit}"
    if not old_folder.exists():
        packed = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(old_folder, filter="data")
    new_folder = work / "firth-now"
    new_folder.mkdir(exist_ok=True)

    def command(source):
        switches = ["FIRTH_CPU=avx2"] if avx2 else []
        return ["env", *switches, f"PYTHONPATH={source}", sys.executable, "-m", "firth"]

    old = Version(command(old_folder / "src"), old_folder)
    new = Version(command(ROOT / "src"), new_folder)
    return old, new


def jobs_in(folder, args):
    """Return the arguments of `firth` for each row of the table. They write in `folder`."""

    def train(corpus, **options):
        return train_arguments(corpus, folder / "model", threads=args.threads, **options)

    def encode(corpus):
        return ["encode", corpus, "-o", folder / "ids", "--overwrite"]

    jobs = {
        f"{method}-{dim}": train(args.corpus, method=method, **SETTINGS[method] | {"dim": dim})
        for method, dim in TRIALS
    }
    jobs |= {f"default-{dim}": train(args.corpus, dim=dim) for dim in (100, 300)}
    jobs["svd"] = train(args.corpus, method="svd")
    jobs["similar"] = ["similar", folder / "model", "the"]
    jobs["encode"] = encode(args.corpus)
    if args.prose:
        jobs["encode prose"] = encode(args.prose)
    if args.small:
        jobs["small corpus"] = train(args.small)
    return jobs


def warm_up(version, name, args, log):
    """Run a job once untimed, so that its kernels are compiled. Return its whole command."""
    jobs = jobs_in(version.folder, args)
    command = [*version.command, *jobs[name]]
    if name != "similar":
        run([*command, *WARM_UP], log)
        return command
    if args.only and "svd" not in args.only:  # That row would have left the model to query.
        run([*version.command, *jobs["svd"]], log)
    run(command, log)
    return command


def commit_parser(description):
    parser = corpus_parser(description)
    parser.add_argument("--commit", default="64539b7", help="by default, the last release")
    parser.add_argument("--runs", type=int, default=5, help="the median of so many counts")
    return parser


def main():
    parser = commit_parser(__doc__)
    parser.add_argument("--prose", type=Path, help="uncleaned text to encode")
    parser.add_argument("--small", type=Path, help="a corpus to train on at the defaults")
    parser.add_argument("--only", nargs="*", help="the names of the rows to run")
    parser.add_argument("--avx2", action="store_true", help="compile both without AVX-512")
    args = parser.parse_args()
    work = work_folder(args)
    log = work / "firth.log"
    old, new = old_and_new(args.commit, work, args.avx2)

    print_heading(
        "Command", f"Seconds at {args.commit}", "Now", "Times as fast", "Peak MB then", "Now"
    )
    for name in jobs_in(work, args):
        if args.only and name not in args.only:
            continue
        old_command = warm_up(old, name, args, log)
        new_command = warm_up(new, name, args, log)
        old_costs, new_costs, ratios = [], [], []
        for _ in range(args.runs):
            old_costs.append(run(old_command, log))
            new_costs.append(run(new_command, log))
            ratios.append(old_costs[-1].seconds / new_costs[-1].seconds)
        then, now = median(old_costs), median(new_costs)
        times = [f"{then.seconds:.2f}", f"{now.seconds:.2f}", f"{median(ratios):.2f}"]
        print_row(name, *times, f"{then.megabytes:.0f}", f"{now.megabytes:.0f}")


if __name__ == "__main__":
    main()
