"""The space in which voices are compared."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from talklab.speakers.encoder import Vectors, unit

_DIMENSION = 96
_RIDGE = 0.2


@dataclass(frozen=True)
class VoiceSpace:
    """The directions in which people in one recording differ most, and one person's speech least."""

    centre: Vectors
    """(feature,)."""
    projection: Vectors
    """(feature, dimension)."""

    def embed(self, descriptions: Vectors) -> Vectors:
        """An encoder's (clip, feature) to (clip, dimension) unit vectors."""
        return unit((descriptions - self.centre) @ self.projection)

    @classmethod
    def fit(cls, recordings: Iterable[tuple[Vectors, NDArray[np.str_]]], voice: slice, weight: float) -> "VoiceSpace":
        """Regularized discriminant analysis on each recording's descriptions and their speakers.

        A few hundred speakers do not show every way in which voices differ, so the `voice` part of a description is
        kept beside its directions, with that relative `weight`.
        """
        from scipy.linalg import eigh

        clips, spreads, contrasts = [], [], []
        for descriptions, speakers in recordings:
            names, index = np.unique(speakers, return_inverse=True)
            means = np.stack([descriptions[speakers == name].mean(axis=0) for name in names])
            clips.append(descriptions)
            spreads.append(descriptions - means[index])
            contrasts.append(means - means.mean(axis=0))
        within, between = (np.cov(np.concatenate(rows), rowvar=False) for rows in (spreads, contrasts))
        scale = np.diag(within) + np.diag(between)
        ratios, directions = eigh(between, within + _RIDGE * np.diag(np.diag(within) + 0.1 * scale.mean()))
        weighted = (directions * np.sqrt(np.abs(ratios) / (1 + np.abs(ratios))))[:, ::-1][:, :_DIMENSION]
        descriptions = np.concatenate(clips)
        centre, parts = descriptions.mean(axis=0), (weighted, np.eye(len(weighted))[:, voice])
        found, kept = (part / np.linalg.norm((descriptions - centre) @ part, axis=1).mean() for part in parts)
        return cls(centre, np.hstack([found, weight * kept]).astype(np.float32))
