import itertools
import json
import math
import re
import statistics
from pathlib import Path

import numpy as np
import pytest
from corpora import purity, topic_lines
from scipy.stats import ortho_group

import firth
from firth.analysis.statistics.control import Distances, permutation_test
from firth.errors import FirthWarning, InputError

SMALL = {"dim": 16, "epochs": 5, "quiet": True}
FLAGS = ["--dim", 16, "--deals", 2]
MANY = "abcdefghijkl"


def swapped(lines):
    return [
        " ".join({"a1": "b1", "b1": "a1"}.get(word, word) for word in line.split())
        for line in lines
    ]


def test_procrustes_recovers_a_known_rotation():
    target = firth.Model([f"w{at}" for at in range(50)], np.random.RandomState(0).randn(50, 8))
    turned = firth.Model(
        target.words[::-1], target.matrix[::-1] @ ortho_group.rvs(8, random_state=1)
    )
    np.testing.assert_allclose(firth.align(turned, target).matrix[::-1], target.matrix, atol=1e-5)
    assert max(abs(change.score) for change in firth.compare(turned, target).changes()) < 1e-6


def test_planted_changes_come_first_and_are_significant(cli):
    for name, lines in (
        ("a", topic_lines(4000, 1, MANY)),
        ("b", swapped(topic_lines(4000, 2, MANY))),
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
    assert (
        len(
            firth.compare(
                topic_lines(4000, 1, MANY), topic_lines(4000, 2, MANY), **SMALL
            ).significant
        )
        <= 1
    )


def novels(count, seed):
    """Each has a few words that it uses in its own way."""
    texts = []
    for at in range(seed, seed + count):
        own = np.random.RandomState(at).choice([a + b for a in MANY for b in "123"], 4, False)
        habits = dict(zip(own, own[::-1], strict=True))
        lines = (line.split() for line in topic_lines(500, at, MANY))
        texts.append("\n".join(" ".join(habits.get(word, word) for word in line) for line in lines))
    return texts


def test_a_few_long_documents_are_not_tested_and_it_says_why():
    with pytest.warns(FirthWarning, match="too few documents.*4 and 4 can be dealt in only 35"):
        result = firth.compare(novels(4, 0), novels(4, 4), dim=16, quiet=True)
    assert {(own.p_value, own.significant) for own in result.changes()} == {(None, None)}


def test_whole_documents_are_dealt_so_their_habits_are_not_flagged():
    results = [firth.compare(novels(7, at), novels(7, at + 7), dim=16) for at in range(0, 70, 14)]
    assert all(result.deals for result in results)
    assert sum(len(result.significant) for result in results) <= 1


def test_two_single_files_are_dealt_in_blocks():
    sides = topic_lines(4000, 1, MANY), swapped(topic_lines(4000, 2, MANY))
    with pytest.warns(FirthWarning, match="these very texts differ"):
        result = firth.compare(*(["\n".join(lines)] for lines in sides), dim=16, deals=2)
    assert set(result.significant[:2]) == {"a1", "b1"}


def test_a_word_that_is_too_rare_on_one_side_has_its_real_count(cli):
    for name, uses in (("a", 3), ("b", 9)):
        lines = topic_lines(seed=uses) + ["a1 seldom scarce"] * 3 + ["a1 seldom"] * (uses - 3)
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    asked = ["compare", "a.jsonl", "b.jsonl", "--words", "seldom,Scarce", *FLAGS]
    paths = json.loads(cli(*asked, "--json", "-o", "paths.svg", code=0).out)
    assert [(own["counts"], own["too_rare"]) for own in paths] == [
        ([3, 9], [True, False]),
        ([3, 3], [True, True]),
    ]
    assert re.search(r"a.jsonl +3 +- +\(too rare\)", cli(*asked, code=0).out)


def test_a_word_is_not_flagged_for_being_rare():
    rng, counts = np.random.RandomState(0), np.geomspace(5, 5000, 5000)

    def deal():
        return Distances(rng.lognormal(0, 0.2, 5000) / counts**0.5, np.log(counts)[:, None])

    observed = deal()
    observed.values[4000] *= 5  # Still less than any rare word's.
    assert np.flatnonzero(permutation_test(observed, [deal() for _ in range(4)])[2]).tolist() == [
        4000
    ]


def test_models_and_vector_files_compare_without_a_control(cli, saved):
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
    for seed, line in itertools.chain.from_iterable(
        zip([at] * 900, topic_lines(900, at), strict=True) for at in (1, 2)
    ):
        lines += [
            f'<text year="{seed}">',
            "<sentence>",
            *map(token.format, line.split()),
            "</sentence>",
            "</text>",
        ]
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
    with pytest.raises(InputError, match=message):
        firth.compare(*sides, **({} if isinstance(sides[0], firth.Model) else SMALL))


def test_resamples_give_intervals(cli):
    model = firth.train([*topic_lines(), "once a1 " * 5], resamples=8, output="model", **SMALL)
    assert model.resamples.shape == (8, 61, 16)
    assert all(purity(firth.Model(model.words[:60], own[:60])) > 0.9 for own in model.resamples)
    assert 0 < np.count_nonzero(model.resamples[:, 60].any(axis=1)) < 8
    near = json.loads(cli("similar", "model", "b1", "--json", "--top", 30, code=0).out)
    assert near[0]["low"] < near[0]["cosine"] < near[0]["high"]
    assert (near[0]["top_ten_share"], near[-1]["top_ten_share"]) == (1, pytest.approx(0, abs=0.2))
    assert "95% interval" in cli("similar", "model", "b1", code=0).out
    place = firth.axis(model, ["a1", "a2"], ["b1", "b2"], ["b3"]).positions[0]
    assert 0 < place.low < place.high
    assert firth.weat(model, ["a3", "a4"], ["b3", "b4"], ["a1", "once"], ["b1"]).low > 1


@pytest.mark.parametrize("resamples", [3, 10, 50])
def test_intervals_cover_the_truth_95_times_in_100(resamples):
    random, covered = np.random.RandomState(0), []
    for _ in range(1000):
        angles = random.normal(1, 0.05, 1 + resamples)
        matrices = np.array([[[1, 0], [np.cos(at), np.sin(at)]] for at in angles], np.float32)
        model = firth.Model("ab", matrices[0], resamples=matrices[1:])
        (near,) = model.most_similar_with_intervals("a")
        covered.append(near.low <= math.cos(1) <= near.high)
    assert 0.93 < np.mean(covered) < 0.97


def test_a_word_of_one_document_gets_a_wide_interval():
    model = firth.train([*topic_lines(), "once a1 a2 " * 90], resamples=12, **SMALL)
    rare, common = (model.most_similar_with_intervals(word)[0] for word in ("once", "b1"))
    assert rare.high - rare.low > 0.8 > 3 * (common.high - common.low)
    assert rare.top_ten_share <= model.resamples[:, model.index("once")].any(axis=1).mean() < 1


def test_with_few_documents_blocks_are_drawn(topics):
    with pytest.warns(FirthWarning, match="blocks of segments"):
        model = firth.train(topics, resamples=2, **SMALL)
    assert not np.array_equal(*model.resamples)


ANGLES = {"x1": 10, "x2": 35, "x3": 60, "y1": 50, "y2": 80, "a1": 0, "a2": 20, "b1": 90, "b2": 75}
FLAT = firth.Model(
    list(ANGLES),
    [(math.cos(math.radians(at)) * 3, math.sin(math.radians(at)) * 3) for at in ANGLES.values()],
)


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


@pytest.mark.parametrize("flag", ["--json", "--csv"])
def test_the_methods_paragraph_is_not_dropped_in_silence(cli, saved, flag):
    assert cli("compare", saved, saved, flag, "--methods").refused("in a run of its own")
