"""One table in the spellings of Excel, R, pandas and JSON selects, slices and orders alike."""

import csv
import datetime
import json
import re
import warnings
from decimal import Decimal

import pandas as pd
import pytest
from corpora import segments
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth.analysis.bins import sliced
from firth.errors import FirthError, FirthWarning

COLUMNS = ("id", "price", "time")
CAUSES = "its day or its month first|may be [-0-9.]+ or [-0-9.]+|lost its last digits"

IDS = (
    st.integers(0, 200_000)
    | st.integers(1234567890123456789, 1234567890123456792)
    | st.just(100_000)
)
PRICES = st.integers(-20, 30).map(lambda hundreds: Decimal(100 * hundreds)) | st.decimals(
    -5000, 5000, places=2
)
TIMES = st.datetimes(datetime.datetime(1975, 1, 1), datetime.datetime(2029, 1, 1)).map(
    lambda time: time.replace(second=0, microsecond=0)
)
TABLES = st.lists(
    st.tuples(IDS, PRICES | st.none(), TIMES | st.none()), min_size=2, max_size=6
).filter(lambda rows: all(rows[0][column] is not None for column in (1, 2)))


def write_csv(rows, spellers, missing="", **dialect):
    with open("rows.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, **dialect)
        writer.writerow([*COLUMNS, "user", "text"])
        for number, row in enumerate(rows):
            pairs = zip(spellers, row, strict=True)
            cells = [missing if value is None else spell(value) for spell, value in pairs]
            writer.writerow([*cells, "u", f"r{number}"])
    return "rows.csv"


def excel_id(number):
    return f"{number:.5E}" if number >= 10**11 else number


def excel_price(price):
    return f"{price.normalize():,f}"


def in_german(text):
    return str(text).translate(str.maketrans(",.", ".,"))


def american_excel(rows):
    def time(value):
        return f"{value.month}/{value.day}/{value:%y} {value.hour}:{value:%M}"

    return write_csv(rows, (excel_id, excel_price, time))


def british_excel(rows):
    return write_csv(rows, (str, "{:,.2f}".format, "{:%d/%m/%Y %I:%M %p}".format))


def german_excel(rows):
    def price(value):
        return in_german(excel_price(value))

    return write_csv(rows, (str, price, "{:%d.%m.%Y %H:%M}".format), delimiter=";")


def r_id(number):
    return "1e+05" if number == 100_000 else number


def r_write_csv(rows):
    return write_csv(rows, (r_id, lambda price: f"{price.normalize():f}", str), "NA")


def r_write_csv2(rows):
    def price(value):
        return in_german(f"{value.normalize():f}")

    return write_csv(rows, (r_id, price, str), "NA", delimiter=";")


def frame(rows):
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"price": float, "time": "datetime64[ms]"})
    return table.assign(user="u", text=[f"r{number}" for number in range(len(rows))])


def pandas_csv(rows):
    frame(rows).to_csv("rows.csv")
    return "rows.csv"


def pandas_parquet(rows):
    frame(rows).to_parquet("rows.parquet")
    return "rows.parquet"


def json_lines(spell_time):
    def write(rows):
        with open("rows.jsonl", "w") as file:
            for number, (key, price, time) in enumerate(rows):
                record = {"id": key, "price": price, "time": time and spell_time(time)}
                print(
                    json.dumps(record | {"user": "u", "text": f"r{number}"}, default=float),
                    file=file,
                )
        return "rows.jsonl"

    return write


def unix_seconds(time):
    return int(time.replace(tzinfo=datetime.UTC).timestamp())


# Whether a table in that spelling can be ambiguous, and may then be refused.
SPELLINGS = {
    "American Excel": (american_excel, True),
    "British Excel": (british_excel, True),
    "German Excel": (german_excel, True),
    "R": (r_write_csv, False),
    "R's csv2": (r_write_csv2, False),
    "pandas": (frame, False),
    "pandas' CSV": (pandas_csv, False),
    "pandas' Parquet": (pandas_parquet, False),
    "JSON": (json_lines("{:%Y-%m-%dT%H:%M:%S.000Z}".format), False),
    "JSON with seconds": (json_lines(unix_seconds), False),
    "JSON with milliseconds": (json_lines(lambda time: 1000 * unix_seconds(time)), False),
    "tweets": (json_lines("{:%a %b %d %H:%M:%S +0000 %Y}".format), False),
}


def row_numbers(tokens):
    return [int(token[1:]) for token in tokens]


def jobs_with_answers(rows):
    """Each job takes a source. Its right answer comes from the values themselves."""
    key, price, time = rows[0]

    def where(condition, column, test):
        def job(source):
            return row_numbers(text for (text,) in segments(source, where=condition))

        present = [
            (number, row[column]) for number, row in enumerate(rows) if row[column] is not None
        ]
        return job, [number for number, value in present if test(value)]

    yield where(f"id={key}", 0, lambda value: value == key)
    yield where(f"price={price}..", 1, lambda value: value >= price)
    yield where(f"time=..{time:%Y-%m-%d}", 2, lambda value: value.date() <= time.date())
    yield where(f"time={time.year}", 2, lambda value: value.year == time.year)
    for column, name in enumerate(COLUMNS):
        values = [row[column] for row in rows]
        distinct = sorted(set(values) - {None})
        present = [number for number, value in enumerate(values) if value is not None]

        def order(source, name=name):
            return row_numbers(segments(source, column="text", group_by="user", order_by=name)[0])

        def slices(source, name=name):
            return sliced(firth.encode(source, min_count=1), name)[1].tolist()

        yield order, sorted(present, key=values.__getitem__)
        if len(distinct) > 1:
            yield slices, [-1 if value is None else distinct.index(value) for value in values]


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=15)
@given(rows=TABLES)
def test_every_spelling_gives_the_clean_answer_or_names_the_cause(spelling, rows):
    write, may_be_refused = SPELLINGS[spelling]
    source, answered = write(rows), 0
    for job, answer in jobs_with_answers(rows):
        with warnings.catch_warnings(action="ignore", category=FirthWarning):
            try:
                found = job(source)
            except FirthError as error:
                found = error
        if isinstance(found, FirthError) and may_be_refused:
            assert re.search(CAUSES, str(found))
        else:
            assert found == answer
            answered += 1
    assert answered
