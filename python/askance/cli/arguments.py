"""The commands and their flags."""

import argparse
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn

from .. import __version__
from .._commands.defaults import ALPHA, COVERAGE, TOLERANCE, TOP_ROWS
from ..files import add_read_arguments
from ..files.display import printable


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"askance: error: {printable(message)}. See '{self.prog} --help'.\n")


def _checked(
    convert: Callable[[str], float], wanted: str, holds: Callable[[float], bool]
) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if holds(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return parse


_SHARE = _checked(float, "a number between 0 and 1", lambda value: 0 < value < 1)
_COUNT = _checked(int, "a whole number from 1", lambda value: 0 < value < 2**31)
_SEED = _checked(int, "a whole number from 0", lambda value: 0 <= value < 2**63)
_TOLERANCE = _checked(float, "a number from 0 and below 1", lambda value: 0 <= value < 1)


def _support(text: str) -> tuple[float | None, float | None]:
    try:
        lower, upper = (
            None if end.strip() in ("", "none") else float(end)
            for end in re.split("[:,]", text.lower())
        )
        if (-math.inf if lower is None else lower) < (math.inf if upper is None else upper):
            return lower, upper
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not LOWER:UPPER, such as 0: or 1:5")


def _condition(text: str) -> str:
    if not re.fullmatch(r"findings|drift|columns|[1-9]\d*|\d+(\.\d+)?%", text):
        wanted = "findings, drift, columns, a number of rows or a share such as 5%"
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")
    return text


# Each flag's metavar, help and other settings. Commands share them, so they read alike in all.
_FLAGS: dict[str, tuple[str | None, str, dict[str, Any]]] = {
    "--output": ("FILE", "write every row: .csv, .tsv, .jsonl, .parquet, .xlsx, or -", {}),
    "--report": ("PAGE", "write a self-contained HTML page", {}),
    "--json": (None, "print JSON", {"action": "store_true"}),
    "--fixed": (
        "FILE",
        "write a copy with stray spaces and case repaired, and what --review approves",
        {},
    ),
    "--review": ("CELLS", "the cells that -o wrote, with fix or right as their verdict", {}),
    "--fail-on": (
        "WHAT",
        "exit with 3 on: findings, drift, columns (that changed), or so many flagged rows, such "
        "as 20 or 5%% (repeatable)",
        {"type": _condition, "action": "append", "nargs": "?", "const": "findings"},
    ),
    "--tolerance": (
        "SHARE",
        f"the effect below which a shift is no alarm (default: {TOLERANCE})",
        {"type": _TOLERANCE, "default": TOLERANCE},
    ),
    "--group": ("COLUMN", "rows with the same value, such as a patient, belong together", {}),
    "--weight": ("COLUMN", "for a target: each row's exposure or survey weight", {}),
    "--support": (
        "LOWER:UPPER",
        "the target's bounds, such as 0: or 1:5 or --support=-1:1",
        {"type": _support},
    ),
    "--explain": (None, "add each column's part in each prediction", {"action": "store_true"}),
    "--top": (
        "N",
        f"how many rows to print (default: {TOP_ROWS})",
        {"type": _COUNT, "default": TOP_ROWS},
    ),
    "--normal": ("TABLE", "learn what is normal from this table instead", {}),
    "--target": ("COLUMN", "the column that the other columns predict", {}),
    "--label": (
        "COLUMN",
        "for a detector: the column that is 1 for an anomaly, 0 or empty otherwise",
        {},
    ),
    "--positive": ("VALUE", "the label of an anomaly, if it is not 1 or true", {}),
    "--alpha": (
        "RATE",
        f"the false-alarm rate (default: a saved detector's own, or {ALPHA})",
        {"type": _SHARE},
    ),
    "--contaminated": (None, "the table may hold anomalies", {"action": "store_true"}),
    "--effort": (
        None,
        "trade time for accuracy; thorough needs --target",
        {"choices": ("fast", "default", "thorough")},
    ),
    "--layers": ("STACK", "with --target: fit this one deep GP, such as LV-GP-GP", {}),
    "--steps": ("N", "with --layers: training steps", {"type": _COUNT}),
    "--checkpoint": ("FILE", "with --layers: save progress here, and resume from it", {}),
    "--quantiles": ("LEVEL", "write these quantiles", {"type": _SHARE, "nargs": "+"}),
    "--interval": (
        "COVERAGE",
        f"the coverage of the interval or set of classes (default: {COVERAGE})",
        {"type": _SHARE},
    ),
    "--ignore": ("COLUMNS", "leave out these columns: a,b (repeatable)", {"action": "append"}),
    "--categorical": ("COLUMNS", "treat these columns as categories", {"action": "append"}),
    "--seed": ("N", "the random seed (default: 0)", {"type": _SEED, "default": 0}),
    "--scheduler": ("ADDRESS", "work on this Dask cluster, such as tcp://host:8786", {}),
    "--threads": ("N", "how many threads to use (default: every core)", {"type": _COUNT}),
}
_FITTING = "--ignore --categorical --seed --threads"
_OPERANDS = {
    "table": (
        "a CSV, TSV, Parquet, JSON Lines, xlsx, xls, ods or .npy file, or - for standard input"
    ),
    "reference": "the table to compare with",
    "model": "a file from 'askance fit', or from save() in Python or C++",
}
_LEARNING = f"--target --label --positive --group --weight --support --effort --alpha {_FITTING}"
_RESULTS = "--report --json --fail-on --top"
_COMMANDS = {
    "check": (
        "find the cells that are probably wrong, and what they should be",
        f"table --output --fixed --review --normal {_RESULTS} {_FITTING}",
    ),
    "detect": (
        "find a table's strange rows, and say why",
        f"table --output --normal {_RESULTS} {_LEARNING} --scheduler",
    ),
    "fit": (
        "save a detector, or with --target a model of that column",
        f"table --output --json {_LEARNING} --contaminated --layers --steps --checkpoint "
        "--scheduler",
    ),
    "predict": (
        "apply a saved model to new rows",
        f"model table --output {_RESULTS} --quantiles --interval --explain --target --alpha "
        "--threads --scheduler",
    ),
    "calibrate": (
        "fit a saved regressor's intervals to recent or trusted rows",
        "model table --output --json --target --weight --threads",
    ),
    "evaluate": (
        "measure a saved model on rows whose answer is known",
        "model table --label --positive --target --weight --interval --alpha --report --json "
        "--threads",
    ),
    "drift": (
        "test whether a table has shifted from a reference, and in which columns",
        f"reference table {_RESULTS} --alpha --tolerance --group {_FITTING}",
    ),
    "info": ("describe a saved model", "model --json"),
}
SAVES_A_MODEL = ("fit", "calibrate")
# What a flag does differently in one command.
_OVERRIDES: dict[tuple[str, str], dict[str, Any]] = {
    ("check", "--output"): {"help": "write the cells: .csv, .tsv, .jsonl, .parquet, .xlsx, or -"},
    **{
        (name, "--output"): {"required": True, "metavar": "MODEL", "help": "the file to write"}
        for name in SAVES_A_MODEL
    },
}


def build_parser() -> argparse.ArgumentParser:
    """Every option is in the namespace of every command, as None where it is not offered."""
    parser = _Parser(
        prog="askance",
        description="Wrong cells, strange rows and honest predictions for tables as they are.",
        epilog="Start with: askance check table.csv",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"askance {__version__}")
    parser.set_defaults(**dict.fromkeys(_attribute(name) for name in (*_FLAGS, *_OPERANDS)))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, words) in _COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        command = commands.add_parser(
            name, help=purpose, description=description, allow_abbrev=False
        )
        for word in words.split():
            _add(command, word, _OVERRIDES.get((name, word), {}))
        if "table" in words:
            add_read_arguments(command)
    return parser


def _add(command: argparse.ArgumentParser, word: str, overrides: dict[str, Any]) -> None:
    if word in _OPERANDS:
        command.add_argument(word, help=_OPERANDS[word])
        return
    metavar, purpose, settings = _FLAGS[word]
    names = ("-o", word) if word == "--output" else (word,)
    if metavar:
        settings = {**settings, "metavar": metavar}
    command.add_argument(*names, **{"help": purpose, **settings, **overrides})


def _attribute(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def refuse(options: argparse.Namespace, flags: str, why: str) -> None:
    """A flag that would do nothing is an error, since whoever gave it expects something."""
    for flag in flags.split():
        if getattr(options, _attribute(flag)):
            raise ValueError(f"{flag} {why}.")
