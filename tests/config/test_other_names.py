"""A name from gensim, or one that has another job in firth, gets an error that gives ours."""

import re
from pathlib import Path

import pytest
from corpora import topic_lines

import firth
from firth.config.options import flag
from firth.errors import SettingsError

OURS_FOR_GENSIMS = {
    "vector_size": "dim",
    "size": "dim",
    "iter": "epochs",
    "sg": "method",
    "hs": "negatives",
    "negative": "negatives",
    "ns_exponent": "negative_exponent",
    "sample": "subsample",
    "max_final_vocab": "max_vocab",
    "min_n": "subwords",
}


@pytest.mark.parametrize(("theirs", "ours"), OURS_FOR_GENSIMS.items())
def test_gensim_s_name_gets_ours(cli, theirs, ours):
    with pytest.raises(SettingsError, match=rf"there is no option {theirs}\. (?!Try).* {ours}\b"):
        firth.train("text.txt", **{theirs: 1})
    for typed in (f"--{theirs}", flag(theirs)):
        outcome = cli("train", "text.txt", "-o", "model", f"{typed}=1", code=2)
        assert re.search(rf"there is no option {typed}\. .*{flag(ours)}\b", outcome.err)


def test_a_call_copied_from_gensim_gets_advice_on_every_name():
    with pytest.raises(SettingsError, match=r"as the first argument.*use dim\..*skipgram or cbow"):
        firth.train(sentences=[["a"]], vector_size=100, window=5, sg=1)


@pytest.mark.parametrize("command", [["train", "a", "-o", "model"], ["compare", "a", "b"]])
def test_alpha_and_workers_in_gensim_s_sense_get_ours(cli, command):
    assert cli(*command, "--alpha", 0.025).refused("applies to glove", "use --learning-rate")
    assert cli(*command, "--workers", 4).refused("use --threads")


def test_alpha_is_still_glove_s_power():
    model = firth.train(topic_lines(), method="glove", alpha=0.5, dim=8, epochs=1, quiet=True)
    assert model.settings["alpha"] == 0.5


def test_no_option_is_suggested_that_the_job_lacks(cli, saved):
    assert "--dim" not in cli("similar", saved, "a1", "--size", 3, code=2).err
    with pytest.raises(SettingsError) as refusal:
        firth.vocab("text.txt", vector_size=3)
    assert "dim" not in str(refusal.value)
    with pytest.raises(SettingsError) as refusal:
        firth.search(saved, "text.txt", "a1", sentences=[])
    assert "first argument" not in str(refusal.value)


def test_a_word_after_two_dashes_is_no_flag(cli):
    Path("--size").write_text("a b\n")
    assert cli("vocab", "--min-count", 1, "--", "--size", code=0).out.split() == list("a1b1")


def test_top_never_limits_the_vocabulary(cli, model, saved):
    for command in (["export", "-o", "out.txt"], ["evaluate"], ["report", "-o", "out.html"]):
        assert cli(*command, saved, "--top", 5).refused("no option --top", "give --max-vocab")
    with pytest.raises(SettingsError, match="give max_vocab"):
        model.export("out.txt", top=5)
    with pytest.raises(SettingsError, match="give max_vocab"):
        firth.evaluate(model, "pairs.txt", top=5)
    with pytest.raises(SettingsError, match="give max_vocab"):
        firth.write_report(model, "out.html", top=5)


def test_advice_leads_to_something_that_works(cli, model):
    with pytest.raises(SettingsError, match="set format to word2vec-binary"):
        model.export("out.bin", binary=True)
    with pytest.raises(SettingsError, match=r"result\.paths"):
        firth.compare("a", "b", words=["war"])
    with pytest.raises(SettingsError, match="Try: overwrite"):
        model.export("out.txt", overwrit=True)
    train = ["train", "a", "-o", "model", "--method"]
    assert "--learning-rate" not in cli(*train, "svd", "--alpha", 0.025, code=1).err
    assert cli(*train, "word2vec").refused("skipgram and cbow")
    assert cli(*train, "fastText").refused("with --subwords")
