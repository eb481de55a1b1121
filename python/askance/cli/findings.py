"""Shows `Findings` as the flags ask: the causes first, and then the rows or cells."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from .._findings import Findings
from ..files.display import counted, exact, printable, rounded
from ..report.scored_rows import ScoredRows
from .messages import note
from .outputs import note_report
from .terminal import Shown, as_many_as_fit, print_json, print_table, user_column

_LONGEST_CELL, _MAX_CHANGES = 28, 50


def show_findings(found: Findings, options: Namespace, *, written: bool) -> bool:
    """`written` is whether a table has the findings. Returns whether `--fail-on` applies."""
    if options.report:
        found.report(options.report)
    note_report(options)
    causes = found.causes.head(options.top).select("count", "cause", "example").rows()
    if options.json:
        print_json(found.to_dict(options.top))
    elif written:
        for count, cause, _ in causes:
            note(f"{counted(count, 'row')}: {cause}")
        note(found.summary())
        for line in _changes(found):
            note(line)
    else:
        _print_causes(causes, found.causes.height)
        shown = found._shown
        listed = (_print_rows if shown.marked is None else _print_cells)(shown, options.top)
        print(f"{found.summary()}{' See all with -o FILE.' if found.flagged > listed else ''}")
        for line in _changes(found):
            print(printable(line))
    return any(_holds(condition, found) for condition in options.fail_on or ())


def _changes(found: Findings) -> Iterator[str]:
    """`--top` does not cut these short, since nobody should be surprised by one."""
    left = found.corrected or 0
    for column, value, correction, approved, count, row in found.changes[:_MAX_CHANGES].rows():
        where = f"row {row}" if count == 1 else f"{count:,} rows, first row {row}"
        verb = "Fixed" if approved else "Repaired"
        yield f"{verb} {column} in {where}: {exact(value)} to {exact(correction)}"
        left -= count
    if left:
        yield f"Changed {counted(left, 'more cell')}. The column 'correction' of -o has them."


def _holds(condition: str, found: Findings) -> bool:
    if condition.endswith("%"):
        share = 100 * found.flagged / max(found._shown.totals.scored, 1)
        return found.flagged > 0 and share >= float(condition[:-1])
    if condition.isdigit():
        return found.flagged >= int(condition)
    rows = {"findings": found.flagged > 0, "drift": found.far_above_alpha, "columns": False}
    return rows[condition] or bool(found.changed_columns)


def _print_causes(causes: list[tuple[int, str, str]], total: int) -> None:
    if not causes:
        return
    counts, names, examples = zip(*causes, strict=True)
    print_table(
        [
            Shown("rows", [f"{count:,}" for count in counts], numeric=True),
            Shown("cause", names, wraps=True, styles=["bold"] * len(names)),
            Shown("example", examples, wraps=True),
        ]
    )
    print(f"and {counted(total - len(causes), 'more cause')}\n" if total > len(causes) else "")


def _print_rows(scored: ScoredRows, count: int) -> int:
    """The reason and the identifier come before the user's other columns, which may not fit."""
    rows = scored.strangest(count)
    source, reasons, flagged = scored.source, scored.reasons(rows), scored.flagged[rows]
    own = {
        cells.name: user_column(cells, dtype.is_numeric(), reasons[: flagged.sum()])
        for cells, dtype in zip(source.original[rows], source.typed.dtypes, strict=True)
    }
    first = [Shown("row", [str(number) for number in source.row_numbers[rows]], True)]
    if scored.identifier:
        first.append(own.pop(scored.identifier))
    last = [Shown("score", [rounded(score) for score in scored.scores[rows]], True)]
    if scored.p_values is not None:
        last.append(Shown("p-value", [f"{p:.2g}" for p in scored.p_values[rows]], True))
        # Beside flagged rows, the reasons of ordinary ones would only distract.
        told = flagged | ~flagged.any()
        texts = [r.text if tell else "not flagged" for r, tell in zip(reasons, told, strict=True)]
        last.append(Shown("reason", texts, wraps=True, styles=np.where(told, "", "dim").tolist()))
    print_table([*first, *as_many_as_fit(own.values(), first + last), *last])
    print()
    return len(rows)


def _print_cells(scored: ScoredRows, count: int) -> int:
    rows = scored.strangest(min(count, int(scored.flagged.sum())))
    pairs = zip(rows.tolist(), scored.reasons(rows), strict=True)
    if not (lines := [(row, cell) for row, reason in pairs for cell in reason.cells]):
        return 0
    print_table(
        [
            Shown("row", [str(scored.source.row_numbers[row]) for row, _ in lines], True),
            *(
                Shown(
                    part,
                    [printable(getattr(c, part) or "", _LONGEST_CELL) for _, c in lines],
                    wraps=True,
                )
                for part in ("column", "value", "expected")
            ),
            Shown("confidence", [f"{cell.confidence:.2f}" for _, cell in lines], True),
            Shown("kind", [cell.kind for _, cell in lines]),
        ]
    )
    print()
    return len(rows)
