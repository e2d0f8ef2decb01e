"""Corpora and counts that are saved, and trained on later."""

import json
import shutil
from pathlib import Path

import pytest
from corpora import same_model, topic_lines

import firth
from firth.errors import InputError, SettingsError

SMALL = {"dim": 16, "epochs": 2, "quiet": True}


def test_stages_give_the_corpus_s_own_model(cli, topics):
    cli("encode", topics, "-o", "ids", "--min-count", 190, code=0)
    cli("count", "ids", "-o", "counts", "--window", 3, code=0)
    direct = firth.train(topics, min_count=190, window=3, method="glove", **SMALL)
    for stage in ("counts", firth.count("counts")):
        staged = firth.train(stage, **SMALL)
        assert same_model(staged, direct)
        assert (staged.settings, staged.corpus) == (direct.settings, direct.corpus)
    assert same_model(firth.train("ids", **SMALL), firth.train(topics, min_count=190, **SMALL))
    assert firth.vocab("ids") == firth.vocab(topics, min_count=190)


def test_a_stage_with_other_settings_is_refused_by_name():
    firth.count(firth.encode(topic_lines(), output="ids"), window=3, output="counts")
    with pytest.raises(SettingsError, match="ids was made with --min-count 5, not 2"):
        firth.train("ids", min_count=2)
    with pytest.raises(SettingsError, match="counts was made with --window 3, not 4"):
        firth.train("counts", window=4)
    with pytest.raises(SettingsError, match="counts holds counts"):
        firth.train("counts", method="cbow")


@pytest.mark.parametrize("job", [firth.encode, firth.count])
@pytest.mark.parametrize("damage", ["cut short", "no config", "other words"])
def test_a_damaged_stage_is_refused(job, damage):
    job(topic_lines(), output="stage")
    job(topic_lines(topics="ab"), output="other")
    (stream,) = Path("stage").glob("stream*")
    (words,) = Path("other").glob("words*")
    config = Path("stage/config.json")
    if damage == "cut short":
        stream.write_bytes(stream.read_bytes()[:1000])
    elif damage == "no config":
        config.unlink()
    else:
        shutil.copy(words, "stage")
        contents = json.loads(config.read_text())
        contents["files"]["words"] = words.name
        config.write_text(json.dumps(contents))
    with pytest.raises(InputError, match=r"stage is (damaged|incomplete)"):
        firth.train("stage", method="glove", **SMALL)
