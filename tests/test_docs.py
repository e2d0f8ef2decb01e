"""The manual's examples run, and its links and navigation are whole.

Every `python` block runs, and every line of a `console` block that starts with `$ firth`. They read
small stand-ins for the files that they name, so the output that a page shows is not compared.
"""

import csv
import re
import shlex
import tomllib
import zipfile
from pathlib import Path

import pytest
from corpora import speeches

from firth.methods import declarations
from firth.report import comparison_page, model_page

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
# A newcomer has none of the stand-ins, so these pages must make every file that they read.
PAGES_FOR_NEWCOMERS = {"README", "index", "first-hour"}

# A block that starts with `--8<--` only includes a source file.
EXAMPLE = re.compile(r"^```(console|python)\n(?!--8<--)(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ firth (.*)", re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)

PAGES_WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]


@pytest.fixture(autouse=True)
def _train_briefly_and_draw_small_maps(monkeypatch):
    monkeypatch.setattr(declarations, "_MOST_EPOCHS", 1)
    for module in (model_page, comparison_page):
        monkeypatch.setattr(module, "WORDS_ON_MAP", 100)


def short_speeches():
    """Return the start of each speech by its file's name, with the words that the pages query."""
    queried = " vigor zeal coal fuel energy values internet thrift"
    return {
        path.name: path.read_text("utf-8")[:6000] + queried for path in sorted(speeches().iterdir())
    }


def write_speeches(texts):
    Path("speeches").mkdir()
    for name, text in texts.items():
        Path("speeches", name).write_text(text, "utf-8")


def write_wikipedia(texts):
    Path("wiki17m.txt").write_text("\n".join(texts.values()).lower() + " frog king" * 9, "utf-8")


def write_reviews(texts):
    with open("reviews.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["period", "body"])
        for name, text in texts.items():
            year = int(name[:4])
            writer.writerow([year // 100, text])


def write_newsgroups(texts):
    for number, text in enumerate(list(texts.values())[:40]):
        split = "train" if number % 2 == 0 else "test"
        group = "sci.med" if number < 20 else "rec.autos"
        folder = Path(f"20news-bydate-{split}", group)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / str(102_980 + number)).write_bytes(text.encode("latin-1", "replace"))


def write_swedish_reports():
    lemmas = ["utlänning", "domstol", "barn", "kostnad"]
    tokens = "".join(f'<w lemma="|{lemma}|">{lemma}</w>' for lemma in lemmas)
    sentences = f"<sentence>{tokens}</sentence>" * 20
    with zipfile.ZipFile("sou-korp.zip", "w") as archive:
        archive.writestr("sou.xml", f"<text>{sentences}</text>")


def write_invoices():
    """Write three months of invoices, with three items on each."""
    stock_codes = [22423, 47566, 22697, 22699, 23298]
    lines = ["InvoiceNo,StockCode,Quantity,InvoiceDate"]
    for row in range(270):
        month = 9 + row // 90
        lines.append(f"{row // 3},{stock_codes[row % 5]},1,2011-{month:02}-01 08:26:00")
    Path("retail.csv").write_text("\n".join(lines))


def write_ratings():
    """Write four ratings by each of ten users."""
    films = [127, 71, 50, 181, 99]
    rows = [f"{row // 4}\t{films[row % 5]}\t5\t{row}\n" for row in range(40)]
    Path("u.data").write_text("".join(rows))


def write_evaluation_sets():
    Path("questions-words.txt").write_text(": plurals\nman men nation nations\n")
    Path("simlex999.txt").write_text("war peace 1\narmy navy 6\ntax revenue 7\n")


def write_cranfield(texts):
    docs = [
        f"<docno>{number}</docno><text>{text[:400]} heat in a laminar layer</text>"
        for number, text in enumerate(list(texts.values())[:20], 180)
    ]
    Path("cran.all.1400.xml").write_text("\n".join(docs).encode("ascii", "ignore").decode())
    Path("cran.qry.xml").write_text("<title>the people</title><title>heat</title>")
    Path("cranqrel.trec.txt").write_text("1 0 184 1\n2 0 185 1\n")


def write_bloggers():
    """Write a ring of bloggers, whose interest is the half of the ring that they are in."""
    bloggers = range(5970, 6000)
    friends = [f"{blogger} {5970 + (blogger - 5969) % 30}\n" for blogger in bloggers]
    Path("bc_adjlist.txt").write_text("".join(friends))
    interests = [f"{blogger} {blogger // 5985}\n" for blogger in bloggers]
    Path("bc_labels.txt").write_text("".join(interests))


def write_stand_ins():
    texts = short_speeches()
    write_speeches(texts)
    write_wikipedia(texts)
    write_reviews(texts)
    write_newsgroups(texts)
    write_swedish_reports()
    write_invoices()
    write_ratings()
    write_evaluation_sets()
    write_cranfield(texts)
    write_bloggers()


@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.stem)
def test_the_examples_run(page, cli):
    if page.stem not in PAGES_FOR_NEWCOMERS:
        write_stand_ins()
    variables = {}  # A page's Python blocks go on from one another.
    for language, example in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(example, variables)
        for command in COMMAND.findall(example):
            arguments = shlex.split(command, comments=True)
            if "--recipe" in arguments:  # The recipes are slow.
                arguments += ["--steps", "3"]
            cli(*arguments, code=0)


def anchors_of(page):
    headings = HEADING.findall(page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    """The manual's build checks its own links, but not its images or the pages outside docs/."""
    for target, anchor in LOCAL_LINK.findall(page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            assert anchor in anchors_of(linked)


def pages_in(navigation):
    """Yield the files under an entry of the navigation: a file, a list, or a titled section."""
    if isinstance(navigation, str):
        yield DOCS / navigation
        return
    entries = navigation.values() if isinstance(navigation, dict) else navigation
    for entry in entries:
        yield from pages_in(entry)


def test_the_navigation_lists_every_page_once():
    settings = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))
    assert sorted(pages_in(settings["project"]["nav"])) == sorted(DOCS.rglob("*.md"))


@pytest.mark.slow
def test_the_demo_can_be_run_twice(cli):
    for _ in range(2):
        assert "freedom" in cli("demo", code=0).out
    assert Path("firth-demo/report.html").exists()
