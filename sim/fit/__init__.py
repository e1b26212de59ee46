"""Fitting a scenario to a real glove."""
