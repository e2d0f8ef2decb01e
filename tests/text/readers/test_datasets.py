"""Data sets as they are published: Hugging Face's folders, and MovieLens's ratings."""

import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from corpora import segments
from file_writers import expected_segments

import firth
from firth.errors import FirthWarning


@pytest.mark.parametrize("column", [None, "text"])
def test_a_saved_dataset_gives_its_texts_once(column):
    Path("saved/train").mkdir(parents=True)
    Path("saved/dataset_dict.json").write_text('{"splits": ["train"]}')
    Path("saved/train/dataset_info.json").write_text('{"citation": "", "description": "no"}')
    Path("saved/train/state.json").write_text(json.dumps({"_data_files": [{"filename": "no"}]}))
    table = pa.table({"text": ["Boats leave", None, "Carts cross"], "label": [0, 0, 1]})
    for name in ("data-00000-of-00001.arrow", "cache-0123456789abcdef.arrow"):
        with (
            pa.OSFile(f"saved/train/{name}", "wb") as file,
            pa.ipc.new_stream(file, table.schema) as stream,
        ):
            stream.write_table(table)
    assert segments("saved", column=column) == expected_segments("boats leave|carts cross")
    assert segments("saved", where="label=1") == [["carts", "cross"]]


def test_a_text_may_have_the_name_of_a_datasets_file():
    Path("texts").mkdir()
    Path("texts/state.json").write_text('{"text": "a b"}')
    assert segments("texts") == [["a", "b"]]


@pytest.mark.parametrize(("name", "separator"), [("ratings.dat", "::"), ("u.data", "\t")])
def test_movielens_ratings_are_a_table_of_events(name, separator):
    events = [
        (1, 2, 5, 978300009),
        (2, 10, 3.5, 978300001),
        (1, 11, 4, 978300002),
        (2, 2, 1, 978300003),
    ]
    Path(name).write_text("".join(separator.join(map(str, event)) + "\n" for event in events))
    assert firth.vocab(name, column=2, group_by=1, min_count=1) == {"2": 2, "10": 1, "11": 1}
    assert segments(name, column="item", group_by="user", order_by="timestamp") == (
        expected_segments("11 2|10 2")
    )


def test_movielens_titles_are_a_column():
    Path("movies.dat").write_text("1::Toy Story::Comedy\n2::Heat::Action\n3::Big Night::Drama\n")
    assert segments("movies.dat", column=2) == expected_segments("toy story|heat|big night")


def test_movielens_films_have_headings():
    Path("movies.dat").write_text("1::Up (2009)::Comedy\n2::Heat (1995)::Action\n3::Z (1969)::X\n")
    assert segments("movies.dat", column="title", where="item=1") == [["up", "2009"]]
    assert segments("movies.dat", column=3) == expected_segments("comedy|action|x")


def test_a_folder_leaves_out_vector_zips_mets_and_unread_markup():
    Path("mixed").mkdir()
    Path("mixed/a.txt").write_text("boats leave")
    Path("mixed/b.fods").write_text("<office:document><text:p>no</text:p></office:document>")
    Path("mixed/c.sbv").write_text("0:00:01.000,0:00:02.000\nno")
    Path("mixed/d.xml").write_text("<mets:mets><mets:name>no</mets:name></mets:mets>")
    with zipfile.ZipFile("mixed/e.zip", "w") as archive:
        for name, text in {"README": "no", "meta.json": '{"id": 6}', "model.txt": "1 1"}.items():
            archive.writestr(name, text)
    with pytest.warns(FirthWarning) as warnings:
        assert segments("mixed") == [["boats", "leave"]]
    for warning, reason in zip(warnings, ["as .ods", "as .srt", "METS", "vectors"], strict=True):
        assert reason in str(warning.message)
