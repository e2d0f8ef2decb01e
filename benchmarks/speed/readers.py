"""Time each format's reader on the same prose, and score the segmenter against treebanks."""

import argparse
import itertools
import json
import textwrap
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import docx
import fpdf

import firth
from benchmarks.common.measure import FIRTH, fastest_of, print_heading, print_row, run
from firth.text.words.segmenter import segmenter_name
from firth.text.words.tokenizer import Tokenizer

MOST_LINES = 20_000
PARAGRAPHS_IN_CHAPTER = 200
LINES_ON_PAGE = 50


def as_markup(paragraphs, word_template="{}"):
    """Put each paragraph in a `<p>`, and each word in the template."""
    lines = []
    for paragraph in paragraphs:
        words = [word_template.format(word) for word in escape(paragraph).split()]
        lines.append(f"<p>{' '.join(words)}</p>\n")
    return "".join(lines)


def write_plain(path, paragraphs):
    path.write_text("\n".join(paragraphs), "utf-8")


def write_wrapped(path, paragraphs):
    path.write_text("\n\n".join(map(textwrap.fill, paragraphs)), "utf-8")


def write_tei(path, paragraphs):
    path.write_text(f"<TEI><text>{as_markup(paragraphs)}</text></TEI>", "utf-8")


def write_tokenised_tei(path, paragraphs):
    path.write_text(f"<TEI>{as_markup(paragraphs, '<w>{}</w>')}</TEI>", "utf-8")


def write_html(path, paragraphs):
    path.write_text(as_markup(paragraphs), "utf-8")


def write_epub(path, paragraphs):
    starts = range(0, len(paragraphs), PARAGRAPHS_IN_CHAPTER)
    contents = "".join(
        f'<item id="{start}" href="{start}.html"/><itemref idref="{start}"/>' for start in starts
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("META-INF/container.xml", '<c><rootfile full-path="book.opf"/></c>')
        book.writestr("book.opf", f"<package>{contents}</package>")
        for start in starts:
            chapter = paragraphs[start : start + PARAGRAPHS_IN_CHAPTER]
            book.writestr(f"{start}.html", as_markup(chapter))


def write_docx(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)


def write_pdf(path, paragraphs):
    """Write only a fifth of the text, since this format is slow to read."""
    paragraphs = paragraphs[: len(paragraphs) // 5]
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 100)]
    book = fpdf.FPDF()
    book.set_font("Times", size=10)
    for number, line in enumerate(lines):
        line_on_page = number % LINES_ON_PAGE
        if line_on_page == 0:
            book.add_page()
        in_the_font = line.encode("latin-1", "replace").decode("latin-1")
        book.text(10, 10 + 5 * line_on_page, in_the_font)
    book.output(str(path))


def write_json(path, paragraphs):
    path.write_text(json.dumps([{"text": paragraph} for paragraph in paragraphs]), "utf-8")


def write_wikiextractor(path, paragraphs):
    articles = [f'<doc id="1" url="" title="T">\n{text}\n</doc>\n' for text in paragraphs]
    path.write_text("".join(articles), "utf-8")


def write_subtitles(path, paragraphs):
    lines = (line for paragraph in paragraphs for line in textwrap.wrap(escape(paragraph), 70))
    cues = "".join(f"00:00:01.000 --> 00:00:02.000\n{line}\n\n" for line in lines)
    path.write_text(f"WEBVTT\n\n{cues}", "utf-8")


def write_mbox(path, paragraphs):
    head = "From a@example.org Tue Mar  5 10:00:00 2019\nFrom: a@example.org\nSubject: Minutes\n\n"
    path.write_text("".join(f"{head}{textwrap.fill(text)}\n\n" for text in paragraphs), "utf-8")


def write_alto(path, paragraphs):
    """Write only a fifth of the text, since this format has an element for each word."""
    blocks = []
    for paragraph in paragraphs[: len(paragraphs) // 5]:
        words = "<SP/>".join(f"<String CONTENT={quoteattr(word)}/>" for word in paragraph.split())
        blocks.append(f"<TextBlock><TextLine>{words}</TextLine></TextBlock>\n")
    path.write_text(f"<alto><Layout>{''.join(blocks)}</Layout></alto>", "utf-8")


def write_odt(path, paragraphs):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as document:
        document.writestr("META-INF/manifest.xml", "<manifest/>")
        document.writestr("content.xml", f"<body>{as_markup(paragraphs)}</body>")


def write_rtf(path, paragraphs):
    escapes = str.maketrans({"\\": "\\\\", "{": "\\{", "}": "\\}"})
    body = "\\par\n".join(paragraph.translate(escapes) for paragraph in paragraphs)
    path.write_text(f"{{\\rtf1 {body}}}", "cp1252", "replace")


WRITERS = {
    "plain.txt": write_plain,
    "wrapped.txt": write_wrapped,
    "tei.xml": write_tei,
    "tokenised-tei.xml": write_tokenised_tei,
    "page.html": write_html,
    "book.epub": write_epub,
    "word.docx": write_docx,
    "writer.odt": write_odt,
    "rich.rtf": write_rtf,
    "talk.vtt": write_subtitles,
    "list.mbox": write_mbox,
    "alto.xml": write_alto,
    "print.pdf": write_pdf,
    "array.json": write_json,
    "wiki_00": write_wikiextractor,
}


def time_readers(prose, work):
    with prose.open(encoding="utf-8") as lines:
        paragraphs = [line.strip() for line in itertools.islice(lines, MOST_LINES) if line.strip()]
    print_heading("File", "MB", "MB/s", "Tokens/s")
    for name, write in WRITERS.items():
        path = work / name
        write(path, paragraphs)
        megabytes = path.stat().st_size / 1e6
        tokens = sum(firth.vocab(path, min_count=1, quiet=True).values())
        seconds = fastest_of(3, firth.vocab, path, min_count=1, quiet=True)
        rates = [f"{megabytes / seconds:.1f}", f"{tokens / seconds / 1e6:.1f}M"]
        print_row(name, f"{megabytes:.1f}", *rates)


def time_dump(dump, work):
    """Time a MediaWiki dump at two sizes. Its pages are repeated, so the vocabulary is the same."""
    text = dump.read_text("utf-8")
    start = text.index("<page>")
    stop = text.rindex("</page>") + len("</page>")
    path = work / "dump.xml"
    print_heading("Dump, MB", "Threads", "MB/s", "Peak MB of the largest process")
    for copies, threads in ((4, 1), (4, 2), (16, 2)):
        path.write_text(text[:start] + text[start:stop] * copies + text[stop:], "utf-8")
        megabytes = path.stat().st_size / 1e6
        cost = run([*FIRTH, "vocab", path, "--threads", threads, "--memory", "400MB"], work / "log")
        rate = megabytes / cost.seconds
        print_row(f"{megabytes:.0f}", threads, f"{rate:.1f}", f"{cost.megabytes:.0f}")


def read_treebank(path):
    """Yield the text and the words of each sentence in a CoNLL-U file."""
    for sentence in path.read_text("utf-8").strip().split("\n\n"):
        lines = sentence.splitlines()
        text = next(line for line in lines if line.startswith("# text =")).partition("=")[2]
        rows = [line.split("\t") for line in lines]
        yield text, [row[1] for row in rows if row[0].isdecimal()]


def word_spans(words):
    """Return each word's start and end, counting only letters and digits, as firth keeps these."""
    normalize = Tokenizer().normalize
    spans = set()
    start = 0
    for word in words:
        length = sum(character.isalnum() for character in normalize(word))
        if length:
            spans.add((start, start + length))
        start += length
    return spans


def segmenter_f1(treebank):
    """Return the F1 of the segmenter's words against the treebank's, in percent."""
    tokenizer = Tokenizer(segmenter=segmenter_name())
    matches = total = 0
    for text, true_words in read_treebank(treebank):
        true_spans = word_spans(true_words)
        found_spans = word_spans(tokenizer.tokenize(text))
        matches += len(true_spans & found_spans)
        total += len(true_spans) + len(found_spans)
    return 100 * 2 * matches / total


def main():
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
    if args.treebanks:
        print_heading("Treebank", "Word F1")
    for treebank in args.treebanks:
        print_row(treebank.name, f"{segmenter_f1(treebank):.1f}")


if __name__ == "__main__":
    main()
