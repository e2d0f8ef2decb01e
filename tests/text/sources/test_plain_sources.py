"""Plain text as a corpus: its encodings and lines, and the files and lists that it comes in."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import fsspec
import polars as pl
import pytest
from corpora import segments, topic_lines

import firth
from firth.errors import FirthWarning, InputError
from firth.formats.names import EXPORT_FORMATS
from firth.text.cleaning import blocks


def segments_of_file(content, **options):
    Path("text.txt").write_bytes(content)
    return segments("text.txt", **options)


def test_a_bom_in_every_file_is_no_part_of_a_word():
    Path("texts").mkdir()
    for name in "ab":
        Path("texts", name).write_text("cat dog cat", "utf-8-sig")
    assert firth.vocab("texts", min_count=1, pretokenized=True) == {"cat": 4, "dog": 2}


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\n\n \n"])
def test_any_line_end_ends_a_segment(end):
    assert segments_of_file(b"a b" + end + b"c") == [["a", "b"], ["c"]]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_another_encoding_must_be_named(encoding):
    with pytest.raises(InputError, match=r"text\.txt.*--encoding"):
        segments_of_file("på ön".encode(encoding))
    assert segments("text.txt", encoding=encoding) == [["på", "ön"]]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("chunk", [1, 5, 1000])
def test_paragraphs_undo_wrapping(end, chunk, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", chunk)
    paragraphs = topic_lines(12)
    wrapped = "\n \n".join(textwrap.fill(paragraph, 12) for paragraph in paragraphs).replace(
        "\n", end
    )
    assert segments_of_file(wrapped.encode(), segment="paragraph") == segments(paragraphs)
    assert segments([wrapped], segment="paragraph") == segments(paragraphs)


def test_the_vocabulary_options():
    text = ["c b a b c c d d"]
    assert list(firth.vocab(text, min_count=2).items()) == [("c", 3), ("b", 2), ("d", 2)]
    assert firth.vocab(text, min_count=1, max_vocab=2) == {"c": 3, "b": 2}
    assert firth.vocab(text, min_count=1, max_tokens=4) == {"b": 2, "a": 1, "c": 1}
    assert segments(["a x a", "y", "a"], min_count=2) == [["a", "a"], ["a"]]


def test_a_file_a_list_a_generator_and_stdin_give_one_model(topics):
    options = {"dim": 16, "epochs": 1, "quiet": True}
    command = [sys.executable, *"-m firth train - -o piped --dim 16 --epochs 1".split()]
    subprocess.run(command, input=Path(topics).read_bytes(), check=True)
    sources = [
        topics,
        Path(topics),
        [topics],
        topic_lines(),
        (line.split() for line in topic_lines()),
    ]
    models = [firth.load("piped"), *(firth.train(source, **options) for source in sources)]
    assert len({model.matrix.tobytes() for model in models}) == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("the cat", "pass it in a list"),
        ("the cat " * 900, "pass it in a list"),
        ([["the cat sat"]], "tokens .* hold spaces"),
        ([{"title": "a", "body": "b"}], "--column.*'title', 2 'body'"),
        ({"text": "a"}, "cannot be a dict"),
        ([b"a b"], "is a bytes"),
        ([["a", 1.5]], "holds 1.5"),
        ([["a", 1]], "mix strings and integers"),
        (["a \ud800"], "surrogate"),
        ([], "no words"),
        (["..."], "no words"),
        (["x" * 1_300_000], "1,000,000 bytes without a space"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistaken_source_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        firth.vocab(source, min_count=1)


def test_a_record_gives_its_text_and_never_its_keys():
    assert segments([{"text": "a b"}, {"id": 1, "text": "c"}]) == [["a", "b"], ["c"]]


def test_a_folder_skips_hidden_files_and_names_the_others_that_it_leaves_out(model):
    for name in (
        "texts/b/2.txt",
        "texts/a.md",
        "texts/.git/x",
        "texts/.DS_Store",
        "texts/scan.png",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(Path(name).stem)
    model.save("texts/model")
    with pytest.warns(FirthWarning, match=r"texts/model, texts/scan\.png"):
        assert segments("texts") == [["a"], ["2"]]
    assert segments("texts/**/*.txt") == [["2"]]


@pytest.fixture
def books():
    for name, text in {"a": "cat sat", "b/c": "dog ran"}.items():
        Path("my books", name).parent.mkdir(parents=True, exist_ok=True)
        Path("my books", f"{name}.txt").write_text(text)
    return [["cat", "sat"], ["dog", "ran"]]


def test_a_list_of_patterns_or_urls_names_files(books):
    assert segments(["my books/a*.txt", "my books/b/*.txt"]) == books
    assert segments(iter(["*/a*", "*/b/*"])) == books
    with fsspec.open("memory://corpus/a.txt", "w") as file:
        file.write("cat sat")
    assert segments(["memory://corpus/a.txt", "memory://corpus/*.txt"]) == books[:1]


@pytest.mark.parametrize(
    "names",
    [["my boks/a.txt", "b.txt"], ["data/early", "data/late"], ["boks/"], ["x*.csv", "late"]],
)
def test_misspelt_paths_are_not_texts(names):
    with pytest.raises(InputError, match="there is no file or folder"):
        segments(names)


def test_texts_that_mention_paths_are_texts():
    assert len(segments(["see notes.txt", "http://a.example/b", "and then some words"])) == 2
    assert len(segments(["yes", "n/a", "no"])) == 3


def test_a_file_that_links_or_patterns_reach_twice_is_read_once(books):
    for name in ("up", "up again"):
        Path("my books/b", name).symlink_to("..")
    Path("my books/z.txt").symlink_to("a.txt")
    for source in ("my books", "my books/**/*.txt", "**", ["my books/*.txt", "my books/**/*.txt"]):
        assert segments(source) == books


@pytest.mark.parametrize("name", EXPORT_FORMATS)
@pytest.mark.parametrize("route", ["my books", "my books/**", "books.zip"])
def test_an_export_beside_the_corpus_is_left_out_and_named(books, model, name, route):
    suffix = {"parquet": ".parquet", "glove": ".txt.gz"}.get(name, "")
    model.export(f"my books/out{suffix}", name)
    model.save("my books/out-model")
    shutil.make_archive("books", "zip", "my books")
    for path in Path("my books").rglob("*.safetensors") if "**" in route else ():
        path.unlink()  # A pattern that names these is refused.
    with pytest.warns(FirthWarning, match="left out.*/out"):
        assert segments(route) == books


def test_printed_results_and_lists_of_files_are_left_out(books, cli, saved, topics):
    for name, command in {"v": ["vocab", topics], "s": ["similar", saved, "a1"]}.items():
        Path(f"my books/{name}.txt").write_text(cli(*command, code=0).out)
    Path("my books/list.txt").write_text("a.txt\nb/c.txt\n")
    with pytest.warns(FirthWarning) as named:
        assert segments("my books") == books
    assert len(named) == 3


def test_text_that_is_a_little_like_a_result_is_read():
    assert len(segments_of_file(b"https://a.example/source\n" + b"long text " * 50_000)) == 1
    assert len(segments_of_file(b"2 3\n4 5 6 7\n8 9 10 11\n")) == 3
    assert len(segments_of_file(b"it rose by 1.5\nit fell by 2.5\n")) == 2


@pytest.mark.parametrize("rows", [2, 30])
def test_a_column_of_paths_is_refused(rows):
    names = [f"my books/{row}.txt" for row in range(rows)]
    Path("files.csv").write_text("\n".join(["file", *names]))
    for source in ("files.csv", pl.DataFrame({"file": names}), [{"text": name} for name in names]):
        with pytest.raises(InputError, match=r"names of files.*Give the files themselves"):
            segments(source)


def test_an_empty_xml_file_and_a_broken_link_are_left_out_of_a_folder():
    Path("books").mkdir()
    Path("books/a.txt").write_text("some words")
    Path("books/b.xml").write_text("\n")
    Path("books/c.txt").symlink_to("nowhere")
    with pytest.warns(FirthWarning) as caught:
        assert segments("books") == [["some", "words"]]
    reasons = sorted(str(warning.message).partition(", ")[2] for warning in caught)
    assert reasons == ["which holds nothing.", "which is a link to nothing."]
