"""From text to words."""

import json
import re
import shutil
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import fsspec
import numpy as np
import polars as pl
import pytest
from corpora import segments, topic_lines
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth._io import spool
from firth.corpus import encoder
from firth.errors import FirthWarning, InputError, ResourceError
from firth.formats.names import EXPORT_FORMATS
from firth.text.cleaning import blocks
from firth.text.words.tokenizer import Tokenizer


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
        ("ﬁrſt Ｆｕｌｌ 𝐛old İstanbul x² Brand™", "first full bold istanbul x brand".split()),
        ("Maße Masse don‘t donʼt don`t don´t `quote`", ["maße", "masse", *["don't"] * 4, "quote"]),
        (
            "1,000 3.14, 1,000.50. 2,5 v1.2 end.Start",
            "1,000 3.14 1,000.50 2,5 v1.2 end start".split(),
        ),
        ("1,2,3 22423,47566 1990,1991", "1 2 3 22423 47566 1990 1991".split()),
        ("see https://a.example/b?c=d, (WWW.b.example/x) or", ["see", "or"]),
        ("ask a.b_@c.example.org, @home", ["ask", "home"]),
        ('un<b>real</b><br />it <a href="http://a.example/b c">is</a>', ["unreal", "it", "is"]),
        ("a &amp; b &amp;amp; caf&eacute; don&#39;t &lt;br&gt;", ["a", "b", "café", "don't"]),
        ("if a<b and c>d, R&D; then", "if a b and c d r d then".split()),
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


PIECES = [
    *"aAbå\u030a' ’`\t\n\r.,-_@:/1Σ１\u00a0\u00ad",
    *'_"אב\u05f4\u201d\u0640ب',
    'א"ב',
    "000",
    "www.",
    "://",
    "a@b.c",
    "<b>",
    "&lt;",
]


@settings(max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), max_size=4),
    st.booleans(),
    st.sampled_from([1, 2]),
)
def test_the_fast_scanner_agrees_with_the_tokenizer(monkeypatch, texts, pretokenized, threads):
    monkeypatch.setattr(encoder, "_BATCH", 7)
    monkeypatch.setattr(spool, "_CHUNK", 12)
    texts, split = ["x x", *texts], Tokenizer(pretokenized).tokenize
    expected = [
        words for text in texts for line in re.split("[\r\n]", text) if (words := split(line))
    ]
    assert segments(texts, pretokenized=pretokenized, segment="line", threads=threads) == expected


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([1, 2, 3]))
def test_spans_are_the_places_of_the_words_that_split_finds(text, version):
    tokenizer = Tokenizer(rules=version)
    spans = tokenizer.spans(text)
    assert [word for word, _, _ in spans] == tokenizer.split(text)
    assert [tokenizer.normalize(text[start:end]) for _, start, end in spans] == tokenizer.split(
        text
    )


def test_texts_and_token_lists_share_their_words():
    mixed = ["A cat’s b—c", ["cat's", "d e"], "— c, D f", ["f", "a"]]
    expected = [["a", "cat's", "b", "c"], ["cat's", "d e"], ["c", "d", "f"], ["f", "a"]]
    assert segments(mixed) == expected


def test_long_words_that_differ_late_are_told_apart():
    words = [f"{'x' * length}{at}" for length in (7, 11, 12, 40) for at in range(3000)]
    assert firth.vocab([" ".join(words * 2)], min_count=1) == Counter(words * 2)


UNSPACED = {
    "我们今天在这里学习。": "我们 今天 在 这里 学习",
    "ภาษาไทยไม่มีการเว้นวรรค": "ภาษา ไทย ไม่มี การ เว้น วรรค",
}


@pytest.mark.parametrize("text", UNSPACED)
def test_text_without_spaces_is_segmented_and_so_are_queries(text):
    words = UNSPACED[text].split()
    assert segments([text, "English stays"]) == [words, ["english", "stays"]]
    firth.train([text] * 9, dim=16, epochs=1, quiet=True, output="model")
    model = firth.load("model")
    assert model.tokenizer.segmenter.startswith("ICU ")
    assert model.embed([text]) == pytest.approx(model.embed([words]))


@pytest.mark.parametrize(
    "texts", [["我们今天在这里学习。"] * 9, ["a b " * 9000, "我们今天在这里学习。" * 30]]
)
def test_without_icu_the_error_says_what_to_install(texts, monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py", None)
    with pytest.raises(ResourceError, match=r'--pretokenized.*pip install ".\[cjk\]"'):
        firth.vocab(texts)


def test_text_that_is_segmented_already_stays_so():
    words = ["中华人民共和国", "的", "人", "在", "这里"]
    assert segments([" ".join(words)]) == [words]


def test_an_older_model_keeps_its_rules_for_words():
    firth.Model(["i̇stanbul", "1", "ﬁn", "br"], np.eye(4), tokenizer=Tokenizer()).save("model")
    config = json.loads(Path("model/config.json").read_text())
    config |= {"format_version": 1, "tokenizer": {"pretokenized": False, "keep_case": False}}
    Path("model/config.json").write_text(json.dumps(config))
    firth.load("model").save("again")
    assert firth.load("again").embed(["İstanbul 1,000 ﬁn<br>"], weights="none").tolist() == [
        [0.25] * 4
    ]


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
    monkeypatch.setattr(blocks, "BLOCK", chunk)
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
    assert len(of_bytes(b"https://a.example/source\n" + b"long text " * 50_000)) == 1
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
    assert (model.embed(["New York City!"], weights="none")[0] == model["new_york_city"]).all()


def test_phrases_do_not_depend_on_where_chunks_end(monkeypatch):
    lines = [f"{line} new york" for line in topic_lines(60)]
    whole = segments(lines, phrases=True)
    monkeypatch.setattr(spool, "_CHUNK", 28)
    assert segments(lines, phrases=True) == whole
    assert all(words[-1] == "new_york" for words in whole)
