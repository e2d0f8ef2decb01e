"""Axes and WEAT, on vectors in a plane whose cosines follow from their angles."""

import json
import math
import statistics

import numpy as np
import pytest

import firth

ANGLES = {"x1": 10, "x2": 35, "x3": 60, "y1": 50, "y2": 80, "a1": 0, "a2": 20, "b1": 90, "b2": 75}
RADIANS = np.radians(list(ANGLES.values()))
FLAT = firth.Model(list(ANGLES), 3 * np.stack([np.cos(RADIANS), np.sin(RADIANS)], axis=1))


def test_weat_matches_the_definition_worked_in_angles():
    def leaning(word):
        cosines = {other: math.cos(math.radians(ANGLES[word] - ANGLES[other])) for other in ANGLES}
        return (cosines["a1"] + cosines["a2"] - cosines["b1"] - cosines["b2"]) / 2

    values = [leaning(word) for word in ("x1", "x2", "x3", "y1", "y2")]
    result = firth.weat(FLAT, ["x1", "x2", "x3", "gone"], ["y1", "y2"], ["a1", "a2"], ["b1", "b2"])
    difference = statistics.mean(values[:3]) - statistics.mean(values[3:])
    assert result.effect_size == pytest.approx(difference / statistics.stdev(values), abs=1e-5)
    assert result.p_value == 2 / 10  # Only x1, x2 and y1 lean further.
    assert result.missing == ["gone"]
    assert "all 10 splits" in result.conventions


def test_an_axis_orders_words_and_names_the_missing(cli):
    FLAT.save("flat")
    outcome = cli("axis", "flat", "--from", "a1,gone", "--to", "b1", "y2", "x1", "--json", code=0)
    result = json.loads(outcome.out)
    expected = [
        ("x1", pytest.approx(math.cos(math.radians(125)))),
        ("y2", pytest.approx(math.cos(math.radians(55)))),
    ]
    assert [(place["word"], place["position"]) for place in result["positions"]] == expected
    assert result["missing"] == ["gone"]
    assert "not in the model: gone" in outcome.err
    assert cli("axis", "flat", "--from", "p q", "--to", "b1").refused("no word of the first pole")
