"""The blocks of a page. Each takes plain text and returns HTML."""

import base64
import hashlib
import html
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import __version__
from .._inputs.rows import name_of
from ..files.display import printable
from ..plot.canvas import INK, SIZE

_PLOT_SETTINGS = {
    "svg.fonttype": "none",  # the browser has fonts for scripts that Matplotlib lacks
    "svg.hashsalt": "askance",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "axes.formatter.limits": (-5, 8),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}


class Cell(NamedTuple):
    text: str
    order: float | None = None
    """What the cell sorts by, if not its text."""
    style: str = ""
    """Classes of page.css."""


class Row(NamedTuple):
    cells: Sequence[Cell]
    cause: str = ""
    """A key that a cause shares with its findings."""


def escaped(text: str) -> str:
    return html.escape(printable(text))


def document(title: str, lead: str, blocks: Iterable[str]) -> str:
    """The whole page. Its policy lets the browser load nothing, and run only its own script."""
    style, script = (
        files(__package__).joinpath(n).read_text("utf-8") for n in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    body = "\n".join(blocks)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escaped(title)}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{escaped(title)}</h1><p class="lead">{escaped(lead)}</p></header>
{body}
<footer>Made with Askance {__version__}.</footer>
<script>{script}</script>
</body>
</html>
"""


def section(heading: str, introduction: str, content: str) -> str:
    return f"<section><h2>{escaped(heading)}</h2><p>{escaped(introduction)}</p>{content}</section>"


def notes(sentences: Sequence[str], inputs: Sequence[str]) -> str:
    """Without the inputs' folders, which are no business of whoever receives the page."""
    for path in sorted(inputs, key=len, reverse=True):
        sentences = [sentence.replace(path, name_of(path)) for sentence in sentences]
    items = "".join(f"<li>{escaped(sentence)}</li>" for sentence in sentences)
    introduction = "What was skipped or reinterpreted."
    return section("Notes", introduction, f'<ul class="notes">{items}</ul>') if items else ""


def facts(figures: Mapping[str, str]) -> str:
    items = (f"<div><dt>{escaped(k)}</dt><dd>{escaped(v)}</dd></div>" for k, v in figures.items())
    return f'<dl class="facts">{"".join(items)}</dl>' if figures else ""


def table(header: Sequence[str], rows: Sequence[Row], style: str = "") -> str:
    """A table that sorts when a heading is clicked."""
    styles = ["number" if "number" in cell.style else "" for cell in rows[0].cells]
    headings = "".join(
        f'<th scope="col" class="{style}"><button>{escaped(name)}</button></th>'
        for name, style in zip(header, styles, strict=True)
    )
    body = "\n".join(map(_table_row, rows))
    return (
        f'<div class="scroll {style}"><table><thead><tr>{headings}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def filter_box() -> str:
    """Filters the table whose style is "findings"."""
    return (
        '<div class="filter"><input type="search" aria-label="Filter the findings" '
        'placeholder="Filter by any text"><output></output><button hidden>Show all</button></div>'
    )


def _table_row(row: Row) -> str:
    cause = f' data-cause="{row.cause}"' if row.cause else ""
    return f"<tr{cause}>{''.join(map(_table_cell, row.cells))}</tr>"


def _table_cell(cell: Cell) -> str:
    style = f' class="{cell.style}"' if cell.style else ""
    order = "" if cell.order is None else f' data-order="{cell.order:.9g}"'
    return f"<td{style}{order}>{escaped(cell.text)}</td>"


def figure(heading: str, caption: str, draw: Callable[[Axes], object]) -> str:
    svg = io.BytesIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_PLOT_SETTINGS)  # type: ignore[arg-type]
        canvas = Figure(figsize=SIZE, layout="constrained")
        draw(canvas.add_subplot())
        canvas.savefig(svg, format="svg", metadata={"Date": None})
    image = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return (
        f"<figure><figcaption><h3>{escaped(heading)}</h3><p>{escaped(caption)}</p></figcaption>"
        f'<img alt="{escaped(heading)}" src="{image}"></figure>'
    )


def gallery(figures: Iterable[str]) -> str:
    return f'<div class="gallery">{"".join(figures)}</div>'
