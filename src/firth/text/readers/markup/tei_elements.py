"""What TEI's elements do to the text. Any element that is not listed here ends a word."""

import re

from firth.text.readers.support.xml_stream import attribute

DOCUMENTS = frozenset(("TEI", "TEI.2"))

# These start and end a paragraph.
BLOCKS = frozenset(
    "ab addrLine argument back body byline castGroup castItem castList cell closer dateline div "
    "div1 div2 div3 div4 div5 div6 div7 docAuthor docImprint epigraph front head item l label lg "
    "line list opener p postscript row s salute signed sp speaker stage text titlePart trailer "
    "u".split()
)

# These may start or end inside a word.
INLINE = frozenset(
    "abbr add addSpan am anchor app c certainty choice corr damage damageSpan del delSpan emph ex "
    "expan g handShift hi index lem m metamark mod orig pc precision rdg rdgGrp redo reg restore "
    "retrace secl seg sic subst substJoin supplied surplus unclear undo".split()
)

# These start a word, but a grammatical ending may follow them: <persName>Goethe</persName>s.
NAMES = frozenset(
    "addName bloc country date district foreign forename geogName mentioned name num orgName "
    "persName placeName ref region roleName rs settlement soCalled surname term title".split()
)

# What these hold is not the author's text.
NOT_THE_TEXT = frozenset(
    "binaryObject certainty del desc facsimile figDesc formula fs fw gap index interp interpGrp "
    "linkGrp listApp listBibl listOrg listPerson listPlace listWit math metamark note precision "
    "spanGrp standOff surplus teiHeader wit witDetail".split()
)

LINE_ENDS = frozenset(("lb", "pb", "cb"))

# Only one child of these is read.
ALTERNATIVES = frozenset(("choice", "app"))
# These hold only elements, so white space in them is the file's indentation.
WITHOUT_TEXT = ALTERNATIVES | {"rdgGrp", "subst"}

_NO_READINGS = (NOT_THE_TEXT - {"gap"}) | LINE_ENDS | {"anchor", "milestone"}
_SOURCE_READINGS = frozenset(("sic", "orig", "abbr", "am"))
_SECOND_EDITION = re.compile(r"lemma|translit|diplomatic|normali[sz]")
_LETTERS = re.compile(r"(?i)char|letter|akṣara")
_WHOLE_WORDS = re.compile(r"(?i)word|line|sentence|para|page|lea[fv]|col")


def preference(parent: str, child: str) -> int:
    """Rank a child of `<choice>` or `<app>`. The first of the highest rank is read, if over 0."""
    if child in _NO_READINGS:
        return 0
    if parent == "choice":
        return 1 if child in _SOURCE_READINGS else 2
    return {"lem": 2, "rdg": 1}.get(child, 0)


def accompanies_edition(attributes: list[str], edition_subtype: str) -> bool:
    """Tell whether a `<div>` that follows an EpiDoc edition is the editors' work on that text.

    An edition of another subtype repeats the text, as lemmas or in another script.
    """
    kind, subtype = attribute(attributes, "type"), attribute(attributes, "subtype") or ""
    if kind == "edition":
        return subtype != edition_subtype and bool(_SECOND_EDITION.search(subtype))
    return kind in ("apparatus", "bibliography", "commentary", "translation")


def is_inside_word(attributes: list[str]) -> bool:
    """Tell whether a line end or a milestone says that the word goes on after it."""
    return attribute(attributes, "break") == "no" or "worddiv" in attributes


def is_line_end_hyphen(attributes: list[str]) -> bool:
    """Tell whether a `<g>` is how the Text Creation Partnership marks a broken word."""
    return (attribute(attributes, "ref") or "").startswith("char:EOL")


def is_superscript(attributes: list[str]) -> bool:
    """Tell whether a `<hi>` is raised. Editions write sup, super, superscript or #sup."""
    return "sup" in (attribute(attributes, "rend") or attribute(attributes, "rendition") or "")


def restores_gap(attributes: list[str]) -> bool:
    """Tell whether a `<supplied>` right after a `<gap>` gives the letters that the gap lacks.

    In EpiDoc it has a reason, and gives only those that follow the gap.
    """
    return attribute(attributes, "reason") is None


def lacks_letters(attributes: list[str]) -> bool:
    """Tell whether a `<gap>` stands for part of a word, and not for whole words."""
    extent = f"{attribute(attributes, 'unit')} {attribute(attributes, 'extent')}"
    if _LETTERS.search(extent):
        return True
    reason = attribute(attributes, "reason") or ""
    return reason.startswith(("illegible", "damage")) and not _WHOLE_WORDS.search(extent)
