"""MediaWiki dumps."""

import pytest
from corpora import segments
from file_writers import expected_segments, wiki_dump, write_text
from prose import paragraphs

from firth.errors import InputError
from firth.text.readers.publications import mediawiki


def test_wiki_markup():
    article = """{{Infobox|a={{b|no}}}}'''The''' [[cat]]s [[no|sat]]<ref name=x>no {{c}}</ref> on
== No ==
[[Fil:a.xyz|thumb|no [[no]]]][[Category:No]][[de:No]]<!-- no -->
{| class="no"
|no
{|
|no
|}
|}
* [http://a.example the] mat&nbsp;<math>no</math><small>too</small>"""
    write_text("a.xml", wiki_dump([(0, article), (1, "no"), (0, "#REDIRECT [[no]]")]))
    assert segments("a.xml") == [["the", "cats", "sat", "on"], ["the", "mat", "too"]]


def test_a_dump_gives_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(mediawiki, "_BATCHES_ALONE", 1)
    texts = paragraphs(count=9000)
    write_text("a.xml", wiki_dump((0, text) for text in texts))
    assert segments("a.xml", threads=2) == segments(texts)


@pytest.mark.parametrize(
    ("article", "expected"),
    [
        ("a<ref>no</ref>b<blockquote>c</blockquote>d[[Fil:x.png]]e<math>no</math>f", "a b c d e f"),
        ("[[cat]]<nowiki/>s <b>d</b>og<!-- no -->s war<sup>1</sup>", "cats dogs war 1"),
        ('a <span style="display:none">no</span>', "a"),
        ("a -{zh-cn:first; zh-tw:no;}- b", "a first b"),
        ("a -{A|sr-ec:[[no|first]];sr-el:no}- -{kept}- -{R|raw}-", "a first kept raw"),
        ("-{H|zh-cn:no; zh-tw:no}--{T|zh:no}-a -{source=>zh-cn:no}-", "a source"),
    ],
)
def test_markup_leaves_only_the_words_that_a_reader_sees(article, expected):
    write_text("a.xml", wiki_dump([(0, article)]))
    assert segments("a.xml") == expected_segments(expected)


def test_an_extra_slot_is_not_the_article():
    slot = "<content><role>extra</role><text>no</text></content></revision>"
    write_text("a.xml", wiki_dump([(0, "Main prose")]).replace("</revision>", slot))
    assert segments("a.xml") == [["main", "prose"]]


def test_a_dump_that_is_nested_too_deep_is_refused():
    write_text("a.xml", "<mediawiki>" + "<a>" * 300)
    with pytest.raises(InputError, match="256 deep"):
        segments("a.xml")
