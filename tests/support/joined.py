"""Auslan takes played as one stream."""

import numpy as np


def joined_text(takes, seed=0, blend=5):
    """(tab-separated lines, labels) for the takes in random order, with straight-line joins."""
    order = np.random.default_rng(seed).permutation(len(takes))
    pieces = []
    for values in (takes[at].frames.values for at in order):
        if pieces:
            pieces.append(np.linspace(pieces[-1][-1], values[0], blend + 2)[1:-1])
        pieces.append(values)
    lines = ("\t".join(f"{value:.6f}" for value in row) + "\n" for row in np.concatenate(pieces))
    return "".join(lines), [takes[at].label for at in order]
