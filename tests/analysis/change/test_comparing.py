"""`compare`, on made-up corpora in which the changes are known."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from corpora import dated_documents, topic_lines
from scipy.stats import ortho_group

import firth
from firth.errors import FirthWarning, InputError

SMALL = {"dim": 16, "epochs": 5, "quiet": True}
FLAGS = ["--dim", 16, "--deals", 2]
TWELVE_TOPICS = "abcdefghijkl"


def swapped(lines):
    """Plant a change, by letting a1 and b1 take each other's places."""
    return [
        " ".join({"a1": "b1", "b1": "a1"}.get(word, word) for word in line.split())
        for line in lines
    ]


def test_procrustes_recovers_a_known_rotation():
    target = firth.Model(
        [f"w{number}" for number in range(50)], np.random.RandomState(0).randn(50, 8)
    )
    rotated = firth.Model(
        target.words[::-1], target.matrix[::-1] @ ortho_group.rvs(8, random_state=1)
    )
    np.testing.assert_allclose(firth.align(rotated, target).matrix[::-1], target.matrix, atol=1e-5)
    assert max(abs(change.score) for change in firth.compare(rotated, target).changes()) < 1e-6


def test_planted_changes_come_first_and_are_significant(cli):
    for name, lines in (
        ("a", topic_lines(4000, 1, TWELVE_TOPICS)),
        ("b", swapped(topic_lines(4000, 2, TWELVE_TOPICS))),
    ):
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    changes = json.loads(cli("compare", "a.jsonl", "b.jsonl", "--json", *FLAGS, code=0).out)
    assert len(changes) == 120
    assert {change["word"] for change in changes[:2]} == {"a1", "b1"}
    assert all(change["significant"] for change in changes[:2])
    assert sum(change["significant"] for change in changes) <= 4
    first = changes[0]
    assert {near[0] for near in first["neighbours"][0]} == {first["word"][0]}
    assert {near[0] for near in first["neighbours"][1]} == {"a", "b"} - {first["word"][0]}
    assert first["counts"][0] == firth.vocab("a.jsonl")[first["word"]]


def test_with_no_change_nothing_is_flagged():
    sides = topic_lines(4000, 1, TWELVE_TOPICS), topic_lines(4000, 2, TWELVE_TOPICS)
    assert len(firth.compare(*sides, deals=2, **SMALL).significant) <= 1


def novels(count, first_seed):
    """Write long documents, each of which uses four words in a way of its own."""
    words = [topic + digit for topic in TWELVE_TOPICS for digit in "123"]
    texts = []
    for seed in range(first_seed, first_seed + count):
        odd_words = np.random.RandomState(seed).choice(words, 4, replace=False)
        habits = dict(zip(odd_words, odd_words[::-1], strict=True))
        lines = (line.split() for line in topic_lines(500, seed, TWELVE_TOPICS))
        texts.append("\n".join(" ".join(habits.get(word, word) for word in line) for line in lines))
    return texts


def test_a_few_long_documents_are_not_tested_and_it_says_why():
    with pytest.warns(FirthWarning, match="too few documents.*4 and 4 can be split.* only 35"):
        result = firth.compare(novels(4, 0), novels(4, 4), dim=16, quiet=True)
    assert {(change.p_value, change.significant) for change in result.changes()} == {(None, None)}


def test_whole_documents_are_shuffled_so_their_habits_are_not_flagged():
    results = [
        firth.compare(novels(7, seed), novels(7, seed + 7), dim=16) for seed in range(0, 42, 14)
    ]
    assert all(result.deals for result in results)
    assert sum(len(result.significant) for result in results) <= 1


def test_two_single_files_are_shuffled_in_blocks():
    sides = topic_lines(4000, 1, TWELVE_TOPICS), swapped(topic_lines(4000, 2, TWELVE_TOPICS))
    with pytest.warns(FirthWarning, match="these very texts differ"):
        result = firth.compare(*(["\n".join(lines)] for lines in sides), dim=16, deals=2)
    assert set(result.significant[:2]) == {"a1", "b1"}


def test_a_word_that_is_too_rare_on_one_side_has_its_real_count(cli):
    for name, uses in (("a", 3), ("b", 9)):
        lines = topic_lines(seed=uses) + ["a1 seldom scarce"] * 3 + ["a1 seldom"] * (uses - 3)
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    asked = ["compare", "a.jsonl", "b.jsonl", "--words", "seldom,Scarce", *FLAGS]
    paths = json.loads(cli(*asked, "--json", "-o", "paths.svg", code=0).out)
    assert [(path["counts"], path["too_rare"]) for path in paths] == [
        ([3, 9], [True, False]),
        ([3, 3], [True, True]),
    ]
    assert re.search(r"a.jsonl +3 +- +\(too rare\)", cli(*asked, code=0).out)


def test_models_and_vector_files_compare_without_a_test(cli, saved):
    firth.train(swapped(topic_lines(seed=1)), subsample=0, **SMALL).export("other.txt")
    changes = json.loads(cli("compare", saved, "other.txt", "--json", code=0).out)
    assert {change["word"] for change in changes[:2]} == {"a1", "b1"}
    assert changes[0]["counts"][0] > 0
    assert changes[0]["counts"][1] is None
    assert "compare the corpora" in cli("compare", saved, "other.txt", code=0).out
    assert cli("compare", saved, "other.txt", "--dim", 5).refused("applies to comparing corpora")


def test_slices_of_a_table_give_a_path(cli):
    periods = {
        "100": swapped(topic_lines(seed=3)),
        "9": topic_lines(seed=1),
        "10": topic_lines(seed=2),
    }
    rows = [f"{year},{line}" for year, lines in periods.items() for line in lines]
    Path("t.csv").write_text("\n".join(["Year,text", *["9,"] * 500, *rows]))
    asked = ["compare", "t.csv", "--by", "year", "--words", "a1", *FLAGS]
    (path,) = json.loads(cli(*asked, "--json", "-o", "path.svg", code=0).out)
    assert path["counts"] == [firth.vocab(periods[year])["a1"] for year in ("9", "10", "100")]
    assert path["distances"][1] < 0.2 < 0.5 < path["distances"][2]
    assert [near[0][0] for near in path["neighbours"]] == ["a", "a", "b"]
    assert path["neighbours"][2][0] in Path("path.svg").read_text()


@pytest.mark.parametrize("name", ["c.xml", "c.vrt"])
def test_slices_by_a_korp_attribute(name):
    token = "<w>{}</w>" if name == "c.xml" else "{}"
    lines = ["<corpus>"]
    for year in (1, 2):
        for line in topic_lines(900, seed=year):
            tokens = map(token.format, line.split())
            lines += [f'<text year="{year}">', "<sentence>", *tokens, "</sentence>", "</text>"]
    Path(name).write_text("\n".join([*lines, "</corpus>"]))
    result = firth.compare(name, by="year", deals=1, **SMALL)
    assert result.names == ["1", "2"]
    assert result.models[1].counts.sum() == len(" ".join(topic_lines(900, 2)).split())


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ((topic_lines(topics="ab"), topic_lines(topics="bc")), "share only 10 words"),
        ((topic_lines(), ["..."]), "side 2 is empty"),
        ((firth.Model(["a"], [[1]]), firth.Model(["a"], [[1, 2]])), "1 and 2 dimensions"),
        ((firth.Model(["a"], [[1]]), topic_lines()), "cannot be compared with a corpus"),
    ],
    ids=["few shared", "empty", "dimensions", "mixed"],
)
def test_a_bad_comparison_is_refused(sides, message):
    options = {} if isinstance(sides[0], firth.Model) else SMALL
    with pytest.raises(InputError, match=message):
        firth.compare(*sides, **options)


@pytest.mark.parametrize("flag", ["--json", "--csv"])
def test_the_methods_paragraph_is_not_dropped_in_silence(cli, saved, flag):
    assert cli("compare", saved, saved, flag, "--methods").refused("in a run of its own")


def test_only_a_real_change_goes_beyond_chance_in_the_slices_between():
    source = list(dated_documents(1, lambda year, _: "ab"[year >= 60]))
    result = firth.compare(source, by="year/20", dim=16, quiet=True)
    unchanged = [change for change in result.changes() if change.word != "bank"]
    assert len(unchanged) == 60
    assert 0.005 <= np.mean([change.beyond_chance[1:] for change in unchanged]) <= 0.1
    assert result.paths("bank")[0].beyond_chance[-1]
    assert result.paths("bank").to_polars()["slice"].to_list() == result.names
    assert "must move by" in result.summary()


def test_slices_of_noise_are_ranked_with_a_word_on_what_that_can_bear(cli):
    random = np.random.RandomState(0)
    lines = []
    for number in range(30):
        text = " ".join(f"w{word}" for word in random.randint(300, size=300))
        lines.append(json.dumps({"text": text, "n": number}))
    Path("in.jsonl").write_text("\n".join(lines))
    printed = cli("compare", "in.jsonl", "--by", "n/15", "--dim", 16, code=0).out
    assert len(re.findall(r"^w\d+ ", printed, re.MULTILINE)) == 30
    assert "*" not in printed
    assert "Take them as leads" in " ".join(printed.split())


def test_a_change_is_dated_without_the_stub_and_without_the_slices_that_lack_the_word():
    source = list(dated_documents(1, lambda year, _: "ab"[year >= 41], count=61))
    for year, document in enumerate(source):
        document["year"] += 19  # The first bin has one year.
        if year > 41:
            document["text"] += "\nc1 late c2"
        if year <= 20:
            document["text"] = document["text"].replace("bank", "")
    result = firth.compare(source, by="year/20", deals=2, dim=16, quiet=True)
    assert result.names == ["1919-1939", "1940-1959", "1960-1979"]
    assert "were joined as 1919-1939" in result.summary()
    bank, late = result.paths(["bank", "late"])
    assert (bank.significant, bank.when) == (True, "1960-1979")
    assert bank.distances == [None, None, pytest.approx(bank.step_distances[2])]
    assert (late.distances, late.verdict) == ([None] * 3, "not tested")


def texts_of_authors(authors, has_habit):
    """Write five documents by each author. One with the habit swaps a1 and b1."""
    for number in range(5 * authors):
        author = number // 5
        lines = topic_lines(60, number, TWELVE_TOPICS)
        text = "\n".join(swapped(lines) if has_habit(author) else lines)
        if author < 2:
            text += "\nc1 pet c2" * 3
        yield {"text": text, "author": f"n{author}", "party": author % 2}


def test_authors_are_shuffled_whole_and_a_word_of_one_author_gets_no_star():
    source = list(texts_of_authors(16, lambda author: author in (1, 3, 5)))
    options = {"by": "party", "dim": 16, "deals": 3, "quiet": True}
    by_author = firth.compare(source, **options)
    by_document = firth.compare(source, cluster_by="none", **options)
    assert (by_author.cluster_by, by_document.cluster_by) == ("author", None)
    assert by_author.verdicts["a1"].score < by_document.verdicts["a1"].score / 2
    (pet,) = by_author.paths("pet")
    assert (pet.verdict, pet.significant, pet.carried_by) == ("not tested", False, "n1")
    assert "from one author" in pet.note


def test_one_author_a_side_is_ranked_and_not_tested():
    source = [
        {**document, "author": f"n{document['party']}"}
        for document in texts_of_authors(8, lambda author: author % 2)
    ]
    with pytest.warns(FirthWarning, match="too few groups by author to test: 1 and 1"):
        result = firth.compare(source, by="party", dim=16, quiet=True)
    assert set(list(result.verdicts)[:2]) == {"a1", "b1"}
    assert {change.verdict for change in result.changes()} == {"not tested"}
