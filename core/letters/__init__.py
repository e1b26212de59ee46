"""Fingerspelled letters from the 21 landmarks of a hand."""
