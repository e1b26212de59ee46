"""Measurements of a glove itself, rather than of what was signed."""
