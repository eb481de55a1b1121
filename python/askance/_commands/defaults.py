"""Defaults that the command line's help shows too, so this imports nothing."""

ALPHA = 0.01
COVERAGE = 0.9
TOP_ROWS = 10
TOLERANCE = 0.1
