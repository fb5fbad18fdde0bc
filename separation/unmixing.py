"""One signal per talker from a single channel. Only overlap is worked on; all else stays as it was recorded."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from separation.episodes import CONTEXT, Episode, episodes
from separation.following import agreements, best_path, by_turns, by_voice, held
from talkbase.signal import RATE, Remainder, Samples, Signal, Spool, to_samples
from talkbase.turns import Turn, TurnIndex
from talklab.activity import FRAME_RATE, Classes, classes, own_and_others
from talklab.compute import Compute
from talklab.speakers.encoder import Vectors, unit
from talklab.speakers.model import SpeakerModel

_HOP = 2 * FRAME_RATE  # frames; a window is two hops
_FRAME = RATE // FRAME_RATE
_BATCH = 4  # windows
_MARGIN, _FADE = 0.3, 0.2  # seconds round an overlap that are separated too, since its edges are not exact
_LONGEST_CLIP, _SHORTEST_CLIP = 2 * FRAME_RATE, 10  # frames


@dataclass(frozen=True)
class Unmixer:
    """`network` is a separator of `separation.catalog`."""

    network: nn.Module
    speakers: SpeakerModel
    compute: Compute

    def unmix(
        self,
        signal: Signal,
        turns: Sequence[Turn],
        voices: Mapping[str, Vectors],
        advance: Callable[[float], None] = lambda share: None,
    ) -> dict[str, Remainder]:
        """For each speaker who is talked over, the signal without the others.

        `voices` has (clip, feature) descriptions of those speakers whose sound is known.
        """
        embedded = {who: self.speakers.within.embed(clips).mean(0) for who, clips in voices.items() if len(clips)}
        found, index = sorted(episodes(turns), key=lambda e: e.spans), TurnIndex(turns)
        removed = {episode.speaker: Spool.silence(1, signal.spool.length) for episode in found}
        last: tuple[Episode, Samples] | None = None
        for episode in found:
            hops = math.ceil((episode.end - episode.start + 2 * CONTEXT) * FRAME_RATE / _HOP - 0.5)
            start = (episode.start + episode.end - hops * _HOP / FRAME_RATE) / 2
            start = max(min(start, signal.duration - hops * _HOP / FRAME_RATE), 0)
            mixture = signal.read(start, start + hops * _HOP / FRAME_RATE)
            mixture = np.pad(mixture, (0, hops * _HOP * _FRAME + 1 - len(mixture)))[:-1]
            if last and last[0].mirrors(episode):
                rest = mixture - last[1]
            else:
                near = index.between(start, start + len(mixture) / RATE)
                own, others = own_and_others(near, episode.speaker)
                rivals = [embedded[who] for who in sorted(episode.rivals) if who in embedded]
                known = (embedded.get(episode.speaker), np.mean(rivals, 0) if rivals else None)
                rest = mixture - self._follow(mixture, classes(own, others, hops * _HOP, start), *known)
            last, spool, first = (episode, rest), removed[episode.speaker], to_samples(start)
            # Where a long episode was cut, its parts fade into each other.
            before = spool.padded(first, first + len(rest))[0]
            spool.add(first, ((rest - before) * _gate(episode, start, len(rest)))[None])
            advance(1 / len(found))
        return {speaker: Remainder.of_signal(signal, spool) for speaker, spool in removed.items()}

    def _follow(self, mixture: Samples, activity: Classes, own: Vectors | None, rivals: Vectors | None) -> Samples:
        """The target's part of a mixture of whole hops."""
        windows, hints = _windows(mixture, _HOP * _FRAME), _windows(activity, _HOP)

        def separate(batch: np.ndarray) -> Samples:
            given = (torch.from_numpy(array[batch]).to(self.compute.device) for array in (windows, hints))
            return self.network(*given).float().cpu().numpy()

        outputs = np.concatenate(self.compute.map(separate, self.compute.batches(np.arange(len(windows)), _BATCH)))
        frames = outputs.reshape(*outputs.shape[:2], -1, _FRAME)
        powers = np.einsum("wofs,wofs->wof", frames, frames)
        loud = held(powers)
        embeddings, counts = self._embed(frames, loud), loud.sum(2)
        odds, agreement, rows = by_turns(powers, hints), agreements(outputs), np.arange(len(windows))
        voices = [None if voice is None else unit(voice) for voice in (own, rivals)]
        path = best_path(odds + by_voice(embeddings, counts, *voices), agreement)
        if own is None or rivals is None:  # the first path shows how they sound
            heard = (unit(counts[rows, outputs] @ embeddings[rows, outputs]) for outputs in (path, 1 - path))
            voices = [guess if voice is None else voice for voice, guess in zip(voices, heard, strict=True)]
            path = best_path(odds + by_voice(embeddings, counts, *voices), agreement)
        return _joined(outputs[rows, path])

    def _embed(self, frames: Samples, loud: np.ndarray) -> Vectors:
        """(window, output, dimension), from the `loud` ones of (window, output, frame, sample). Zeros with too few."""
        clips = [part[kept] for part, kept in zip(np.concatenate(frames), np.concatenate(loud), strict=True)]
        clips = [clip[max(len(clip) - _LONGEST_CLIP, 0) // 2 :][:_LONGEST_CLIP].ravel() for clip in clips]
        usable = np.flatnonzero([len(clip) >= _SHORTEST_CLIP * _FRAME for clip in clips])
        space = self.speakers.within
        embeddings = np.zeros((len(clips), space.projection.shape[1]), np.float32)

        def embed(batch: np.ndarray) -> None:
            embeddings[batch] = space.embed(self.speakers.encoder.describe([clips[index] for index in batch]))

        self.compute.map(embed, self.compute.batches(usable, 4 * _BATCH))
        return embeddings.reshape(*loud.shape[:2], -1)


def _windows(values: np.ndarray, hop: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(values, 2 * hop)[::hop]


def _joined(windows: Samples) -> Samples:
    """Half-overlapping (window, sample), each faded into the next."""
    early, late = np.split(windows, 2, axis=1)
    rising = np.sin(np.linspace(0, np.pi / 2, early.shape[1], dtype=np.float32)) ** 2
    return np.concatenate([early[0], (late[:-1] + rising * (early[1:] - late[:-1])).ravel(), late[-1]])


def _gate(episode: Episode, start: float, length: int) -> Samples:
    """(sample,) from `start`: 1 in and near the overlaps, and 0 away from them."""
    times = start + np.arange(0, length + _FRAME, _FRAME) / RATE
    first, last = np.transpose(episode.spans)[:, :, None]
    distance = np.maximum(first - times, times - last).min(0)
    gains = (1 - (distance - _MARGIN) / _FADE).clip(0, 1)
    return np.interp(np.arange(length) / _FRAME, np.arange(len(gains)), gains).astype(np.float32)
