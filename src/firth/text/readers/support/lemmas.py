"""Lemmas, as annotated corpora write them."""

from firth.text.documents import Lemma

_NO_LEMMA = ("", "_", "__UNDEF__", "<unknown>")  # As CoNLL-U, CWB and TreeTagger write it.


def first_lemma(lemmas: str, word: str) -> str:
    """Korp writes a set, such as |a|b c:04|. A phrase in it belongs to several tokens."""
    if lemmas.startswith("|"):
        lemmas = next((lemma for lemma in lemmas.split("|") if lemma and " " not in lemma), "")
    if lemmas in _NO_LEMMA or lemmas == word:
        return word
    lemma = Lemma(lemmas)
    lemma.form = word
    return lemma
