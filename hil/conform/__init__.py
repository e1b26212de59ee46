"""Checks firmware against the numbered requirements of firmware/PROTOCOL.md."""
