"""Folders that released versions saved open whole, and answer as they did."""

import hashlib
import json

import numpy as np
import pytest

import firth


def near(values):
    return pytest.approx(values, abs=2e-5)


def sha256(matrix):
    return hashlib.sha256(np.ascontiguousarray(matrix, "<f4")).hexdigest()


def check_vocabulary(model, expected):
    assert len(model) == expected.pop("words")
    assert model.words[:5] == expected.pop("first_words")
    assert model.counts.sum() == expected.pop("count_total")


def check_answers(model, expected):
    assert sha256(model.matrix) == expected.pop("matrix_sha256")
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


def test_every_released_model_can_be_updated_again_and_again(released):
    folders = sorted(released.glob("*/model*"))
    assert folders
    for folder in folders:
        earlier = firth.load(folder)
        known = earlier.words[:12]
        is_text = not earlier.tokenizer.pretokenized
        new_words = ["zebra", "yak"] if isinstance(known[0], str) else [-1, -2]
        texts = [" ".join(known)] if is_text else [known]
        for freeze in (True, False):
            model = earlier
            for word in new_words:
                segments = [[*known[start : start + 3], word] for start in range(10)] * 5
                corpus = [" ".join(segment) for segment in segments] if is_text else segments
                options = {"freeze": freeze, "epochs": 2, "overwrite": True, "quiet": True}
                firth.train(corpus, init=model, output="updated", **options)
                model = firth.load("updated")
            assert set(model.words) == {*earlier.words, *new_words}
            assert model.tokenizer == earlier.tokenizer
            for part in ("partners", "contexts", "subwords", "context_moments"):
                assert (getattr(model, part) is None) == (getattr(earlier, part) is None)
            assert (model.embed(texts).tobytes() == earlier.embed(texts).tobytes()) == freeze


def check_statistics(model, expected):
    if asked := expected.pop("recommend", None):
        ranking = [(item, near(score)) for item, score in asked["answer"]]
        assert model.recommend(asked["items"], topn=len(ranking)) == ranking
    if asked := expected.pop("infer", None):
        inferred = firth.infer(model, asked["word"], asked["texts"])
        assert inferred.vector.tolist() == near(asked["vector"])
    if digest := expected.pop("contexts_sha256", None):
        assert sha256(model.contexts) == digest


def test_what_format_2_stores_besides_gives_its_recorded_answers(released):
    releases = sorted(released.glob("*/more.json"))
    assert releases
    for record in releases:
        for name, expected in json.loads(record.read_text("utf-8")).items():
            folder = record.parent / name
            if where := expected.pop("where", None):
                model = firth.train(folder, where=where, dim=16, epochs=1, quiet=True)
                check_vocabulary(model, expected)
            else:
                check_statistics(firth.load(folder), expected)
            assert not expected, "a recorded answer was not checked"
