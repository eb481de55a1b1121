import datetime
import math

import pytest

from askance.files.display import cell_text, printable, rounded


@pytest.mark.parametrize(
    ("value", "spread", "text"),
    [
        (14.2345, math.inf, "14.2"),
        (123456.7, math.inf, "123457"),
        (123456.7, 50_000, "123000"),
        (1e9 + 0.256, 0.5, "1000000000.26"),
        (1.23456e-7, math.inf, "1.23e-07"),
        (-0.0, 1, "0"),
    ],
)
def test_rounding_keeps_the_digits_that_matter(value, spread, text):
    assert rounded(value, spread) == text


def test_cells_read_as_people_write_them():
    cells = [None, True, 900.0, datetime.datetime(2024, 1, 2, 3, 4), datetime.time(3, 4, 5)]
    assert list(map(cell_text, cells)) == ["", "true", "900", "2024-01-02 03:04", "03:04:05"]


def test_control_characters_are_spelt_out():
    assert printable("é\x1b[0m\n\u202e価") == r"é\x1b[0m\n\u202e価"
    assert printable("abcdef", 4) == "abc…"
