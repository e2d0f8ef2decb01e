"""The zip files of the NLPL vector repository hold a model twice, with notes on it."""

import struct

import pytest
from file_writers import write_zip

import firth
from firth.errors import InputError

ROWS = {b"fire_NOUN": (1, 0), b"blaze_NOUN": (3, 4), "kafé".encode()[:-1]: (0, 1)}
NOTES = {"README": "A small model.\n", "meta.json": '{"dimensions": 2}'}
MODELS = {
    "model.bin": b"3 2\n"
    + b"".join(b"%b %b" % (word, struct.pack("<2f", *row)) for word, row in ROWS.items()),
    "model.txt": b"3 2\n" + b"".join(b"%b %d %d\n" % (word, *row) for word, row in ROWS.items()),
}


@pytest.mark.parametrize("names", [["model.bin", "model.txt"], ["model.txt"]])
@pytest.mark.parametrize("format", [None, "word2vec"])
def test_the_model_is_taken_from_the_zip(names, format):
    write_zip("200.zip", NOTES | {name: MODELS[name] for name in names})
    model = firth.load("200.zip", format=format)
    assert list(model.words) == ["fire_NOUN", "blaze_NOUN", "kaf\ufffd"]
    assert model.most_similar("fire_NOUN")[0] == ("blaze_NOUN", pytest.approx(0.6))


def test_another_zip_of_several_models_is_refused():
    write_zip("two.zip", {"model.bin": "1 1\na 1\n", "model.txt": "1 1\na 1\n"})
    with pytest.raises(InputError, match="holds several files"):
        firth.load("two.zip")
