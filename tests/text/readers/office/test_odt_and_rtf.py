"""OpenDocument and RTF files give what their reader sees, as Word files do."""

import pytest
from corpora import segments
from file_writers import expected_segments, rtf_file, write_odt, write_text

STYLES = (
    '<style:style style:name="hidden"><style:text-properties text:display="none"/></style:style>'
    '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/>'
    "</style:style>"
)


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (
            "ca<text:span>f</text:span><text:soft-page-break/>é a<text:s/>b<text:tab/>c",
            "café a b c",
        ),
        (
            "a<text:note><text:note-citation>1</text:note-citation><text:note-body>"
            "<text:p>c d</text:p></text:note-body></text:note> b",
            "a b|c d",
        ),
        ("a<office:annotation><text:p>no</text:p></office:annotation>b c", "ab c"),
        ("<text:tracked-changes><text:p>no</text:p></text:tracked-changes>a b", "a b"),
        ('a <text:span text:style-name="hidden">no</text:span> b', "a b"),
        ('a<text:span text:style-name="up">1</text:span> b', "a b"),
        ("a<draw:frame><svg:desc>no</svg:desc><text:p>c</text:p></draw:frame>b", "a b|c"),
    ],
)
def test_odt(paragraph, expected):
    write_odt("a.odt", f"<text:p>{paragraph}</text:p>", STYLES)
    assert segments("a.odt") == expected_segments(expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"The caf\'e9 is {\b clo}sed.\par a\cell b\cell", "the café is closed|a|b"),
        (r"{\f1 \'ec\'e8\'f0} \u380?\u243?w \u-10187?\u-9190?", "мир żów a"),
        ("{\\f2 \\'82\r\n\\'a0} and more", "あ and more"),
        (r"a{\super\chftn}{\*\footnote\plain\chftn c d} b{\super 2}", "a b|c d"),
        (r"a {\deleted no{\footnote no}}{\revised b} \v no\v0 c {\v no\plain d}", "a b c d"),
        (r'{\field{\*\fldinst{HYPERLINK \\l "_Toc1"}}{\fldrslt{\ul a}}} b', "a b"),
        (r"a \*\cs7 b {\*\unknown no}c", "a b c"),
        (r"{\header no}{\listtext 1.\tab}a {\pict\bin3 }}{}b \{c\}", "a b c"),
        (r"a {\shp{\*\shpinst{\sp{\sn no}}{\shptxt c}}{\shprslt c}}b", "a b|c"),
    ],
)
def test_rtf(body, expected):
    fonts = r"{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}"
    write_text("a.rtf", rtf_file(body, fonts))
    assert segments("a.rtf") == expected_segments(expected)
