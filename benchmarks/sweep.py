"""Scores for changes to the defaults: sweep.py CORPUS method=cbow "method=cbow window=8" ...

A name with a dot sets one of the method's constants, such as constants.output_share=0.
With no trials, each default is halved and doubled in turn.
"""

import ast
import contextlib
import dataclasses
from unittest import mock

import scoring
from measure import print_heading, print_row, timed

import firth
from firth.methods.choice import choose
from firth.methods.registry import METHODS

SWEPT = ("window", "learning_rate", "subsample", "negatives", "x_max", "epochs")


def around_defaults(counts):
    for method in METHODS:
        setup = choose({"method": method}).for_corpus(counts)
        yield f"method={method}"
        for name in SWEPT:
            if default := getattr(setup.options, name, None):
                yield from (
                    f"method={method} {name}={type(default)(default * factor)}"
                    for factor in (0.5, 2)
                )


def parsed(value):
    with contextlib.suppress(ValueError):
        return ast.literal_eval(value)
    return value


def trained(corpus, trial, threads):
    options = {name: parsed(value) for name, value in (pair.split("=") for pair in trial.split())}
    changes = {name.split(".")[1]: options.pop(name) for name in list(options) if "." in name}
    method = choose(options).method
    changed = dataclasses.replace(
        method, constants=lambda *args: dataclasses.replace(method.constants(*args), **changes)
    )
    with mock.patch.dict(METHODS, {method.name: changed}):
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
