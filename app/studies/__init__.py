"""Whole experiments, from signing to score."""
