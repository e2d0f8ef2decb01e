"""An update trains and reads as the earlier model did, unless it is told otherwise."""

import copy
import dataclasses
import json
import os
import threading
from pathlib import Path

import pandas as pd
import pytest
from corpora import same_model, topic_lines

import firth
from firth.errors import FirthWarning, InputError, SettingsError

QUICK = {"epochs": 1, "min_count": 1, "quiet": True}
LINES = topic_lines(200)


def first(source, **options):
    return firth.train(source, **{"method": "cbow", "dim": 8} | QUICK | options)


def update(source, model, **options):
    return firth.train(source, init=model, **QUICK | options)


def new_words(model, earlier):
    return set(model.words) - set(earlier.words)


def events(items, **renamed):
    """Twenty users, who each see these items in this order. The rows are in the reverse order."""
    rows = [
        {"user": user, "item": item, "time": time}
        for user in range(20)
        for time, item in enumerate(items)
    ]
    return pd.DataFrame(rows[::-1]).rename(columns=renamed)


@pytest.fixture(scope="module")
def sessions():
    return first(events(["SKU-1", "SKU-2"]), column="item", group_by="user", order_by="time")


@pytest.mark.parametrize(
    "options",
    [
        {"method": "skipgram", "window": 3, "negatives": 7, "negative_exponent": 0.1},
        {"method": "cbow", "subsample": 0, "vectors": "sum", "keep_contexts": True},
        {"method": "glove", "window": "all", "x_max": 3, "alpha": 0.5},
    ],
    ids=str,
)
def test_the_method_and_its_settings_pass_down_a_chain(options):
    earlier = first(LINES, **options)
    model = update(LINES, update(LINES, earlier))
    assert options.items() <= model.settings.items()
    assert same_model(update(LINES, earlier), update(LINES, earlier, **options))


def test_a_given_option_wins_and_another_family_of_methods_has_its_own_defaults():
    earlier = first(LINES, method="glove", window=30, seed=5, learning_rate=0.3)
    settings = update(LINES, earlier, window=2).settings
    assert (settings["window"], settings["seed"], settings["learning_rate"]) == (2, 1, 0.175)
    assert update(LINES, earlier, method="cbow").settings["window"] == 10


def test_a_model_of_the_svd_is_updated_by_cbow(capsys):
    earlier = firth.train(LINES, method="svd", dim=8, quiet=True)
    assert update(LINES, earlier, quiet=False).settings["method"] == "cbow"
    assert "the method is cbow and not svd" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("corpus", "options", "expected"),
    [
        (LINES, {}, {"new", "word"}),
        (LINES, {"keep_case": True}, {"New", "word"}),
        (LINES, {"pretokenized": True}, {"New,word"}),
        ([line.split() for line in LINES], {}, {"New,word"}),
    ],
)
def test_texts_are_cut_into_words_as_the_model_cuts_them(corpus, options, expected):
    earlier = first(corpus, **options)
    assert new_words(update(["a1 New,word"], update(LINES, earlier)), earlier) == expected


def test_texts_can_be_cut_by_rules_for_a_model_of_token_lists():
    earlier = first([line.split() for line in LINES])
    model = update(["a1 New,word"], earlier, pretokenized=False)
    assert new_words(model, earlier) == {"new", "word"}


def test_token_lists_do_not_change_how_the_model_reads_texts():
    earlier = first(LINES)
    assert update([["a1", "b1"]], earlier).tokenizer == earlier.tokenizer


def test_the_version_of_the_rules_for_words_is_kept():
    earlier = copy.copy(first(LINES))
    earlier.tokenizer = dataclasses.replace(earlier.tokenizer, rules=1)
    model = update(["a1 3.14"], earlier)
    assert (new_words(model, earlier), model.tokenizer.rules) == ({"3", "14"}, 1)


def test_the_model_s_phrases_are_joined_and_new_ones_are_sought_only_on_request():
    earlier = first([f"{line} new york" for line in LINES], phrases=True)
    once = update(["a1 New York"], earlier)
    assert once.counts[once.index("new_york")] == len(LINES) + 1
    assert (new_words(once, earlier), once.tokenizer) == (set(), earlier.tokenizer)
    lines = [f"los angeles {line} new york" for line in LINES]
    assert new_words(update(lines, earlier), earlier) == {"los", "angeles"}
    with_more = update(lines, earlier, phrases=True)
    assert with_more.tokenizer.tokenize("Los Angeles a1 New York")[::2] == [
        "los_angeles",
        "new_york",
    ]
    with pytest.warns(FirthWarning, match="phrases of --init are not joined"):
        update(firth.encode(lines, min_count=1, quiet=True), earlier)


def write_conllu(name, *words_and_lemmas):
    rows = [
        f"{number}\t{word}\t{lemma}" + "\t_" * 7
        for number, (word, lemma) in enumerate(words_and_lemmas, 1)
    ]
    Path(name).write_text(("\n".join(rows) + "\n\n") * 20)
    return name


def test_a_model_of_lemmas_reads_lemmas():
    earlier = first(write_conllu("old.conllu", ("cats", "cat"), ("ran", "run")), token="lemma")
    annotated = write_conllu("new.conllu", ("mice", "mouse"), ("ran", "run"))
    with pytest.raises(SettingsError, match="--token word contradicts"):
        update(annotated, earlier, token="word")
    with pytest.raises(SettingsError, match=r"not annotated.*pass --token word"):
        update(["mice ran"], earlier)
    from_plain_text = update(["dog run"], earlier, token="word")
    assert new_words(update(annotated, from_plain_text), earlier) == {"dog", "mouse"}


def test_the_column_of_texts_is_read_where_a_table_has_it():
    earlier = first(pd.DataFrame({"id": "x", "body": LINES}), column="body")
    both = pd.DataFrame({"text": ["a1 title"], "body": ["a1 story"]})
    assert new_words(update(both, earlier), earlier) == {"story"}
    assert new_words(update(both, earlier, column="text"), earlier) == {"title"}
    assert new_words(update(both[["text"]], earlier), earlier) == {"title"}
    assert new_words(update(both, update(["a1 a2"], earlier)), earlier) == {"story"}


@pytest.mark.parametrize("shape", ["frame", "records", "generator", "csv", "jsonl", "parquet"])
def test_a_table_of_events_is_read_by_the_model_s_columns(sessions, shape):
    table = events(["SKU-2", "Green tea", "SKU-1"])
    table.to_csv("events.csv", index=False)
    table.to_parquet("events.parquet")
    records = table.to_dict("records")
    Path("events.jsonl").write_text("\n".join(map(json.dumps, records)))
    in_memory = {"frame": table, "records": records, "generator": iter(records)}
    model = update(in_memory.get(shape, f"events.{shape}"), sessions)
    spelled_out = update(table, sessions, column="item", group_by="user", order_by="time")
    assert new_words(model, sessions) == {"Green tea"}
    assert same_model(model, spelled_out)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_read_only_once(sessions):
    table = events(["SKU-2", "Green tea"])
    os.mkfifo("pipe")
    text = table.to_csv(index=False)
    threading.Thread(target=Path("pipe").write_text, args=(text,), daemon=True).start()
    assert same_model(update("pipe", sessions, input_format="csv"), update(table, sessions))


def test_lists_and_lines_are_sequences_for_a_model_of_events(sessions):
    items = ["SKU-2", "SKU-3", "SKU-1"]
    Path("lines.txt").write_text(f"{' '.join(items)}\n" * 20)
    from_table = update(events(items), sessions)
    for source in ([items] * 20, iter([items] * 20), "lines.txt"):
        model = update(source, sessions)
        assert same_model(model, from_table)
    assert new_words(update(events(["SKU-1", "SKU-4"]), model), model) == {"SKU-4"}
    assert "order_by" not in update([items] * 20, sessions, baskets=True).settings


def test_a_table_with_other_columns_needs_only_those_to_be_named(sessions):
    items = ["SKU-2", "SKU-3", "SKU-1"]
    expected = update(events(items), sessions)
    for heading, option in {"item": "column", "user": "group_by", "time": "order_by"}.items():
        table = events(items, **{heading: "renamed"})
        with pytest.raises((InputError, SettingsError), match=option.replace("_", "-")):
            update(table, sessions)
        assert same_model(update(table, sessions, **{option: "renamed"}), expected)


def test_baskets_need_not_be_named_again():
    baskets = [line.split() for line in LINES]
    earlier = first(baskets, baskets=True)
    model = update(baskets, earlier)
    assert same_model(model, update(baskets, earlier, baskets=True))
    for name in ("baskets", "subsample", "negatives", "negative_exponent", "vectors"):
        assert model.settings[name] == earlier.settings[name]


def test_baskets_that_were_once_cut_into_words_still_are():
    earlier = first(["Milk tea"] * 20)
    earlier.settings["baskets"] = True
    model = update(["Milk Jam"] * 20, earlier)
    assert (new_words(model, earlier), model.settings["baskets"]) == ({"jam"}, True)
    assert model.recommend("Jam")[0][0] == "milk"


def test_a_vector_file_decides_only_the_width_and_the_case():
    first(["Paris a1"] * 20, keep_case=True).export("vectors.txt")
    assert update(["Paris, Rome."], "vectors.txt").words == ["Paris", "a1", "Rome"]
    assert "Rome." in update(["Paris Rome."], "vectors.txt", pretokenized=True).words


@pytest.mark.parametrize(
    ("trained_with", "options", "message"),
    [
        ({}, {"dim": 50}, "--init has 8 dimensions"),
        ({}, {"keep_case": True}, "--keep-case contradicts.*lower case"),
        ({"keep_case": True}, {"keep_case": False}, "was trained with --keep-case"),
        ({}, {"pretokenized": True}, "--pretokenized contradicts"),
        ({"pretokenized": True}, {"pretokenized": False}, "was trained with --pretokenized"),
        ({}, {"token": "lemma"}, "was not trained on lemmas"),
        ({}, {"baskets": True}, "--baskets contradicts.*words of texts"),
        ({"baskets": True}, {"baskets": False}, "was trained on baskets"),
        ({}, {"vectors": "input"}, "another kind of vectors"),
        ({}, {"keep_contexts": True}, "no output vectors"),
        ({}, {"phrases": True, "freeze": True}, "new phrases would change"),
        ({}, {"method": "svd"}, "--init applies to skipgram, cbow, glove; not to svd"),
    ],
    ids=str,
)
def test_an_option_that_contradicts_the_model_is_refused_before_any_reading(
    trained_with, options, message
):
    earlier = first(LINES, **trained_with)
    with pytest.raises(SettingsError, match=message):
        update("missing.txt", earlier, **options)


def test_an_encoded_corpus_that_contradicts_the_model_is_refused(sessions):
    corpus = firth.encode(LINES, min_count=1, quiet=True)
    with pytest.raises(SettingsError, match=r"was made with --keep-case off.*Make it again"):
        update(corpus, first(LINES, keep_case=True))
    with pytest.raises(SettingsError, match="was made with --baskets off"):
        update(corpus, sessions)


def test_the_command_inherits_too(cli):
    events(["SKU-1", "SKU-2"]).to_csv("june.csv", index=False)
    events(["SKU-1", "SKU-3"]).to_csv("july.csv", index=False)
    reading = ["--column", "item", "--group-by", "user", "--method", "skipgram", "--dim", 8]
    cli("train", "june.csv", "-o", "june", "--epochs", 1, *reading, code=0)
    cli("train", "july.csv", "-o", "july", "--epochs", 1, "--init", "june", code=0)
    model = firth.load("july")
    assert model.settings["method"] == "skipgram"
    assert {item for item, _ in model.recommend("SKU-1", topn=2)} == {"SKU-2", "SKU-3"}


@pytest.mark.parametrize("limit", [{"min_count": 5}, {"max_vocab": 1}], ids=str)
@pytest.mark.parametrize("is_vector_file", [False, True])
def test_the_limits_on_the_vocabulary_apply_only_to_new_words(limit, is_vector_file):
    earlier = first(LINES)
    if is_vector_file:
        earlier = firth.Model(earlier.words, earlier.matrix)
    model = update(["a1 rare common a2 a2"] + ["common common"] * 3, earlier, **limit)
    assert new_words(model, earlier) == {"common"}
    for word, uses in {"a1": 1, "a2": 2, "a3": 0}.items():
        assert model.counts[model.index(word)] == earlier.counts[earlier.index(word)] + uses


def test_one_basket_of_known_items_counts(sessions):
    model = update([["SKU-1", "SKU-2"]], sessions, min_count=5)
    assert model.counts.tolist() == [21, 21]


def test_an_encoded_corpus_that_has_lost_its_rare_words_is_pointed_out(capsys):
    earlier = first(LINES)
    for min_count in (1, 2):
        corpus = firth.encode(LINES, min_count=min_count, quiet=True)
        firth.train(corpus, init=earlier, epochs=1)
        assert ("without its rare words" in capsys.readouterr().err) == (min_count == 2)


def test_the_conditions_that_selected_the_model_s_corpus_are_pointed_out():
    table = pd.DataFrame({"text": LINES, "quantity": [1, -1] * 100, "shop": "x"})
    earlier = first(table, where=["quantity=1..", "shop=x"])
    with pytest.warns(FirthWarning, match='--where "quantity=1.." --where "shop=x"') as caught:
        update(table, earlier)
    assert len(caught) == 1
    assert update(table, earlier, where="quantity=-1").corpus["documents"] == 100
    selected = firth.encode(table, where="quantity=1..", min_count=1, quiet=True)
    assert update(selected, earlier).corpus["documents"] == 100


def test_text_for_a_model_of_items_is_said_to_have_been_read_as_baskets(sessions):
    Path("speech.txt").write_text("We meet today, and we thank you.\nThe union is strong.\n")
    with pytest.raises(InputError, match=r"speech\.txt was read as baskets of items"):
        update("speech.txt", sessions, min_count=5)
    with pytest.warns(FirthWarning, match="shares no word.*read as baskets of items"):
        update("speech.txt", sessions)
