"""Search by keywords and vectors, and the saved index."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from corpora import topic_lines

import firth
from firth.errors import FirthWarning, InputError, SettingsError
from firth.text.words.tokenizer import Tokenizer

TEXTS = ["a1 a2 a3", "b1 b2 e404 b3 b4 b5 b6 b7 b8", "", "a4 a5", "b1 b2 b3", "e404", "c1 c2 a1"]
ENGLISH = ["The batteries of the phone were dying.", "It is a fine day.", "To be or not to be."]


def excerpts(*args, **options):
    return [match.excerpt for match in firth.search(*args, **options)]


def test_keyword_scores_are_those_of_bm25(model):
    documents = [text.split() for text in TEXTS]
    mean_length = sum(map(len, documents)) / len(documents)

    def bm25(document, word):
        holders = sum(word in other for other in documents)
        idf = math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
        uses = document.count(word)
        return idf * uses / (uses + 1.5 * (0.25 + 0.75 * len(document) / mean_length))

    scores = {" ".join(words): bm25(words, "a1") + 2 * bm25(words, "b2") for words in documents}
    expected = {text: score / max(scores.values()) for text, score in scores.items() if score}
    matches = firth.search(model, TEXTS, "a1 b2 b2", rank_by="keywords")
    assert {match.excerpt: match.relevance for match in matches} == pytest.approx(expected)


def test_a_word_that_the_model_lacks_is_found_and_decides(model):
    assert excerpts(model, TEXTS, "E404") == ["e404", TEXTS[1]]
    assert excerpts(model, TEXTS, "e404 b1")[0] == TEXTS[1]
    with pytest.warns(FirthWarning, match="skipped: zzz"):
        assert excerpts(model, TEXTS, "e404 zzz")[0] == "e404"
    with pytest.raises(InputError, match="the model has no word"):
        firth.search(model, TEXTS, "e404", rank_by="vectors", quiet=True)


def test_a_text_on_the_subject_is_found_without_a_shared_word(model):
    assert excerpts(model, TEXTS, "a2")[0] == "a1 a2 a3"
    assert "a4 a5" in excerpts(model, TEXTS, "a2", topn=3)
    assert excerpts(model, TEXTS, "a2", rank_by="keywords") == ["a1 a2 a3"]


def test_ranking_by_vectors_gives_the_cosines(model):
    matches = firth.search(model, TEXTS, "a2", rank_by="vectors", quiet=True)
    vectors = model.embed([match.excerpt for match in matches])
    query = model.embed("a2")
    cosines = vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
    assert [match.relevance for match in matches] == pytest.approx(sorted(cosines)[::-1], abs=1e-6)
    assert len(matches) == 5


def test_endings_and_stop_words_follow_the_language(model):
    assert excerpts(model, ENGLISH, "the battery is") == ENGLISH[:1]
    assert excerpts(model, ENGLISH, "not to be") == ENGLISH[2:]
    swedish = ["Han och hon såg på flickorna.", "Det är en dag."]
    assert excerpts(model, swedish, "flicka") == swedish[:1]
    assert excerpts(model, ["taloissa", "kissa"], "talo", language="finnish") == ["taloissa"]
    with pytest.raises(InputError, match="no word"):
        firth.search(model, ENGLISH, "battery", language="none")
    with pytest.raises(SettingsError, match="swedish"):
        firth.search(model, ENGLISH, "battery", language="sv")


def test_a_language_whose_stop_words_are_a_small_share_is_told(model):
    stop_words = "ve bu da de ile için gibi daha çok en ama veya "
    rare_words = " ".join(f"kod{number}" for number in range(200))
    turkish = ["kitaplar", stop_words * 2 + rare_words]
    assert excerpts(model, turkish, "kitap") == ["kitaplar"]


def test_a_document_is_named_by_a_number_or_by_a_field_with_its_value(model):
    Path("rows.csv").write_text("id,shelf,text\n7,8,red wine\n8,1,green tea\n9,1,red wine tea\n")
    for like, others in [(7, ["9"]), ("id=8", ["9"]), ("id=9", ["7", "8"])]:
        matches = firth.search(model, "rows.csv", like=like, column="text", rank_by="keywords")
        assert sorted(match.fields["id"] for match in matches) == others
    with pytest.raises(InputError, match="fits several documents"):
        firth.search(model, "rows.csv", like=8, column="text")


def test_each_word_of_a_phrase_is_a_keyword():
    tokenizer = Tokenizer(phrases=(frozenset({("new", "york")}),))
    model = firth.Model(["new_york", "city"], np.eye(2), tokenizer=tokenizer)
    texts = ["city", "New York city", "", "old town", "York"]
    assert excerpts(model, texts, "york", rank_by="keywords") == ["York", "New York city"]
    assert excerpts(model, texts, "town") == ["old town"]


@pytest.mark.parametrize("texts", [[], [""]])
def test_a_corpus_without_words_has_no_matches(model, texts):
    assert firth.search(model, iter(texts), "a1") == []


def test_an_encoded_corpus_can_be_searched(model):
    corpus = firth.encode(["a1 a2", "b1 e404", "c1"], min_count=1)
    assert [match.document for match in firth.search(model, corpus, "e404")] == ["document 2"]


@pytest.fixture
def index(cli, saved):
    with open("in.csv", "w", newline="") as file:
        rows = [(f"n{number}", text) for number, text in enumerate(TEXTS)]
        csv.writer(file).writerows([("id", "body"), *rows])
    cli("embed", saved, "in.csv", "--column", "body", "-o", "in.index", code=0)
    return "in.index"


def test_a_saved_index_answers_as_the_corpus_did(cli, saved, index):
    searches = [["a1 e404"], ["--like", "n4"], ["b1", "--rank-by", "vectors"]]
    expected = [
        cli("search", saved, "in.csv", *words, "--column", "body", "--json", code=0).out
        for words in searches
    ]
    Path("in.csv").unlink()
    assert [cli("search", saved, index, *words, "--json").out for words in searches] == expected
    assert json.loads(expected[1])[0]["fields"]["id"] == "n1"
    assert {path.suffix for path in Path(index).iterdir()} == {".json", ".jsonl", ".safetensors"}


def test_an_index_that_is_saved_anew_is_read_anew(cli, model, saved, index):
    assert excerpts(model, index, "c1")[0] == TEXTS[-1]
    assert cli("embed", saved, "in.csv", "-o", index).refused("--overwrite")
    made = firth.make_index(model, ["c1 c9"], output=index, overwrite=True, quiet=True)
    assert excerpts(model, index, "c1") == excerpts(model, made, "c1") == ["c1 c9"]


def test_an_index_of_another_model_is_refused(index):
    other = firth.train(topic_lines(), dim=16, epochs=1, quiet=True)
    with pytest.raises(InputError, match="index was made with another model"):
        firth.search(other, index, "a1")


def test_what_an_index_cannot_obey_is_refused(cli, saved, index):
    cli("search", saved, index, "a1", "--column", "body", code=0)
    assert cli("search", saved, index, "a1", "--column", "id").refused("--column body, not id")
    assert cli("search", saved, index, "a1", "--where", "id=n1").refused("when you make")
    assert cli("search", saved, index, "a1", "a2").refused("quotation marks")
    assert cli("train", index, "-o", "other").refused("is a search index")


def test_a_damaged_index_is_refused(cli, saved, index):
    (arrays,) = Path(index).glob("arrays-*")
    arrays.write_bytes(arrays.read_bytes()[:-4])
    assert cli("search", saved, index, "a1").refused("is damaged")
