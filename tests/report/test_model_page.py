"""A model's page in real browsers: Chromium in dark mode, and Firefox in light mode."""

import re
from urllib.parse import parse_qs

import numpy as np
import pytest
from browsers import SCREENS, wait_until
from corpora import topic_lines
from page_checks import (
    BROWSERS,
    checked_for_errors,
    fits_the_screen,
    is_near_the_top,
    look_up,
    map_labels,
    needs_axe,
    printed_sheets,
    running_browser,
    saved_picture,
    saved_table,
    serious_faults,
)
from selenium.webdriver import Keys
from test_pictures import HOSTILE, random_model

import firth
from firth.report import model_page

REAL_WORDS = ["fish", "civil", "war", "abolition", "water", "gate"]


@pytest.fixture(scope="module", params=BROWSERS)
def running(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    yield from running_browser(request.param, downloads, is_dark=request.param == "chromium")


@pytest.fixture
def browser(running):
    yield from checked_for_errors(running)


@pytest.fixture(scope="module")
def large():
    """Its words come in 20 clusters, and most of them are not on the map."""
    random = np.random.RandomState(0)
    matrix = random.randn(3000, 50) + 1.5 * random.randn(20, 50)[np.arange(3000) % 20]
    words = [*(f"word{row}" for row in range(3000 - len(REAL_WORDS))), *REAL_WORDS]
    return firth.Model(words, matrix, tokenizer=firth.encode(topic_lines(20)).tokenizer)


@pytest.fixture(scope="module")
def report(large, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "pairs.txt").write_text("word1 word21 9\nword1 word2 1\nword3 word23 8\n")
    large.loss_curve = model.loss_curve
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_page, "WORDS_ON_MAP", 400)
        firth.write_report(large, folder / "model.html", folder / "pairs.txt", title="Sermons")
    return folder / "model.html"


def ranking(page, within="#details"):
    return [line.split() for line in page.texts(f"{within} tbody tr")]


def middle(box):
    return box["left"] + box["width"] / 2, box["top"] + box["height"] / 2


def moved_view(page, action):
    """Do something to the map, and return its x, y and zoom once the address has them."""
    before = page.address
    action()
    wait_until(lambda: page.address != before)
    return [float(part) for part in parse_qs(page.address[1:])["view"][0].split(",")]


def test_the_page_says_what_the_texts_are_and_explains_its_numbers(model, browser):
    firth.write_report(model, "report.html")
    page = browser.open("report.html", address="#word=a1")
    word, first, second = re.findall("“(.*?)”", page.text(".lead"))[:3]
    assert [first, second] == [near for near, _ in model.most_similar(word, topn=2)]
    assert f"with {model.corpus['tokens_read']:,} words in all" in page.text("header")

    cosines = [model.similarity(a, b) for a in model.words for b in model.words if a < b]
    at_random = re.search(r"about (\S+) for two words picked at random", page.text("#details"))
    assert float(at_random[1].replace("−", "-")) == pytest.approx(np.mean(cosines), abs=0.006)
    assert "It should fall" in page.text("#training")
    assert all(page.each("details td:last-child", "element.textContent"))
    look_up(page, "zebra")
    assert "only the words that occur at least 5 times" in page.text("#details")


def test_the_page_s_neighbours_are_the_model_s(report, large, browser):
    page = browser.open(report)
    agreed = []
    for word in large.words[::300]:
        page.run("location.hash = arguments[0]", f"#word={word}")
        wait_until(lambda word=word: page.texts("#details h3") == [word])
        expected = dict(large.most_similar(word))
        for near, cosine in ranking(page):
            agreed.append(near in expected)
            assert float(cosine) == pytest.approx(large.similarity(word, near), abs=0.002)
        assert map_labels(page, ".near").keys() == {near for near, _ in ranking(page)}
    assert len(agreed) == 100
    assert np.mean(agreed) >= 0.98


@pytest.mark.parametrize("screen", SCREENS)
def test_searching_links_and_going_back(report, large, browser, screen):
    page = browser.open(report, screen)
    page.type_over("#search", "WORD299")
    assert page.texts("[role=option]")[:2] == ["word299", "word2990"]
    page.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert page.text("#details h3") == page.text("#map .chosen") == "word2990"
    assert page.count("#map .near") == 10
    page.click("#details td a")
    assert page.text("#details h3") == large.most_similar("word2990")[0][0]
    assert is_near_the_top(page, "#details h3")
    page.driver.back()
    wait_until(lambda: page.text("#details h3") == "word2990")
    look_up(page, "ﬁsh")
    assert page.address == "#word=fish"
    assert fits_the_screen(page)


def test_a_word_that_is_absent_gets_a_reason_and_words_to_click(report, browser):
    page = browser.open(report)
    for typed, reason, offered in [
        ("fihs", "too rare", ["fish"]),
        ("abolitionist", "too rare", ["abolition"]),
        ("watergate", "too rare", ["water", "gate"]),
        ("water-gate", "cut at hyphens", ["water", "gate"]),
        ("aboli*", "is a pattern", ["abolition"]),
        ("Civil War", "one word at a time", ["civil", "war"]),
    ]:
        look_up(page, typed)
        assert reason in page.text(".unknown")
        assert page.texts(".unknown a") == offered
    page.click(".unknown a")
    assert page.text("#details h3") == "civil"
    for typed, word in [("Fish.", "fish"), ("“war”", "war"), ('"gate",', "gate")]:
        look_up(page, typed)
        assert page.text("#details h3") == word


def test_an_analogy_is_a_question_with_guesses_and_a_suggestion_corrects_it(report, large, browser):
    page = browser.open(report)
    page.type_over("#a", "word1", Keys.TAB, "fihs", Keys.TAB, "word3", Keys.ENTER)
    assert not ranking(page, "#analogy-answer")
    page.click("#analogy-answer .link")
    assert page.each("#analogy input", "element.value") == ["word1", "fish", "word3"]
    assert (page.count(".unknown"), page.count("#details h3")) == (0, 0)

    expected = [word for word, _ in large.analogy("word1", "fish", "word3", topn=3)]
    question = "As “word1” is to “fish”, “word3” is to what?"
    assert page.text("#analogy-answer .finding") == f"{question} The best guess is “{expected[0]}”."
    assert "ranked guesses" in page.text("#analogy-answer")
    name, rows = saved_table(page, "#analogy-answer")
    assert name == "as-word1-is-to-fish-word3-is-to-what.csv"
    assert [(row[0], row[2]) for row in rows[1:4]] == [(question, word) for word in expected]


def test_poles_are_named_and_keep_one_scale_with_zero_in_the_middle(report, large, browser):
    page = browser.open(report)
    page.type_over("#from", "word1, word21", Keys.TAB, "word2", Keys.TAB, "word41 fihs", Keys.ENTER)
    assert "leaves out “fihs”" in page.text("#poles-answer")
    assert re.match(
        "“word41” leans .* towards “word1” and “word21”", page.text("#poles-answer .finding")
    )
    ticks = page.texts("#poles-answer .chart text")
    grid_lines = page.each("#poles-answer .rule", "element.getBBox().x")
    assert page.each("#poles-answer .zero", "element.getBBox().x") == [
        pytest.approx(np.mean(grid_lines), abs=0.2)
    ]
    assert page.box("#poles-answer .mark")["right"] < page.box("#poles-answer .zero")["left"]

    page.type_over("#place", "word41 word22", Keys.ENTER)
    assert page.texts("#poles-answer .chart text")[:-1] == ticks
    name, text = saved_picture(page, "#poles-answer")
    assert name == "words-on-line-from-word1-and-word21-to-word2.svg"
    for part in ("← word1, word21", "word2 →", "Lean", "9 in 10", "From “Sermons”"):
        assert part in text

    page = browser.open(report, "narrow", page.address)
    assert is_near_the_top(page, "#poles")
    places = firth.axis(large, ["word1", "word21"], ["word2"], ["word41", "word22"]).positions
    found = {word: float(place) for word, place in saved_table(page, "#poles-answer")[1][1:]}
    assert found == pytest.approx({place.word: place.position for place in places}, abs=0.002)


def test_poles_alone_show_their_words_and_equal_poles_are_refused(report, large, browser):
    page = browser.open(report, address="#from=word1&to=word2")
    places = firth.axis(large, "word1", "word2").positions
    found = page.texts("#poles-answer a")
    assert (len(found), found[0], found[-1]) == (16, places[0].word, places[-1].word)
    printed = " ".join(printed_sheets(page))
    assert "Words on the line from “word1” to “word2”" in printed
    assert "3 of 3" in printed
    assert "analogy" not in printed

    page.type_over("#from", "word2,word3,word4", Keys.TAB, "word4 word2 word3", Keys.ENTER)
    assert "poles are the same" in page.text("#poles-answer")
    assert page.count("#poles-answer svg") == 0


def test_the_map_by_mouse_and_keyboard(report, browser):
    page = browser.open(report)
    page.scroll_to("#map")
    word, box = next(iter(map_labels(page, ".plain").items()))
    before = map_labels(page)
    assert moved_view(page, lambda: page.wheel(middle(box), -300, with_control=True))[2] == 1.5
    after = map_labels(page)
    assert after.keys() - before.keys()
    page.click_at(middle(after[word]))
    assert page.text("#details h3") == word
    assert len(map_labels(page, ".near")) == 10

    page.press("0")
    x, y, zoom = moved_view(page, lambda: page.press("++", Keys.RIGHT))
    assert (x > 0.5, y, zoom) == (True, 0.5, 2.25)
    x, y = middle(page.box("#map"))
    assert moved_view(page, lambda: page.drag([(x, y), (x, y - 30), (x, y - 60)]))[1] > 0.5
    shown = map_labels(page)
    assert map_labels(browser.open(report, address=page.address)).keys() == shown.keys()

    address, top = page.address, page.box("#map")["top"]
    page.wheel(middle(page.box("#map")), 100)
    wait_until(lambda: page.box("#map")["top"] < top)
    assert (page.address, map_labels(page).keys()) == (address, shown.keys())


def test_a_region_shows_its_words_and_zooming_never_loses_the_map(report, browser):
    page = browser.open(report, "narrow")
    names = page.texts("#regions button")
    assert len(names) == 16
    for number in (1, 8, 16):
        page.click(f"#regions li:nth-child({number}) button")
        assert map_labels(page, ".typical").keys() == set(names[number - 1].split(" · "))

    page.each("#map", "element.focus()")
    page.press("0")
    assert moved_view(page, lambda: page.press("+" * 12))[2] == 24
    assert page.count("#map .dots")
    page.press(Keys.LEFT * 3, Keys.UP * 3)
    wait_until(lambda: moved_view(page, lambda: page.press("-" * 12)) == [0.5, 0.5, 1])


def test_two_fingers_zoom_the_map_and_one_scrolls_the_page(report, browser):
    page = browser.open(report, "narrow")
    x, y = page.scroll_to("#map")
    fingers = [[(x + side * gap, y) for gap in (20, 40, 60)] for side in (-1, 1)]
    assert moved_view(page, lambda: page.touch(*fingers))[2] == pytest.approx(3, abs=0.1)
    word, box = next(iter(map_labels(page).items()))
    page.touch([middle(box)])
    assert page.text("#details h3") == word
    assert middle(page.box("#map"))[1] == pytest.approx(y, abs=1)

    x, y = page.scroll_to("#map")
    shown, top = map_labels(page).keys(), page.box("#map")["top"]
    page.touch([(x, y - pixels) for pixels in (0, 40, 80, 120)])
    assert map_labels(page).keys() == shown
    assert page.each("#map", "getComputedStyle(element).touchAction") == ["pan-x pan-y"]
    if page.name == "chromium":  # Firefox's driver sends touches to the page, but scrolls nothing.
        wait_until(lambda: page.box("#map")["top"] < top - 50)


def test_words_stay_text_on_the_page_and_in_what_it_saves(browser):
    words = [*HOSTILE[::2], "=1+1", "שלום", "自由"]
    firth.write_report(random_model(words), "report.html", title=HOSTILE[0])
    page = browser.open("report.html")
    look_up(page, HOSTILE[0])
    assert page.text("h1") == page.text("#details h3") == HOSTILE[0]
    assert sorted(page.texts("#details td a")) == sorted(words[1:])
    assert page.texts("#details a:dir(rtl)") == ["שלום"]

    name, rows = saved_table(page, "#details")
    assert name == "words-used-most-like-script-script-window-hit-1-script.csv"
    assert {row[0] for row in rows[1:]} == {HOSTILE[0]}
    assert {row[2] for row in rows[1:]} == {"'=1+1", *words[1:]} - {"=1+1"}
    name, text = saved_picture(page, "#map-tools")
    assert name.startswith("a-map-of-words-around-script")
    assert all(part in text for part in ("<!--", "自由", "long distances on it mean nothing"))
    assert page.save("#map-tools .save-png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kept", [1, 5])
def test_a_large_vocabulary_is_cut_and_the_page_says_so(model, monkeypatch, browser, kept):
    monkeypatch.setattr(model_page, "MOST_NUMBERS", kept * model.dim)
    firth.write_report(model, "report.html")
    page = browser.open("report.html", address=f"#word={model.words[0]}")
    assert f"keeps the {kept} most frequent" in page.text("header")
    assert len(ranking(page)) == kept - 1


@needs_axe
@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_serious(report, browser, screen):
    address = "#a=word1&b=word2&c=word3&from=word1&to=word2&place=fihs,war&word=word1"
    page = browser.open(report, screen, address)
    page.type_over("#search", "wat")
    assert not serious_faults(page)
