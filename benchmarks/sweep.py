"""Scores for changes to the defaults: sweep.py CORPUS method=cbow "method=cbow window=8" ...

A name with a dot sets one of firth's own constants, such as ngrams._KINSHIP=0.
With no trials, each default is halved and doubled in turn.
"""

import ast
import contextlib
import importlib
from unittest import mock

import scoring
from measure import print_heading, print_row, timed

import firth
from firth.config.settings import Training
from firth.training.sizing import sized

SWEPT = ("window", "learning_rate", "subsample", "negatives", "x_max", "epochs")


def around_defaults(counts):
    for method in ("skipgram", "cbow", "glove", "svd"):
        settings = sized(Training(method=method), counts)
        yield f"method={method}"
        for name in SWEPT:
            if default := getattr(settings, name):
                yield from (
                    f"method={method} {name}={type(default)(default * factor)}"
                    for factor in (0.5, 2)
                )
        if method in ("skipgram", "cbow"):
            yield f"method={method} network.OUTPUT_SHARES={{'{method}':0}}"


def parsed(value):
    with contextlib.suppress(ValueError):
        return ast.literal_eval(value)
    return value


def trained(corpus, trial, threads):
    options = {name: parsed(value) for name, value in (pair.split("=") for pair in trial.split())}
    with contextlib.ExitStack() as patches:
        for name in [name for name in options if "." in name]:
            module, constant = name.split(".")
            home = importlib.import_module(f"firth.training.{module}")
            patches.enter_context(mock.patch.object(home, constant, options.pop(name)))
        return firth.train(corpus, quiet=True, threads=threads, **options)


if __name__ == "__main__":
    parser = scoring.arguments(__doc__)
    parser.add_argument("trials", nargs="*")
    parser.add_argument("--swedish", action="store_true", help="score on the Swedish sets")
    parser.add_argument("--max-tokens", type=int)
    args = parser.parse_intermixed_args()
    corpus, paths = firth.encode(args.corpus, max_tokens=args.max_tokens), scoring.set_paths(args)
    print_heading("Trial", "Seconds", *scoring.headings(paths))
    for trial in args.trials or around_defaults(corpus.counts):
        seconds, model = timed(trained, corpus, trial, args.threads)
        print_row(trial, f"{seconds:.1f}", *scoring.shown(scoring.scores(model, paths)))
