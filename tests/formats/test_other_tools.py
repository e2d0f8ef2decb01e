"""Our files in the real tools. These are slow to install: `make test-tools` runs them."""

import subprocess
import sys

import numpy as np
import pytest
from corpora import topic_lines

import firth
from firth.text.words.tokenizer import Tokenizer

pytestmark = [pytest.mark.tools, pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")]


@pytest.mark.parametrize("subwords", [False, True])
def test_fasttext_gives_our_vectors(subwords):
    import fasttext

    model = firth.train(topic_lines(), dim=16, epochs=1, subwords=subwords, quiet=True)
    model.export("out.bin", "fasttext")
    peer = fasttext.load_model("out.bin")
    assert peer.words == model.words
    words = [*model.words, "a1ż"] if subwords else model.words
    for word in words:
        np.testing.assert_allclose(peer[word], model[word], rtol=0, atol=1e-5 if subwords else 0)


def test_we_give_fasttext_s_vectors(topics):
    import fasttext

    # With under ten threads, it leaves part of its matrix uninitialised.
    peer = fasttext.train_unsupervised(
        topics, dim=8, epoch=1, bucket=500, minn=1, thread=12, verbose=0
    )
    peer.save_model("peer.bin")
    model = firth.load("peer.bin")
    for word in {*peer.words, "żółw", "Żółw"} - {"</s>"}:
        np.testing.assert_allclose(model[word], peer[word], atol=1e-6)


def test_spacy_gives_our_vectors(model):
    import spacy

    model.export("out.txt")
    subprocess.run(
        [sys.executable, "-m", "spacy", "init", "vectors", "en", "out.txt", "out"], check=True
    )
    vocabulary = spacy.load("out").vocab
    assert (np.array([vocabulary[word].vector for word in model.words]) == model.matrix).all()


@pytest.mark.parametrize(
    "tokenizer", [Tokenizer(), Tokenizer(keep_case=True), Tokenizer(pretokenized=True)]
)
def test_model2vec_embeds_texts_as_we_do(tokenizer):
    from model2vec import StaticModel

    words = "don't å οδός हिन्दी r2 Cat cat cat, [UNK] 1,000 i amp br user_7".split()
    words += ['ארה"ב', "كتاب"]
    model = firth.Model(words, np.random.RandomState(0).randn(len(words), 8), tokenizer=tokenizer)
    model.export("out", "model2vec")
    texts = [
        "Don’t, Cat cat, R2-D2!",
        "A\u030a ΟΔΌΣ हिन्दी",
        "nothing known",
        "_cat_ User_7 ארה\u05f4ב ארה&quot;ב كت\u0640اب",
        "ＣＡＴ<br/>don&#39;t http://cat.example/r2 1,000 r<b>2</b> &amp; İ",
        "cat " * 600 + "r2 " * 600,
    ]
    np.testing.assert_allclose(
        StaticModel.from_pretrained("out").encode(texts), model.embed(texts), atol=2e-5
    )
