"""Each reader's speed on the same prose, and the segmenter's score."""

import argparse
import itertools
import json
import textwrap
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import fpdf
from measure import FIRTH, print_heading, print_row, run, timed

import firth
from firth.text.words.segmenter import segmenter_name
from firth.text.words.tokenizer import Tokenizer


def marked(texts, word="{}"):
    paragraphs = (" ".join(map(word.format, escape(own).split())) for own in texts)
    return "".join(f"<p>{own}</p>\n" for own in paragraphs)


def write_epub(path, texts):
    starts = range(0, len(texts), 200)
    items = "".join(f'<item id="{at}" href="{at}.html"/><itemref idref="{at}"/>' for at in starts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("META-INF/container.xml", '<c><rootfile full-path="book.opf"/></c>')
        book.writestr("book.opf", f"<package>{items}</package>")
        for at in starts:
            book.writestr(f"{at}.html", marked(texts[at : at + 200]))


def write_docx(path, texts):
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(path)


def write_pdf(path, texts):
    book = fpdf.FPDF()
    book.set_font("Times", size=10)
    lines = [line for text in texts[: len(texts) // 5] for line in textwrap.wrap(text, 100)]
    for at, line in enumerate(lines):
        if at % 50 == 0:
            book.add_page()
        book.text(10, 10 + 5 * (at % 50), line.encode("latin-1", "replace").decode("latin-1"))
    book.output(str(path))


def as_text(make):
    return lambda path, texts: path.write_text(make(texts), "utf-8")


WRITERS = {
    "plain.txt": as_text("\n".join),
    "wrapped.txt": as_text(lambda texts: "\n\n".join(map(textwrap.fill, texts))),
    "tei.xml": as_text(lambda texts: f"<TEI><text>{marked(texts)}</text></TEI>"),
    "tokenised-tei.xml": as_text(lambda texts: f"<TEI>{marked(texts, '<w>{}</w>')}</TEI>"),
    "page.html": as_text(marked),
    "book.epub": write_epub,
    "word.docx": write_docx,
    "print.pdf": write_pdf,
    "array.json": as_text(lambda texts: json.dumps([{"text": own} for own in texts])),
    "wiki_00": as_text(
        lambda texts: "".join(f'<doc id="1" url="" title="T">\n{own}\n</doc>\n' for own in texts)
    ),
}


def time_readers(prose, work):
    with prose.open(encoding="utf-8") as lines:
        texts = [line.strip() for line in itertools.islice(lines, 20_000) if line.strip()]
    print_heading("File", "MB", "MB/s", "Tokens/s")
    for name, write in WRITERS.items():
        write(work / name, texts)
        runs = [timed(firth.vocab, work / name, min_count=1, quiet=True) for _ in range(3)]
        seconds, size = min(own for own, _ in runs), (work / name).stat().st_size / 1e6
        rate = sum(runs[0][1].values()) / seconds / 1e6
        print_row(name, f"{size:.1f}", f"{size / seconds:.1f}", f"{rate:.1f}M")


def time_dump(dump, work):
    """Its pages are repeated, so the vocabulary stays the same."""
    text = dump.read_text("utf-8")
    first, last = text.index("<page>"), text.rindex("</page>") + len("</page>")
    print_heading("Dump, MB", "Threads", "MB/s", "Peak MB of the largest process")
    for copies, threads in ((4, 1), (4, 2), (16, 2)):
        path = work / "dump.xml"
        path.write_text(text[:first] + text[first:last] * copies + text[last:], "utf-8")
        cost = run([*FIRTH, "vocab", path, "--threads", threads, "--memory", "400MB"], work / "log")
        size = path.stat().st_size / 1e6
        print_row(f"{size:.0f}", threads, f"{size / cost.seconds:.1f}", f"{cost.megabytes:.0f}")


def spans(words):
    ends = list(itertools.accumulate(map(len, words)))
    return set(zip([0, *ends], ends, strict=False))


def letters(word):
    return "".join(filter(str.isalnum, Tokenizer().normalize(word)))


def word_f1(treebank):
    """Over words with a letter or digit, as firth drops punctuation."""
    right = total = 0
    for sentence in treebank.read_text("utf-8").strip().split("\n\n"):
        lines = sentence.splitlines()
        text = next(own for own in lines if own.startswith("# text =")).partition("=")[2]
        forms = [own.split("\t")[1] for own in lines if own.split("\t")[0].isdecimal()]
        words = forms, Tokenizer(segmenter=segmenter_name()).tokenize(text)
        gold, found = (spans([letters(word) for word in own if letters(word)]) for own in words)
        right, total = right + 2 * len(gold & found), total + len(gold) + len(found)
    return 100 * right / total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prose", type=Path, help="uncleaned text with a paragraph on each line")
    parser.add_argument("--dump", type=Path, help="a small MediaWiki dump, unpacked")
    parser.add_argument("--treebanks", type=Path, nargs="*", default=[], help="CoNLL-U files")
    parser.add_argument("--work", type=Path, default=Path("benchmark-work/readers"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    if args.prose:
        time_readers(args.prose, args.work)
    if args.dump:
        time_dump(args.dump, args.work)
    for treebank in args.treebanks:
        print_row(treebank.name, f"{word_f1(treebank):.1f}")
