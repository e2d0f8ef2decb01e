"""Pooling as a step of training: when it is on, and what a model then tells of it."""

import json

import numpy as np
import pytest
from corpora import same_model
from inflected import inflected_lines, topic_of

import firth
from firth.errors import InputError, SettingsError

SMALL = {"dim": 16, "epochs": 4, "quiet": True}


@pytest.fixture(scope="module")
def corpus():
    return firth.encode(inflected_lines(), min_count=1)


@pytest.fixture(scope="module")
def model(corpus):
    return firth.train(corpus, threads=1, **SMALL)


def test_a_rare_form_borrows_from_the_other_forms_of_its_stem(model):
    forms = dict(model.forms("Baled"))
    assert set(forms) == {"bal", "bals"}
    assert list(forms.values()) == sorted(forms.values(), reverse=True)
    assert sum(dict(model.forms("bal")).values()) < sum(forms.values()) < 1
    assert model.forms("had") == []
    with pytest.raises(KeyError, match="Did you mean"):
        model.forms("baleds")
    with pytest.raises(InputError, match="expected one word"):
        model.forms(["baled"])


def test_pooling_brings_rare_forms_to_their_topics(corpus, model):
    def mean_cosine_with_topic(model):
        stems = [word for word in model.words if len(word) == 3 and word != "had"]
        rare = [word for word in model.words if word.endswith("ed")]
        pairs = [(a, b) for a in rare for b in stems if topic_of(a) == topic_of(b) and a[:3] != b]
        return np.mean([model.similarity(a, b) for a, b in pairs])

    plain = firth.train(corpus, pool_forms=False, **SMALL)
    assert plain.forms("baled") == []
    assert mean_cosine_with_topic(model) > mean_cosine_with_topic(plain)


def test_the_bytes_are_the_same_on_any_threads(corpus, model):
    assert same_model(firth.train(corpus, threads=3, **SMALL), model)


@pytest.mark.parametrize(
    ("options", "is_pooled"),
    [
        ({"method": "hybrid"}, True),
        ({"subwords": True}, True),
        ({"method": "cbow"}, False),
        ({"method": "cbow", "pool_forms": True}, True),
        ({"vectors": "input"}, False),
    ],
    ids=str,
)
def test_only_the_default_pools_unless_it_is_asked_for(corpus, options, is_pooled):
    model = firth.train(corpus, **SMALL | options)
    assert model.settings["pool_forms"] == bool(model.forms("baled")) == is_pooled


def test_items_are_never_pooled():
    baskets = [line.split() for line in inflected_lines()[:300]]
    assert not firth.train(baskets, baskets=True, **SMALL).settings["pool_forms"]
    with pytest.raises(SettingsError, match="applies to words, not to items"):
        firth.train(baskets, baskets=True, pool_forms=True, **SMALL)


def test_nodes_are_never_pooled():
    edges = [line.split()[1:4:2] for line in inflected_lines()[:300]]
    model = firth.train(edges, graph=True, method="hybrid", walks=1, walk_length=5, **SMALL)
    assert not model.settings["pool_forms"]


def test_ids_are_never_pooled():
    ids = [[number % 7, number % 5, number % 3] for number in range(300)]
    assert not firth.train(ids, **SMALL).settings["pool_forms"]


def test_resamples_are_pooled_as_the_model_is(corpus):
    def cosines_of_forms(pool_forms):
        options = {"method": "svd", "dim": 16, "resamples": 2, "quiet": True}
        model = firth.train(corpus, pool_forms=pool_forms, **options)
        rare = [word for word in model.words if word.endswith("ed")]
        versions = [firth.Model(model.words, matrix) for matrix in (model.matrix, *model.resamples)]
        return [[version.similarity(word, word[:3]) for word in rare] for version in versions]

    gains = np.mean(np.subtract(cosines_of_forms(True), cosines_of_forms(False)), axis=1)
    assert (gains > 0.005).all()


def test_a_saved_model_keeps_its_forms_and_rules(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = firth.load(tmp_path / "model")
    assert loaded.forms("baled") == model.forms("baled")
    assert loaded.pooling.rules == model.pooling.rules
    frequent = firth.load(tmp_path / "model", limit=model.index("baled"))
    assert [form for form, _ in frequent.forms("bal")] == ["bals"]


def test_an_update_pools_nothing_more_and_remembers_what_was_pooled(model):
    texts = ["new had baled to bal new"] * 100
    updated = firth.train(texts, init=model, freeze=True, epochs=1, quiet=True)
    assert updated["baled"].tobytes() == model["baled"].tobytes()
    assert updated.forms("baled") == model.forms("baled")
    with pytest.raises(SettingsError, match="--pool-forms cannot be combined with --init"):
        firth.train(texts, init=model, pool_forms=True)


def test_info_and_the_methods_paragraph_name_the_rules(model, saved, cli):
    assert "3, led by -s (" in cli("info", saved).out
    rules = json.loads(cli("info", saved, "--json").out)["form_rules"]
    assert sorted(rule["endings"] for rule in rules) == [["", "ed"], ["", "s"], ["s", "ed"]]
    paragraph = firth.describe_methods(model)
    assert "by 3 rules for endings" in paragraph
    assert "Soricut and Och" in paragraph


def test_the_command_turns_pooling_off(cli, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(inflected_lines()))
    cli("train", "text.txt", "-o", "plain", "--dim", 16, "--epochs", 1, "--no-pool-forms", code=0)
    assert firth.load("plain").settings["pool_forms"] is False
    assert "--pool-forms, --no-pool-forms" in cli("train", "--help").out
