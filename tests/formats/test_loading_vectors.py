"""Reading vector files as people save them, and refusing damaged ones."""

import gzip
import os
import pickle
import random
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from corpora import same_model
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import firth
from firth.errors import FirthWarning, InputError
from firth.formats.load import READERS
from firth.formats.names import EXPORT_FORMATS

WRITTEN_AND_READ = [name for name in READERS if name in EXPORT_FORMATS]
# gensim leaves a file open if that has no header.
GENSIM_LEAKS = pytest.mark.filterwarnings("ignore::ResourceWarning:gensim")


def load_content(content, **options):
    Path("vectors").write_bytes(content.encode() if isinstance(content, str) else content)
    return firth.load("vectors", **options)


def test_keys_with_spaces_are_loaded_whole():
    assert load_content(". . . 1 2\n1\u00a0000 3 4\n\u00a0 5 6\nat name@x.org 7 8").words == [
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
def test_text_as_people_save_it_gives_the_same_vectors(text):
    assert same_model(load_content(text), firth.Model(["a", "b"], [[1, 0], [0.5, -10]]))


@pytest.mark.parametrize("key", [" ", "", "\t"])
@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_a_blank_key_is_a_row_like_any_other(key, header):
    model = load_content(f"{header}{key} 0 1\ncat 1 0\ndog 1 1\n")
    assert (model.words, model[key].tolist()) == ([key, "cat", "dog"], [0, 1])


def test_stanford_s_header_may_leave_out_unk():
    assert load_content("1 2\na 1 0\n<unk> 0 1\n").words == ["a", "<unk>"]


def test_a_repeated_key_keeps_its_first_row():
    with pytest.warns(FirthWarning, match="repeats 1 words, such as 'a'"):
        model = load_content("a 1 0\na 0 1\nb 1 1")
    assert (model.words, model.matrix.tolist()) == (["a", "b"], [[1, 0], [1, 1]])


def test_format_settles_an_ambiguous_file():
    assert load_content("1 1\n2 5").words == ["2"]
    assert load_content("1 1\n2 5", format="glove").words == ["1", "2"]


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
    load_content("a 1 0")
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        load_content(content)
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


@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@pytest.mark.parametrize("name", WRITTEN_AND_READ)
def test_a_mangled_file_is_read_or_refused(name):
    firth.Model(["a", "żb", "c"], np.arange(6).reshape(3, 2)).export("sound", name)
    sound, rng = Path("sound").read_bytes(), random.Random(0)
    trials = 15 if name == "parquet" else 200  # Each Parquet file starts a process.
    for _ in range(int(os.environ.get("FIRTH_FUZZ", trials))):
        try:
            model = load_content(mangled(sound, rng))
        except InputError:
            continue
        assert np.isfinite(model.matrix).all()
        assert len(set(model.words)) == len(model.matrix)


@GENSIM_LEAKS
@pytest.mark.parametrize(
    ("name", "gensim_options"),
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
def test_real_files_give_what_gensim_gives(data, name, gensim_options):
    path = data / "vectors" / name
    is_fasttext = gensim_options is None
    if is_fasttext:
        peer = load_facebook_vectors(str(path))
    else:
        peer = KeyedVectors.load_word2vec_format(path, **gensim_options)
    Path("packed.gz").write_bytes(gzip.compress(path.read_bytes()))
    for model in (firth.load(path), firth.load("packed.gz")):
        assert model.words == peer.index_to_key
        np.testing.assert_allclose(
            model.matrix, peer.vectors, rtol=0, atol=1e-6 if is_fasttext else 0
        )
        if is_fasttext:
            np.testing.assert_allclose(model["żółw"], peer["żółw"], atol=1e-6)
