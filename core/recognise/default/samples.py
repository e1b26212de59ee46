"""What a namer learns from: a row of features for each take, and for varied copies of some."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.recognise.default.discriminant import covariance, group_means


@dataclass(frozen=True, eq=False)
class Samples:
    """`labels[n]` are below `count`, and `signers[n]` and `sessions[n]` count from 0.

    Copy i is of take `sources[i]`. It is `cut` as loosely as a stream is, and then `worn` as by
    another hand.
    """

    count: int
    takes: np.ndarray
    labels: np.ndarray
    signers: np.ndarray
    sessions: np.ndarray
    sources: np.ndarray
    cut: np.ndarray
    worn: np.ndarray

    @property
    def copy_labels(self) -> np.ndarray:
        return self.labels[self.sources]

    def columns(self, chosen: np.ndarray) -> Samples:
        return replace(
            self, takes=self.takes[:, chosen], cut=self.cut[:, chosen], worn=self.worn[:, chosen]
        )

    def onto(self, axes: np.ndarray | None) -> Samples:
        if axes is None:
            return self
        return replace(self, takes=self.takes @ axes, cut=self.cut @ axes, worn=self.worn @ axes)

    def only(self, kept: np.ndarray) -> Samples:
        """The takes where `kept[n]` is true, with their copies."""
        own, copies = (self.takes, self.labels, self.signers, self.sessions), kept[self.sources]
        sources = (kept.cumsum() - 1)[self.sources[copies]]
        takes, labels, signers, sessions = (each[kept] for each in own)
        return Samples(
            self.count,
            takes,
            labels,
            signers,
            sessions,
            sources,
            self.cut[copies],
            self.worn[copies],
        )

    def label_means(self) -> np.ndarray:
        rows, labels = np.r_[self.takes, self.cut], np.r_[self.labels, self.copy_labels]
        return group_means(rows, labels, self.count)

    def wear(self) -> np.ndarray:
        """The covariance of what another hand changes."""
        return covariance(self.worn - self.cut)

    def folds(self) -> Iterator[tuple[Samples, Samples]]:
        """Parts to learn from and to test on: by signer, or else by session, or else by take."""
        count = 3 if len(self.takes) > 300 else 5
        place = np.zeros(len(self.labels), int)
        for label in range(self.count):
            own = np.flatnonzero(self.labels == label)
            place[own] = np.arange(len(own)) * count // max(1, len(own))
        for groups in self.signers, self.sessions, place:
            splits = []
            for fold in np.unique(groups % count):
                known = groups % count != fold
                tested = ~known & np.isin(self.labels, self.labels[known])
                if tested[self.sources].any() and known[self.sources].any():
                    splits.append((known, tested))
            if sum(tested.sum() for _, tested in splits) > len(self.labels) / 2:
                yield from ((self.only(known), self.only(tested)) for known, tested in splits)
                return
        yield self, replace(self, cut=self.worn)  # with one take a label, only copies can test it
