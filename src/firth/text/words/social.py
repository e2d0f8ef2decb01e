"""The further words of `--social`: emoji, #hashtags and @names.

An emoji is a whole sequence, as Unicode's report on them (UTS 51) defines one. So a flag, a
family, or a hand with its skin tone is one word.
"""

from firth.text.patterns import compiled

_AS_PICTURE, _AS_TEXT = "\ufe0f", "\ufe0e"  # The selectors that say how a symbol is drawn.
_KEYCAP = "\u20e3"
# Unicode also counts digits, #, *, ©, ® and ™ as emoji. In a text they hardly ever are.
_PICTURE = r"(?![#*0-9©®™])\p{Emoji}"
_REGION_TAGS = "[\U000e0020-\U000e007f]*"  # They spell a region, as in the flag of Wales.
_ELEMENT = rf"{_PICTURE}{_AS_PICTURE}?\p{{Emoji_Modifier}}?{_REGION_TAGS}"
_EMOJI = (
    rf"\p{{Regional_Indicator}}{{2}}|[#*0-9]{_AS_PICTURE}{_KEYCAP}|{_ELEMENT}(?:\u200d{_ELEMENT})*"
)

_IN_TAG = r"[\p{L}\p{M}\p{Nd}\p{Nl}_]"
_HAS_LETTER = r"(?=[\p{Nd}_]*\p{L})"  # So #1 and @10.30 are numbers.
_HASHTAG = rf"#{_HAS_LETTER}{_IN_TAG}+(?:[\u200c\u200d]{_IN_TAG}+)*"
_LABEL = rf"{_IN_TAG}+(?:-{_IN_TAG}+)*"
_DOMAIN = rf"{_LABEL}(?:\.{_LABEL})+"
# A name may be a domain, as on Bluesky, or be followed by one, as on Mastodon.
_NAME = rf"(?<!{_IN_TAG})@{_HAS_LETTER}(?:{_DOMAIN}|{_IN_TAG}+)(?:@{_DOMAIN})?"

WORD = f"{_EMOJI}|{_HASHTAG}|{_NAME}"

# Emoji that are drawn as text unless a selector follows. A skin tone takes the selector's place.
_NEEDS_SELECTOR = rf"(?!\p{{Emoji_Presentation}}|\p{{Emoji_Modifier_Base}}){_PICTURE}"
_BLOCKS_OF_SYMBOLS = (range(0x2000, 0x3300), range(0x1F000, 0x1F700))


def replacements() -> dict[str, str]:
    """The replacements that give an emoji one spelling, with or without its selector.

    The selectors are dropped, and then put back where Unicode recommends one.
    """
    symbols = "".join(chr(code) for block in _BLOCKS_OF_SYMBOLS for code in block)
    table = {_AS_PICTURE: "", _AS_TEXT: "", _KEYCAP: _AS_PICTURE + _KEYCAP, "＃": "#", "＠": "@"}
    for symbol in compiled(_NEEDS_SELECTOR).findall(symbols):
        table[symbol] = symbol + _AS_PICTURE
    return table
