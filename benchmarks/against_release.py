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
AVX2 = "+avx,+avx2,+fma,+bmi,+bmi2,+f16c,+lzcnt,+movbe,+popcnt,+sse4.2,+cx16"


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


def both_firths(commit, work, avx2=False):
    """The two commands. 0.1.0 compiles with Numba, which has switches of its own."""
    narrowed = ["FIRTH_CPU=avx2", "NUMBA_CPU_NAME=haswell", f"NUMBA_CPU_FEATURES={AVX2}"] * avx2
    return [
        ["env", *narrowed, f"PYTHONPATH={source}", sys.executable, "-m", "firth"]
        for source in (source_of(commit, work), ROOT / "src")
    ]


def arguments(doc):
    parser = scoring.arguments(doc)
    parser.add_argument("--commit", default="3904d5d", help="by default, the release 0.1.0")
    parser.add_argument("--runs", type=int, default=3, help="whose median counts")
    return parser


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--prose", type=Path, help="uncleaned text to encode")
    parser.add_argument("--small", type=Path, help="a corpus to train on at the defaults")
    parser.add_argument("--only", nargs="*", help="names of rows")
    parser.add_argument("--avx2", action="store_true", help="compile both without AVX-512")
    args = parser.parse_args()
    work = scoring.workplace(args).absolute()
    firths, log = both_firths(args.commit, work, args.avx2), work / "firth.log"
    print_heading(
        "Command", f"Seconds at {args.commit}", "Now", "Times as fast", "Peak MB then", "Now"
    )
    for name, job in commands(args, work).items():
        for firth in firths:  # To compile.
            run([*firth, *job, *["--max-tokens", 200_000] * (job[0] != "similar")], log)
        rounds = [[run([*firth, *job], log) for firth in firths] for _ in range(args.runs)]
        then, now = map(median, zip(*rounds, strict=True))
        ratio = median([old.seconds / new.seconds for old, new in rounds])
        times = f"{then.seconds:.2f}", f"{now.seconds:.2f}", f"{ratio:.2f}"
        print_row(name, *times, f"{then.megabytes:.0f}", f"{now.megabytes:.0f}")
