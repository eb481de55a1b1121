"""`askance info`: what a model file holds."""

from argparse import Namespace
from typing import Any

from .._commands.models import describe
from ..files.display import cell_text, rounded
from ..files.errors import listed
from .terminal import Shown, print_facts, print_json, print_table


def run(options: Namespace) -> None:
    (print_json if options.json else _print)(describe(options.model))


def _print(description: dict[str, Any]) -> None:
    options, columns = description.pop("options"), description.pop("columns")
    members = description.pop("members", None)
    description["options"] = " ".join(f"{k}={v}" for k, v in options.items() if v is not None)
    description["training_rows"] = f"{description['training_rows']:,}"
    stored = description["stored_rows"]
    description["stored_rows"] = f"up to {stored:,} can be read back from the file" if stored else 0
    if classes := description.get("classes"):
        description["classes"] = listed(f"{len(classes):,} label", classes).replace("s ", "s: ", 1)
    if support := description.get("support"):
        description["support"] = _support(**support)
    print_facts(
        {
            key.replace("p_value", "p-value").replace("_", " ").capitalize(): (
                rounded(value) if isinstance(value, float) else str(value)
            )
            for key, value in description.items()
            if value != ""
        }
    )
    shown = [
        Shown("column", [c["name"] for c in columns], wraps=True),
        Shown("kind", [c["kind"] for c in columns]),
        Shown("levels", [str(len(c["levels"]) or "") for c in columns], numeric=True),
        Shown("missing", [str(c["gaps"] or "") for c in columns], numeric=True),
    ]
    if members:
        shares = ["" if c["left_out"] else f"{c['importance']:.1%}" for c in columns]
        shown.append(Shown("importance", shares, numeric=True))
    shown.append(Shown("left out as", [c["left_out"] for c in columns], wraps=True))
    print()
    print_table([column for column in shown if any(column.cells)])
    if members:
        key = next(key for key in members[0] if key.startswith("validation"))
        heading = key.replace("_", " ").replace("crps", "CRPS")
        print()
        print_table(
            [
                Shown("member", [m["name"] for m in members]),
                Shown("weight", [f"{m['weight']:.1%}" for m in members], numeric=True),
                Shown(heading, [rounded(m[key]) for m in members], True),
            ]
        )


def _support(
    lower: float | None, upper: float | None, step: float | None, point_masses: list[float]
) -> str:
    parts = {"from": lower, "up to": upper, "in steps of": step}
    words = [f"{name} {cell_text(value)}" for name, value in parts.items() if value is not None]
    if point_masses:
        words.append(f"often exactly {' or '.join(map(cell_text, point_masses))}")
    return ", ".join(words) or "any number"
