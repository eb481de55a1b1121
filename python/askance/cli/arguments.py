"""The commands and their flags."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

from .. import __version__
from .._commands.defaults import ALPHA, COVERAGE, TOP_ROWS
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

# Each flag's metavar, help and other settings. Commands share them, so they read alike in all.
_FLAGS: dict[str, tuple[str | None, str, dict[str, Any]]] = {
    "--output": ("FILE", "write every row: .csv, .tsv, .jsonl, .parquet, .xlsx, or -", {}),
    "--report": ("PAGE", "write a self-contained HTML page", {}),
    "--json": (None, "print JSON", {"action": "store_true"}),
    "--top": (
        "N",
        f"how many rows to print (default: {TOP_ROWS})",
        {"type": _COUNT, "default": TOP_ROWS},
    ),
    "--normal": ("TABLE", "learn what is normal from this table instead", {}),
    "--target": ("COLUMN", "the numeric column that the other columns predict", {}),
    "--label": ("COLUMN", "for a detector: the column that is 1 or true for an anomaly", {}),
    "--positive": ("VALUE", "the label of an anomaly, if it is not 1 or true", {}),
    "--alpha": (
        "RATE",
        f"the false-alarm rate (default: a saved detector's own, or {ALPHA})",
        {"type": _SHARE},
    ),
    "--contaminated": (None, "the table may hold anomalies", {"action": "store_true"}),
    "--effort": (
        None,
        "with --target: trade time for accuracy",
        {"choices": ("fast", "default", "thorough")},
    ),
    "--layers": ("STACK", "with --target: fit this one deep GP, such as LV-GP-GP", {}),
    "--steps": ("N", "with --layers: training steps", {"type": _COUNT}),
    "--checkpoint": ("FILE", "with --layers: save progress here, and resume from it", {}),
    "--quantiles": ("LEVEL", "write these quantiles", {"type": _SHARE, "nargs": "+"}),
    "--interval": (
        "COVERAGE",
        f"the coverage of the interval (default: {COVERAGE})",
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
    "table": "a CSV, TSV, Parquet, JSON Lines, xlsx or .npy file, or - for standard input",
    "reference": "the table to compare with",
    "model": "a file from 'askance fit', or from save() in Python or C++",
}
_COMMANDS = {
    "detect": (
        "find a table's strange rows, and say why",
        f"table --output --report --normal --target --alpha --top --effort {_FITTING} --scheduler",
    ),
    "fit": (
        "save a detector, or with --target a model of that column",
        "table --target --effort --layers --steps --checkpoint --contaminated --alpha "
        f"{_FITTING} --scheduler",
    ),
    "predict": (
        "apply a saved model to new rows",
        "model table --output --quantiles --interval --target --alpha --top --threads --scheduler",
    ),
    "evaluate": (
        "measure a saved model on rows whose answer is known",
        "model table --label --positive --target --interval --alpha --report --json --threads",
    ),
    "drift": (
        "test whether a table has shifted from a reference, and in which columns",
        f"reference table --alpha --top --report --json {_FITTING}",
    ),
    "info": ("describe a saved model", "model --json"),
}


def build_parser() -> argparse.ArgumentParser:
    """Every option is in the namespace of every command, as None where it is not offered."""
    parser = _Parser(
        prog="askance",
        description="Strange rows and predictive distributions for tables as they are.",
        epilog="Start with: askance detect table.csv",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"askance {__version__}")
    parser.set_defaults(**dict.fromkeys(name.lstrip("-") for name in (*_FLAGS, *_OPERANDS)))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, words) in _COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        command = commands.add_parser(
            name, help=purpose, description=description, allow_abbrev=False
        )
        if name == "fit":
            command.add_argument(
                "-o", "--output", required=True, metavar="MODEL", help="the file to write"
            )
        for word in words.split():
            _add(command, word)
        if "table" in words:
            add_read_arguments(command)
    return parser


def _add(command: argparse.ArgumentParser, word: str) -> None:
    if word in _OPERANDS:
        command.add_argument(word, help=_OPERANDS[word])
        return
    metavar, purpose, settings = _FLAGS[word]
    names = ("-o", word) if word == "--output" else (word,)
    if metavar:
        settings = {**settings, "metavar": metavar}
    command.add_argument(*names, help=purpose, **settings)


def refuse(options: argparse.Namespace, flags: str, why: str) -> None:
    """A flag that would do nothing is an error, since whoever gave it expects something."""
    for flag in flags.split():
        if getattr(options, flag.lstrip("-")):
            raise ValueError(f"{flag} {why}.")
