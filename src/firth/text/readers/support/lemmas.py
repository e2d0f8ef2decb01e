"""Lemmas, as annotated corpora write them."""

from firth.text.documents import Lemma

_NO_LEMMA = ("", "_", "__UNDEF__", "<unknown>")  # As CoNLL-U, CWB and TreeTagger write it.


def first_lemma(lemmas: str, word: str) -> str:
    """Return a token's lemma, or the word itself if it has none.

    Korp writes a set of lemmas, such as |a|b c:04|. A phrase in the set belongs to several tokens,
    so the first single word is taken.
    """
    if lemmas.startswith("|"):
        lemmas = next((lemma for lemma in lemmas.split("|") if lemma and " " not in lemma), "")
    if lemmas in _NO_LEMMA or lemmas == word:
        return word
    lemma = Lemma(lemmas)
    lemma.form = word
    return lemma
