"""However the same cells are stored, the model is the same."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from generated import normal_rows, orders
from hypothesis import given, settings
from hypothesis import strategies as st

from askance import Detector
from askance._inputs import open_table
from askance._tables import to_groups, to_table, to_weights

WHOLE = np.random.default_rng(0).integers(0, 100, (80, 3)).astype(float)
FRAME = orders()[0]
FRAME.loc[::11, "shop"] = FRAME.loc[::13, "day"] = FRAME.loc[::17, "amount"] = None
FRAME["gift"] = FRAME["gift"].astype("boolean").where(FRAME.index % 19 > 0)


def assert_same_model(given, plain):
    expected, found = Detector().fit(plain), Detector().fit(given)
    assert [c[1:] for c in found.columns_] == [c[1:] for c in expected.columns_]
    np.testing.assert_array_equal(found.anomaly_score(given), expected.anomaly_score(plain))
    np.testing.assert_array_equal(expected.anomaly_score(given), expected.anomaly_score(plain))


def unaligned(rows):
    return np.frombuffer(b"\0" + rows.tobytes(), offset=1).reshape(rows.shape)


def padded_records(rows):
    records = np.zeros(len(rows), [("pad", "u1"), ("cells", "f8", rows.shape[1])])
    records["cells"] = rows
    return records["cells"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "negative strides": lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
    "every other": lambda rows: np.repeat(np.repeat(rows, 2, 0), 2, 1)[::2, ::2],
    "read-only": lambda rows: np.broadcast_to(rows, rows.shape),
    "unaligned": unaligned,
    "padded": padded_records,
    "structured": lambda rows: np.rec.fromarrays(rows.T, formats="f4,>f8,i2"),
    "matrix": lambda rows: rows.view(np.matrix),
    "lists": lambda rows: rows.tolist(),
    "decimals": lambda rows: [[decimal.Decimal(cell) for cell in row] for row in rows],
    "frame without names": pd.DataFrame,
    "sparse frame": lambda rows: pd.DataFrame(rows).astype(pd.SparseDtype(float, 0)),
    "half-precision frame": lambda rows: pd.DataFrame(rows.astype("f2")),
    "wide integers": lambda rows: pl.DataFrame(rows).cast(pl.Int128),
    "polars decimals": lambda rows: pl.DataFrame(rows).cast(pl.Decimal(10, 2)),
}


@pytest.mark.parametrize("dtype", [*"bhilBHILefgOUS", ">f8", ">f4", ">i4", "T"])
def test_arrays_of_every_dtype(dtype):
    assert_same_model(WHOLE.astype(dtype), WHOLE)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrays_of_every_layout(layout):
    assert_same_model(LAYOUTS[layout](WHOLE), WHOLE)


@pytest.mark.parametrize("dtype", ["f8", "i4", "O", "U4", "records"])
def test_masked_cells_are_gaps(dtype):
    mask = WHOLE < 10
    if dtype == "records":
        masked = np.ma.array(np.rec.fromarrays(WHOLE.T), mask=np.rec.fromarrays(mask.T))
    else:
        masked = np.ma.array(WHOLE.astype(dtype), mask=mask)
    assert_same_model(masked, np.where(mask, np.nan, WHOLE))


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


FRAMES = {
    "nullable": lambda f: f.convert_dtypes(),
    "arrow-backed": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda f: f.astype(object),
    "categorical": lambda f: f.astype(
        {"shop": pd.CategoricalDtype(["web", "x", "south", "north"])}
    ),
    "time zone": lambda f: f.assign(day=f["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "time zone objects": lambda f: FRAMES["time zone"](f).astype(object),
    "nanoseconds": lambda f: f.astype({"day": "M8[ns]"}),
    "date objects": lambda f: f.assign(day=f["day"].dt.date),
    "periods": lambda f: f.assign(day=f["day"].dt.to_period("D")),
    "arrow-backed dates": lambda f: f.astype({"day": "date32[pyarrow]"}),
    "dates as text": lambda f: f.assign(day=f["day"].dt.strftime("%Y-%m-%d")),
    "times as text": lambda f: f.assign(day=f["day"].dt.strftime("%Y-%m-%dT09:00:00+09:00")),
    "numbers as text": lambda f: f.astype({"items": "string"}),
    "odd index": lambda f: f.set_axis(np.zeros(len(f))),
    "array of objects": lambda f: f.to_numpy(),
    "lists": lambda f: f.to_numpy().tolist(),
    "polars": pl.from_pandas,
    "polars lazy": lambda f: pl.from_pandas(f).lazy(),
    "polars categorical": lambda f: pl.from_pandas(f).cast({"shop": pl.Categorical}),
    "polars enum": lambda f: pl.from_pandas(f).cast({"shop": pl.Enum(["web", "south", "north"])}),
    "polars date": lambda f: pl.from_pandas(f).cast({"day": pl.Date}),
    "polars time zone": lambda f: pl.from_pandas(FRAMES["time zone"](f)),
    "arrow": arrow,
    "arrow dictionary": lambda f: arrow(FRAMES["categorical"](f)),
    "arrow date": lambda f: arrow(FRAMES["date objects"](f)),
    "arrow time zone": lambda f: arrow(FRAMES["time zone"](f)),
    "arrow chunks": lambda f: pa.concat_tables([arrow(f[:50]), arrow(f[50:])]),
    "arrow batch": lambda f: arrow(f).to_batches()[0],
}


@pytest.mark.parametrize("form", FRAMES)
def test_frames_of_every_library_and_dtype(form):
    assert_same_model(FRAMES[form](FRAME), FRAME)


@pytest.mark.parametrize("form", FRAMES)
def test_a_row_of_gaps_and_no_rows_in_every_form(form):
    detector = Detector().fit(FRAME)
    gaps = FRAME[:1].where(np.zeros((1, 5), bool))
    assert detector.anomaly_score(FRAMES[form](gaps)) == detector.anomaly_score(gaps)
    if form not in ("lists", "arrow batch"):
        assert detector.anomaly_score(FRAMES[form](FRAME[:0])).shape == (0,)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_durations_and_clock_times_are_seconds(library):
    seconds = WHOLE[:, :2].astype(int).tolist()
    columns = {
        "wait": [datetime.timedelta(seconds=wait) for wait, _ in seconds],
        "clock": [datetime.time(0, *divmod(clock, 60)) for _, clock in seconds],
    }
    assert_same_model(library(columns), WHOLE[:, :2])


CELLS = [
    st.floats(-1e30, 1e30),
    st.integers(-(2**53), 2**53),
    st.booleans(),
    st.sampled_from(["a", "b", "é", " a", ""]),
    st.dates(),
    st.datetimes(),
]


@st.composite
def column_lists(draw):
    rows = draw(st.integers(2, 7))
    kinds = draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))
    columns = [draw(st.lists(kind | st.none(), min_size=rows, max_size=rows)) for kind in kinds]
    return {"base": normal_rows(rows)[:, 0].tolist()} | {f"c{n}": c for n, c in enumerate(columns)}


@pytest.mark.filterwarnings("ignore:left out")
@settings(max_examples=60)
@given(column_lists(), st.booleans())
def test_any_table_gives_the_same_finite_results_from_each_library(columns, contaminated):
    results = []
    for table in (pd.DataFrame(columns), pl.DataFrame(columns), pa.table(columns)):
        detector = Detector(contaminated=contaminated).fit(table)
        scores = detector.anomaly_score(table)
        results.append(np.column_stack([scores, detector.explain(table).contribution]))
    assert np.isfinite(results).all()
    np.testing.assert_array_equal(results[1:], [results[0]] * 2)


@pytest.mark.parametrize("orient", ["list", "records", "series"])
def test_dictionaries_are_tables(orient):
    assert_same_model(FRAME.to_dict(orient), FRAME)


def test_a_dictionary_of_values_is_one_row():
    detector = Detector().fit(FRAME)
    assert detector.anomaly_score(FRAME.iloc[1].to_dict()) == detector.anomaly_score(FRAME[1:2])


@pytest.mark.parametrize("sparse", [scipy.sparse.csr_array, scipy.sparse.coo_matrix])
def test_sparse_matrices(sparse):
    assert_same_model(sparse(WHOLE), WHOLE)


@pytest.mark.parametrize("fitted", [[0, 1, 2], [2, 0, 1], [7, 8, 9]])
def test_labels_that_are_numbers_are_matched_in_any_order(fitted):
    frame = pd.DataFrame(WHOLE * [1, 10, 100], columns=fitted)
    detector = Detector().fit(frame)
    for order in (sorted(fitted), fitted[::-1]):
        np.testing.assert_array_equal(
            detector.anomaly_score(frame[order]), detector.anomaly_score(frame)
        )


def test_groups_of_any_kind_become_codes_and_weights_doubles():
    frame = pd.DataFrame({"site": ["b", None, "a", "b"], "hours": ["1", "2", "0.5", "4"]})
    for groups in ("site", frame["site"], [2.5, None, 1.0, 2.5]):
        first, missing, other, last = to_groups(groups, frame)[0]
        assert first == last != other and missing == -1 and min(first, other) >= 0
    assert len(set(to_groups(pl.Series([2**60, 2**60 + 1]))[0])) == 2
    assert to_weights("hours", frame).tolist() == [1, 2, 0.5, 4]
    with pytest.raises(ValueError, match="not negative"):
        to_weights([1, -1])


@pytest.mark.filterwarnings("ignore::askance.AskanceWarning")
@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["1", "-2", "3.5", "0.25", "1.234", "1e3", "007", "2,5", "NA", "x", "inf"]),
        min_size=1,
        max_size=4,
    ),
    st.integers(0, 200),
)
def test_plain_numbers_that_polars_casts_are_read_as_the_engine_reads_them(texts, place):
    cells = texts[:1] * place + texts + texts[:1] * (200 - place)
    frame = pl.DataFrame({"x": cells})
    kind, values = to_table(frame).read_column(0)
    table = open_table(frame).whole()
    assert table.source.formats["x"].kind == kind.name
    if kind.name == "number":
        np.testing.assert_array_equal(table.typed["x"].to_numpy(), values)
