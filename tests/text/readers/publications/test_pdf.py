"""PDF files."""

import contextlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from corpora import segments
from file_writers import write_pdf, write_text
from prose import paragraphs

from firth.errors import ResourceError

TEXTS = [*paragraphs(count=40), "Café naïve, the end."]


# The font's codes for the letters A to Z stand for Hebrew ones.
TO_HEBREW = """begincmap 1 begincodespacerange <00> <FF> endcodespacerange
2 beginbfrange <41> <5A> <05D0> <20> <40> <0020> endbfrange endcmap"""


def write_pages(pages, drawing="", is_hebrew=False, catalog=""):
    """Write a.pdf from the lines of each page, with more operators in `drawing`."""

    def stream(content):
        return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"

    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{'/ToUnicode 4 0 R' if is_hebrew else ''}>>",
        stream(TO_HEBREW),
    ]
    for lines in pages:
        text = " ".join(f"({line}) Tj T*" for line in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            stream(f"q {drawing} Q BT /F 12 Tf 72 700 Td 20 TL {text} ET"),
        ]
    pdf = "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF\n"
    write_text("a.pdf", pdf + table + trailer)


def words_of(source):
    return [word for segment in segments(source) for word in segment]


def test_a_pdf_loses_its_running_heads_and_its_line_ends():
    write_pdf("a.pdf", TEXTS)
    assert words_of("a.pdf") == words_of(TEXTS)
    # A paragraph whose last line is full cannot be told from one that goes on.
    expected = segments(TEXTS)
    assert sum(segment in expected for segment in segments("a.pdf")) > 0.5 * len(expected)


@pytest.mark.parametrize(
    ("first_lines", "are_running_heads"),
    [
        ([f"Patient {number} was given {number}0 mg of aspirin" for number in (1, 2, 3, 4)], False),
        ([f"Patient {number} was given aspirin" for number in (1, 2, 3, 4)], False),
        ([f"Total due {amount}" for amount in (120, 15, 980, 44)], False),
        (["120", "15", "980", "44"], False),
        ([f"Annual report 2011, page {number} of 9 draft" for number in (1, 2, 3, 4)], True),
        ([f"Job 7 Frame 000{number} Format 8" for number in (79, 80, 81, 82)], True),
        ([f"{number} PREFACE" for number in ("viii", "ix", "x", "xi")], True),
        (["212", "213", "214", "215"], True),
    ],
)
def test_a_running_head_differs_only_in_its_page_number(first_lines, are_running_heads):
    names = ["alpha", "beta", "gamma", "delta"]
    bodies = [[name, "middle one", "middle two", f"{name} again"] for name in names]
    pages = [[line, *body] for line, body in zip(first_lines, bodies, strict=True)]
    write_pages(pages)
    expected = bodies if are_running_heads else pages
    assert words_of("a.pdf") == words_of([" ".join(page) for page in expected])


def test_a_narrow_column_beside_wide_lines_is_unwrapped():
    wide = "These substances are listed in a line that runs across the whole page, like this one."
    column = ["the disposal of controlled sub-", "stances is a matter for the state", "alone."]
    write_pages([[wide, wide, *column]])
    assert segments("a.pdf")[-1][-12:] == (
        "the disposal of controlled substances is a matter for the state alone".split()
    )


def test_raised_letters_stay_with_their_number():
    raised = "BT /F 12 Tf 72 750 Td (5) Tj /F 7 Tf 7 6 Td (th) Tj /F 12 Tf 9 -6 Td ( May) Tj ET"
    write_pages([["then"]], raised)
    assert words_of("a.pdf") == ["5th", "may", "then"]


@pytest.mark.parametrize("catalog", ["", "/ViewerPreferences<</Direction/R2L>>"])
def test_right_to_left_words_come_in_reading_order(catalog):
    write_pages([["HG 1948 FED CBA", "LK new york JI"]], is_hebrew=True, catalog=catalog)
    assert words_of("a.pdf") == ["אבג", "דהו", "1948", "זח", "טי", "new", "york", "ךכ"]


def test_a_right_to_left_phrase_in_an_english_line_is_in_reading_order():
    write_pages([["he said FED CBA and left"]], is_hebrew=True)
    assert words_of("a.pdf") == ["he", "said", "אבג", "דהו", "and", "left"]


def test_two_threads_never_use_pdfium_at_once(monkeypatch):
    write_pages([["one two"]])
    get_text = pypdfium2.PdfTextPage.get_text_range
    both_inside = threading.Barrier(2)
    meetings = []

    def wait_for_the_other(layer):
        with contextlib.suppress(threading.BrokenBarrierError):
            meetings.append(both_inside.wait(timeout=1))
        return get_text(layer)

    monkeypatch.setattr(pypdfium2.PdfTextPage, "get_text_range", wait_for_the_other)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(words_of, ["a.pdf", "a.pdf"])) == [["one", "two"]] * 2
    assert not meetings


def test_a_missing_extra_gives_the_line_to_type(monkeypatch):
    write_pdf("a.pdf", TEXTS)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ResourceError, match=r"pip install .*\[pdf\]"):
        segments("a.pdf")
