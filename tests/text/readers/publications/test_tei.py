"""TEI editions."""

import pytest
from corpora import segments
from file_writers import expected_segments, tei_file, write_text

import firth
from firth.errors import InputError


def read(body, prolog="", **options):
    write_text("a.xml", tei_file(body, prolog))
    return segments("a.xml", **options)


def fields(front_matter):
    write_text("a.xml", f"<TEI>{front_matter}<text><p>one two</p></text></TEI>")
    [found] = firth.encode("a.xml", min_count=1).fields()
    return {name: str(value) for name, value in found.items()}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>a <w>b</w><w>c</w><pc>,</pc> d</p><l>e f</l>", "a b c d|e f"),
        ("<persName><forename>John</forename><surname>Smith</surname></persName>", "john smith"),
        ("alpha<note>no</note>beta", "alpha beta"),
        (
            "<castList><castItem>Mayor</castItem><castItem>Clerk</castItem></castList>",
            "mayor|clerk",
        ),
        ("one<unheardOf>two</unheardOf>three<x:empty xmlns:x='x'/>four", "one two three four"),
        ("one<milestone unit='verse'/>two<space/>three", "one two three"),
        (
            "<name>Leeds</name><name>York</name>Then<name>Hull</name>follows",
            "leeds york then hull follows",
        ),
        ("war<hi rend='sup'>12</hi>", "war 12"),
    ],
)
def test_markup_ends_a_word(body, expected):
    assert read(body) == expected_segments(expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<hi>T</hi>he ex-\n<pb/><fw>12</fw>\n<lb break="no"/>ample<lb/>is', "the example is"),
        (
            "example ex-\n<lb/>ample well-<lb/>known well-known",
            "example example well known well known",
        ),
        ("wal<subst>\n <del>ks</del>\n <add>ked</add>\n</subst>", "walked"),
        ("<expan>Imp<am>.</am><ex>erator</ex></expan>", "imperator"),
        ('gov\n<milestone unit="line" break="no"/>ern', "govern"),
        ('be<g ref="char:EOLhyphen"/>\n<pb/>ing', "being"),
        ("<w>peace-\n<lb/>able</w>", "peaceable"),
        ("<unclear>sp</unclear>ir<supplied>it</supplied>", "spirit"),
        ("<persName>Goethe</persName>s l'<placeName>Italie</placeName>", "goethes l'italie"),
        ("M<hi rend='sup'>rs.</hi> 8<hi rend='sup'>th</hi>", "mrs 8th"),
    ],
)
def test_inline_markup_leaves_a_word_whole(body, expected):
    assert read(body) == expected_segments(expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a <choice>\n<sic>teh</sic> <corr>the</corr></choice>m<note>no</note> b", "a them b"),
        ("<app><lem>a</lem><rdg>no</rdg></app> <subst><del>no</del><add>b</add></subst>", "a b"),
        ("one <app><rdg>no</rdg><wit>no</wit><lem>lemma</lem></app> two", "one lemma two"),
        ("<app><rdg>no</rdg><rdgGrp><rdg>no</rdg><lem>lemma</lem></rdgGrp></app>", "lemma"),
        ("<app><rdg><app><rdg>no</rdg><lem>first</lem></app></rdg><rdg>no</rdg></app>", "first"),
        ("<choice><lb/><orig>only</orig><sic>no</sic></choice>", "only"),
        ("<anchor xml:id='a'/>once <app from='#a'><lem>once</lem></app>", "once"),
    ],
)
def test_the_editors_reading_is_read(body, expected):
    assert read(body) == expected_segments(expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('one<gap extent="3 words"/>two', "one two"),
        ('one<gap reason="omitted"/>two', "one two"),
        ('a pr<gap extent="1 letter"><desc>?</desc></gap>y b', "a b"),
        (
            'a <gap unit="character"/>ād<hi>d</hi>hī, b<gap unit="chars"/>c<gap unit="chars"/> d',
            "a d",
        ),
        ('a ul<gap reason="illegible"/>la<lb break="no"/>runt b', "a b"),
        ('hav<gap unit="chars"/><supplied>e</supplied>', "have"),
        ('a <gap unit="character"/><supplied reason="lost">v</supplied>it', "a"),
        ('ve<subst><del><gap unit="chars"/></del><add>n</add></subst>ted', "vented"),
    ],
)
def test_a_gap_makes_no_word(body, expected):
    assert read(body) == expected_segments(expected)


def test_punctuation_stays_by_its_word():
    write_text("a.xml", tei_file("<p>said “<name>John</name>,” twice<note>no</note>.</p>"))
    [passage] = firth.passages("a.xml", words=["john"])
    assert "“John,” twice." in passage.before + passage.match + passage.after


def test_a_contraction_counts_once():
    body = '<s><w>del<w lemma="de"/><w lemma="el"/></w> <w lemma="día">días</w></s>'
    assert read(body, token="lemma") == [["de", "el", "día"]]
    assert read(body) == [["del", "días"]]


def test_the_header_and_attributes_are_fields():
    play = tei_file('<sp who="x"><w lemma="be">is</w> so</sp><sp who="y"><p>c d</p></sp>')
    write_text("a.xml", f"<teiCorpus>{play}{play.replace('1859', '1900')}</teiCorpus>")
    first, second = firth.encode("a.xml", min_count=1).fields()
    assert (first["author"], first["date"], first["title"]) == ("Mill, J.", "1859-02", "A Book")
    assert second["year"] == "1900"
    assert segments("a.xml", where=["who=x", "year=1900"], token="lemma") == [["be", "so"]]


@pytest.mark.parametrize(
    ("in_header", "after_header"),
    [
        (
            "",
            '<standOff><event type="written" when="1602"/></standOff>',
        ),
        ("", '<standOff><event type="written" notBefore="1602"/><event when="1066"/></standOff>'),
        ('<creation><date from="1602" to="1604"/></creation>', ""),
        ('<sourceDesc><origin><origDate when="1602"/></origin></sourceDesc>', ""),
        ("<sourceDesc><author>W. <date>1564</date></author><date>1602</date></sourceDesc>", ""),
    ],
)
def test_a_works_date_comes_before_its_editions(in_header, after_header):
    edition = '<sourceDesc><date when="2015"/></sourceDesc>'
    assert fields(f"<teiHeader>{edition}{in_header}</teiHeader>{after_header}")["year"] == "1602"


def test_an_author_is_only_a_name():
    name = "<forename>William</forename><surname>Shakespeare</surname>"
    header = f"<teiHeader><author>{name}<idno>Q692</idno></author></teiHeader>"
    assert fields(header)["author"] == "William Shakespeare"


def test_entities_for_letters_are_read():
    prolog = '<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY ct "ct">]>'
    assert read("<p>caf&eacute; &thorn;e &ct;</p>", prolog) == [["café", "þe", "ct"]]
    assert read("<p>caf&eacute;</p>") == [["café"]]


def test_declarations_of_other_files_are_ignored():
    write_text("secret.txt", '<!ENTITY aelig "leaked">')
    prolog = """<!DOCTYPE TEI [<!ENTITY picture SYSTEM "a.png" NDATA png>
        <!ENTITY % TEI.XML "INCLUDE"><!ENTITY % more SYSTEM "secret.txt">%more;]>"""
    assert read("<p>C&aelig;sar<note>&unknown;</note></p>", prolog) == [["cæsar"]]


@pytest.mark.parametrize(
    ("body", "prolog", "message"),
    [
        pytest.param("<p>" * 300, "", "256 deep", id="deep"),
        ("<p>a", "", "broken XML"),
        ("&e;", '<!DOCTYPE TEI [<!ENTITY e SYSTEM "secret.txt">]>', "the entity e"),
        ("&secret;", '<!DOCTYPE TEI SYSTEM "secret.txt">', "the entity secret"),
        ("&secret;", '<!DOCTYPE TEI [<!ENTITY % e SYSTEM "secret.txt">%e;]>', "the entity secret"),
        ("&e;", """<!DOCTYPE TEI [<!ENTITY % p "<!ENTITY e 'a'>">%p;]>""", "the entity e"),
    ],
)
def test_bad_files_are_refused(body, prolog, message):
    write_text("secret.txt", '<!ENTITY secret "leaked">')
    with pytest.raises(InputError, match=message):
        read(body, prolog)


def test_only_the_edition_of_an_inscription_is_read():
    kinds = {
        'type="edition" subtype="primary"': "hic iacet",
        'type="edition" subtype="simple-lemmatized"': "hic iaceo",
        'type="translation"': "here lies",
        'type="commentary"': "a fine stone",
    }
    divisions = [f"<div {kind}><ab>{text}</ab></div>" for kind, text in kinds.items()]
    assert read("".join(divisions)) == [["hic", "iacet"]]
    assert read(divisions[2]) == [["here", "lies"]]  # Alone, a translation is the work.


def test_a_date_s_attributes_outrank_a_year_that_its_remark_cites():
    date = '<origDate notBefore-custom="-0525">Late 6th century BCE (Cannata 2022)</origDate>'
    assert fields(f"<teiHeader><sourceDesc>{date}</sourceDesc></teiHeader>")["year"] == "-525"


def test_an_author_with_a_name_in_each_language_has_the_first():
    names = "<persName>Ὅμηρος</persName> <persName>Homer</persName>"
    assert fields(f"<teiHeader><author>{names}</author></teiHeader>")["author"] == "Ὅμηρος"


def test_fraktur_s_hyphen_breaks_a_word_before_a_small_letter():
    assert read("<p>ver⸗<lb/>muthet Kriegs⸗<lb/>Rath</p>") == [["vermuthet", "kriegs", "rath"]]
