"""What the tests of all the web pages share: the browsers, and checks that every page must pass."""

import csv
import itertools
from xml.etree import ElementTree

import pytest
from browsers import PROGRAMS, Browser, find_programs
from places import PROJECT
from selenium.webdriver import Keys

BROWSERS = ["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
AXE = PROJECT / "node_modules/axe-core/axe.min.js"
SVG = "{http://www.w3.org/2000/svg}"

needs_axe = pytest.mark.skipif(not AXE.exists(), reason="`make test` installs axe-core")


def running_browser(name, downloads, is_dark):
    """Yield a browser for a fixture, or skip the test if it is not installed."""
    if None in find_programs(name):
        pytest.skip(f"{name} or {PROGRAMS[name][1]} is not on the PATH")
    browser = Browser(name, downloads, is_dark)
    yield browser
    browser.driver.quit()


def checked_for_errors(browser):
    """Yield a browser for one test, which fails if a page logged anything or ran a user's word."""
    browser.errors.clear()
    yield browser
    assert browser.run("return window.hit") is None
    assert not browser.errors


def look_up(page, text):
    page.type_over("#search", text, Keys.ENTER)


def saved_table(page, within):
    """Save a table, and return the file's name and its rows."""
    path = page.save(f"{within} .save-csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return path.name, list(csv.reader(file))


def saved_picture(page, within):
    """Save a picture, check that it is dark on white, and return the file's name and its text."""
    path = page.save(f"{within} .save-svg")
    picture = ElementTree.parse(path)
    texts = list(picture.iter(f"{SVG}text"))
    assert picture.find(f"{SVG}rect").get("fill") == "rgb(255, 255, 255)"
    for text in texts:
        assert sum(map(int, text.get("fill").strip("rgb()").split(","))) < 3 * 128
    return path.name, " ".join(text.text for text in texts)


def printed_sheets(page):
    """Print a page, and return the text of each sheet, on one line."""
    import pypdfium2

    with pypdfium2.PdfDocument(page.printed()) as sheets:
        return [" ".join(sheet.get_textpage().get_text_range().split()) for sheet in sheets]


def is_near_the_top(page, selector):
    return -1 <= page.box(selector)["top"] < page.run("return innerHeight") / 2


def fits_the_screen(page):
    return page.run("return document.documentElement.scrollWidth <= innerWidth")


def map_labels(page, kind=""):
    """Return the boxes of the map's labels by their text, after checking that none overlap."""
    page.settle()
    pairs = page.each(
        f"#map text{kind}", "[element.textContent, element.getBoundingClientRect().toJSON()]"
    )
    # Firefox's boxes include the halo that is drawn around bold labels.
    halo = 12 if page.name == "firefox" else 0
    for (_, a), (_, b) in itertools.combinations(pairs, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= halo
    return dict(pairs)


def serious_faults(page):
    """Return what axe finds against WCAG. A narrow screen also gets text of twice the size."""
    if page.screen == "narrow":
        page.run("document.documentElement.style.fontSize = '200%'")
    page.each("details", "element.open = true")
    page.settle()
    assert fits_the_screen(page)
    page.run(AXE.read_text("utf-8"))
    script = """
        const options = {rules: {"target-size": {enabled: true}}, resultTypes: ["violations"]};
        return axe.run(options).then(({violations}) => violations
            .filter(({impact}) => impact === "serious" || impact === "critical")
            .map(({id, nodes}) => [id, nodes[0].html, nodes[0].failureSummary]));
    """
    return page.run(script)
