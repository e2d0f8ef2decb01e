"""Mail gives what its sender wrote, once."""

from pathlib import Path

import pytest
from corpora import segments
from file_writers import expected_segments, mail, write_mbox

import firth
from firth.errors import FirthWarning, InputError


def segments_of(message):
    Path("a.eml").write_bytes(message.as_bytes())
    return segments("a.eml")


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_the_body_is_decoded_and_read_once_without_attachments(transfer, charset):
    text = "the café by the harbour stays closed until the council settles its longstanding quarrel"
    message = mail(text, cte=transfer, charset=charset)
    message.add_alternative(f"<p>{text}</p>", subtype="html")
    message.add_attachment(bytes(range(256)), "image", "png", filename="map.png")
    message.add_attachment("attached words", filename="notes.txt")
    assert segments_of(message) == [text.split()]


@pytest.mark.parametrize(
    "rest",
    [
        "On 5 March 2019 at 10:00, Bo <bo@example.org> wrote:\n\n> old\n>> older",
        "On 5 March 2019 at 10:00, Bo Ek\n<bo@example.org>\nwrote:\n\n> old",
        "Den 5 mars 2019 kl. 10:00 skrev Bo Ek <\nbo@example.org>:\n> old",
        "-----Original Message-----\nFrom: Bo\nSent: Monday\nTo: Ann\nSubject: Old\n\nold",
        "________________\nVon: Bo\nGesendet: Montag\nBetreff: Alt\n\nalt",
        "Bo Ek\n05/14/2001 10:00 AM\nTo: Ann\ncc:\nSubject: Old\n\nold",
        "-- \nAnn Öst\nHarbour master",
        "-----BEGIN PGP SIGNATURE-----\n\niD8DBQ\n-----END PGP SIGNATURE-----",
        "-------------- next part --------------\nAn HTML attachment was scrubbed...",
    ],
)
def test_quotations_and_signatures_are_left_out(rest):
    assert segments_of(mail(f"Boats leave\nat dawn.\n\n{rest}")) == ["boats leave at dawn".split()]


def test_answers_between_quotations_are_kept():
    body = "Bo wrote:\n> when?\nAt dawn.\nBut you said:\n> noon\n\nTo: be fair, yes."
    assert segments_of(mail(body)) == expected_segments("at dawn but you said|to be fair yes")


@pytest.mark.parametrize(
    "rest",
    [
        '<div class="gmail_quote">Bo wrote:<blockquote>old</blockquote></div>',
        "<hr><b>From:</b> Bo<br><b>Subject:</b> Old<p>old</p>",
    ],
)
def test_a_message_in_html_alone_is_read_as_a_page(rest):
    message = mail(f"<style>p {{}}</style><p>Boats\nleave</p>{rest}", subtype="html")
    assert segments_of(message) == [["boats", "leave"]]


def test_each_message_of_a_mailbox_is_a_document_with_fields():
    write_mbox("a.mbox", [mail("a b\nFrom here on\n>From there", "Möte"), mail("c d", year=2020)])
    assert segments("a.mbox") == expected_segments("a b from here on from there|c d")
    assert next(firth.encode("a.mbox", min_count=1).fields()) == {
        "file": "a.mbox",
        "date": "2019-03-05T10:00:00+01:00",
        "sender": "ann@example.org",
        "subject": "Möte",
    }
    assert segments("a.mbox", where="date=2020") == [["c", "d"]]


def test_a_message_in_an_unknown_encoding_is_named_and_the_others_are_read():
    write_mbox("a.mbox", [mail("a b")])
    with Path("a.mbox").open("ab") as mailbox:
        mailbox.write("From bo Tue Mar  5 10:00:00 2019\nFrom: bo\n\npå ön\n".encode("cp1252"))
    with pytest.warns(FirthWarning, match=r"1 message of a.mbox \(2\).*--encoding"):
        assert segments("a.mbox") == [["a", "b"]]
    assert segments("a.mbox", encoding="cp1252") == expected_segments("a b|på ön")


def test_a_maildir_is_read_with_its_subfolders_and_without_its_indexes():
    for folder in ("cur", "new", ".Sent/cur", ".Sent/new"):
        Path("box", folder).mkdir(parents=True)
    Path("box/.Sent/cur/1.M2P3.host").write_bytes(mail("a b").as_bytes())
    Path("box/new/2.M2P3.host").write_bytes(mail("c d").as_bytes())
    Path("box/dovecot-uidlist").write_text("3 V1 N2")
    assert segments("box") == expected_segments("a b|c d")


@pytest.mark.parametrize("depth", [40, 1500])
def test_parts_may_not_nest_without_bound(depth):
    parts = (f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(depth))
    Path("a.eml").write_text("".join(parts))
    with pytest.raises(InputError, match="nested over 32 deep"):
        segments("a.eml")


def test_an_address_may_be_in_utf_8():
    Path("a.eml").write_text("From: Åsa <åsa@example.org>\n\nboats leave", "utf-8")
    assert segments("a.eml", where="sender=åsa@example.org") == [["boats", "leave"]]
