import io
import zipfile
from datetime import date, time, timedelta

import pytest
import xlsxwriter
import xlwt

from askance.files import FileError

ROWS = [["a", "b"], *([i + 0.5, i] for i in range(20))]


def workbook(more, rows=ROWS, **options):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        more(book, sheet)
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("error", [b"#NAME?", b"#SPILL!", b"#BLOCKED!"])
def test_a_formulas_error_is_a_missing_value(read_content, error):
    content = workbook(lambda _, sheet: sheet.write_formula(2, 1, "=f()", None, "#NAME?"))
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        content = zipped({n: old.read(n).replace(b"#NAME?", error) for n in old.namelist()})
    source = read_content(content)
    assert source.typed["b"][:3].to_list() == [0, None, 2] and "row 3 as missing" in source.notes[0]


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("word", [None, "n/a", "TBC"])
@pytest.mark.parametrize(
    ("value", "style"),
    [(time(8), "hh:mm"), (timedelta(hours=36), "[h]:mm"), (date(2024, 1, 31), "d/m/yy")],
)
def test_a_word_among_times(read_content, value, style, word, date_1904):
    def times(book, sheet):
        stored = 1.5 if isinstance(value, timedelta) else value
        sheet.write_column(1, 1, [stored] * 20, book.add_format({"num_format": style}))
        sheet.write(2, 1, word, book.add_format())

    typed = read_content(workbook(times, date_1904=date_1904)).typed
    assert typed["b"][:3].to_list() == [value, None, value]


def test_a_merged_header(read_content):
    def merge(_, sheet):
        sheet.merge_range(0, 0, 0, 1, "North")
        sheet.merge_range(0, 2, 0, 3, "South")

    typed = read_content(workbook(merge, [[], ["in", "out"] * 2, *[[1, 2, 3, 4]] * 5])).typed
    assert typed.columns == ["North in", "North out", "South in", "South out"]


def test_a_stray_cell(read_content):
    source = read_content(workbook(lambda _, sheet: sheet.write(900, 700, "x")))
    assert source.typed.shape == (20, 2) and "note 'x'" in " ".join(source.notes)
    with pytest.raises(FileError, match="stray cell"):
        read_content(workbook(lambda _, sheet: sheet.write(1_048_575, 16_383, "x")))


def test_xls(read_content):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for r, row in enumerate(ROWS):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(buffer := io.BytesIO())
    assert read_content(buffer.getvalue(), "t.xls").typed.rows() == list(map(tuple, ROWS[1:]))


def test_ods(read_content):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        attribute = "string-value" if kind == "string" else "value"
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in ROWS)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="data">{rows}</table:table>',
    }
    assert read_content(zipped(parts), "t.ods").typed.rows() == list(map(tuple, ROWS[1:]))
