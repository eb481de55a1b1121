"""`check` on real tables as they were published, whose few errors nobody injected.

published_labels.csv.gz holds model-labelled verdicts on what release 0.2.0 listed in them. A cause
is the cells of one table, column, kind and verdict. Each counts once, however many cells it has.
"""

import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import protocol

import askance

Frame = pd.DataFrame


def as_text(path: Path) -> Frame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def paths() -> Iterator[tuple[str, Path]]:
    yield from (
        (path.name.removesuffix(".csv.gz"), path)
        for path in sorted((protocol.DATA / "published").iterdir())
    )


def checked(path: Path) -> tuple[Frame, set[tuple[int, str]]]:
    """The cells that are listed, and the (row, column) of those that the copy changes."""
    with tempfile.TemporaryDirectory() as folder:
        cells = (
            askance.check(path, fixed=f"{folder}/fixed.csv")
            .cells.to_pandas()
            .fillna({"column": ""})
        )
        before, after = as_text(path), as_text(Path(folder) / "fixed.csv")
    if before.shape != after.shape:  # rows were lost or added
        return cells, {(row, "") for row in range(abs(len(before) - len(after)) or 1)}
    return cells, {
        (row, before.columns[at]) for row, at in np.argwhere(before.to_numpy() != after.to_numpy())
    }


def with_slips(table: Frame, seed: int) -> tuple[Frame, list[tuple[int, str]]]:
    """The table with up to four slips, about as many as a real one has: a typo, a case, a decimal
    point and a sentinel."""
    rng, table, slips = np.random.default_rng(seed), table.copy(), []
    for kind in ("typo", "case", "point", "sentinel"):
        for _ in range(30):
            row, column = int(rng.integers(len(table))), table.columns[rng.integers(table.shape[1])]
            cell, numbers = table.at[row, column], pd.to_numeric(table[column], errors="coerce")
            if kind in ("typo", "case"):
                at = int(rng.integers(1, max(len(cell) - 1, 2)))
                new = (
                    cell[:at] + cell[at + 1 :]
                    if kind == "typo"
                    else cell.lower()
                    if cell != cell.lower()
                    else cell.upper()
                )
                fits = (
                    len(cell) >= 6
                    and cell.replace(" ", "").isalpha()
                    and (table[column] == cell).sum() >= 10
                )
            else:
                new = f"{numbers[row] * 100:.10g}" if kind == "point" else "-999"
                beyond = (
                    numbers[row] * 100 > 3 * numbers.max()
                    if kind == "point"
                    else numbers.min() >= 0
                )
                fits = (
                    numbers.notna().mean() > 0.9
                    and numbers.nunique() > 20
                    and numbers[row] > 0
                    and beyond
                )
            if fits and not (table[column] == new).any() and (row, column) not in slips:
                table.at[row, column] = new
                slips.append((row, column))
                break
    return table, slips


def figures(verbose: bool = False) -> dict[str, float]:
    labels = pd.read_csv(protocol.DATA / "published_labels.csv.gz", keep_default_na=False)
    judged, found, gaps, unjudged, changes = [], [], 0, 0, 0
    for name, path in paths():
        cells, changed = checked(path)
        confidence = dict(
            zip(zip(cells.row, cells.column, strict=True), cells.confidence, strict=True)
        )
        own = labels[labels.table == name]
        keys = list(zip(own.row, own.column, strict=True))
        judged.append(
            own.assign(
                confidence=[confidence.get(key, 0.0) for key in keys],
                changed=[key in changed for key in keys],
            )
        )
        others = cells[(cells.kind != "missing") & ~cells.column.isin(own.column)]
        gaps, unjudged, changes = (
            gaps + (cells.kind == "missing").sum(),
            unjudged + others.column.nunique(),
            changes + len(changed - set(confidence)),
        )
        table, slips = with_slips(as_text(path), zlib.crc32(name.encode()))
        listed = askance.check(table).cells
        found += [slip in listed["row", "column"].rows() for slip in slips]
    cells = pd.concat(judged).astype({"changed": bool})
    cells = cells.assign(listed=cells.confidence > 0, sure=cells.confidence >= 0.9)
    causes = (
        cells.query("kind != 'missing'")
        .groupby(["verdict", "table", "column", "kind"])
        .agg(listed=("listed", "mean"), sure=("sure", "max"))
    )
    wrong, right = causes.loc["wrong"], causes.loc["right"]
    if verbose:
        print(
            "Right, and accused:",
            right[right.listed > 0].to_string(),
            "Wrong, and missed:",
            wrong[wrong.listed < 0.5].to_string(),
            sep="\n",
        )
    kept, accused = (wrong.listed >= 0.5).sum(), (right.listed > 0).sum()
    return {
        "precision": kept / max(kept + accused, 1),
        "sure_precision": wrong.sure.sum() / max(wrong.sure.sum() + right.sure.sum(), 1),
        "errors_kept": kept / len(wrong),
        "slips_found": np.mean(found),
        "unjudged_columns": unjudged,
        "gaps_listed": gaps,
        "bad_fixes": (cells.changed & ((cells.fix == "bad") | (cells.verdict == "right"))).sum(),
        "good_fixes": (cells.changed & (cells.verdict == "wrong") & (cells.fix != "bad")).sum(),
        "unlisted_changes": changes,
    }
