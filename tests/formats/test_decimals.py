"""Polars and arro3 convert the same numbers."""

import io

import numpy as np
import pytest

from firth.formats import decimals

PARSERS = [decimals._parse_with_polars, decimals._parse_with_arro3]
WRITERS = [decimals._write_with_polars, decimals._write_with_arro3]


def written(write, rows, words=None, separator=" "):
    file = io.BytesIO()
    write(file, rows, words, separator)
    return file.getvalue()


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("parse", PARSERS)
def test_every_bit_of_a_number_survives(write, parse):
    bits = np.random.RandomState(0).randint(0, 2**32, (100, 50), np.uint32)
    rows = np.nan_to_num(bits.view(np.float32))
    text = written(write, rows).strip().replace(b"\n", b" ")
    assert parse(text).tobytes() == rows.tobytes()


@pytest.mark.parametrize("write", WRITERS)
def test_words_are_written_as_they_are_and_numbers_in_their_fewest_digits(write):
    rows = np.array([[0.1, -2], [1.5e-5, 1e-7]], np.float32)
    assert written(write, rows, ['"', "ż,"], "\t").decode() == '"\t0.1\t-2.0\nż,\t0.000015\t1e-7\n'


@pytest.mark.parametrize("parse", PARSERS)
@pytest.mark.parametrize("text", [b"1 x", b"1  2", b'"1" 2', b"0,5 1", b"1_0", b"1\0", b"1e"])
def test_other_text_gives_no_numbers(parse, text):
    assert parse(text) is None
