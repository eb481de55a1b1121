import polars as pl
import pytest

import askance


@pytest.fixture(scope="session")
def copied():
    """Writes a file's corrected copy beside it, with these (row, column, value, expected) approved,
    and returns its path and the findings."""

    def copy(path, *approvals, name=None, **flags):
        schema = {"row": pl.Int64} | dict.fromkeys(("column", "value", "expected"), pl.String)
        review = pl.DataFrame(approvals, schema, orient="row").with_columns(verdict=pl.lit("fix"))
        fixed = path.with_name(name or f"fixed_{path.name}")
        return fixed, askance.check(path, fixed=fixed, review=review, **flags)

    return copy
