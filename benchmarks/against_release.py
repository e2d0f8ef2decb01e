"""Whole commands of this checkout beside those of an earlier commit, in turns."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import scoring
from equal_settings import SETTINGS
from measure import median, print_heading, print_row, run

ROOT = Path(__file__).parents[1]


def source_of(commit, work):
    folder = work / f"firth-{commit}"
    if not folder.exists():
        packed = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="data")
    return folder / "src"


def commands(args, work):
    def train(corpus, *options):
        return [
            "train",
            corpus,
            "-o",
            work / "model",
            "--overwrite",
            "--threads",
            args.threads,
            *options,
        ]

    jobs = {name: train(args.corpus, "--method", name, *own) for name, own in SETTINGS.items()}
    jobs["svd"] = train(args.corpus, "--method", "svd")
    jobs["similar"] = ["similar", work / "model", "the"]
    jobs["encode"] = ["encode", args.corpus, "-o", work / "ids", "--overwrite"]
    if args.prose:
        jobs["encode prose"] = ["encode", args.prose, "-o", work / "ids", "--overwrite"]
    if args.small:
        jobs["small corpus"] = train(args.small)
    return {name: job for name, job in jobs.items() if not args.only or name in args.only}


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument("--commit", default="3904d5d", help="by default, the release 0.1.0")
    parser.add_argument("--prose", type=Path, help="uncleaned text to encode")
    parser.add_argument("--small", type=Path, help="a corpus to train on at the defaults")
    parser.add_argument("--only", nargs="*", help="names of rows")
    parser.add_argument("--runs", type=int, default=3, help="after one that compiles")
    args = parser.parse_args()
    work = scoring.workplace(args).absolute()
    sources = source_of(args.commit, work), ROOT / "src"
    print_heading(
        "Command", f"Seconds at {args.commit}", "Now", "Times as fast", "Peak MB then", "Now"
    )
    for name, job in commands(args, work).items():
        firths = (
            ["env", f"PYTHONPATH={source}", sys.executable, "-m", "firth"] for source in sources
        )
        both = [[*firth, *job] for firth in firths]
        rounds = [[run(own, work / "firth.log") for own in both] for _ in range(1 + args.runs)]
        then, now = map(median, zip(*rounds[1:], strict=True))
        times = f"{then.seconds:.2f}", f"{now.seconds:.2f}", f"{then.seconds / now.seconds:.2f}"
        print_row(name, *times, f"{then.megabytes:.0f}", f"{now.megabytes:.0f}")
