"""Writing vectors in other tools' formats."""

import json
import os
import time
from pathlib import Path

import numpy as np
import pytest
from corpora import same_model
from gensim.models import KeyedVectors

import firth
from firth.errors import InputError, OutputError
from firth.formats import export, word2vec
from firth.formats.load import READERS
from firth.formats.names import EXPORT_FORMATS

WRITTEN_AND_READ = [name for name in READERS if name in EXPORT_FORMATS]
# gensim leaves a file open if that has no header.
GENSIM_LEAKS = pytest.mark.filterwarnings("ignore::ResourceWarning:gensim")
RANDOM_FLOATS = np.random.RandomState(0).randint(0, 2**32, (6, 40), np.uint32).view(np.float32)
AWKWARD_MODEL = firth.Model(
    ["the", "żółw", "1\u00a0000", "\u00a0", '"', "5"],
    np.nan_to_num(RANDOM_FLOATS, posinf=-0.0, neginf=0),
)


def test_the_command_lists_every_format():
    assert tuple(export.FORMATS) == EXPORT_FORMATS


@pytest.mark.parametrize("name", WRITTEN_AND_READ)
@pytest.mark.parametrize("path", ["out", "out.gz"])
def test_a_round_trip_keeps_every_key_and_bit(name, path, monkeypatch):
    monkeypatch.setattr(word2vec, "CHUNK", 300)
    AWKWARD_MODEL.export(path, name)
    assert same_model(firth.load(path), AWKWARD_MODEL)
    assert same_model(
        firth.load(path, format=name, limit=2),
        firth.Model(AWKWARD_MODEL.words[:2], AWKWARD_MODEL.matrix[:2]),
    )
    AWKWARD_MODEL.export(path, name, max_vocab=1, overwrite=True)
    assert firth.load(path).words == ["the"]


@GENSIM_LEAKS
@pytest.mark.parametrize("name", ["word2vec", "word2vec-binary", "glove"])
def test_gensim_loads_our_files(name, model):
    model.export("out", name)
    peer = KeyedVectors.load_word2vec_format(
        "out", binary="binary" in name, no_header=name == "glove"
    )
    assert same_model(firth.Model(peer.index_to_key, peer.vectors), model)


def test_the_projector_gets_a_folder_of_vectors_and_labels(model):
    model.export("out", "projector")
    assert (np.loadtxt("out/vectors.tsv", np.float32) == model.matrix).all()
    assert Path("out/metadata.tsv").read_text().splitlines()[:2] == [
        "word\tcount",
        f"{model.words[0]}\t{model.counts[0]}",
    ]
    model.export("out", "projector", max_vocab=2, overwrite=True)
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


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_packed_export_has_the_same_bytes_each_time(suffix, monkeypatch):
    AWKWARD_MODEL.export(f"a.txt.{suffix}")
    monkeypatch.setattr(time, "time", lambda: 1e9)
    AWKWARD_MODEL.export(f"b.txt.{suffix}")
    assert Path(f"a.txt.{suffix}").read_bytes() == Path(f"b.txt.{suffix}").read_bytes()


def test_model2vec_is_told_to_cut_no_text(model):
    model.export("out", "model2vec")
    assert json.loads(Path("out/config.json").read_text())["max_length"] is None


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("v.parquet", "parquet"),
        ("v.BIN", "word2vec-binary"),
        ("v.bin.gz", "word2vec-binary"),
        ("v.vec", "word2vec"),
    ],
)
def test_the_suffix_chooses_the_format(cli, model, saved, file, name):
    model.export(file, name)
    expected = Path(file).read_bytes()
    cli("export", saved, "-o", file, "--overwrite", code=0)
    assert Path(file).read_bytes() == expected


@pytest.mark.parametrize("file", ["v.csv", "v.kv", "v.npy", "v.xlsx", "v.json.gz"])
def test_another_format_s_suffix_is_refused_unless_a_format_is_named(cli, saved, file):
    assert cli("export", saved, "-o", file).refused("cannot export vectors as", "--format")
    assert not Path(file).exists()
    cli("export", saved, "-o", file, "--format", "glove", code=0)
