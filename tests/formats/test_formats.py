"""Other tools' vector files."""

import gzip
import json
import os
import pickle
import random
import struct
import time
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from corpora import same_model, topic_lines
from gensim.models import KeyedVectors
from gensim.models.fasttext import ft_hash_bytes, ft_ngram_hashes, load_facebook_vectors
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.corpus.subwords import Hashing, Subwords
from firth.errors import FirthWarning, InputError, OutputError
from firth.formats import export, word2vec
from firth.formats.load import READERS
from firth.formats.names import EXPORT_FORMATS

WRITTEN_AND_READ = [name for name in READERS if name in EXPORT_FORMATS]
# It leaves a file open if that has no header.
GENSIM_LEAKS = pytest.mark.filterwarnings("ignore::ResourceWarning:gensim")
BITS = np.random.RandomState(0).randint(0, 2**32, (6, 40), np.uint32).view(np.float32)
ODD = firth.Model(
    ["the", "żółw", "1\u00a0000", "\u00a0", '"', "5"], np.nan_to_num(BITS, posinf=-0.0, neginf=0)
)


def loaded(content, **options):
    Path("vectors").write_bytes(content.encode() if isinstance(content, str) else content)
    return firth.load("vectors", **options)


def test_the_command_lists_every_format():
    assert tuple(export.FORMATS) == EXPORT_FORMATS


@pytest.mark.parametrize("name", WRITTEN_AND_READ)
@pytest.mark.parametrize("path", ["out", "out.gz"])
def test_a_round_trip_keeps_every_key_and_bit(name, path, monkeypatch):
    monkeypatch.setattr(word2vec, "CHUNK", 300)
    ODD.export(path, name)
    assert same_model(firth.load(path), ODD)
    assert same_model(
        firth.load(path, format=name, limit=2), firth.Model(ODD.words[:2], ODD.matrix[:2])
    )
    ODD.export(path, name, top=1, overwrite=True)
    assert firth.load(path).words == ["the"]


@GENSIM_LEAKS
@pytest.mark.parametrize("name", ["word2vec", "word2vec-binary", "glove"])
def test_gensim_loads_our_files(name, model):
    model.export("out", name)
    peer = KeyedVectors.load_word2vec_format(
        "out", binary="binary" in name, no_header=name == "glove"
    )
    assert same_model(firth.Model(peer.index_to_key, peer.vectors), model)


def test_gensim_loads_our_subwords():
    model = firth.train(topic_lines(), dim=16, epochs=1, subwords=True, quiet=True)
    with pytest.warns(FirthWarning, match="last bits change"):
        model.export("out.bin", "fasttext")
    for other in (load_facebook_vectors("out.bin"), firth.load("out.bin")):
        for word in ("a1", "a1ż"):
            np.testing.assert_allclose(other[word], model[word], atol=1e-5)


def test_the_projector_s_folder(model):
    model.export("out", "projector")
    assert (np.loadtxt("out/vectors.tsv", np.float32) == model.matrix).all()
    assert Path("out/metadata.tsv").read_text().splitlines()[:2] == [
        "word\tcount",
        f"{model.words[0]}\t{model.counts[0]}",
    ]
    model.export("out", "projector", top=2, overwrite=True)
    Path("out/mine.txt").touch()
    with pytest.raises(OutputError, match="holds other files"):
        model.export("out", "projector", overwrite=True)
    assert os.listdir() == ["out"]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("word2vec", "new york"),
        ("glove", " "),
        ("word2vec-binary", "a\nb"),
        ("projector", " "),
        ("projector", "a\nb"),
        ("fasttext", "\0"),
    ],
)
def test_an_export_that_cannot_hold_a_key_says_so_and_writes_nothing(name, key):
    with pytest.raises(InputError, match="cannot hold the word"):
        firth.Model(["a", key], np.eye(2)).export("out", name)
    assert not os.listdir()


def test_keys_with_spaces_are_loaded_whole():
    assert loaded(". . . 1 2\n1\u00a0000 3 4\n\u00a0 5 6\nat name@x.org 7 8").words == [
        ". . .",
        "1\u00a0000",
        "\u00a0",
        "at name@x.org",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2 2\na 1 0\nb 0.5 -1e1\n",
        "\ufeff2 2\r\na 1 0 \r\n\r\nb .5 -10 \r\n",
        "2 2\ra 1 0\rb 0.5 -10",
        "\na\t1\t0\nb\t0.5\t-10",
        "a  1  0\n b +0.5   -10.",
        "word,d1,d2\na,1,0\nb,0.5,-10\n",
        ",0,1\na,1.0,0.0\nb,0.5,-10.0\n",
        "\t0\t1\na\t1.0\t0.0\nb\t0.5\t-10.0\n",
        ",word,0,1\n0,a,1.0,0.0\n1,b,0.5,-10.0\n",
        '"","V1","V2"\r\n"a",1,0\r\n"b",0.5,-1e+01\r\n',
        '"V1" "V2"\n"a" 1 0\n"b" 0.5 -10\n',
        "\ufeffMy vectors;;\n;;\nWord;X;Y\na;1;0\nb;0,5;-10\n;;\n",
        "a,1,0\nb,0.5,-10",
    ],
)
def test_text_as_people_save_it(text):
    assert same_model(loaded(text), firth.Model(["a", "b"], [[1, 0], [0.5, -10]]))


@pytest.mark.parametrize("key", [" ", "", "\t"])
@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_a_blank_key_is_a_row_like_any_other(key, header):
    model = loaded(f"{header}{key} 0 1\ncat 1 0\ndog 1 1\n")
    assert (model.words, model[key].tolist()) == ([key, "cat", "dog"], [0, 1])


def test_stanford_s_header_may_leave_out_unk():
    assert loaded("1 2\na 1 0\n<unk> 0 1\n").words == ["a", "<unk>"]


def test_a_repeated_key_keeps_its_first_row():
    with pytest.warns(FirthWarning, match="repeats 1 words, such as 'a'"):
        model = loaded("a 1 0\na 0 1\nb 1 1")
    assert (model.words, model.matrix.tolist()) == (["a", "b"], [[1, 0], [1, 1]])


def test_format_settles_an_ambiguous_file():
    assert loaded("1 1\n2 5").words == ["2"]
    assert loaded("1 1\n2 5", format="glove").words == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\na 1 0\nb 0 1\n", "row 3: the file ends here"),
        ("1 2\na 1 0\nb 0 1\n", "row 2: the file goes on"),
        (f"{10**12} 300\na" + " 1" * 300, "row 2: the file ends here"),
        (f"2 {10**12}\na 1 2", "dimensions"),
        (b"1000000000000 2\na " + struct.pack("<2f", 1, 2), "row 2: the file ends here"),
        (b"1 2\na " + struct.pack("<2f", 1, 2)[:-1], "row 1: the file ends here"),
        (b"1 2\na " + struct.pack("<2f", 1, np.inf), "row 1: a number is infinite"),
        ("a 1 0\nb 1\n", "row 2: it has 1 numbers, not 2"),
        ("a 1 0\nb 1 2 3\n", "row 2: it has 3 numbers, not 2"),
        ("a 1 0\nb 1 x\n", "row 2: 'x' is not a number"),
        ("a 1 0\nb 1 0,5\n", "row 2: '0,5' is not a number"),
        ("a 1 0\nb nan 1\n", "row 2: a number is infinite, or NaN"),
        ("a 1 0\nb 1e99 1\n", "row 2: a number is infinite"),
        (b"2 2\na 1 0\n" + "ż".encode()[:1] + b" 0 1\n", "row 2: the word .* cut short"),
        ("", "row 1: expected a word"),
        ("w,x,y\na,1,0\nb,1\nc,1,1\nd,0,1", "line 3: 2 cells, not 3"),
        ("w,x,y\na,1,0\nb,1,NA\nc,1,1\nd,0,1", "line 3: 'NA' is not a number"),
        ("w,pos,x\na,N,0.5\nb,V,1.5", "one column of words"),
        ("2 5\ncat 0:1.5 3:0.25\ndog 1:2.0\n", "a sparse format"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS.*git lfs pull"),
        (pickle.dumps({"a": 1}), "is a pickle"),
        (pickle.dumps({"a": 1}, protocol=0), "is a pickle"),
        (b"\x93NUMPY\x01\x00", r"\.npy"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_file_is_refused_without_a_large_allocation(content, message):
    loaded("a 1 0")
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        loaded(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_an_archive_must_hold_one_file():
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("50d.txt", "a 1 0")
        archive.writestr("100d.txt", "a 1 0")
    with pytest.raises(InputError, match="several files"):
        firth.load("two.zip")


def mangled(content, rng):
    """The content with one to three stretches replaced by junk."""
    for _ in range(rng.randint(1, 3)):
        start, length = rng.randint(0, len(content)), rng.choice([0, 1, 1, 4, 999])
        likely_junk = rng.choice([b" ", b"\n", b"\xff" * 4, b"9" * 12, b"\xff\xff\xff\x7f"])
        junk = rng.choice([likely_junk, rng.randbytes(rng.randint(0, 4))])
        content = content[:start] + junk + content[start + length :]
    return content


# A long run may be ended by arro3, which aborts on about one damaged Parquet page in a thousand.
# So the damage must not vary, as that of Hypothesis does with the constants in the source.
@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@pytest.mark.parametrize("name", WRITTEN_AND_READ)
def test_a_mangled_file_is_read_or_refused(name):
    firth.Model(["a", "żb", "c"], np.arange(6).reshape(3, 2)).export("sound", name)
    sound, rng = Path("sound").read_bytes(), random.Random(0)
    for _ in range(int(os.environ.get("FIRTH_FUZZ", 200))):
        try:
            model = loaded(mangled(sound, rng))
        except InputError:
            continue
        assert np.isfinite(model.matrix).all()
        assert len(set(model.words)) == len(model.matrix)


@given(st.text("aż語😀<", max_size=7), st.integers(1, 4), st.integers(1, 6))
def test_ngrams_hash_as_in_fasttext(word, shortest, longest):
    _, buckets = Hashing(shortest, longest, 1000).buckets_of([word])
    assert sorted(buckets) == sorted(ft_ngram_hashes(word, shortest, longest, 1000))


@GENSIM_LEAKS
@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("crime-and-punishment.vec", {}),
        ("similarity.txt", {}),
        ("word2vec_pre_kv_c", {}),
        ("similarity.nodims", {"no_header": True}),
        ("test_glove.txt", {"no_header": True}),
        ("similarity.bin", {"binary": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("crime-and-punishment.bin", None),
        ("lee_fasttext_new.bin", None),
    ],
)
def test_real_files_give_what_gensim_gives(data, name, how):
    path = data / "vectors" / name
    peer = (
        load_facebook_vectors(str(path))
        if how is None
        else KeyedVectors.load_word2vec_format(path, **how)
    )
    Path("packed.gz").write_bytes(gzip.compress(path.read_bytes()))
    for model in (firth.load(path), firth.load("packed.gz")):
        assert model.words == peer.index_to_key
        np.testing.assert_allclose(
            model.matrix, peer.vectors, rtol=0, atol=1e-6 if how is None else 0
        )
        if how is None:
            np.testing.assert_allclose(model["żółw"], peer["żółw"], atol=1e-6)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_packed_export_has_the_same_bytes_each_time(suffix, monkeypatch):
    ODD.export(f"a.txt.{suffix}")
    monkeypatch.setattr(time, "time", lambda: 1e9)
    ODD.export(f"b.txt.{suffix}")
    assert Path(f"a.txt.{suffix}").read_bytes() == Path(f"b.txt.{suffix}").read_bytes()


def test_a_fasttext_word_that_is_not_utf8_is_hashed_by_its_bytes(cli):
    hashing, rows = Hashing(3, 4, 50), np.random.RandomState(0).randn(52, 4).astype(np.float32)
    model = firth.Model(
        ["a", "naXve"], rows[:2], subwords=Subwords(hashing, np.arange(50), rows[2:])
    )
    with pytest.warns(FirthWarning):
        model.export("out.bin", "fasttext")
    own_row = 10 * model["naXve"] - model.subwords.sums(["naXve"])[0][0]
    Path("out.bin").write_bytes(Path("out.bin").read_bytes().replace(b"naXve", b"na\xefve"))
    ngrams = [b"<na\xefve>"[at : at + size] for size in (3, 4) for at in range(8 - size)]
    expected = (own_row + rows[[2 + ft_hash_bytes(own) % 50 for own in ngrams]].sum(axis=0)) / 10
    np.testing.assert_allclose(firth.load("out.bin")["na\udcefve"], expected, atol=1e-5)
    np.testing.assert_allclose(
        firth.load("out.bin", encoding="latin-1")["naïve"], expected, atol=1e-5
    )
    assert cli("similar", "out.bin", "a", code=0).out.startswith("na\\udcefve")
    cli("export", "out.bin", "-o", "again.bin", "--format", "fasttext", code=0)
    assert firth.load("again.bin").words == ["a", "na\udcefve"]


def test_model2vec_is_told_to_cut_no_text(model):
    model.export("out", "model2vec")
    assert json.loads(Path("out/config.json").read_text())["max_length"] is None
