"""Mail: a mailbox in mbox format, or one message, as in an .eml file or a Maildir."""

import email.errors
import email.header
import email.parser
import email.utils
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message

from firth._io.archives import Member
from firth._io.decoding import UnreadableError, marked_encoding
from firth._io.messages import counted, some_of, warn
from firth.config.sizes import shown_size
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import Fields, fields_of
from firth.text.readers.conversations.replies import newly_written
from firth.text.readers.markup.pages import read_page
from firth.text.readers.plain import cell_parts
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support import whole_files

# Not every program escapes a body's line that starts with From, so the time must follow too.
_MESSAGE_START = re.compile(rb"From (?:.{0,200} \d\d?:\d\d.{0,20} \d{4}\b.{0,40}|\S*[-@]\S*\s*)$")
_ESCAPED_FROM = re.compile(rb">+From ")
_HEADERS_OF_MAIL = ("from", "to", "subject", "date", "message-id", "content-type", "received")
_DEEPEST_PART = 32
_HTML_QUOTATION = re.compile(
    r"(?i)<(?:blockquote\b|div\b(?=[^<>]{0,200}(?:gmail_quote|moz-cite-prefix|yahoo_quoted)))"
)
_HTML_LINE_BREAK = re.compile(r"(?i)<br\b")


def read_mail(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each message as a document, of what its sender wrote."""
    unreadable: dict[str, list[str]] = {}  # The numbers of the messages, by their fault.
    count = 0
    for count, content in enumerate(_messages(file), 1):
        try:
            yield _document(f"{file.origin}, message {count}", content, settings)
        except _UnreadableMessageError as fault:
            unreadable.setdefault(str(fault), []).append(str(count))
    for reason, numbers in unreadable.items():
        if len(numbers) == count:
            raise UnreadableError(f"cannot read {file.origin} as mail: {reason}.")
        which = f"{counted(len(numbers), 'messages')} of {file.origin} ({some_of(numbers, 10)})"
        warn(f"left out {which}: {reason}.")


class _UnreadableMessageError(Exception):
    """One message cannot be read. A mailbox's others still can."""


def _messages(file: Member) -> Iterator[bytes]:
    """Divide a mailbox at its "From " lines. A file that starts without one is one message."""
    if encoding := marked_encoding(file.head()):
        text = whole_files.whole_bytes(file).decode(encoding)
        file = file._replace(stream=io.BytesIO(text.encode()))
    if not file.head().lstrip().startswith(b"From "):
        yield whole_files.whole_bytes(file).lstrip()
        return
    largest = whole_files.LARGEST_FILE
    message = bytearray()
    while line := file.stream.readline(largest):
        if _MESSAGE_START.match(line):
            if message.strip():
                yield bytes(message)
            message.clear()
        else:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
        if len(message) >= largest:
            raise InputError(f"{file.origin} has a message of over {shown_size(largest)}.")
    if message.strip():
        yield bytes(message)


def _document(origin: str, content: bytes, settings: ReaderSettings) -> Document:
    try:
        # The newer policies would parse every header, which takes several times as long.
        message = email.parser.BytesParser().parsebytes(content)
    except RecursionError:
        raise _UnreadableMessageError(f"its parts are nested over {_DEEPEST_PART} deep") from None
    if not any(name in message for name in _HEADERS_OF_MAIL):
        raise _UnreadableMessageError("it has no headers")
    parts: list[str] = []
    for body in _bodies(message, 0):
        parts += [*_written_text(origin, body, settings), "\n"]
    return Document(origin, parts, _fields(message, settings) if settings.keeps_fields else {})


def _bodies(part: Message, depth: int) -> list[Message]:
    """The parts that a mail program shows as the text. Of alternatives, plain text is taken."""
    if depth > _DEEPEST_PART:
        raise _UnreadableMessageError(f"its parts are nested over {_DEEPEST_PART} deep")
    if part.get_content_disposition() == "attachment" or (depth and part.get_filename()):
        return []
    if part.get_content_type() in ("text/plain", "text/html"):
        return [part] if _payload(part).strip() else []
    if part.get_content_maintype() != "multipart":
        return []
    if not part.is_multipart():
        raise _UnreadableMessageError("the boundaries of its parts are missing")
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    bodies = list(filter(None, (_bodies(child, depth + 1) for child in children)))
    if part.get_content_subtype() in ("alternative", "related") and bodies:
        return min(bodies, key=lambda parts: parts[0].get_content_subtype() != "plain")
    return [body for of_child in bodies for body in of_child]


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _written_text(origin: str, body: Message, settings: ReaderSettings) -> tuple[str, ...]:
    text = _decoded(_payload(body), body.get_content_charset(), settings)
    if text is None:
        raise _UnreadableMessageError(
            "the text is not in UTF-8, nor in an encoding that it declares; name one with "
            "--encoding, such as cp1252"
        )
    text = text.replace("\0", "").replace("\r\n", "\n")
    if body.get_content_subtype() == "html":
        # A rule in place of each line break keeps the lines, by which quotations are found.
        page = _HTML_LINE_BREAK.sub("<hr", _HTML_QUOTATION.sub(r"\g<0> hidden ", text))
        member = Member(origin, "", io.BytesIO(page.encode()))
        try:
            shown, _ = read_page(member, "utf-8", is_xhtml=False)
        except InputError:
            raise _UnreadableMessageError("its HTML is too large, or nested too deep") from None
        return (newly_written(re.sub(r"\n\s*", "\n", shown)),)
    text = newly_written(text)
    if str(body.get_param("delsp")).lower() == "yes":  # Then a line may end inside a word.
        text = text.replace(" \n", "")
    return cell_parts(text, settings)


def _decoded(content: bytes, charset: str | None, settings: ReaderSettings) -> str | None:
    """Decode text as browsers do. Many programs send UTF-8 under another name, or under none."""
    import webencodings

    encodings = [] if content.isascii() else ["utf-8"]
    if charset and charset not in ("us-ascii", "ascii"):
        known = webencodings.lookup(charset)
        encodings += [known.codec_info.name, charset] if known else [charset]
    for encoding in [*encodings, settings.reading.codec]:
        with suppress(LookupError, ValueError):
            return content.decode(encoding).encode(errors="replace").decode()
    return None


def _fields(message: Message, settings: ReaderSettings) -> Fields:
    date = ""
    with suppress(ValueError, OverflowError):
        date = email.utils.parsedate_to_datetime(str(message.get("date"))).isoformat()
    sender = str(message.get("from", ""))
    if "\ufffd" in sender:  # It is not ASCII.
        sender = _header(message, "from", settings) or sender
    # The archives of mailing lists write "ann at example.org (Ann)".
    sender = re.sub(r"^(\S+) at (?=\S+\.)", r"\1@", sender)
    address = re.search(r"<([^<>\s]+@[^<>\s]+)>", sender) or re.search(
        r"([\w.%+'-]{1,64}@[\w.-]+)", sender
    )
    sender = address[1].lower() if address else _header(message, "from", settings)
    subject = _header(message, "subject", settings)
    return fields_of([("date", date), ("sender", sender), ("subject", subject)])


def _header(message: Message, name: str, settings: ReaderSettings) -> str:
    try:
        pieces = email.header.decode_header(message.get(name, ""))
    except (email.errors.HeaderParseError, ValueError):
        return ""
    text = "".join(
        piece if isinstance(piece, str) else _decoded(piece, charset, settings) or ""
        for piece, charset in pieces
    )
    return " ".join(text.split())
