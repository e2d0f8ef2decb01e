"""What the layout promises: to whoever adds a method, and to whoever calls the library."""

import ast
import inspect
import os
import pydoc
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from corpora import topic_lines
from places import SUPPORT

import firth
from firth.config.options import options_of
from firth.methods.choice import method_options
from firth.methods.registry import METHODS, EveryMethodsOptions

PACKAGE = Path(firth.__file__).parent
JOBS = [firth.train, firth.count, firth.encode, firth.vocab, firth.compare]


def test_a_method_takes_one_new_file_and_one_registration(topics):
    shutil.copytree(PACKAGE, "copy/firth")
    shutil.copy(SUPPORT / "toy_method.py", "copy/firth/methods/toy.py")
    registry = Path("copy/firth/methods/registry.py")
    listed = registry.read_text().replace("GLOVE, SVD", "GLOVE, SVD, TOY")
    registry.write_text(listed.replace("\n_ALL", "from firth.methods.toy import TOY\n_ALL"))

    def command(*args):
        environment = os.environ | {"PYTHONPATH": "copy"}
        run = [sys.executable, "-m", "firth", "train", *args]
        return subprocess.run(run, env=environment, capture_output=True, text=True)

    assert re.search(r"--power.*raised to. For toy", command("--help").stdout)
    assert "--power applies to toy" in command(topics, "-o", "x", "--power", "1").stderr
    run = command(topics, "-o", "model", "--method", "toy", "--power", "2", "--dim", "7")
    assert run.returncode == 0, run.stderr
    model, counts = firth.load("model"), firth.count(topics, window=2).matrix
    np.testing.assert_allclose(model.matrix, 2 * counts[:, :7].toarray() ** 2)
    assert (model.settings["power"], model.constants) == (2, {"scale": 2})


def test_no_code_outside_the_methods_compares_with_a_method_s_name():
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("methods/*/*.py")):
        if path.parent.name != "formats":  # GloVe is also the name of a format.
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Compare | ast.Dict | ast.MatchValue):
                    texts = {own.value for own in ast.walk(node) if isinstance(own, ast.Constant)}
                    assert not texts & set(METHODS), f"{path}, line {node.lineno}"


def test_type_checkers_see_every_method_s_options():
    assert options_of(EveryMethodsOptions).keys() == method_options().keys()


@pytest.mark.parametrize("job", JOBS)
def test_help_shows_each_option_with_its_type_and_default(job):
    shown = pydoc.render_doc(job)
    assert "min_count: int = 5" in shown
    assert "min_count: Leave out words that occur less often. Default: 5." in shown
    assert ("x_max: float = 15.0" in shown) == (job in (firth.train, firth.compare))
    assert all(own.kind != own.VAR_KEYWORD for own in inspect.signature(job).parameters.values())


def test_a_misspelt_option_or_a_wrong_type_is_a_type_error():
    calls = {
        'firth.train("a", dim=3, x_max=2.5, output="b", memory="2GB").most_similar("w")': True,
        'firth.compare("a", "b", "c", deals=2, epochs=1).significant': True,
        'firth.compare({"a": "b"}, by="year").names': True,
        'firth.count(firth.encode("a", keep_case=True), window=3).matrix': True,
        'firth.train("a", dims=3)': False,
        'firth.train("a", dim="3")': False,
        'firth.count("a", windw=3)': False,
        'firth.encode("a", dim=3)': False,
        'firth.vocab("a", mincount=3)': False,
        'firth.compare("a", "b", deal=2)': False,
    }
    Path("program.py").write_text("\n".join(["import firth", *calls]))
    command = [sys.executable, "-m", "mypy", Path("program.py").absolute()]
    said = subprocess.run(command, cwd=PACKAGE.parents[1], capture_output=True, text=True).stdout
    faulty = set(map(int, re.findall(r"program\.py:(\d+): error", said)))
    assert faulty == {line for line, is_right in enumerate(calls.values(), 2) if not is_right}, said


@pytest.mark.parametrize("method", METHODS)
def test_a_model_records_its_method_s_constants(method):
    model = firth.train(topic_lines(), method=method, dim=16, output="model", quiet=True)
    assert firth.load("model").constants == model.constants != {}


def test_the_constants_are_those_of_the_run(model):
    assert (model.constants["round_tokens"], model.constants["output_share"]) == (3840, 0.3)
    assert firth.train(topic_lines(), init=model, epochs=1).constants["trained_length"] == 6
