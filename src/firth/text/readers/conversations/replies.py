"""Telling what a message's sender wrote from what a mail program quoted or added.

Programs quote in two ways. Most put > before each line, under a line such as "On 5 March, Ann
wrote:". Outlook and Notes append the whole earlier message, under a block of its headers.
"""

import re

_QUOTED = re.compile(r"\s{0,8}>")
_DATE_OR_ADDRESS = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b|\d/\d\d?/\d|\S@\S")
_LONE_ADDRESS = re.compile(r"\s*<[^\s<>@]+@[^\s<>]+>\s*")
_WROTE = re.compile(
    r"(?i)\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|kirjoitti)\b"
    r"|napisał|написал|пишет|写道"
)
_FROM_OR_TO = re.compile(
    r"\s*\*?(?:From|To|Von|De|Da|Van|Från|Fra|Od|Lähettäjä|От|发件人|差出人)\s?[:：]"
)
_SUBJECT = re.compile(
    r"\s*\*?(?:Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Emne|Temat|Aihe|Тема"
    r"|主题|件名)\s?[:：]"
)
_MOST_HEADER_LINES = 12
_DIVIDER = re.compile(r"\s*(?:[-_]{2,}|Begin forwarded message:)")
# What follows these is a signature, or a mailing list's footer.
_SIGNATURE_START = re.compile(r"-- ?|_{40,}\s*|Sent from my .{1,30}")
_LONGEST_SIGNATURE = 12  # Lines.
_ATTACHMENTS_START = "-------------- next part --------------"  # In Mailman's archives.
_ENCODED_BLOCK_START = re.compile(r"-----BEGIN PGP (?!SIGNED)|begin [0-7]{3} \S")
_ENCODED_BLOCK_END = re.compile(r"-----END PGP |end\s*$")
_PLACEHOLDER = re.compile(
    r"-----BEGIN PGP SIGNED MESSAGE-----(?:\nHash:.*)*|\[(?:cid|image):[^\[\]\n]*\]"
)


def newly_written(body: str) -> str:
    """Remove quotations, signatures, and files that are encoded in the text."""
    lines = _PLACEHOLDER.sub("", body.partition(_ATTACHMENTS_START)[0]).split("\n")
    lines = _without_quoted_lines(_without_encoded_blocks(lines))
    return "\n".join(_without_signature(lines[: _start_of_appended_message(lines)]))


def _without_encoded_blocks(lines: list[str]) -> list[str]:
    kept = []
    is_inside = False
    for line in lines:
        is_inside = is_inside or bool(_ENCODED_BLOCK_START.match(line))
        if not is_inside:
            kept.append(line)
        elif _ENCODED_BLOCK_END.match(line):
            is_inside = False
    return kept


def _without_quoted_lines(lines: list[str]) -> list[str]:
    kept: list[str] = []
    is_in_quotation = False
    for line in lines:
        if not _QUOTED.match(line):
            kept.append(line)
            is_in_quotation = is_in_quotation and not line.strip()
        elif not is_in_quotation:
            _drop_attribution(kept)
            kept.append("")
            is_in_quotation = True
    return kept


def _drop_attribution(lines: list[str]) -> None:
    """Remove the last line if it says who wrote a quotation. It may be wrapped into three."""
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines or not lines[-1].rstrip().endswith((":", "：")):
        return
    if not _WROTE.search(lines[-1]) and not _DATE_OR_ADDRESS.search(lines[-1]):
        return
    last = lines.pop()
    if lines and _LONE_ADDRESS.fullmatch(lines[-1]):
        lines.pop()
    if lines and _has_date(lines[-1]) and not _has_date(last):
        lines.pop()


def _has_date(line: str) -> bool:
    return bool(_DATE_OR_ADDRESS.search(line.replace("@", "")))


def _start_of_appended_message(lines: list[str]) -> int:
    """Find the first block of headers, with the lines above it that belong to it."""
    for index, line in enumerate(lines):
        if _FROM_OR_TO.match(line) and any(
            map(_SUBJECT.match, lines[index + 1 : index + _MOST_HEADER_LINES])
        ):
            above = [row for row in range(max(index - 6, 0), index) if lines[row].strip()]
            # Notes puts the sender and the time above the headers, with no label.
            if above and line.lstrip().startswith("To") and _has_date(lines[above[-1]]):
                index = above.pop()
                if above and above[-1] == index - 1:
                    index = above.pop()
            while above and (_DIVIDER.match(lines[above[-1]]) or _is_attribution(lines[above[-1]])):
                index = above.pop()
            return index
    return len(lines)


def _is_attribution(line: str) -> bool:
    return line.rstrip().endswith(":") and bool(_WROTE.search(line))


def _without_signature(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for index in filled[-_LONGEST_SIGNATURE:]:
        if _SIGNATURE_START.fullmatch(lines[index]):
            return lines[:index]
    return lines
