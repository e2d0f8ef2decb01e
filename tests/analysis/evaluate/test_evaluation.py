"""Scoring models on test sets, as people save and publish them."""

import hashlib
import http.server
import json
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from corpora import topic_lines

import firth
from firth._io import downloads
from firth.errors import InputError

MODEL = firth.Model(
    ["man", "woman", "king", "queen", "boy"],
    [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [1, 0.1, 0]],
)
QUESTIONS = ": royal\nMan King woman queen\nman king woman boy\n: rare\nman king girl princess\n"


def scored(text, **options):
    Path("set.txt").write_bytes(text.encode())
    return firth.evaluate(MODEL, "set.txt", **options)


def test_analogies_by_section():
    score = scored(QUESTIONS)
    assert (score.score, score.answered, score.total) == (0.5, 2, 3)
    assert [(section.name, section.score, section.answered) for section in score.sections] == [
        ("royal", 0.5, 2),
        ("rare", None, 0),
    ]
    assert scored(QUESTIONS, max_vocab=4).score == 1
    assert scored(QUESTIONS, case_sensitive=True).score == 0


@pytest.mark.parametrize(
    "text",
    [
        "man boy 9\nman king 7.5\nman woman 1\nman dog 3",
        "# A comment\r\n\r\nMAN\tboy\t9\r\nman\tking\t7.5\r\nman\twoman\t1\r\nman\tdog\t3\r\n",
        "\ufeffMy ratings\nWord 1;Word 2;Score\nman;boy;9\n;;\nman;king;7,5\n"
        "man;woman;1\nman;dog;3",
        "word_1,word_2,a1,label\rman,boy,0,9\rman,king,1,7.5\rman,woman,2,1\rman,dog,3,3",
        "pos\tword1\tword2\tscore\nN\tman\tboy\t9\nN\tman\tking\t7\nN\tman\twoman\t1\nN\tman\tdog\t3",
        "N,man,boy,9\nN,man,king,7.5\nV,man,woman,1\nN,man,dog,3",
        "id,word 1,word 2,similarity score,score sd\n0,man,boy,9,1\n1,man,king,7,2\n"
        "2,man,woman,1,3\n3,man,dog,3,4",
        "ord1 ord2 likhet\nman boy 9\nman king 7,5\nman woman 1\nman dog 3",
        "Word 1,Word 2,Human (mean),1,2\nman,boy,9,1,1\nman,king,7,2,2\nman,woman,1,3,3\n"
        "man,dog,3,4,4",
    ],
)
def test_pairs_as_people_save_them(text):
    score = scored(text)
    assert (score.measure, score.answered, score.total) == ("spearman", 3, 4)
    assert score.score == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a test set"),
        ("a b c d\na b c\n", "line 2"),
        ("a b 1\na c 2\na d high\n", "line 3"),
        ("x\ty\tn/a\na\tb\t1\na\tc\t2\n", "line 1"),
        ("x,y,\na,b,1\na,c,2\n", "line 1"),
        ("w1,w2,score\nx,y,n/a\na,b,1\na,c,2\na,d,3\n", "line 2"),
        ("x y z\ne f g h\ni j k l\n", "line 1"),
        ("easy,x,y,1\nhard,x,z,2\n", "unclear which two columns"),
        ("a b 1 2\na c 2 3\n", "several columns of numbers"),
    ],
)
def test_a_bad_set_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        scored(text)


@pytest.mark.parametrize(
    "text",
    [
        "royal,man,king,woman,queen\nroyal,woman,queen,man,king",
        "My questions\nman\tking\twoman\tqueen\troyal\nwoman\tqueen\tman\tking\troyal",
        "id,answer,category,b,a,c\n1,queen,royal,king,man,woman\n2,king,royal,queen,woman,man",
    ],
)
def test_analogies_in_any_order_of_columns(text):
    assert [(section.name, section.score, section.total) for section in scored(text).sections] == [
        ("royal", 1, 2)
    ]


def test_scores_agree_with_gensim(data):
    names = "questions-words.txt", "wordsim353.tsv", "simlex999.txt"
    analogies, *pairs = (data / "eval" / name for name in names)
    rng = np.random.RandomState(0)
    vectors = {}
    # Each pair of an analogy is roughly one step apart, so that many answers are right.
    for line in analogies.read_text().splitlines():
        if line.startswith(":"):
            step = rng.randn(24)
        else:
            a, b, *_ = line.split()
            start = vectors.setdefault(a, rng.randn(24))
            vectors.setdefault(b, start + step + rng.randn(24) / 2)
    for path in pairs:
        vectors |= {
            word: rng.randn(24) for word in path.read_text().lower().split() if word not in vectors
        }
    words = rng.permutation(list(vectors)).tolist()
    model = firth.Model(words, [vectors[word] for word in words])
    peer = model.to_gensim()
    expected, sections = peer.evaluate_word_analogies(analogies, restrict_vocab=2000)
    score = firth.evaluate(model, analogies, max_vocab=2000)
    assert 0.2 < expected < 0.95
    assert score.score == pytest.approx(expected, abs=1e-3)
    assert [section.answered for section in score.sections] == [
        len(section["correct"] + section["incorrect"]) for section in sections[:-1]
    ]
    for path in pairs:
        _, expected, _ = peer.evaluate_word_pairs(path, restrict_vocab=2000)
        assert firth.evaluate(model, path, max_vocab=2000).score == pytest.approx(
            expected.statistic, abs=1e-4
        )


def test_the_swedish_sets_are_read_whole(data):
    for name in ("sweanalogy_test.tsv", "supersim-superlim-relatedness_test.tsv"):
        path = data / "eval" / name
        assert firth.evaluate(MODEL, path).total == len(path.read_text("utf-8").splitlines()) - 1


@pytest.fixture
def mirror(monkeypatch):
    """A server of our section. It serves the folder `served`, and notes what is asked for."""
    Path("served").mkdir()
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory="served")

        def log_message(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("FIRTH_CACHE", "cache")
        monkeypatch.setenv("FIRTH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield asked
        server.shutdown()


def test_text8_is_downloaded_verified_and_cached(cli, mirror, monkeypatch):
    assert cli("vocab", "text8").refused(
        "could not be downloaded", "/text8.zip and save it as", "cache/text8.zip"
    )
    with zipfile.ZipFile("served/text8.zip", "w") as archive:
        archive.writestr("text8", " ".join(topic_lines()))
    assert cli("vocab", "text8").refused("wrong checksum")
    assert not list(Path("cache").iterdir())
    digest = hashlib.md5(Path("served/text8.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(downloads.FILES, "text8.zip", ("", f"md5:{digest}"))
    mirror.clear()
    cli("train", "text8", "-o", "model", "--dim", 16, "--epochs", 1, code=0)
    assert len(firth.vocab("text8")) == 60
    assert mirror == ["/text8.zip"]
    Path("text8").write_text("my own file")
    assert list(firth.vocab("text8", min_count=1)) == ["file", "my", "own"]


def test_with_no_set_the_english_ones_are_fetched(cli, mirror, saved, data):
    for path in (data / "eval").iterdir():
        Path("served", path.name).symlink_to(path)
    scores = json.loads(cli("evaluate", saved, "--json", code=0).out)
    assert [score["total"] for score in scores] == [19_544, 353, 999]
