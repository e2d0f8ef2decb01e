"""What the layout promises to whoever adds a method."""

import ast
import os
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

    assert re.search(r"--power.*raised to. For toy", " ".join(command("--help").stdout.split()))
    assert "--power applies to toy" in command(topics, "-o", "x", "--power", "1").stderr
    run = command(topics, "-o", "model", "--method", "toy", "--power", "2", "--dim", "7")
    assert run.returncode == 0, run.stderr
    model, counts = firth.load("model"), firth.count(topics, window=2).matrix
    np.testing.assert_allclose(model.matrix, 2 * counts[:, :7].toarray() ** 2)
    assert (model.settings["power"], model.constants) == (2, {"scale": 2})


def test_no_code_outside_the_methods_compares_with_a_method_s_name():
    # GloVe is also the name of a file format.
    exempt = {*PACKAGE.glob("methods/*/*.py"), *PACKAGE.glob("formats/*.py")}
    for path in set(PACKAGE.rglob("*.py")) - exempt:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Compare | ast.Dict | ast.MatchValue):
                texts = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
                assert not texts & set(METHODS), f"{path}, line {node.lineno}"


def test_type_checkers_see_every_method_s_options():
    assert options_of(EveryMethodsOptions).keys() == method_options().keys()


@pytest.mark.parametrize("method", METHODS)
def test_a_model_records_its_method_s_constants(method):
    model = firth.train(topic_lines(), method=method, dim=16, output="model", quiet=True)
    assert firth.load("model").constants == model.constants != {}


def test_the_constants_are_those_of_the_run(model):
    assert (model.constants["round_tokens"], model.constants["output_share"]) == (3840, 0.3)
    assert firth.train(topic_lines(), init=model, epochs=1).constants["trained_length"] == 6
