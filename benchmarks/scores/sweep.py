"""Score changes to the default settings: sweep.py CORPUS method=cbow "method=cbow window=8" ...

Each trial is a list of options. A name such as constants.output_share sets one of the method's
constants instead. With no trials, each of the main defaults is halved and doubled in turn.
"""

import ast
import dataclasses
from unittest import mock

import firth
from benchmarks.common.measure import print_heading, print_row, timed
from benchmarks.common.scoring import score_cells, score_headings, set_paths
from benchmarks.common.setups import corpus_parser
from firth.methods.choice import choose
from firth.methods.registry import METHODS

SWEPT_OPTIONS = ("window", "learning_rate", "subsample", "negatives", "x_max", "epochs")


def trials_around_defaults(corpus):
    for method in METHODS:
        yield f"method={method}"
        defaults = choose({"method": method}).for_data(corpus).options
        for name in SWEPT_OPTIONS:
            default = getattr(defaults, name, None)
            if not default:
                continue
            for factor in (0.5, 2):
                value = type(default)(default * factor)  # A whole number stays whole.
                yield f"method={method} {name}={value}"


def parse_value(text):
    try:
        return ast.literal_eval(text)
    except ValueError:
        return text  # A bare word, such as cbow.


def parse_trial(trial):
    """Return a trial's options, and its changes to the method's constants."""
    options, constants = {}, {}
    for setting in trial.split():
        name, value = setting.split("=")
        if name.startswith("constants."):
            constants[name.removeprefix("constants.")] = parse_value(value)
        else:
            options[name] = parse_value(value)
    return options, constants


def train_trial(corpus, trial, threads):
    options, changes = parse_trial(trial)
    method = choose(options).method

    def changed_constants(*args):
        return dataclasses.replace(method.constants(*args), **changes)

    changed_method = dataclasses.replace(method, constants=changed_constants)
    with mock.patch.dict(METHODS, {method.name: changed_method}):
        return firth.train(corpus, quiet=True, threads=threads, **options)


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("trials", nargs="*")
    parser.add_argument("--swedish", action="store_true", help="score on the Swedish sets")
    parser.add_argument("--max-tokens", type=int)
    args = parser.parse_intermixed_args()
    corpus = firth.encode(args.corpus, max_tokens=args.max_tokens)
    sets = set_paths(args)
    print_heading("Trial", "Seconds", *score_headings(sets))
    for trial in args.trials or trials_around_defaults(corpus):
        seconds, model = timed(train_trial, corpus, trial, args.threads)
        print_row(trial, f"{seconds:.1f}", *score_cells([model], sets))


if __name__ == "__main__":
    main()
