"""`askance info`: what a model file holds."""

from argparse import Namespace
from typing import Any

from ..files.display import rounded
from .models import load_model
from .terminal import Shown, print_facts, print_json, print_table

_NOT_SAVED = ("n_jobs", "verbose", "checkpoint", "checkpoint_interval")
_FITTED = {
    "target": "target_",
    "training_rows": "n_training_rows_",
    "steps": "n_steps_",
    "rollbacks": "n_rollbacks_",
    "smallest_p_value": "smallest_p_value_",
}


def run(options: Namespace) -> None:
    description = _describe(load_model(options))
    (print_json if options.json else _print)(description)


def _describe(model: Any) -> dict[str, Any]:
    description: dict[str, Any] = {"kind": type(model).__name__}
    description |= {k: getattr(model, name) for k, name in _FITTED.items() if hasattr(model, name)}
    description["options"] = {k: v for k, v in model._parameters().items() if k not in _NOT_SAVED}
    description["columns"] = [column._asdict() for column in model.columns_]
    if hasattr(model, "members_"):
        description["members"] = [member._asdict() for member in model.members_]
        for column, share in zip(description["columns"], model.feature_importances_, strict=True):
            column["importance"] = float(share)
    return description


def _print(description: dict[str, Any]) -> None:
    options, columns = description.pop("options"), description.pop("columns")
    members = description.pop("members", None)
    description["options"] = " ".join(f"{k}={v}" for k, v in options.items() if v is not None)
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
        print()
        print_table(
            [
                Shown("member", [m["name"] for m in members]),
                Shown("weight", [f"{m['weight']:.1%}" for m in members], numeric=True),
                Shown("validation CRPS", [rounded(m["validation_crps"]) for m in members], True),
            ]
        )
