"""The scripts that put no spaces between words."""

from firth.text.patterns import compiled

# These go between the brackets of a character class.
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = CJK + SOUTHEAST_ASIAN


def is_unspaced(letter: str) -> bool:
    """Whether a character is a letter of such a script, or its comma or full stop."""
    return not letter.isascii() and bool(compiled(f"[{UNSPACED}，。、]").match(letter))
