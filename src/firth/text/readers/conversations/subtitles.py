"""Subtitles and timed transcripts, in SubRip and WebVTT.

A *cue* is what the screen shows for a few seconds. pysubs2 finds those of SubRip, as it allows for
the faults of files made by hand, and webvtt-py those of WebVTT.
"""

import html
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from firth._io.archives import Member
from firth._io.decoding import UnreadableError, as_text
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.whole_files import whole_bytes

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>")
_GLOSS = re.compile(r"<rt\b[^<]*(?:</rt>)?")
_LINE_BREAK = re.compile(r"(?i)\\N|<br\s*/?>")
# HTML's tags, WebVTT's times, and the codes of SubStation and MicroDVD, such as {\an8}.
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\{(?:\\|[A-Za-z]:)[^{}]*\}")
_SOUND = re.compile(r"\[[^\[\]]*\]")  # Such as [Music].
_NAME_BEFORE_TEXT = re.compile(r"\[?([^\s:\[][^:!?\]]{0,59})\]?:(?: |$)")
# Speech has round brackets too, so they hold a sound only where a sentence could start.
_SOUND_IN_ROUND_BRACKETS = re.compile(r"(\A|^[->]+|[.!?♪])(?:\s{0,4}\([^()]*\))+", re.MULTILINE)
_LABEL = re.compile(r"([->]*+\s*+)([^\W\d][\w.'#-]*+(?: [\w.'#-]++){0,2}):(?= |$)")
_EMPTY_LINES = re.compile(r"\n\s*\n")


class _Cue(NamedTuple):
    lines: list[str]
    speaker: str = ""


def read_subtitles(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each speaker's turn as a document. A file that names no speakers is one."""
    text = as_text(io.BytesIO(whole_bytes(file)), settings.reading.codec).read().lstrip()
    cues = [cue for marked_up in _cue_texts(file.origin, text) for cue in _by_voice(marked_up)]
    cues = _with_named_speakers(_without_rolled_lines(cues))
    separator = "\n" if settings.reading.segment == "line" else " "
    for speaker, turn in itertools.groupby(cues, key=lambda cue: cue.speaker):
        speech = separator.join(_spoken_text(cue.lines) for cue in turn)
        yield Document(file.origin, [_SOUND.sub(" ", speech)], fields_of([("speaker", speaker)]))


def _spoken_text(lines: list[str]) -> str:
    """Join a cue's lines, without what is added for deaf viewers, as in "MAN: (sighs) No"."""
    is_in_capitals = " ".join(lines).isupper()
    spoken = []
    for line in lines:
        label = _LABEL.match(line)
        # Where all is in capitals, only a dash or >> tells a name from the start of a sentence.
        if label and label[2].isupper() and (label[1] or not is_in_capitals):
            spoken.append("-" + line[label.end() :])
        else:
            spoken.append(line)
    return _SOUND_IN_ROUND_BRACKETS.sub(r"\1", "\n".join(spoken)).replace("\n", " ")


def _cue_texts(origin: str, text: str) -> list[str]:
    """The text of each cue, with its tags."""
    if text.startswith("WEBVTT"):
        import webvtt

        try:
            texts = [caption.raw_text for caption in webvtt.from_string(text)]
        except webvtt.errors.MalformedCaptionError as error:
            raise UnreadableError(f"{origin} has a faulty cue ({error}).") from None
        if texts or "-->" not in text:
            return texts
    else:
        import pysubs2

        text = _EMPTY_LINES.sub("\n\n", text)  # Long runs of them would be slow.
        events = pysubs2.SSAFile.from_string(text, "srt", keep_html_tags=True)
        if events or not text:
            return [event.text for event in events]
    raise UnreadableError(f"{origin} has no cues with times, as SubRip and WebVTT files have.")


def _by_voice(marked_up: str) -> Iterator[_Cue]:
    """Divide a cue where a `<v>` tag names a speaker, and remove all tags."""
    parts = ["", *_VOICE.split(marked_up)]
    for speaker, speech in zip(parts[::2], parts[1::2], strict=True):
        plain = _TAG.sub("", _GLOSS.sub("", _LINE_BREAK.sub("\n", speech))).replace("\\h", " ")
        if lines := [line.strip() for line in plain.splitlines() if line.strip()]:
            yield _Cue(lines, html.unescape(speaker).strip())


def _without_rolled_lines(cues: list[_Cue]) -> list[_Cue]:
    """In rolling captions, such as YouTube's, a cue starts with the last lines of the one before.

    In other files a line that comes twice was said twice, so most of the cues must roll.
    """
    repeats = [0] + [
        _repeated_lines(previous.lines, cue.lines) for previous, cue in itertools.pairwise(cues)
    ]
    pairs = list(zip(cues, repeats, strict=False))
    is_any_extended = any(0 < count < len(cue.lines) for cue, count in pairs)
    if not is_any_extended or 2 * sum(map(bool, repeats)) < len(cues):
        return cues
    return [cue._replace(lines=cue.lines[count:]) for cue, count in pairs if cue.lines[count:]]


def _repeated_lines(previous: list[str], lines: list[str]) -> int:
    """Count the first lines that repeat the previous cue's last. At most four are ever shown."""
    return max((count for count in range(1, 5) if previous[-count:] == lines[:count]), default=0)


def _with_named_speakers(cues: list[_Cue]) -> list[_Cue]:
    """Zoom and others start each cue with "Name: ". Most cues must, and the names must recur."""
    labels = [_NAME_BEFORE_TEXT.match(cue.lines[0]) for cue in cues]
    names = [label[1] for label in labels if label]
    has_voices = any(cue.speaker for cue in cues)
    if has_voices or 2 * len(names) <= len(cues) or len(set(names)) == len(names):
        return cues
    return [
        _Cue([cue.lines[0][label.end() :], *cue.lines[1:]], label[1]) if label else cue
        for cue, label in zip(cues, labels, strict=True)
    ]
