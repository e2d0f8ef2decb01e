"""Every `console` and `python` example in the docs, on small stand-ins for the files they name."""

import csv
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from corpora import speeches

from firth.methods import declarations
from firth.report import comparison_page, model_page

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(?!--8<--)(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    monkeypatch.setattr(declarations, "_MOST_EPOCHS", 1)
    for page in (model_page, comparison_page):
        monkeypatch.setattr(page, "WORDS_ON_MAP", 100)


def write_stand_ins():
    texts = {path.name: path.read_text("utf-8")[:12_000] for path in sorted(speeches().iterdir())}
    texts = {name: f"{text} vigor zeal coal fuel energy values" for name, text in texts.items()}
    Path("speeches").mkdir()
    for name, text in texts.items():
        Path("speeches", name).write_text(text, "utf-8")
    Path("wiki17m.txt").write_text("\n".join(texts.values()).lower() + " frog king" * 9, "utf-8")
    with open("reviews.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("period", "body"), *((int(name[:4]) // 100, text) for name, text in texts.items())]
        )
    sentence = "".join(
        f'<w lemma="|{word}|">{word}</w>' for word in "utlänning domstol barn kostnad".split()
    )
    with zipfile.ZipFile("sou-korp.zip", "w") as archive:
        archive.writestr("sou.xml", f"<text>{f'<sentence>{sentence}</sentence>' * 20}</text>")
    for at, text in enumerate(list(texts.values())[:40]):
        folder = Path(
            f"20news-bydate-{('train', 'test')[at % 2]}", ("sci.med", "rec.autos")[at // 20]
        )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / str(102_980 + at)).write_bytes(text.encode("latin-1", "replace"))
    items = 22423, 47566, 22697, 22699, 23298
    events = (
        f"{at // 3},{items[at % 5]},1,2011-{9 + at // 90:02}-01 08:26:00" for at in range(270)
    )
    Path("retail.csv").write_text("\n".join(["InvoiceNo,StockCode,Quantity,InvoiceDate", *events]))
    Path("questions-words.txt").write_text(": plurals\nman men nation nations\n")
    Path("simlex999.txt").write_text("war peace 1\narmy navy 6\ntax revenue 7\n")


@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@pytest.mark.parametrize(
    "path",
    [own for own in PAGES if EXAMPLE.search(own.read_text("utf-8"))],
    ids=lambda path: path.stem,
)
def test_the_examples_run(path, cli):
    if path.stem not in ("README", "first-hour"):  # These must work for a newcomer.
        write_stand_ins()
    names = {}
    for kind, example in EXAMPLE.findall(path.read_text("utf-8")):
        if kind == "python":
            exec(example, names)
        for command in re.findall(r"^\$ firth (.*)", example, re.MULTILINE):
            # The slow recipes stop early.
            hurry = ["--steps", "3"] * ("--recipe" in command)
            cli(*shlex.split(command, comments=True), *hurry, code=0)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings
            ]


def test_the_demo_can_be_run_twice(cli):
    for _ in range(2):
        assert "freedom" in cli("demo", code=0).out
    assert Path("firth-demo/report.html").exists()
