"""Fitting an encoder's two spaces, and the odds of a match between recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from talkbase.signal import Samples, Signal
from talkbase.turns import Turn
from talklab.compute import Compute
from talklab.speakers.encoder import SpeakerEncoder, Vectors, clip_spans
from talklab.speakers.model import SpeakerModel
from talklab.speakers.space import VoiceSpace

_TRIALS = 250  # for each recording


@dataclass(frozen=True)
class Clips:
    """One recording's (clip, feature) descriptions, and each clip's speaker."""

    descriptions: Vectors
    speakers: NDArray[np.str_]

    @classmethod
    def of(cls, samples: Samples, turns: Sequence[Turn], encoder: SpeakerEncoder, compute: Compute) -> "Clips":
        parts = [(span, turn.speaker) for turn in turns for span in clip_spans(turn.start, turn.end)]
        spans, speakers = map(np.array, zip(*parts, strict=True))
        return cls(encoder.describe_spans(Signal.of(samples), spans, compute), speakers)


def fit_voices(
    encoder: SpeakerEncoder, known: Sequence[Clips], new: Sequence[Clips], speech: Vectors, sounds: Vectors
) -> SpeakerModel:
    """The spaces come from the `known` voices, and the calibration from `new` ones.

    `speech` and `sounds` are descriptions of more speech, and of noise and music.
    """
    within = VoiceSpace.fit(((clips.descriptions, clips.speakers) for clips in known), encoder.voice, 0.7)
    everything = np.concatenate([c.descriptions for c in known]), np.concatenate([c.speakers for c in known])
    heard = np.concatenate([everything[0], speech, sounds])
    detector = _logistic(heard, np.arange(len(heard)) < len(heard) - len(sounds), prior=0.8, ridge=0.01)
    everything[0][:, encoder.setting] = 0
    across = VoiceSpace.fit([everything], encoder.voice, 1.0)
    model = SpeakerModel(encoder, within, across, np.zeros(0, np.float32), detector)
    return replace(model, calibration=_logistic(*trials(model, new), prior=0.5, ridge=0))


def _logistic(features: Vectors, answers: NDArray[np.bool_], prior: float, ridge: float) -> Vectors:
    """Logistic regression in which true answers weigh `prior` in all: the features' weights, and then the bias."""
    centre, scale = features.mean(axis=0), features.std(axis=0) + features.std(axis=0).mean() / 10
    signed = np.column_stack([(features - centre) / scale, np.ones(len(features))]) * (2 * answers[:, None] - 1)
    shares = np.where(answers, prior / answers.sum(), (1 - prior) / (~answers).sum())

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins, decayed = signed @ weights, np.append(weights[:-1], 0)
        value = shares @ np.logaddexp(0, -margins) + ridge * decayed @ decayed / 2
        return value, ridge * decayed - (shares * expit(-margins)) @ signed

    best = minimize(loss, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x
    return np.append(best[:-1] / scale, best[-1] - best[:-1] @ (centre / scale)).astype(np.float32)


def trials(model: SpeakerModel, recordings: Sequence[Clips]) -> tuple[Vectors, NDArray[np.bool_]]:
    """The clues and answers for pairs of voices, of one person or two, in one setting or two."""
    rng = np.random.default_rng(0)
    voices = [
        (index, speaker, clips.descriptions[clips.speakers == speaker])
        for index, clips in enumerate(recordings)
        for speaker in np.unique(clips.speakers)
    ]
    places, speakers = (np.array([voice[part] for voice in voices]) for part in (0, 1))
    clues, same = [], []
    for _ in range(_TRIALS * len(recordings)):
        place, speaker, ours = voices[rng.integers(len(voices))]
        one_person, one_setting = rng.random() < 0.4, rng.random() < 0.3
        others = np.flatnonzero(((speakers == speaker) == one_person) & ((places == place) == one_setting))
        theirs = voices[rng.choice(others)][2] if len(others) else ours[:0]
        if one_person and one_setting:
            ours, theirs = np.array_split(ours, 2)
        if len(theirs):
            clues.append(model.clues(ours[: rng.integers(2, 12)], theirs[-rng.integers(1, 20) :]))
            same.append(one_person)
    return np.array(clues), np.array(same)
