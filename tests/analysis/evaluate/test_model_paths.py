"""Whatever analyses a model also takes its path."""

from pathlib import Path

import pytest

import firth


def page_of(model):
    firth.write_report(model, "page.html", overwrite=True)
    return Path("page.html").read_bytes()


ANALYSES = {
    "evaluate": lambda model: firth.evaluate(model, "pairs.txt"),
    "axis": lambda model: firth.axis(model, "a1", "b1"),
    "weat": lambda model: firth.weat(model, ["a1", "a2"], ["b1", "b2"], "a3", "b3"),
    "align": lambda model: firth.align(model, model).matrix.tolist(),
    "plot": lambda model: [text.get_position() for text in firth.plot(model, kind="pca").texts],
    "describe_methods": firth.describe_methods,
    "write_report": page_of,
}


@pytest.mark.parametrize("name", ANALYSES)
def test_a_path_gives_what_its_model_gives(model, saved, name):
    Path("pairs.txt").write_text("a1 a2 9\na1 b1 1\nb1 b2 8\n")
    analyse = ANALYSES[name]
    assert analyse(saved) == analyse(Path(saved)) == analyse(model)
    with pytest.raises(firth.FirthError, match="absent"):
        analyse("absent")
