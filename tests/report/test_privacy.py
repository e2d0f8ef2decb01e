"""Pages and pictures are sent to others, so they name no folder of the user's."""

import dataclasses
import json
from pathlib import Path

import pytest
from corpora import dated_documents, topic_lines

import firth
from firth.errors import FirthWarning

SMALL = {"dim": 16, "quiet": True}
FLAGS = ["--dim", 16, "--deals", 1]
FOLDERS = ["clients/acme", "clients/zenith"]


@pytest.fixture(autouse=True)
def _clients():
    for number, document in enumerate(dated_documents(0, count=16)):
        folder = Path(FOLDERS[number % 2])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"memo{number}.txt").write_text(document["text"])


def shared_text(path):
    """Read a page or an SVG picture, after checking that it names no folder."""
    text = Path(path).read_text("utf-8")
    assert not [name for name in ("clients", "acme", "zenith", Path.cwd().name) if name in text]
    return text


@pytest.mark.parametrize("output", ["out.html", "out.svg"])
@pytest.mark.parametrize("sides", [FOLDERS, ["clients", "--by", "Folder"]], ids=["paths", "field"])
def test_sides_without_labels_are_numbered(cli, sides, output):
    outcome = cli("compare", *sides, *FLAGS, "--words", "bank", "-o", output, code=0)
    assert "side 2" in shared_text(output)
    assert "zenith" in outcome.out
    assert "side 2 is " in outcome.err


def test_labels_name_the_sides_and_passages_cite_only_their_files(cli):
    sides = [Path(folder).absolute() for folder in FOLDERS]
    labelled = ["--labels", "ours,theirs", "--passages", 1]
    cli("compare", *sides, *FLAGS, *labelled, "-o", "out.html", code=0)
    page = shared_text("out.html")
    assert "between ours and theirs" in page
    assert '"source":"memo' in page


def test_compared_models_are_not_called_by_their_folders(model):
    for name in ("acme", "zenith"):
        model.save(name)
    result = firth.compare("acme", "zenith")
    firth.write_report(result, "out.html")
    assert "between side 1 and side 2" in shared_text("out.html")
    assert "acme" not in result._repr_html_()


@pytest.mark.parametrize("output", ["out.html", "out.svg"])
def test_a_regression_on_folders_numbers_them(cli, output):
    asked = ["--words", "bank", "--by", "folder", "--passages", 1, "--dim", 16]
    outcome = cli("regress", "clients", *asked, "-o", output, code=0)
    assert "between folder 1 and folder 2" in shared_text(output)
    assert "folder 1 is acme, folder 2 is zenith" in outcome.err


def test_a_field_that_the_user_made_of_folders_is_shown():
    result = firth.regress("clients", names="{firm}/{}", by="firm", words="bank", **SMALL)
    firth.write_report(result, "out.html")
    assert "between acme and zenith (firm)" in Path("out.html").read_text("utf-8")


def test_a_column_of_paths_is_not_shown():
    paths = {"x": "/home/clients/acme", "y": r"C:\clients\zenith"}
    rows = [row | {"source": paths[row["group"]]} for row in dated_documents(0, count=30)]
    firth.write_report(firth.compare(rows, by="source", deals=1, **SMALL), "compared.html")
    assert "side 1" in shared_text("compared.html")
    regression = firth.regress(rows, by="source", words="bank", **SMALL)
    with pytest.warns(FirthWarning, match="source 1 is /home/clients/acme"):
        firth.write_report(regression, "regressed.html")
    assert "source 1" in shared_text("regressed.html")


def test_a_model_s_page_names_neither_selected_folders_nor_a_folder_of_baskets():
    model = firth.train("clients", where="folder=acme", baskets=True, epochs=1, **SMALL)
    firth.write_report(model, "out.html", ["clients/zenith"], baskets=True)
    page = shared_text("out.html")
    assert "Documents were selected by folder." in page
    assert "<td>set 1</td>" in page


def test_a_basket_of_rows_is_cited_by_its_file():
    Path("clients/acme/tables").mkdir()
    rows = [
        json.dumps({"order": order, "half": "xy"[order % 2], "item": item})
        for order, line in enumerate(topic_lines(400))
        for item in line.split()
    ]
    Path("clients/acme/tables/orders.jsonl").write_text("\n".join(rows))
    result = firth.regress(
        "clients/acme/tables", group_by="order", column="item", by="half", words="a1", **SMALL
    )
    firth.write_report(result, "out.html", passages=1)
    assert '"source":"orders.jsonl"' in shared_text("out.html")


def test_a_model_s_page_is_not_titled_by_its_folder(cli, model):
    model.save("acme")
    cli("report", "acme", "-o", "out.html", code=0)
    assert "<h1>Which words are used alike</h1>" in shared_text("out.html")


def test_a_page_quotes_nothing_unless_it_is_asked_to(cli):
    with Path(FOLDERS[0], "memo0.txt").open("a") as memo:
        memo.write("\nbank secret")
    cli("compare", *FOLDERS, *FLAGS, "--words", "bank", "-o", "out.html", code=0)
    assert not [leak for leak in ("secret", '"match"') if leak in shared_text("out.html")]


def test_a_folder_that_carries_a_word_s_change_is_not_named(model):
    result = firth.compare(model, model)
    verdicts = result.verdicts | {"a1": result.verdicts["a1"]._replace(carried_by="acme")}
    result = dataclasses.replace(result, verdicts=verdicts, cluster_by="folder")
    firth.write_report(result, "out.html")
    assert '"one folder"' in shared_text("out.html")
