"""From text to words."""

import re
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import pytest
from corpora import segments, topic_lines
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth import spool
from firth.corpus import encoder
from firth.corpus.readers import plain
from firth.corpus.tokenizer import Tokenizer
from firth.errors import FirthWarning, InputError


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
