"""ALTO and PAGE give a page's text in reading order, with whole words."""

import pytest
from corpora import segments
from file_writers import (
    alto_block,
    alto_file,
    expected_segments,
    page_file,
    page_region,
    page_text,
    write_text,
)


def segments_of(xml, **options):
    write_text("a.xml", xml)
    return segments("a.xml", **options)


@pytest.mark.parametrize(
    "lines",
    [
        [
            '<String CONTENT="har" SUBS_TYPE="HypPart1" SUBS_CONTENT="harbour"/><HYP CONTENT="-"/>',
            '<String CONTENT="bour" SUBS_TYPE="HypPart2" SUBS_CONTENT="harbour"/>',
        ],
        [
            '<String CONTENT="har-" SUBS_TYPE="HypPart1"/>',
            '<String CONTENT="bour" SUBS_TYPE="HypPart2"/>',
        ],
        ['<String CONTENT="har"/><HYP CONTENT="175"/>', "bour"],
        ["har-", "bour"],
    ],
)
def test_alto_makes_a_broken_word_whole(lines):
    page = alto_file([alto_block(["The", *lines, "closed"])])
    assert segments_of(page) == [["the", "harbour", "closed"]]


def test_alto_follows_its_reading_order_and_leaves_out_running_heads():
    head = (
        '<Tags><OtherTag ID="t" LABEL="NumberingZone"/></Tags><ReadingOrder><OrderedGroup>'
        '<ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>'
    )
    blocks = [
        f"<TopMargin>{alto_block(['The Times'])}</TopMargin>",
        alto_block(["Last"]),
        alto_block(["12"], 'TAGREFS="t"'),
        alto_block(["bour"], 'ID="a"'),
        f'<ComposedBlock ID="b">{alto_block(["The har-"])}</ComposedBlock>',
    ]
    assert segments_of(alto_file(blocks, head)) == expected_segments("the harbour|last")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["har¬", "bour Ha=", "fen Kü⸗", "ste"], "harbour hafen küste"),
        (["Anglo-", "Saxon well-", "known well-known"], "anglo saxon well known well known"),
        (["ver\ueba5ro\uf502en"], "versprochen"),
    ],
)
def test_page_has_each_word_once_and_whole(lines, words):
    assert segments_of(page_file([page_region(lines)])) == [words.split()]


def test_page_follows_its_reading_order_and_takes_text_from_any_level():
    regions = [
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="c"/>'
        '<OrderedGroupIndexed index="2"><RegionRefIndexed index="0" regionRef="a"/>'
        '<RegionRefIndexed index="1" regionRef="b"/></OrderedGroupIndexed>'
        "</OrderedGroup></ReadingOrder>",
        f"<TextRegion><TextLine><Word>{page_text('Last')}</Word></TextLine></TextRegion>",
        f'<TextRegion id="c">{page_text("Carts cross")}</TextRegion>',
        page_region(["oats leave"], 'id="b"'),
        page_region(["B"], 'id="a" type="drop-capital"'),
        page_region(["Head"], 'type="header"'),
        page_region(["12"], 'custom="structure {type:page-number;}"'),
    ]
    assert segments_of(page_file(regions)) == expected_segments("boats leave|carts cross|last")


def test_lines_can_be_kept():
    page = page_file([page_region(["a b", "c d"])])
    assert segments_of(page, segment="line") == expected_segments("a b|c d")
