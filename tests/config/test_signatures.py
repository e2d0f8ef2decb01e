"""The public functions' keywords, as callers, `help` and mypy see them."""

import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest
from corpora import topic_lines
from places import PROJECT

import firth
from firth.errors import InputError, SettingsError


@pytest.mark.parametrize(
    "job", [firth.train, firth.count, firth.encode, firth.vocab, firth.compare]
)
def test_help_shows_each_option_with_its_type_and_default(job):
    shown = pydoc.render_doc(job)
    assert "min_count: int = 5" in shown
    assert "min_count: Leave out words that occur fewer times than this. Default: 5." in shown
    assert ("x_max: float = 15.0" in shown) == (job in (firth.train, firth.compare))


def test_ordinary_parameters_come_before_the_options(model):
    parameters = inspect.signature(firth.search).parameters
    assert list(parameters)[:6] == ["model", "corpus", "query", "like", "topn", "rank_by"]
    assert parameters["topn"].default == 10
    assert list(inspect.signature(model.embed).parameters)[:2] == ["texts", "encoding"]


def test_an_ordinary_parameter_may_be_named_and_must_be_given(model):
    (match,) = firth.search(query="a1", corpus=["a2", "b2"], model=model, topn=1, quiet=True)
    assert match.excerpt == "a2"
    with pytest.raises(TypeError, match="corpus"):
        firth.search(model, query="a1")


def test_a_topn_of_none_gives_all_the_results(model):
    texts = topic_lines(30)
    assert len(firth.search(model, texts, "a1", topn=None, quiet=True)) == len(texts)
    assert len(firth.infer(model, "new", ["a1 new a2"], topn=None).neighbours) == len(model)
    assert len(firth.infer(model, "a3", ["a1 a3 a2"], topn=None).neighbours) == len(model) - 1
    with pytest.raises(SettingsError, match="topn must be at least 1"):
        firth.infer(model, "new", ["a1 new a2"], topn=0)


def test_what_is_no_model_and_no_path_is_named(model):
    with pytest.raises(InputError, match=r"expected a firth\.Model or its path, not ndarray"):
        firth.axis(model.matrix, "a1", "b1")
    with pytest.raises(SettingsError, match="--model must be a model or its path, not 3"):
        firth.regress(topic_lines(), words="a1", by="year", model=3)


def test_an_option_for_another_kind_of_input_is_refused(model):
    Path("pairs.txt").write_text("a1 a2 9\na1 b2 1\n")
    with pytest.raises(SettingsError, match="--topn applies only with --group-by or --baskets"):
        firth.evaluate(model, "pairs.txt", topn=3)
    with pytest.raises(SettingsError, match="--max-vocab applies to analogies and pairs"):
        firth.evaluate(model, "pairs.txt", baskets=True, max_vocab=3)
    with pytest.raises(SettingsError, match="max_vocab applies only to a model's page"):
        firth.write_report(firth.compare(model, model), "page.html", max_vocab=3)


RIGHT_CALLS = [
    'firth.train("a", dim=3, x_max=2.5, output="b", memory="2GB").most_similar("w")',
    'firth.train(source="a")',
    'comparison: firth.Comparison = firth.compare("a", "b", "c", deals=2, epochs=1)',
    'firth.compare({"a": "b"}, by="year").names',
    'firth.count(firth.encode("a", keep_case=True), window=3).matrix',
    'firth.load("m").embed(["a"], weights="none").shape',
    'firth.load("m").export("a", format="glove", max_vocab=3)',
    'firth.search("m", "a", query="b", topn=None, column="c")[0].excerpt',
    'firth.infer("m", "w", "a", encoding="latin-1").uses',
    'firth.hit_rate("m", "a", group_by="b", given=1).ndcg',
    'score: firth.Score = firth.evaluate("m", "a", max_vocab=3)',
    'firth.write_report("m", "a", ["b"], title="c", case_sensitive=True)',
]
WRONG_CALLS = [
    'firth.train("a", dims=3)',
    'firth.train("a", dim="3")',
    'firth.count("a", windw=3)',
    'firth.encode("a", dim=3)',
    'firth.vocab("a", mincount=3)',
    'firth.compare("a", "b", deal=2)',
    'firth.regress("a", model=3)',
    'firth.load("m").embed(["a"], weight="none")',
    'firth.load("m").export("a", top=3)',
    'firth.search("m")',
    'firth.infer("m", "w", "a", dim=3)',
    'firth.hit_rate("m", "a", topn="3")',
    'firth.evaluate("m", "a", top=3)',
    'firth.write_report("m", "a", titel="c")',
    "firth.Comparision",
]


def test_mypy_finds_a_misspelt_option_or_a_wrong_type():
    lines = ["import firth", *RIGHT_CALLS, *WRONG_CALLS]
    program = Path("program.py").absolute()
    program.write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", program]
    said = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True).stdout
    faulty = {lines[int(number) - 1] for number in re.findall(r"program\.py:(\d+): error", said)}
    assert faulty == set(WRONG_CALLS), said
