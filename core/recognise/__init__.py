"""Frames to words: datasets, training and streaming recognisers."""
