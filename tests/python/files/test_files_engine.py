"""The short ways into the engine give what the general ones give."""

import datetime as dt
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import askance
from askance._column_format import ColumnFormat, to_engine
from askance._core import Kind, Table
from askance._inputs.text_columns import TextColumns

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")

NUMBERS = st.from_regex(r"-?[0-9]{1,17}([.,][0-9]{1,9})?([eE](-?[0-9]{1,2}|310))?", fullmatch=True)
TIMES = st.from_regex(r"2024-0[1-3]-[0-3]1( 1[0-9]:30(:05\.25)?(Z|\+01:00)?)?", fullmatch=True)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(NUMBERS, min_size=1, max_size=6)
    | st.lists(TIMES | st.just("NA"), min_size=1, max_size=6)
)
def test_plain_texts_are_read_as_any_text_is(texts):
    columns = TextColumns(pl.DataFrame({"x": texts}), [ColumnFormat()])
    (inferred,) = columns.infer_formats([True], True, True)
    table = Table(len(texts), True)
    given_format = to_engine(inferred) if inferred.kind == "category" else None
    table.add("x", Kind.text, np.arange(len(texts), dtype=np.int32), texts, given_format)
    kind, values = table.read_column(0)
    cells = columns.read()[0]["x"]
    assert kind.name == inferred.kind
    if kind == Kind.time:
        assert_array_equal((cells.dt.epoch("ms") / 1000).to_numpy(), values)
    elif kind == Kind.number:
        assert_array_equal(cells.cast(pl.Float64).to_numpy(), values)


@pytest.fixture(scope="module")
def every_type():
    random, rows = np.random.default_rng(0), 60
    whole = pl.Series(random.integers(0, 9, rows))
    moments = (whole * 10**10 + 123_000).cast(pl.Datetime("us"))
    words = pl.Series(["a", "Ko\u0308ln", "longer than twelve bytes"])[(whole % 3).to_numpy()]
    frame = pl.DataFrame(
        {
            "double": random.normal(size=rows),
            "single": random.normal(size=rows).astype(np.float32),
            **{str(t): whole.cast(t) for t in (pl.Int8, pl.UInt16, pl.Int32, pl.UInt64)},
            "flag": whole > 4,
            "day": whole.cast(pl.Date),
            "moment": moments,
            "zoned": moments.dt.replace_time_zone("Asia/Tokyo").dt.cast_time_unit("ms"),
            "length": (whole * 1500).cast(pl.Duration("ms")),
            "clock": [dt.time(hour, 30) for hour in whole],
            "money": [decimal.Decimal(cents) / 100 for cents in whole],
            "text": words,
            "level": words.cast(pl.Categorical),
            "a\0name": words.cast(pl.Enum(words.unique().sort())),
        }
    )
    gaps = pl.concat([frame[:30], frame.clear(1), frame[30:]])
    return gaps, askance.Detector(effort="fast").fit(frame)


def test_a_polars_frame_is_its_columns(every_type):
    frame, model = every_type
    scores = model.anomaly_score(frame.to_dict())
    assert_array_equal(model.anomaly_score(frame), scores)
    assert_array_equal(model.anomaly_score(frame.rechunk()[27:40]), scores[27:40])
    assert not len(model.anomaly_score(frame.clear()))


@pytest.mark.parametrize("row", [3, 30])
def test_one_row_scores_as_it_does_among_others(every_type, row):
    frame, model = every_type
    cells = frame.row(row, named=True)
    numpy_cells = cells | {"Int8": np.float32(np.nan if row == 30 else cells["Int8"])}
    pandas = frame.rename({"a\0name": "x"}).to_pandas().rename(columns={"x": "a\0name"})
    for one in (frame[row], cells, [cells], numpy_cells, pandas[row : row + 1]):
        assert model.anomaly_score(one) == model.anomaly_score(frame)[row]


def test_one_row_keeps_levels_that_are_dates_or_long_numbers():
    codes = np.arange(40) % 2
    days, longs = pd.to_datetime(["2024-01-01", "2024-02-01"]), [2**60 + 1, 2**60 + 3]
    levels = {n: pd.Categorical.from_codes(codes, v) for n, v in (("day", days), ("key", longs))}
    frame = pd.DataFrame(levels | {"x": np.random.default_rng(0).normal(size=40)})
    model = askance.Detector(effort="fast").fit(frame)
    assert model.anomaly_score(frame[:1]) == model.anomaly_score(frame)[0]


def test_names_are_not_missing(read_content):
    typed = read_content("name,x\n" + "Ann,1\nNan,Nan\nNat,2\nNaN,3\nBo,4\n").typed
    assert typed.rows() == [("Ann", 1), ("Nan", None), ("Nat", 2), (None, 3), ("Bo", 4)]


def test_the_edges_of_a_wide_table(read_content):
    names = [f"x{i}" for i in range(1200)]
    rows = [",".join(map(str, row)) for row in np.random.default_rng(0).integers(0, 99, (40, 1200))]
    lines = ["A title", "", ",".join(names), *rows, "", "Source: our own count"]
    typed = read_content("\n".join(lines)).typed
    assert (typed.columns, typed.height) == (names, 40)
