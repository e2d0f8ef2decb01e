"""Folders that released versions saved open whole, and answer as they did."""

import hashlib
import json

import pytest

import firth


def near(values):
    return pytest.approx(values, abs=2e-5)


def check_vocabulary(model, expected):
    assert len(model) == expected.pop("words")
    assert model.words[:5] == expected.pop("first_words")
    assert model.counts.sum() == expected.pop("count_total")


def check_answers(model, expected):
    assert hashlib.sha256(model.matrix.astype("<f4")).hexdigest() == expected.pop("matrix_sha256")
    assert model.losses == near(expected.pop("losses"))
    ranking = [(word, near(cosine)) for word, cosine in expected.pop("most_similar")]
    assert model.most_similar(expected.pop("query"), topn=len(ranking)) == ranking
    if embedded := expected.pop("embed", None):
        assert model.embed([embedded["text"]])[0].tolist() == near(embedded["vector"])
    if unseen := expected.pop("unseen", None):
        assert model[unseen["word"]].tolist() == near(unseen["vector"])


def test_every_released_folder_gives_its_recorded_answers(released):
    releases = sorted(released.glob("*/expected.json"))
    assert releases
    for record in releases:
        answers = json.loads(record.read_text("utf-8"))
        assert set(answers) == {path.parent.name for path in record.parent.glob("*/config.json")}
        for name, expected in answers.items():
            folder = record.parent / name
            if "matrix_sha256" in expected:
                model = firth.load(folder)
                check_answers(model, expected)
                assert (model.resamples is None) == ("resamples" not in model.settings)
            else:
                model = firth.train(folder, dim=16, epochs=1, quiet=True)
            check_vocabulary(model, expected)
            assert not expected, "a recorded answer was not checked"
