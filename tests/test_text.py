"""From text to words."""

import re
import shutil
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import fsspec
import polars as pl
import pytest
from corpora import segments, topic_lines
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth._io import spool
from firth.config.groups import EXPORT_FORMATS
from firth.corpus import encoder
from firth.errors import FirthWarning, InputError
from firth.text.readers import plain
from firth.text.tokenizer import Tokenizer


def of_bytes(content, **options):
    Path("text.txt").write_bytes(content)
    return segments("text.txt", **options)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("a\u030a å Å", ["å"] * 3),
        ("Don't, don’t 'quote' -- R2-D2!", ["don't", "don't", "quote", "r2", "d2"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        (
            "語" * 40 + " and many other plain words " * 4,
            ["語" * 40, *"and many other plain words".split() * 4],
        ),
        ("<unk> </s> a\u00a0b", ["unk", "s", "a", "b"]),
    ],
)
def test_words_are_runs_of_letters(text, words):
    assert segments([text]) == [words]


def test_pretokenized_splits_on_ascii_space_and_changes_nothing():
    assert segments(["A, <unk>\t1\u00a0000 a\u030a"], pretokenized=True) == [
        ["A,", "<unk>", "1\u00a0000", "a\u030a"]
    ]


def test_keep_case():
    assert segments(["Cat cat."], keep_case=True) == [["Cat", "cat"]]


@given(
    st.lists(st.text("aAbå\u030a' ’\t\n\r.-_1Σ\u00a0\u00ad", max_size=60), max_size=6),
    st.booleans(),
    st.sampled_from([1, 2]),
)
def test_the_fast_scanner_agrees_with_the_tokenizer(monkeypatch, texts, pretokenized, threads):
    monkeypatch.setattr(encoder, "_BATCH", 7)
    monkeypatch.setattr(spool, "_CHUNK", 12)
    texts, split = ["x x", *texts], Tokenizer(pretokenized).split
    expected = [
        words for text in texts for line in re.split("[\r\n]", text) if (words := split(line))
    ]
    assert segments(texts, pretokenized=pretokenized, threads=threads) == expected


def test_long_words_that_differ_late_are_told_apart():
    words = [f"{'x' * length}{at}" for length in (7, 11, 12, 40) for at in range(3000)]
    assert firth.vocab([" ".join(words * 2)], min_count=1) == Counter(words * 2)


@pytest.mark.parametrize(
    "text", ["我们今天在这里学习自然语言处理。", "ภาษาไทยไม่มีการเว้นวรรคระหว่างคำ"]
)
def test_text_without_spaces_must_be_segmented_first(text):
    with pytest.raises(InputError, match=r"Segment it.*--pretokenized"):
        firth.vocab([text] * 9)


def test_a_bom_in_every_file_is_no_part_of_a_word():
    Path("texts").mkdir()
    for name in "ab":
        Path("texts", name).write_text("cat dog cat", "utf-8-sig")
    assert firth.vocab("texts", min_count=1, pretokenized=True) == {"cat": 4, "dog": 2}


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\n\n \n"])
def test_any_line_end_ends_a_segment(end):
    assert of_bytes(b"a b" + end + b"c") == [["a", "b"], ["c"]]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(encoding):
    with pytest.raises(InputError, match=r"text\.txt.*--encoding"):
        of_bytes("på ön".encode(encoding))
    assert segments("text.txt", encoding=encoding) == [["på", "ön"]]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("chunk", [1, 5, 1000])
def test_paragraphs_undo_wrapping(end, chunk, monkeypatch):
    monkeypatch.setattr(plain, "_CHUNK", chunk)
    paragraphs = topic_lines(12)
    wrapped = "\n \n".join(textwrap.fill(paragraph, 12) for paragraph in paragraphs).replace(
        "\n", end
    )
    assert of_bytes(wrapped.encode(), segment="paragraph") == segments(paragraphs)
    assert segments([wrapped], segment="paragraph") == segments(paragraphs)


def test_the_vocabulary_options():
    text = ["c b a b c c d d"]
    assert list(firth.vocab(text, min_count=2).items()) == [("c", 3), ("b", 2), ("d", 2)]
    assert firth.vocab(text, min_count=1, max_vocab=2) == {"c": 3, "b": 2}
    assert firth.vocab(text, min_count=1, max_tokens=4) == {"b": 2, "a": 1, "c": 1}
    assert segments(["a x a", "y", "a"], min_count=2) == [["a", "a"], ["a"]]


def test_a_file_a_list_a_generator_and_stdin_give_one_model(topics):
    options = {"dim": 16, "epochs": 1, "quiet": True}
    command = [
        sys.executable,
        "-m",
        "firth",
        "train",
        "-",
        "-o",
        "piped",
        "--dim",
        "16",
        "--epochs",
        "1",
    ]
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
        "texts/scan.pdf",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(Path(name).stem)
    model.save("texts/model")
    with pytest.warns(FirthWarning, match=r"texts/model, texts/scan\.pdf"):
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
    assert len(segments(["see notes.txt", "http://a.example/b", "and then some words"])) == 3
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
    assert len(of_bytes(b"https://a.example/source\n" + b"long text " * 50_000)) == 2
    assert len(of_bytes(b"2 3\n4 5 6 7\n8 9 10 11\n")) == 3
    assert len(of_bytes(b"it rose by 1.5\nit fell by 2.5\n")) == 2


@pytest.mark.parametrize("rows", [2, 30])
def test_a_column_of_paths_is_refused(rows):
    names = [f"my books/{at}.txt" for at in range(rows)]
    Path("files.csv").write_text("\n".join(["file", *names]))
    for source in ("files.csv", pl.DataFrame({"file": names}), [{"text": own} for own in names]):
        with pytest.raises(InputError, match=r"names of files.*Give the files themselves"):
            segments(source)


def test_phrases_are_joined_kept_and_applied_to_queries():
    lines = [
        f"{line} new york city {line}" if at % 20 == 0 else line
        for at, line in enumerate(topic_lines())
    ]
    firth.train(
        [*lines, *["a1 new york b1"] * 20],
        phrases=True,
        dim=16,
        epochs=1,
        quiet=True,
        output="model",
    )
    model = firth.load("model")
    assert {word for word in model.words if "_" in word} == {"new_york", "new_york_city"}
    assert model.most_similar("New York") == model.most_similar("new_york")
    assert (model.embed(["New York City!"])[0] == model["new_york_city"]).all()


def test_phrases_do_not_depend_on_where_chunks_end(monkeypatch):
    lines = [f"{line} new york" for line in topic_lines(60)]
    whole = segments(lines, phrases=True)
    monkeypatch.setattr(spool, "_CHUNK", 28)
    assert segments(lines, phrases=True) == whole
    assert all(words[-1] == "new_york" for words in whole)
