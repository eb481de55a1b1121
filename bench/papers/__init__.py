"""The experiments behind `reproduce.py`."""
